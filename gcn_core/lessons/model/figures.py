"""The whole model as one figure, with a frame for each stage and for some steps of Run."""

from collections.abc import Sequence

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    PAGE_WIDTH,
    FigureBuilder,
    PlotlyDict,
    escape_label,
    plain_text,
    to_json_list,
)
from gcn_core.figures.network import NetworkPanel, add_class_legend, legend_height
from gcn_core.figures.predictions import PredictedNodes
from gcn_core.graphs.graph import NO_LABEL, Array, colour_numbers
from gcn_core.lessons.common.context import position_in
from gcn_core.lessons.model import heatmaps, sentences
from gcn_core.lessons.model.findings import predictions
from gcn_core.lessons.model.layout import BOTTOM, GRAPH_WIDTH, IN_PLACE_OF, TOP, ModelLayout
from gcn_core.lessons.model.stages import BLOCKS, LAST_FORWARD_STAGE, RUN_CODE, STAGE_OF_BLOCK, STAGES
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.text.notation import display_width, format_decimal, shorten_all, width_in_ems
from gcn_core.text.translation import _

#: A block with some of its rows, and one of its columns or all.
Part = tuple[str, Array | int, int | None]
_UPDATE = len(STAGES) - 1
_OF_LEARNING = {"rate", *(block for block, stage in STAGE_OF_BLOCK.items() if stage > LAST_FORWARD_STAGE)}
_MOST_TOKENS = 200
_UNSEEN = "rgba(0,0,0,0)"


