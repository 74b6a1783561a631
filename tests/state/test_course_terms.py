"""The course explains each of the field's terms where it first uses it, in every language."""

import re

import pytest

from gcn_core.lessons.common.glossary import GLOSSARY, terms_in
from gcn_core.state.lectures import COURSE_NAME, load_lecture
from gcn_core.text.languages import language_codes, use_language
from gcn_core.text.translation import _

#: How the course introduces a term, by language: "... is called a self-loop", or "A graph is ...".
DEFINITIONS = {
    "en": r"called (?:an? |the |its )?{term}\b|^An? {term} is ",
    "zh": r"称为(?:它的)? ?{term}|^{term}是",
}


def passages(scene):
    """Yield what a student reads before the answer and after it, as the course's own text and the rest."""
    question = scene.task_question()
    key = question.solve()
    hints = [key.hint, *(mistake.hint for mistake in key.mistakes)]
    yield scene.text, [scene.title, question.prompt, *question.options.values(), *hints]
    yield scene.afterword, [key.explanation]


def defines(text, name, code):
    return re.search(DEFINITIONS[code].format(term=re.escape(name)), text) is not None


@pytest.mark.parametrize("code", language_codes())
def test_each_term_of_the_glossary_is_explained_where_the_course_first_uses_it(code):
    explained = set()
    unexplained = []
    with use_language(code):
        for number, scene in enumerate(load_lecture(COURSE_NAME).scenes, 1):
            for text, rest in passages(scene):
                for term in set(terms_in("\n".join([text, *rest]))) - explained:
                    if defines(text, _(term.name), code):
                        explained.add(term)
                    else:
                        unexplained.append((number, term.name))
    assert unexplained == []
    essential = ["adjacency", "aggregation", "backpropagation", "over-smoothing", "equivariance", "wl"]
    assert {GLOSSARY[name] for name in essential} <= explained


@pytest.mark.parametrize(
    ("task", "name"),
    [("shuffle", "permutation matrix"), ("apart", "aggregator"), ("links", "graph auto-encoder")],
)
def test_what_a_steps_figure_shows_is_explained_before_its_question(task, name):
    [scene] = [scene for scene in load_lecture(COURSE_NAME).scenes if scene.task == task]
    assert defines(scene.text, name, "en")
