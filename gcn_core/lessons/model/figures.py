"""The whole model as one figure, with a frame for each stage of the step and for some steps of Run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    PAGE_WIDTH,
    FigureBuilder,
    PlotlyDict,
    TextRole,
    TraceChanges,
    escape_label,
    plain_text,
    to_json_list,
)
from gcn_core.figures.classes import class_palette
from gcn_core.graphs.graph import NO_LABEL, Array
from gcn_core.lessons.model import heatmaps, sentences
from gcn_core.lessons.model.explanations import Explanation
from gcn_core.lessons.model.graph_inset import GraphInset
from gcn_core.lessons.model.key import Key
from gcn_core.lessons.model.layout import (
    BLOCK_GAP,
    BOTTOM_ROW,
    BOTTOM_ROW_LEFT,
    REPLACED_BLOCK,
    TOP_ROW,
    ModelLayout,
)
from gcn_core.lessons.model.stages import (
    BLOCKS,
    LAST_FORWARD_STAGE,
    RUN_CODE,
    STAGE_OF_BLOCK,
    STAGES,
    UPDATE_STAGE,
)
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.text.notation import display_width, format_decimal, shorten_all, width_in_ems
from gcn_core.text.translation import _, ngettext

#: A figure of the forward pass alone leaves out these blocks.
_LEARNING_BLOCKS = {"rate", *(block for block, stage in STAGE_OF_BLOCK.items() if stage > LAST_FORWARD_STAGE)}
#: The update hides these gradients, to make room for the new weights.
_HIDDEN_BY_UPDATE = {"dz0", "dh", "dz1"}
#: These blocks have a column for each class, with a dot in the class's colour above it.
_BLOCKS_BY_CLASS = ("z1", "p", "w1", "dw1", "dz1")
#: These blocks are never negative, so their numbers need no room for a minus sign.
_UNSIGNED_BLOCKS = ("p", "h", "ah", "losses")
#: The sign that stands before a block, if it has one.
_SIGNS = {
    "x": "·",
    **dict.fromkeys(("ax", "z0", "h", "ah", "z1", "p"), "→"),
    **dict.fromkeys(("dz0", "dh", "dz1"), "←"),
}
#: The length of a constant block's texts is measured in a corner of this many rows and columns.
_MEASURED_CORNER = 12
#: The two lines of the explanation take this many pixels.
_FOOTER_HEIGHT = 42


class Highlight(NamedTuple):
    """Some rows of a block to outline, in one column or, with None, in all."""

    block: str
    rows: Array | int
    column: int | None


@dataclass(frozen=True)
class Selection:
    """What the figure points at. By default that is nothing."""

    #: The node to mark in the graph.
    node: int | None = None
    #: The selected cells get a bold outline, and those that they are computed from get a fine one.
    cells: Sequence[Highlight] = ()
    inputs: Sequence[Highlight] = ()
    explanation: Explanation = field(default_factory=Explanation)


class _Heading(NamedTuple):
    """The texts around a block: a caption above its symbol, and a sign to its left."""

    caption: str = ""
    symbol: str = ""
    sign: str = ""


class ModelFigure:
    """Draws every block of the model, the graph, and the selection with its explanation.

    With ``forward_only`` there are no gradients, and the stages end at the loss.
    """

    def __init__(self, model: WorkedModel, selection: Selection, forward_only: bool = False) -> None:
        self._model = model
        self._selection = selection
        self._forward_only = forward_only
        self._omitted_blocks = _LEARNING_BLOCKS if forward_only else set()
        matrices = model.matrices(model.current_step)
        #: The part of each block that is drawn, at the step on show.
        self.shown_values = {block: heatmaps.shown_values(model, matrices, block) for block in BLOCKS}

        ids = [model.graph.ids[node] for node in model.shown["node"]]
        names = [escape_label(name) for name in shorten_all(ids, 8)]
        names_width = 10 + 15 * max(width_in_ems(plain_text(name)) for name in names)
        self._layout = ModelLayout.of(model.shown, self._text_lengths(), names_width)

        # The panel's units are pixels, with y growing downwards.
        key = Key.of(model.graph)
        key_top = self._layout.footer_top + _FOOTER_HEIGHT
        height = round(key_top + key.height)
        self._builder = FigureBuilder(height=height, margin=(0, 0, 0, 0))
        self._panel = self._builder.add_panel(
            y=(1 - key_top / height, 1), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS
        )
        self._panel.set_ranges((0, PAGE_WIDTH), (key_top, 0))

        self._block_traces = {
            block: heatmaps.add_heatmap(self._panel, model, block, self.shown_values[block], grid)
            for block, grid in self._layout.grids.items()
        }
        self._draw_node_names(names)
        self._draw_class_dots()
        self._headings_trace = self._add_headings()
        self._stage_box_trace = self._draw_outlines([], theme.ACCENT, width=3)
        self._selection_traces = self._draw_selection()
        graph_span = (1 - key_top / height, 1 - self._layout.lower_half_top / height)
        self._graph = GraphInset(self._builder, model, self.shown_values, selection.node, graph_span)
        key.draw(self._builder)

        # The browser animates the moving traces in a plot of their own, which must line up with this one.
        self._builder.layout["meta"]["moving"] = [self._stage_box_trace, *self._graph.token_traces]
        self._builder.layout["margin"]["autoexpand"] = False

    def figure(self) -> PlotlyDict:
        """Add the frames and return the finished figure. Call this only once."""
        self._add_stage_frames()
        if not self._forward_only:
            self._add_run_frames()
        return self._builder.figure()

    # The traces

    def _text_lengths(self) -> dict[str, int]:
        """Return how many characters each block's cells need. Those that change get room for any number."""
        lengths = dict.fromkeys(BLOCKS, heatmaps.CELL_LENGTH)
        lengths |= dict.fromkeys(_UNSIGNED_BLOCKS, heatmaps.CELL_LENGTH - 1)
        for block in heatmaps.CONSTANT_BLOCKS:
            corner = self.shown_values[block][:_MEASURED_CORNER, :_MEASURED_CORNER]
            texts = heatmaps.cell_texts(self._model, block, corner)
            lengths[block] = max(1, *(display_width(text) for row in texts for text in row))
        if len(self._model.shown["feature"]) <= 4:
            lengths["x"] = max(lengths["x"], 3)
        return lengths

    def _draw_node_names(self, names: list[str]) -> None:
        grid = self._layout.grids[TOP_ROW[0]]
        stride = int(np.ceil(12 / grid.cell_height))  # Where rows are too low, only some are named.
        y = grid.row_centres(len(names))[::stride]
        x = np.full(len(y), grid.left - 4)
        font_size = float(np.clip(0.85 * grid.cell_height, 11, 15))
        self._panel.add_text(x, y, names[::stride], font_size, "middle left", theme.MUTED, TextRole.SERIES)

    def _draw_class_dots(self) -> None:
        colours = class_palette(self._model.graph)
        grids = [self._layout.grids[block] for block in _BLOCKS_BY_CLASS if block not in self._omitted_blocks]
        x = np.concatenate([grid.column_centres(len(colours)) for grid in grids])
        y = np.repeat([grid.top - 6 for grid in grids], len(colours))
        dots = {"size": min(8, *(grid.cell_width for grid in grids)), "color": colours * len(grids)}
        self._panel.add(x=to_json_list(x), y=to_json_list(y), mode="markers", marker=dots)

    def _add_headings(self) -> int:
        """Add one trace with a point for each field of each block's `_Heading`. The frames give the texts."""
        x = []
        y = []
        blocks = (*TOP_ROW, *BOTTOM_ROW)
        for block in blocks:
            grid = self._layout.grids[block]
            centre = (grid.left + grid.right) / 2
            x += [centre, centre, grid.left - BLOCK_GAP / 2]
            y += [grid.top - 37, grid.top - 20, grid.top + 17]
        trace = self._panel.add_text(x, y, texts=[])
        self._builder.data[trace]["textfont"] = {
            "size": [13, 17, 14] * len(blocks),
            "color": [theme.MUTED, theme.INK, theme.MUTED] * len(blocks),
        }
        return trace

    def _draw_selection(self) -> list[int]:
        """Outline the selection and write its explanation, and return the numbers of those traces."""
        heading, working = self._selection.explanation
        top = self._layout.footer_top
        working_size = min(17, 1480 / max(display_width(working), 1))  # A long line shrinks to fit.

        def write(text: str, y: float, size: float, colour: str) -> int:
            return self._panel.add_text(
                [BOTTOM_ROW_LEFT], [y], [escape_label(text)], size, "middle right", colour
            )

        return [
            self._draw_outlines(self._selection.inputs, theme.HIGHLIGHT, width=1.5),
            self._draw_outlines(self._selection.cells, theme.HIGHLIGHT, width=3.5),
            write(heading, y=top + 10, size=14, colour=theme.MUTED),
            write(working, y=top + 31, size=working_size, colour=theme.INK),
        ]

    def _draw_outlines(self, highlights: Sequence[Highlight], colour: str, width: float) -> int:
        path = []
        for block, rows, column in highlights:
            path += self._layout.grids[block].outline(rows, column)
        x, y = np.reshape(path, (-1, 2)).T
        line = {"color": colour, "width": width}
        return self._panel.add(x=to_json_list(x), y=to_json_list(y), mode="lines", line=line)

    # The frames

    def _add_stage_frames(self) -> None:
        captions = sentences.describe_stages(self._model)
        stages = STAGES[: LAST_FORWARD_STAGE + 1] if self._forward_only else STAGES
        for number, stage in enumerate(stages):
            self._builder.add_frame(
                _(stage.title),
                self._trace_changes(stage=number, step=self._model.context.settings.taken),
                seconds=1.5 if stage.sends else 0.8,
                caption=captions[stage.makes[0]],
                chapter=_(stage.chapter),
                code=stage.code,
            )

    def _add_run_frames(self) -> None:
        taken = self._model.context.settings.taken
        later_steps = [step for step in self._model.steps if step > taken]
        for step in later_steps:
            self._builder.add_frame(
                _("Step {step}", step=step),
                self._run_changes(step),
                seconds=0.45,
                caption=sentences.describe_later_step(self._model, step),
                chapter=ngettext("Run {n} step", "Run {n} steps", later_steps[-1] - taken),
                code=RUN_CODE,
                passing=True,
            )

    def _run_changes(self, step: int) -> TraceChanges:
        """Return the traces for a frame of Run, which has a later step's numbers."""
        model = self._model
        changes = self._trace_changes(stage=None, step=step)
        matrices = model.matrices(model.steps[step])
        go_to_step = {"phase": LAST_FORWARD_STAGE, "taken": step}  # A click makes this the step on show.
        for block, trace in self._block_traces.items():
            if block not in heatmaps.CONSTANT_BLOCKS and block not in REPLACED_BLOCK:
                values = heatmaps.shown_values(model, matrices, block)
                changes[trace] |= heatmaps.value_options(model, block, values, self._layout.grids[block])
            changes[trace]["meta"] = {"also": go_to_step | heatmaps.settings_on_click(block), "edit": None}
        changes[self._graph.nodes_trace]["meta"] = {"also": go_to_step}
        return changes

    def _trace_changes(self, stage: int | None, step: int) -> TraceChanges:
        """Return the traces at one stage of a step or, with None, during Run."""
        # Run shows everything up to the update.
        reached = UPDATE_STAGE - 1 if stage is None else stage
        is_update = stage == UPDATE_STAGE
        hidden = _HIDDEN_BY_UPDATE if is_update else {*REPLACED_BLOCK, *self._omitted_blocks}

        shows_selection = stage is not None and self._is_selection_on_show(reached, hidden)
        changes: TraceChanges = {trace: {"opacity": int(shows_selection)} for trace in self._selection_traces}
        changes |= self._block_changes(reached, hidden)
        changes[self._headings_trace] = self._heading_changes(reached, step)
        changes[self._stage_box_trace] = self._stage_box(
            reached, is_visible=stage is not None and not is_update
        )
        changes |= self._graph.trace_changes(stage, step)
        # A click on a node explains its prediction, so it goes to a stage that has one.
        stage_on_click = reached if reached >= STAGE_OF_BLOCK["p"] else LAST_FORWARD_STAGE
        changes[self._graph.nodes_trace]["meta"] = {"also": {"phase": stage_on_click}}
        return changes

    def _is_selection_on_show(self, reached: int, hidden: set[str]) -> bool:
        blocks = {highlight.block for highlight in (*self._selection.cells, *self._selection.inputs)}
        return all(STAGE_OF_BLOCK[block] <= reached and block not in hidden for block in blocks)

    def _block_changes(self, reached: int, hidden: set[str]) -> TraceChanges:
        """Hide some blocks, and blank out those that a later stage than ``reached`` computes."""
        changes: TraceChanges = {}
        for block, trace in self._block_traces.items():
            changes[trace] = {"visible": block not in hidden}
            if STAGE_OF_BLOCK[block] == 0:
                continue
            scale = self._builder.data[trace]["colorscale"]
            if STAGE_OF_BLOCK[block] <= reached:
                changes[trace].update(colorscale=scale, textfont={"color": theme.INK})
            else:
                blank_scale = [[position, theme.EMPTY] for position, _colour in scale]
                changes[trace].update(colorscale=blank_scale, textfont={"color": theme.TRANSPARENT})
        return changes

    def _stage_box(self, stage: int, is_visible: bool) -> PlotlyDict:
        """Return the box around the block that a stage computes."""
        grid = self._layout.grids[STAGES[stage].makes[0]]
        left, right, top, bottom = map(round, (grid.left, grid.right, grid.top, grid.bottom))
        return {
            "x": [left, right, right, left, left],
            "y": [top, top, bottom, bottom, top],
            "opacity": int(is_visible),
        }

    def _heading_changes(self, reached: int, step: int) -> PlotlyDict:
        texts = []
        for block in (*TOP_ROW, *BOTTOM_ROW):
            caption, symbol, sign = self._heading(block, reached, step)
            texts += [caption, f"<b>{symbol}</b>" if symbol else "", sign]
        return {"text": texts}

    def _heading(self, block: str, reached: int, step: int) -> _Heading:
        if block in self._omitted_blocks:
            return _Heading()
        spec = BLOCKS[block]
        is_update = reached == UPDATE_STAGE
        if block == "losses" and reached >= LAST_FORWARD_STAGE and (self._model.targets != NO_LABEL).any():
            return self._loss_heading(step, is_update)
        if block in ("dw0", "dw1"):
            return _Heading(_(spec.caption), spec.symbol, sign="−η" if is_update else "")
        # At the update, the bottom row reads: weights before, −η times their gradient, = weights after.
        if is_update and block in ("w0", "w1"):
            return _Heading(_("before"), spec.symbol)
        if is_update and block in _HIDDEN_BY_UPDATE:
            return _replacement_heading(block)
        return _Heading(_(spec.caption), spec.symbol, _SIGNS.get(block, ""))

    def _loss_heading(self, step: int, is_update: bool) -> _Heading:
        """Give the step's loss or, at the update, the loss with the new weights, unless those overflow."""
        steps = self._model.steps
        if is_update and step + 1 in steps:
            return _Heading(_("new loss"), symbol=format_decimal(steps[step + 1].loss))
        return _Heading(_("loss L"), symbol=format_decimal(steps[step].loss))


def _replacement_heading(hidden_block: str) -> _Heading:
    """Return the heading of the new weights that take a hidden block's place, if any do."""
    for block, replaced in REPLACED_BLOCK.items():
        if replaced == hidden_block:
            return _Heading(_("after"), BLOCKS[block].symbol, sign="=")
    return _Heading()
