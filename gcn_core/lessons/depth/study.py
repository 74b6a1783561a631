"""The layers that the Depth page shows, computed once for all its views."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat

import numpy as np

from gcn_core.graphs.graph import Array, Graph, graph_cache_key
from gcn_core.graphs.projection import aligned_pca, shared_projection
from gcn_core.graphs.structure import order_by_class, sample_nodes
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import as_task
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.depth import figures, sentences
from gcn_core.lessons.depth.findings import LimitPrediction, MeasureChange
from gcn_core.lessons.depth.settings import DepthSettings
from gcn_core.maths.measures import FLOAT32_NOISE, unit_rows
from gcn_core.maths.operators import Operator
from gcn_core.maths.remedies import REMEDIES, drop_edges
from gcn_core.maths.smoothing import (
    Profile,
    Stack,
    choose_headline,
    detect_rounding_noise,
    embeddings,
    input_features,
    is_projected,
    measure_layers,
    projected_width,
    reference_layers,
)
from gcn_core.maths.spectrum import MAX_DENSE_NODES, Limit, find_limit
from gcn_core.runtime.cache import cached
from gcn_core.runtime.lazy import cached_property
from gcn_core.runtime.scheduler import checkpoint
from gcn_core.text.translation import _, join_sentences, join_with_commas

_DRAWN, COMPARED = 600, 40


@dataclass(frozen=True)
class DepthStudy:
    """One stack on one graph. With ``only`` some measures it is quicker, and has no pictures."""

    context: ViewContext[DepthSettings]
    only: tuple[str, ...] = ()
    #: The share of a view's work that is done, at each layer of each of its studies.
    shares: Iterator[float] = field(default_factory=lambda: repeat(0.0), compare=False)
    #: The headline measure, where a comparison has chosen one for all its studies.
    shared_headline: str = ""

    def using(self, **changes: object) -> "DepthStudy":
        return replace(self, context=self.context.with_settings(**changes))

    @cached_property
    def run(self) -> Run | None:
        finished = (run for run in self.context.runs[:1] if run.probabilities is not None)
        return next(finished, None) if self.context.settings.source == "trained" else None

    @property
    def stack(self) -> Stack:
        return self.context.settings.stack()

    @property
    def choice(self) -> tuple[str, bool]:
        """A trained model brings its own operator. Those that fix none are measured as `sym` would be."""
        if self.run is None:
            return self.context.settings.norm, self.context.settings.loops
        setup = self.run.setup
        return (setup.norm, setup.self_loops) if setup.architecture.propagates_like_gcn else ("sym", True)

    @property
    def is_pure(self) -> bool:
        return self.run is None and not self.stack.weights and self.stack.remedy == "none"

    @cached_property
    def graph(self) -> Graph:
        """The one that propagates, and so is measured on. A trained model drops edges only in training."""
        whole, seed = self.context.graph, self.stack.seed
        if self.run is None and REMEDIES[self.stack.remedy].drops_edges:
            return cached(("thinned", graph_cache_key(whole), seed), lambda: drop_edges(whole, seed))
        return whole

    @cached_property
    def operator(self) -> Operator:
        return replace(self.context, graph=self.graph).operator_for(*self.choice)

    @cached_property
    def limit(self) -> Limit:
        graph = self.graph
        return cached(("limit", graph.fingerprint, self.choice), lambda: find_limit(graph, *self.choice))

    @cached_property
    def headline(self) -> str:
        """The one of ``HEADLINES`` by which over-smoothing is judged."""
        return self.shared_headline or self.headline_among([self])

    @staticmethod
    def headline_among(studies: Sequence["DepthStudy"]) -> str:
        """One measure that serves all of these studies, which are of one graph and one activation."""
        first = studies[0]
        if first.run is not None:
            # A trained model has biases, and may well tell two classes apart by the sign of their rows.
            return "direction"
        return choose_headline(first.context.graph, (each.limit for each in studies), first.stack)

    @property
    def measures(self) -> tuple[str, ...]:
        """The curves that the profile has, besides the norm."""
        if self.only:
            return tuple(self.headline if name == "energy" else name for name in self.only)
        # The distance to the limit comes with the energy. Without a limit, the change is drawn in its place.
        if self.prediction.has_limit:
            return self.headline, "energy"
        return self.headline, "energy", "change"

    @cached_property
    def prediction(self) -> LimitPrediction:
        return LimitPrediction.of(self.graph, self.limit, self.operator.degrees)

    @cached_property
    def sampled(self) -> Array:
        return sample_nodes(np.arange(len(self.context.placement.nodes)), _DRAWN)

    @cached_property
    def profile(self) -> Profile:
        graph, wanted = self.graph, self.measures
        nodes = np.arange(0) if self.only else self.context.placement.nodes[self.sampled]

        def make() -> Profile:
            start = input_features(graph)
            if self.run is None:
                layers = self._reported(embeddings(self.operator, start, self.stack))
                are_noise = detect_rounding_noise(self.operator, start, self.stack)
                equal_inputs = reference_layers(self.operator, self.stack)
                return measure_layers(graph, self.limit, layers, nodes, are_noise, wanted, equal_inputs)
            from gcn_core.learning.fast.trainer import layer_outputs

            task = as_task(graph, self.context.settings.split_rule)
            found = measure_layers(
                graph, self.limit, [start, *layer_outputs(task, self.run)], nodes, (), wanted
            )
            # A model computes in single precision, whose noise starts higher.
            quiet = {
                key: np.where(found.curves[key] > FLOAT32_NOISE, found.curves[key], np.nan)
                for key in found.curves.keys() & {"energy", "cosine"}
            }
            return replace(found, curves=found.curves | quiet)

        stack = self.stack if self.stack.weights else Stack(self.stack.layers, self.stack.remedy)
        key = (
            "profile",
            graph.fingerprint,
            self.choice,
            self.run.key if self.run else stack,
            wanted,
            not self.only,
        )
        return cached(key, make, heavy=graph.n_nodes > MAX_DENSE_NODES)

    def _reported(self, layers: Iterator[Array]) -> Iterator[Array]:
        name = join_with_commas([self.choice[0], _(REMEDIES[self.stack.remedy].title)])
        for k, h in enumerate(layers):
            checkpoint(next(self.shares), _("Measuring layer {k}: {name}", k=k, name=name))
            yield h

    @property
    def by_direction(self) -> bool:
        """Rows of one number have no direction to speak of."""
        return self.context.settings.unit_rows and self.profile.rows[0].shape[1] > 1

    @property
    def is_rescaled(self) -> bool:
        return not self.is_pure or self.graph.directed or abs(self.limit.radius - 1) > 1e-9

    def pictures(self, also: Array | None = None) -> figures.LayerPictures:
        """``also`` is drawn in the same way as one more layer."""
        rows = [*self.profile.rows, *([] if also is None else [also])]
        if self.by_direction:
            rows = [unit_rows(h) for h in rows]
        elif self.is_rescaled:
            rows = [h / (np.linalg.norm(h) or 1) for h in rows]
        if self.run is None and not self.stack.weights:
            points = shared_projection(rows, show_ray=not self.by_direction)
        else:
            points = []
            for h in rows:
                points.append(aligned_pca(h, points[-1] if points else None))
        graph, placement = self.graph, self.context.placement
        some = sample_nodes(np.arange(len(self.sampled)), COMPARED)
        some = some[order_by_class(graph, placement.nodes[self.sampled[some]])]
        similarities = [(units := unit_rows(h[some])) @ units.T for h in rows]
        return figures.LayerPictures(graph, placement, self.sampled, points, similarities)

    @property
    def formula(self) -> str:
        if self.run is not None:
            return ""
        if self.is_pure:
            return r"H^{(k)} = \hat A^k X"
        formula = REMEDIES[self.stack.remedy].formula
        return formula if self.stack.weights else rf"{formula}\qquad W = I,\ {latex_words(_('no'))}\ \sigma"

    def notes(self, pictured: bool = False) -> list[str]:
        graph, notes = self.graph, [sentences.describe_stop(self.profile), *self._on_source()]
        if graph.directed and "plain" in self.measures:
            notes.append(_("The plain energy ignores the arrows."))
        if is_projected(graph):
            notes.append(
                _(
                    "X is projected from {all:,} to {n} random columns.",
                    all=graph.inputs.shape[1],
                    n=projected_width(graph),
                )
            )
        if pictured and len(self.sampled) < graph.n_nodes:
            notes.append(
                _(
                    "Of {all:,} nodes, {drawn:,} are coloured in the pictures; the measures use all.",
                    all=graph.n_nodes,
                    drawn=len(self.sampled),
                )
            )
        if pictured and not self.by_direction and self.is_rescaled:
            notes.append(
                _("Each layer is drawn at the same overall size, so that growth or shrinking hides nothing.")
            )
        return [join_sentences(*notes)]

    def _on_source(self) -> Iterator[str]:
        if self.run is not None:
            yield _(
                "These are the layers of “{name}” after training step {step}.",
                name=self.run.setup.title,
                step=self.run.kept_step,
            )
            if (
                self.context.settings.view == "predict"
                and not self.run.setup.architecture.propagates_like_gcn
            ):
                yield _("It has no single Â, so the limit is that of sym with self-loops.")
        elif self.context.settings.source == "trained":
            yield _(
                "No model has been trained on this graph, so there are no weights here. Train one on the "
                "Train page."
            )
        if self.graph is not self.context.graph:
            yield _(
                "DropEdge left {n:,} of the {all:,} edges, and smoothness is measured along those.",
                n=self.graph.n_edges,
                all=self.context.graph.n_edges,
            )

    @property
    def outlook(self) -> str:
        """Of pure propagation."""
        said = sentences.describe_prediction(self.prediction, self.stack.layers)
        if "change" not in self.profile.curves or self.prediction.kind == "no edges":
            return said
        return join_sentences(
            said,
            sentences.describe_movement(MeasureChange.of(self.profile, "change", self.profile.last_layer)),
        )
