"""Problem sheets and their worked solutions, as web pages or LaTeX, and as a page that marks answers."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from urllib.parse import quote, urlsplit

from gcn_core.errors import ExplorerError
from gcn_core.export.course.page import CoursePage, build_course_page
from gcn_core.export.tasks import ExportProgress, ExportTask
from gcn_core.export.templates import render_template
from gcn_core.export.tex import latex_document
from gcn_core.export.typesetting import typeset
from gcn_core.export.worksheet_diagram import graph_diagram
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import Graph
from gcn_core.state import worksheets
from gcn_core.state.scenes import Deck
from gcn_core.text.languages import ENGLISH, current_language
from gcn_core.text.markdown import escape_markdown
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import _, join_sentences, join_with_commas, join_with_semicolons

_NO_BREAK_SPACE = "\xa0"
#: A page that marks answers has about 3 MB, so one export makes at most this many.
MAX_INTERACTIVE_SHEETS = 50
#: The most work for the switches and clicks of one such page, and of all together. See `build_course_page`.
_MAX_WORK_PER_SHEET = 70_000_000
_MAX_WORK = 3 * _MAX_WORK_PER_SHEET


@dataclass(frozen=True)
class _Problem:
    title: str
    prompt: str
    #: The numbers that the problem gives, as LaTeX.
    given: str
    #: The address at which the app marks an answer.
    link: str
    #: The solution, as pairs of a sentence and a formula.
    steps: Sequence[tuple[str, str]]


def export_worksheets(
    seeds: Sequence[int], kind: str, address: str, drawing: Drawing | None = None, print_only: bool = False
) -> ExportTask:
    """Export a sheet of problems, and a sheet of their solutions, for each seed.

    As web pages, each seed also gets a page that marks the answers without the app.

    Parameters
    ----------
    seeds
        Each gives one variant of the problems.
    kind
        "html" for web pages, or "latex".
    address
        The address of the app, which the sheets link to.
    drawing
        The user's graph. Without one, each seed generates its own.
    print_only
        Whether to leave out the pages that mark answers.
    """
    url = urlsplit(address)
    if url.scheme not in ("http", "https") or not url.netloc:
        raise ExplorerError(_("The app's address must be like http://127.0.0.1:8501."))
    if drawing:
        for notice in worksheets.graph_notices(drawing.graph):
            yield ExportProgress(0, notice=notice)

    is_interactive = kind == "html" and not print_only
    if is_interactive and len(seeds) > MAX_INTERACTIVE_SHEETS:
        is_interactive = False
        notice = _(
            "The pages that mark answers are left out, since one export makes at most {most} of them.",
            most=MAX_INTERACTIVE_SHEETS,
        )
        yield ExportProgress(0, notice=notice)
    max_work = min(_MAX_WORK_PER_SHEET, _MAX_WORK // len(seeds))
    if is_interactive and max_work < _MAX_WORK_PER_SHEET:
        notice = _(
            "To keep the export of so many variants short, their pages have fewer switches and clicks."
        )
        yield ExportProgress(0, notice=notice)

    files: dict[str, bytes] = {}
    typeset_once = cache(typeset)
    for number, seed in enumerate(seeds):
        status = _("Writing sheet {number} of {all}", number=number + 1, all=len(seeds))
        yield ExportProgress(number / len(seeds), status)
        name = worksheets.worksheet_name(seed, drawing)
        deck = worksheets.build_worksheet(name)
        content = _sheet_content(deck, name, address, drawing)
        interactive_file = f"worksheet-{seed}-interactive.html" if is_interactive else ""
        content |= {"interactive_file": interactive_file}
        solutions_title = _("{title}: solutions", title=deck.title)
        sheets = {
            f"worksheet-{seed}": content | {"title": deck.title, "solved": False},
            f"worksheet-{seed}-solutions": content | {"title": solutions_title, "solved": True},
        }
        for stem, values in sheets.items():
            if kind == "html":
                files[f"{stem}.html"] = render_template(
                    "worksheet.html", **values, typeset=typeset_once
                ).encode()
                continue
            document_files, notice = latex_document("worksheet.tex", f"{stem}.tex", **values)
            is_first_document = not files
            files |= document_files
            if notice and is_first_document:
                yield ExportProgress(0, notice=notice)
        if interactive_file:
            introduced = _with_introduction(deck, str(content["introduction"]))
            page = build_course_page(introduced, name, max_work)
            files[interactive_file] = (yield from _as_part(page, number, len(seeds), status)).html
    return files


def _with_introduction(deck: Deck, introduction: str) -> Deck:
    """Return the deck with the sheet's list of edges and its notation beside each problem."""
    text = escape_markdown(introduction)
    return replace(deck, scenes=tuple(replace(scene, text=text) for scene in deck.scenes))


def _as_part(
    task: Generator[ExportProgress, None, CoursePage], index: int, n_parts: int, status: str
) -> Generator[ExportProgress, None, CoursePage]:
    """Run a task as one of several equal parts of an export."""
    try:
        while True:
            progress = next(task)
            yield replace(progress, share=(index + progress.share) / n_parts, status=status)
    except StopIteration as end:
        return end.value


def _sheet_content(deck: Deck, name: str, address: str, drawing: Drawing | None) -> dict[str, object]:
    """Return the template's values that the sheet of problems and the sheet of solutions share."""
    problems = []
    for number, scene in enumerate(deck.scenes, 1):
        question = scene.task_question()
        link = _problem_link(address, name, number)
        problems.append(_Problem(scene.title, question.prompt, question.given, link, question.solve().steps))
    context = deck.scenes[0].context()
    original_names = drawing.graph.ids if drawing else context.graph.ids
    return {
        "introduction": _describe_graph(context.graph, original_names),
        "diagram": graph_diagram(context.graph, context.placement.points),
        "problems": problems,
        "link_label": _("Check your answer"),
        "interactive_label": _(
            "Solve these problems in your browser, which marks the answers without the app."
        ),
        "solution_label": _("Solution."),
        # A link that holds the user's graph is too long to be typed in.
        "prints_links": drawing is None,
    }


def _problem_link(address: str, name: str, number: int) -> str:
    base = quote(address.rstrip("/"), safe=":/[]")
    link = f"{base}/?present={name}&scene={number}"
    language = current_language.get()
    if language is not ENGLISH:
        link += f"&lang={language.code}"
    return link


def _describe_graph(graph: Graph, original_names: Sequence[str]) -> str:
    """List the graph's edges, with a key to the nodes' names if the sheet has replaced them by letters."""

    def format_edge(sender: int, receiver: int, weight: float) -> str:
        parts = [graph.ids[sender], "→" if graph.directed else "–", graph.ids[receiver]]
        if graph.weighted:
            parts.append(f"({format_decimal(weight)})")
        return _NO_BREAK_SPACE.join(parts)

    edges = join_with_commas(map(format_edge, *graph.edge_list()))
    sentences = [_("All problems use this graph, whose edges are {edges}.", edges=edges)]
    if original_names != graph.ids:
        pairs = zip(graph.ids, original_names, strict=True)
        key = join_with_semicolons(_NO_BREAK_SPACE.join([letter, "=", name]) for letter, name in pairs)
        sentences.append(_("The letters stand for the nodes' names: {key}.", key=key))
    notation = _(
        "A is its adjacency matrix, Ã adds a self-loop to every node, and the degree matrix D̃ has the row "
        "sums of Ã on its diagonal. Give exact answers."
    )
    return join_sentences(*sentences, notation)