class ModelFigure:
    """``chosen`` is outlined boldly and ``lit`` finely, and ``working`` is written underneath.

    With ``forward_only`` there are no gradients, and the stages end at the loss.
    """

    def __init__(
        self,
        study: WorkedModel,
        node: int | None,
        chosen: Sequence[Part],
        lit: Sequence[Part],
        working: tuple[str, str],
        forward_only: bool = False,
    ) -> None:
        self.study, graph = study, study.graph
        self.stages = STAGES[: LAST_FORWARD_STAGE + 1] if forward_only else STAGES
        self.absent = _OF_LEARNING if forward_only else set()
        matrices = study.matrices(study.current_step)
        self.values = {block: heatmaps.drawn(study, matrices, block) for block in BLOCKS}
        self.names = list(
            map(escape_label, shorten_all([graph.ids[each] for each in study.shown["node"]], 8))
        )
        longest = (
            dict.fromkeys(BLOCKS, 5)
            | {
                block: max(
                    1,
                    *(
                        display_width(text)
                        for row in heatmaps.texts(study, block, self.values[block][:12, :12])
                        for text in row
                    ),
                )
                for block in heatmaps.FIXED
            }
            | {"p": 4, "h": 4, "ah": 4, "losses": 4}
        )
        longest["x"] = max(longest["x"], 3 if len(study.shown["feature"]) <= 4 else 1)
        self.board = board = ModelLayout.of(
            study.shown, longest, max(10 + 15 * width_in_ems(plain_text(name)) for name in self.names)
        )

        height, legend = round(board.foot + 44), legend_height(graph, 1, titled=True)
        self.builder = builder = FigureBuilder(1, height + legend, (0, 0, 0, legend))
        self.panel = panel = builder.add_panel(xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
        panel.set_ranges((0, PAGE_WIDTH), (height, 0))
        self.cells = {
            block: heatmaps.add(panel, study, block, self.values[block], place)
            for block, place in board.places.items()
        }
        self._draw_names()
        self.headings = self._headings()
        self.frame = self._lines([], theme.ACCENT, 3)
        self.selected = {block for block, *_cells in (*chosen, *lit)}
        self.selection = [
            self._lines(lit, theme.HIGHLIGHT, 1.5),
            self._lines(chosen, theme.HIGHLIGHT, 3.5),
            panel.add_text(
                [GRAPH_WIDTH + 8],
                [board.foot + 10],
                [escape_label(working[0])],
                14,
                "middle right",
                theme.MUTED,
            ),
            panel.add_text(
                [GRAPH_WIDTH + 8],
                [board.foot + 31],
                [escape_label(working[1])],
                min(17, 1480 / max(display_width(working[1]), 1)),
                "middle right",
            ),
        ]
        self._draw_graph(node, (0, 1 - board.middle / height))
        add_class_legend(panel, graph, _("Class"))
        builder.layout["meta"]["moving"] = [self.frame, *(trace for trace, *_ends in self.tokens.values())]
        builder.layout["margin"]["autoexpand"] = (
            False  # the moving traces' plot has no legend to make room for
        )

    def figure(self) -> PlotlyDict:
        study, taken = self.study, self.study.context.settings.taken
        captions, later = (
            sentences.describe_stages(study),
            [number for number in study.steps if number > taken],
        )
        for number, stage in enumerate(self.stages):
            changes, seconds = self._stage(number, taken), 1.5 if stage.travel else 0.8
            self.builder.add_frame(
                _(stage.title),
                changes,
                seconds,
                captions[stage.makes[0]],
                chapter=_(stage.chapter),
                code=stage.code,
            )
        for number in () if self.absent else later:
            changes, matrices = self._stage(None, number), study.matrices(study.steps[number])
            for block, trace in self.cells.items():
                if block not in (*heatmaps.FIXED, *IN_PLACE_OF):
                    values = heatmaps.drawn(study, matrices, block)
                    changes[trace] |= heatmaps.numbers(study, block, values, self.board.places[block])
                # A click goes on from this step.
                also = {"phase": LAST_FORWARD_STAGE, "taken": number} | heatmaps.selecting(block)
                changes[trace]["meta"] = {"also": also, "edit": None}
            changes[self.predicted.nodes]["meta"] = {"also": {"phase": LAST_FORWARD_STAGE, "taken": number}}
            name, chapter = _("Step {step}", step=number), _("Run {steps}", steps=later[-1] - taken)
            self.builder.add_frame(
                name,
                changes,
                0.45,
                sentences.run(study, number),
                chapter=chapter,
                code=RUN_CODE,
                passing=True,
            )
        return self.builder.figure()

    def _stage(self, number: int | None, step: int) -> dict[int, PlotlyDict]:
        """What the traces look like at a stage; with None, during Run."""
        reached, updating = _UPDATE - 1 if number is None else number, number == _UPDATE
        hidden = {"dz0", "dh", "dz1"} if updating else {*IN_PLACE_OF, *self.absent}
        applies = number is not None and all(
            STAGE_OF_BLOCK[b] <= reached and b not in hidden for b in self.selected
        )
        changes: dict[int, PlotlyDict] = {trace: {"opacity": int(applies)} for trace in self.selection}
        for block, trace in self.cells.items():
            changes[trace] = {"visible": block not in hidden}
            if STAGE_OF_BLOCK[block]:
                made, scale = STAGE_OF_BLOCK[block] <= reached, self.builder.data[trace]["colorscale"]
                changes[trace]["colorscale"] = scale if made else [[stop, theme.EMPTY] for stop, _c in scale]
                changes[trace]["textfont"] = {"color": theme.INK if made else _UNSEEN}
        texts = [
            text for block in (*TOP, *BOTTOM) for text in self._heading_texts(block, updating, reached, step)
        ]
        changes[self.headings] = {"text": texts}
        place = self.board.places[STAGES[reached].makes[0]]
        x0, x1, y0, y1 = (
            round(each) for each in (place.x, place.right, place.y, place.y + place.down * len(place.rows))
        )
        changes[self.frame] = {
            "x": [x0, x1, x1, x0, x0],
            "y": [y0, y0, y1, y1, y0],
            "opacity": int(number is not None and not updating),
        }
        changes |= self._graph_at(number, step)
        # A click on a node explains its prediction, so it goes to a stage that has one.
        phase = reached if reached >= STAGE_OF_BLOCK["p"] else LAST_FORWARD_STAGE
        changes[self.predicted.nodes]["meta"] = {"also": {"phase": phase}}
        return changes

    # The board

    def _draw_names(self) -> None:
        panel, places = self.panel, self.board.places
        first = places["a"]
        every = int(np.ceil(12 / first.down))
        ys = (first.y + first.down * (np.arange(len(self.names)) + 0.5))[::every]
        size = float(np.clip(0.85 * first.down, 11, 15))
        panel.add_text(
            np.full(len(ys), first.x - 4), ys, self.names[::every], size, "middle left", theme.MUTED
        )
        colours = [theme.colour(each) for each in colour_numbers(self.study.graph)]
        by_class = [places[block] for block in ("z1", "p", "w1", "dw1", "dz1") if block not in self.absent]
        xs = np.concatenate([place.x + place.across * (np.arange(len(colours)) + 0.5) for place in by_class])
        dots = {"size": min(8, *(place.across for place in by_class)), "color": colours * len(by_class)}
        ys = np.repeat([place.y - 6 for place in by_class], len(colours))
        panel.add(x=to_json_list(xs), y=to_json_list(ys), mode="markers", marker=dots)

    def _headings(self) -> int:
        """For each block: its word, its symbol, and the sign before it."""
        places = [self.board.places[block] for block in (*TOP, *BOTTOM)]
        xs = [x for place in places for x in (*[(place.x + place.right) / 2] * 2, place.x - 9.5)]
        trace = self.panel.add_text(xs, [place.y + down for place in places for down in (-37, -20, 17)], [])
        colours = [theme.MUTED, theme.INK, theme.MUTED]
        self.builder.data[trace]["textfont"] = {
            "size": [13, 17, 14] * len(places),
            "color": colours * len(places),
        }
        return trace

    def _heading_texts(self, block: str, updating: bool, reached: int, step: int) -> list[str]:
        if block in self.absent:
            return [""] * 3
        word, symbol = _(BLOCKS[block].word), BLOCKS[block].symbol
        sign = (
            "→"
            if block in TOP[2:8]
            else "·"
            if block == "x"
            else "←"
            if block in ("dz0", "dh", "dz1")
            else ""
        )
        if block == "losses" and reached >= LAST_FORWARD_STAGE and (self.study.targets != NO_LABEL).any():
            word, symbol = _("loss L"), format_decimal(self.study.steps[step].loss)
        elif block.startswith("dw"):
            word, sign = _("gradient"), "−η" * updating
        elif updating and block in ("w0", "w1"):
            word = _("before")
        elif updating and block in IN_PLACE_OF.values():
            word, symbol, sign = _("after"), BLOCKS[f"w{block[-1]}"].symbol, "="
        elif updating and block == "dh":
            symbol = sign = ""
        return [word, f"<b>{symbol}</b>" if symbol else "", sign]

    def _lines(self, parts: Sequence[Part], colour: str, width: float) -> int:
        corners = [
            each for block, rows, column in parts for each in self.board.places[block].outline(rows, column)
        ]
        x, y = np.reshape(corners, (-1, 2)).T
        return self.panel.add(
            x=to_json_list(x), y=to_json_list(y), mode="lines", line={"color": colour, "width": width}
        )

    # The graph

    def _draw_graph(self, node: int | None, height: tuple[float, float]) -> None:
        study, nodes = self.study, self.study.placement.nodes
        chosen, width = position_in(study.placement, node), (0, GRAPH_WIDTH / PAGE_WIDTH)
        self.network = network = NetworkPanel.create(
            self.builder, study.graph, study.placement, width, height, values=True, about=chosen
        )
        network.draw_edges()
        x, y = (to_json_list(each, 5) for each in network.points.T)
        glow = {"color": theme.HIGHLIGHT, "opacity": 0.4, "line": {"width": 0}}
        self.halos = network.panel.add(x=x, y=y, mode="markers", marker=glow, cliponaxis=False)
        sent = study.a_hat[nodes][:, nodes].tocoo()
        self.tokens: dict[int, tuple[int, Array, Array]] = {}
        for number, stage in enumerate(STAGES):
            if stage.travel:
                moving = sent.row != sent.col
                if stage.travel < 0:
                    moving &= study.current_step.dz1[nodes[sent.row]].any(axis=1)
                ends = [network.points[each[moving][:_MOST_TOKENS]] for each in (sent.col, sent.row)]
                colour = theme.ACCENT if stage.travel > 0 else theme.HIGHLIGHT
                token = {"symbol": "square", "size": max(4, 0.3 * network.node_size), "color": colour}
                start, end = ends[:: stage.travel]
                self.tokens[number] = network.panel.add(x=[], y=[], mode="markers", marker=token), start, end
        self.predicted = PredictedNodes.create(network, chosen, "node")
        self.builder.data[self.predicted.nodes]["meta"]["also"] = {"block": ""}
        self.on_nodes = network.values(None)

    def _graph_at(self, number: int | None, step: int) -> dict[int, PlotlyDict]:
        study, nodes, network = self.study, self.study.placement.nodes, self.network
        if number is not None and number < STAGE_OF_BLOCK["p"]:
            changes = self.predicted.trace_changes(study.targets[nodes], np.ones(len(nodes)))
        else:
            changes = self.predicted.trace_changes(*predictions(study.steps[step].p[nodes]))
        for stage, (trace, start, end) in self.tokens.items():
            way = 1 if number is None or number > stage else 0.7 * (number == stage)
            x, y = (start + way * (end - start)).T
            changes[trace] = {
                "x": x.round(2).tolist(),
                "y": y.round(2).tolist(),
                "opacity": int(number == stage),
            }
        made = [
            stage.makes[0]
            for stage in STAGES[: 1 + (LAST_FORWARD_STAGE if number in (None, _UPDATE) else number or 0)]
        ]
        block = next(each for each in reversed(made) if BLOCKS[each].rows == "node" and each != "losses")
        values = study.steps[step].p[nodes] if block == "p" else self.values[block]
        sizes = np.linalg.norm(values, axis=1) * block.startswith("d")
        halos = np.where(sizes > 0, network.node_size * (1.15 + 0.6 * sizes / (sizes.max() or 1)), 0)
        return changes | {
            self.halos: {"marker": {"size": to_json_list(halos, 3)}},
            self.on_nodes: {"text": network.value_texts(values)},
        }
