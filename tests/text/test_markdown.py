"""A scene's Markdown, and plain text escaped so that it reads as before."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gcn_core.state.lectures import SHIPPED_DECKS, load_lecture
from gcn_core.state.scenes import MARKDOWN_FIELDS
from gcn_core.text.languages import use_language
from gcn_core.text.markdown import MAX_FORMULAS, escape_markdown, parse_markdown
from gcn_core.text.prose import Line, Prose, Span, Style


def test_emphasis_code_links_and_formulas():
    [line] = parse_markdown("**a *b*** `c*` [d](https://e.org/f) $x_1$").lines
    assert [span for span in line.spans if span.text != " "] == [
        Span("a ", Style(bold=True)),
        Span("b", Style(bold=True, italic=True)),
        Span("c*", Style(code=True)),
        Span("d", Style(link="https://e.org/f")),
        Span("x_{1}", is_formula=True),
    ]


def test_lists_keep_their_depth_their_numbers_and_the_empty_lines():
    lines = parse_markdown("# Plan\n\n3. a\n   more\n3. b\n   - c\n\n\n> d").lines
    assert [(line.depth, line.text) for line in lines] == [
        (0, "Plan"), (0, ""), (1, "3. a"), (1, "more"), (1, "4. b"), (2, "• c"), (0, ""), (0, ""), (1, "d"),
    ]  # fmt: skip
    assert lines[0].spans[0].style.bold


@pytest.mark.parametrize(
    "typed", ["So $$a+b$$ then", "So\n\n$$\na\n+ b\n$$\n\nthen", "So\n$$ a + b $$\nthen"]
)
def test_a_displayed_formula_has_a_line_of_its_own(typed):
    before, formula, after = parse_markdown(typed).lines
    assert formula == Line((Span("a + b", is_formula=True),), is_display=True)
    assert (before.text, after.text) == ("So", "then")


@pytest.mark.parametrize(
    "text",
    [
        "Costs $5 and $6",
        "$5-$6, or $7",
        "<b>x</b> <img src=x>",
        "a\n---\nb",
        "[1]: Kipf",
        "x_i and y_j",
        "2 * 3",
    ],
)
def test_what_is_not_markup_stays_as_typed(text):
    assert parse_markdown(text) == Prose.plain(text)


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", "file:///etc/passwd", "run:x", "//e.org", "data:,x"]
)
def test_a_link_leads_only_to_the_web_or_to_mail(address):
    [line] = parse_markdown(f"[a]({address})").lines
    assert not any(span.style.link for span in line.spans)


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        (r"So $\frac{1$ it is", r"The formula $\frac{1$ cannot be shown. } is missing."),
        ("![cat](https://e.org/cat.png)", "never fetched"),
        ("So $ x^2 $ it is", "between dollar signs"),
        (r"So $\alpha it is", "between dollar signs"),
    ],
)
def test_a_mistake_is_reported_and_stays_in_the_text(typed, problem):
    prose = parse_markdown(typed)
    assert prose.text == typed and not prose.has_formulas
    assert len(prose.problems) == 1 and problem in prose.problems[0]


def test_formulas_past_the_limit_stay_as_text():
    prose = parse_markdown("$x$ " * (MAX_FORMULAS + 5))
    assert sum(span.is_formula for span in prose.lines[0].spans) == MAX_FORMULAS and len(prose.problems) == 1


PIECES = [
    *"*_`$\\[]()!<>&#+-~=.;| \t\n\n1a图\xa0\u3000\u2028\r\x00",
    "$$",
    "```",
    "&amp;",
    "1. ",
    "    ",
    "http://a.b",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join) | st.text())
@example("Costs $5 and $6, or 3*4*5")
@example("  indented\n\n\n1. one\n- two\n# three\n$x$ \\(y\\)")
def test_escaped_text_reads_exactly_as_it_did(text):
    assert parse_markdown(escape_markdown(text)) == Prose.plain(text)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_shipped_text_has_a_fault_or_loses_a_character_to_markup(language):
    with use_language(language):
        scenes = [scene for name in SHIPPED_DECKS for scene in load_lecture(name).scenes]
        for text in (getattr(scene, field) for scene in scenes for field in MARKDOWN_FIELDS):
            assert parse_markdown(text) == Prose.plain(text)
