"""The layers that the Depth page shows, computed once for all its views."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat

import numpy as np

from gcn_core.graphs.graph import Array, Graph, graph_cache_key
from gcn_core.graphs.projection import aligned_pca, shared_projection
from gcn_core.graphs.structure import order_by_class, sample_nodes
from gcn_core.learning.run import Run
from gcn_core.learning.setup import MAX_LAYERS
from gcn_core.learning.tasks.task import as_task
from gcn_core.learning.user_setup import UserSetup
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.depth.figures import LayerPictures
from gcn_core.lessons.depth.findings import TOLERANCE, LimitPrediction, SmoothingVerdict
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
    inputs_lie_on_one_line,
    measure_layers,
    reference_layers,
)
from gcn_core.maths.spectrum import MAX_DENSE_NODES, Limit, find_limit
from gcn_core.runtime.cache import cached
from gcn_core.runtime.lazy import cached_property
from gcn_core.runtime.scheduler import checkpoint
from gcn_core.text.translation import _, join_with_commas

#: The most nodes whose embeddings are drawn.
_MAX_DRAWN_NODES = 600
#: The most rows and columns of a matrix that is drawn.
MAX_MATRIX_SIZE = 40


@dataclass(frozen=True)
class DepthStudy:
    """One stack of layers on one graph, with what is measured and drawn of it."""

    context: ViewContext[DepthSettings]
    #: If any are given, only these measures are taken. That is quicker, but there are then no pictures.
    only_measures: tuple[str, ...] = ()
    #: Yields the share of a view's work that is done, once for each layer of each of the view's studies.
    progress_shares: Iterator[float] = field(default_factory=lambda: repeat(0.0), compare=False)
    #: The headline measure, where a comparison has chosen one for all its studies.
    shared_headline: str = ""

    def with_settings(self, **changes: object) -> "DepthStudy":
        """Return the same study under other settings."""
        return replace(self, context=self.context.with_settings(**changes))

    @cached_property
    def run(self) -> Run | None:
        """The Train page's finished run, if that is the chosen source and there is one with layers."""
        if self.context.settings.source != "trained" or not self.context.runs:
            return None
        run = self.context.runs[0]
        return run if run.probabilities is not None and run.setup.has_network else None

    @property
    def stack(self) -> Stack:
        """The layers that the settings ask for. A trained model takes their place."""
        return self.context.settings.stack()

    @property
    def norm_and_loops(self) -> tuple[str, bool]:
        """The normalisation of Â, and whether it has self-loops.

        A trained model brings its own. One that has no single Â is measured as "sym" would be.
        """
        if self.run is None:
            return self.context.settings.norm, self.context.settings.loops
        setup = self.run.setup
        if setup.architecture.propagates_like_gcn:
            return setup.norm, setup.self_loops
        return "sym", True

    @property
    def is_pure_propagation(self) -> bool:
        """Whether layer k is simply ÂᵏX, with no weights and no remedy."""
        return self.run is None and not self.stack.weights and self.stack.remedy == "none"

    @cached_property
    def graph(self) -> Graph:
        """The graph that propagates, and so is measured on. A trained model drops edges only in training."""
        whole = self.context.graph
        seed = self.stack.seed
        if self.run is None and REMEDIES[self.stack.remedy].drops_edges:
            return cached(("thinned", graph_cache_key(whole), seed), lambda: drop_edges(whole, seed))
        return whole

    @cached_property
    def operator(self) -> Operator:
        """Â of the graph that propagates."""
        return replace(self.context, graph=self.graph).operator_for(*self.norm_and_loops)

    @cached_property
    def limit(self) -> Limit:
        """What the spectrum of Â says about its high powers."""
        key = ("limit", self.graph.fingerprint, self.norm_and_loops)
        return cached(key, lambda: find_limit(self.graph, *self.norm_and_loops))

    @cached_property
    def headline(self) -> str:
        """The key of ``HEADLINE_MEASURES`` that is plotted to show over-smoothing."""
        return self.shared_headline or common_headline([self])

    @property
    def measures(self) -> tuple[str, ...]:
        """The curves that the view can plot."""
        if self.only_measures:
            return tuple(self._measure_for(name) for name in self.only_measures)
        # The distance to the limit comes with the energy. Without a limit, the change is drawn in its place.
        if self.prediction.has_limit:
            return self.headline, "energy"
        return self.headline, "energy", "change"

    def _measure_for(self, name: str) -> str:
        return self.headline if name == "energy" else name

    @cached_property
    def verdict_measure(self) -> str:
        """The key of ``HEADLINE_MEASURES`` by which the verdict compares the nodes of a component."""
        if self.run is not None:
            return "direction"
        key = ("collinear inputs", self.graph.fingerprint)
        return "length" if cached(key, lambda: inputs_lie_on_one_line(self.graph)) else "direction"

    @property
    def _taken_measures(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.measures, self.verdict_measure]))

    @cached_property
    def verdict(self) -> SmoothingVerdict:
        """Whether these layers over-smooth."""
        if self.run is not None and not self.run.setup.architecture.reach:
            return SmoothingVerdict("ignores edges", self.profile.last_layer)
        return SmoothingVerdict.of(self.graph, self.profile, self.verdict_measure, len(self.limit.radii))

    @cached_property
    def prediction(self) -> LimitPrediction:
        """Where pure propagation leads on this graph."""
        return LimitPrediction.of(self.graph, self.limit, self.operator.degrees)

    @cached_property
    def sampled(self) -> Array:
        """The positions, in the placement, of the nodes that are drawn."""
        return sample_nodes(np.arange(len(self.context.placement.nodes)), _MAX_DRAWN_NODES)

    @property
    def drawn_nodes(self) -> Array:
        """The indices of the nodes whose rows the profile keeps for the pictures."""
        if self.only_measures:
            return np.arange(0)
        return self.context.placement.nodes[self.sampled]

    @cached_property
    def profile(self) -> Profile:
        """The measures at each layer, and the rows of the nodes that are drawn."""
        source: object
        if self.run is not None:
            source = self.run.key
        elif self.stack.weights:
            source = self.stack
        else:
            source = Stack(self.stack.layers, self.stack.remedy)
        nodes = self.drawn_nodes

        def measure() -> Profile:
            if self.run is None:
                return self._measure_stack(nodes)
            return self._measure_trained_model(nodes)

        has_pictures = not self.only_measures
        key = ("profile", self.graph.fingerprint, self.norm_and_loops, source, self.measures, has_pictures)
        return cached(key, measure, heavy=self.graph.n_nodes > MAX_DENSE_NODES)

    @property
    def shows_user_model(self) -> bool:
        """Whether the layers are those of a module that the user wrote."""
        return self.run is not None and isinstance(self.run.setup, UserSetup)

    @property
    def layer_names(self) -> list[str]:
        """The names of the trained model's layers, in the order of their calls."""
        assert self.run is not None
        return cached(("layer names", self.run.key), lambda: list(self._trained_outputs))

    @cached_property
    def _trained_outputs(self) -> dict[str, Array]:
        from gcn_core.learning.any_model import named_layer_outputs

        assert self.run is not None
        return named_layer_outputs(as_task(self.graph, self.context.settings.split_rule), self.run)

    def _measure_stack(self, nodes: Array) -> Profile:
        x = input_features(self.graph)
        layers = self._with_progress(embeddings(self.operator, x, self.stack))
        are_noise = detect_rounding_noise(self.operator, x, self.stack)
        equal_inputs = reference_layers(self.operator, self.stack)
        return measure_layers(
            self.graph,
            self.limit,
            layers,
            nodes,
            are_noise,
            self._taken_measures,
            equal_inputs,
            are_powers=self.stack.only_propagates,
        )

    def _measure_trained_model(self, nodes: Array) -> Profile:
        outputs = list(self._trained_outputs.values())
        layers = [input_features(self.graph), *outputs[:MAX_LAYERS]]
        profile = measure_layers(self.graph, self.limit, layers, nodes, (), self._taken_measures)
        # A model computes in single precision, whose rounding noise starts higher.
        curves = dict(profile.curves)
        for name in curves.keys() & {"energy", "cosine"}:
            curves[name] = np.where(curves[name] > FLOAT32_NOISE, curves[name], np.nan)
        return replace(profile, curves=curves)

    def _with_progress(self, layers: Iterator[Array]) -> Iterator[Array]:
        """Pass the layers on. Before each one, report progress and give way to other users' work."""
        norm, _loops = self.norm_and_loops
        name = join_with_commas([norm, _(REMEDIES[self.stack.remedy].title)])
        for k, h in enumerate(layers):
            checkpoint(next(self.progress_shares), _("Measuring layer {k}: {name}", k=k, name=name))
            yield h

    @property
    def draws_directions(self) -> bool:
        """Whether the pictures scale each row to length 1. Rows of one number have no direction to show."""
        return self.context.settings.unit_rows and self.profile.rows[0].shape[1] > 1

    @property
    def may_change_size(self) -> bool:
        """Whether H may grow or shrink from layer to layer, so that the pictures must rescale it."""
        return not self.is_pure_propagation or self.graph.directed or abs(self.limit.radius - 1) > TOLERANCE

    def pictures(self, extra_layer: Array | None = None) -> LayerPictures:
        """Return what is drawn of each layer. ``extra_layer`` has the drawn nodes' rows of one more."""
        layers = list(self.profile.rows)
        if extra_layer is not None:
            layers.append(extra_layer)
        if self.draws_directions:
            layers = [unit_rows(h) for h in layers]
        elif self.may_change_size:
            layers = [h / (np.linalg.norm(h) or 1) for h in layers]
        points = self._project(layers)
        similarities = self._similarities(layers)
        return LayerPictures(self.graph, self.context.placement, self.sampled, points, similarities)

    def _project(self, layers: list[Array]) -> list[Array]:
        """Return each layer in two dimensions. Only layers without weights can share one projection."""
        if self.run is None and not self.stack.weights:
            return shared_projection(layers, show_ray=not self.draws_directions)
        points = []
        previous = None
        for h in layers:
            previous = aligned_pca(h, previous)
            points.append(previous)
        return points

    def _similarities(self, layers: list[Array]) -> list[Array]:
        """Return each layer's cosine similarities between a sample of the drawn nodes, sorted by class."""
        rows = sample_nodes(np.arange(len(self.sampled)), MAX_MATRIX_SIZE)
        rows = rows[order_by_class(self.graph, self.drawn_nodes[rows])]
        directions = (unit_rows(h[rows]) for h in layers)
        return [units @ units.T for units in directions]


def common_headline(studies: Sequence[DepthStudy]) -> str:
    """Return one headline measure that serves all these studies, which share a graph and an activation."""
    first = studies[0]
    if first.run is not None:
        # A trained model has biases, and may well tell two classes apart by the sign of their rows.
        return "direction"
    return choose_headline(first.context.graph, (study.limit for study in studies), first.stack)
