"""The Model page's view: one training step, with the selected cell or node explained."""

from dataclasses import replace

from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.model import sentences
from gcn_core.lessons.model.explanations import explain_cell, explain_node
from gcn_core.lessons.model.figures import Highlight, ModelFigure, Selection
from gcn_core.lessons.model.findings import Cell, CellArithmetic, contributing_rows
from gcn_core.lessons.model.settings import ModelSettings
from gcn_core.lessons.model.stages import BLOCKS
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.text.translation import join_sentences


def model_view(context: ViewContext[ModelSettings]) -> View:
    """Show the whole model or, if the figure named "forward" is asked for, only its forward pass."""
    model = WorkedModel(context)
    settings = context.settings
    if settings.taken not in model.steps:
        return View(answer=sentences.describe_overflow(model))

    forward_only = settings.shows_only_forward_pass
    if forward_only and not settings.node and not settings.block:
        selection = Selection()  # That figure is for beginners, so it points at nothing by default.
    else:
        selection = _cell_selection(model) or _node_selection(model)
    drawing = ModelFigure(model, selection, forward_only)
    tables = [_table(model, block, values) for block, values in drawing.shown_values.items() if block != "y"]
    chart = Chart(
        "forward" if forward_only else "model",
        drawing.figure(),
        join_sentences(sentences.describe_shown_part(model), sentences.describe_single_class(model)),
        tables=tuple(tables),
        network=(model.graph, model.placement),
        frame_setting="phase",
    )
    answer = sentences.describe_forward_pass(model) if forward_only else sentences.describe_step(model)
    footnotes = [sentences.describe_how_to_label(model), sentences.describe_pretraining(model)]
    return View([[chart]], footnotes=footnotes, answer=answer)


def _cell_selection(model: WorkedModel) -> Selection | None:
    """Return the selected cell with its inputs, or None if the settings name no cell that exists."""
    settings = model.context.settings
    if not settings.block:
        return None
    cell = Cell(settings.block, settings.block_row, settings.block_column)
    matrices = model.matrices(model.current_step)
    n_rows, n_columns = matrices[cell.block].shape
    if cell.row >= n_rows or cell.column >= n_columns:
        return None
    arithmetic = CellArithmetic.of(matrices, cell)
    shown_inputs = [
        source for source in arithmetic.inputs if source.row in model.shown[BLOCKS[source.block].rows]
    ]
    return Selection(
        node=cell.row if BLOCKS[cell.block].rows == "node" else None,
        cells=[Highlight(*cell)],
        inputs=[Highlight(*source) for source in shown_inputs],
        explanation=explain_cell(arithmetic, model),
    )


def _node_selection(model: WorkedModel) -> Selection:
    """Return the prediction of the selected node, or else of the centre, with the rows that it comes from."""
    node = model.context.node_index(model.context.settings.node)
    if node is None or node not in model.placement.nodes:
        node = model.centre
    rows_by_block = contributing_rows(model.a_hat, node)
    return Selection(
        node,
        cells=[Highlight("p", node, column=None)],
        inputs=[Highlight(block, rows, column=None) for block, rows in rows_by_block.items()],
        explanation=explain_node(model, node),
    )


def _table(model: WorkedModel, block: str, values: Array) -> Table:
    """Return a block's shown values for export."""
    spec = BLOCKS[block]
    row_names = _index_names(model, spec.rows)
    column_names = _index_names(model, spec.columns)
    values = values + 0.0  # Adding 0 turns −0 into 0.
    table = Table.from_matrix(values, row_names, column_names, exact=block in ("a", "ax"))
    is_updated_weights = block in ("new0", "new1")  # They share their symbols with the old weights.
    return replace(table, title=f"{spec.symbol} {spec.caption}" if is_updated_weights else spec.symbol)


def _index_names(model: WorkedModel, kind: str) -> list[str]:
    """Return the names of the shown nodes or classes. Features and units are numbered from 1."""
    indices = model.shown[kind]
    if kind == "node":
        return [model.graph.ids[index] for index in indices]
    if kind == "class":
        return [model.graph.classes[index] for index in indices]
    return [str(index + 1) for index in indices]
