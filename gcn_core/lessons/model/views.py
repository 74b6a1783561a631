"""The Model page."""

from dataclasses import replace

from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.model import sentences
from gcn_core.lessons.model.figures import ModelFigure, Part
from gcn_core.lessons.model.findings import CellArithmetic, contributing_rows
from gcn_core.lessons.model.settings import ModelSettings
from gcn_core.lessons.model.stages import BLOCKS
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.text.translation import _, join_sentences, ngettext


def model_view(context: ViewContext[ModelSettings]) -> View:
    study, settings = WorkedModel(context), context.settings
    if settings.taken not in study.steps:
        return View(
            notes=[
                _(
                    "The numbers overflow. Go to the first step with a smaller learning rate, "
                    "or another normalisation."
                )
            ]
        )
    matrices, cell = (
        study.matrices(study.current_step),
        (settings.block, settings.block_row, settings.block_column),
    )
    chosen: list[Part]
    lit: list[Part]
    if cell[0] and all(place < size for place, size in zip(cell[1:], matrices[cell[0]].shape, strict=True)):
        found = CellArithmetic.of(matrices, cell)
        node = cell[1] if BLOCKS[cell[0]].rows == "node" else None
        chosen, lit, working = (
            [cell],
            [each for each in found.inputs if each[1] in study.shown[BLOCKS[each[0]].rows]],
            sentences.describe_cell(found, study),
        )
    else:
        named = context.node_index(settings.node)
        node = named if named is not None and named in study.placement.nodes else study.centre
        lit = [(block, rows, None) for block, rows in contributing_rows(study.a_hat, node).items()]
        chosen, working = [("p", node, None)], sentences.node(study, node)
    name = "forward" if "forward" in settings.figures else "model"
    if name == "forward" and not (settings.node or settings.block):  # for beginners: nothing is pointed at
        node, chosen, lit, working = None, [], [], ("", "")
    drawing = ModelFigure(study, node, chosen, lit, working, forward_only=name == "forward")
    taken = (
        ngettext("This is after {n:,} step.", "This is after {n:,} steps.", settings.taken)
        if settings.taken
        else ""
    )
    caption = join_sentences(taken, sentences.window(study), sentences.describe_single_class(study))
    tables = tuple(_table(study, block, values) for block, values in drawing.values.items() if block != "y")
    chart = Chart(name, drawing.figure(), caption, tables, (study.graph, study.placement), "phase")
    return View([[chart]])


def _table(study: WorkedModel, block: str, values: Array) -> Table:
    kind, graph = BLOCKS[block], study.graph
    names = {"node": graph.ids, "class": graph.classes}
    rows, columns = (
        [names[counts][k] if counts in names else str(k + 1) for k in study.shown[counts]]
        for counts in (kind.rows, kind.columns)
    )
    title = f"{kind.symbol} {kind.word}" if block.startswith("new") else kind.symbol
    return replace(Table.from_matrix(values + 0.0, rows, columns, exact=block in ("a", "ax")), title=title)
