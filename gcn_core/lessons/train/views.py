"""The Train page. The subject's first run is the current one; the others are there for comparison."""

from collections.abc import Callable
from functools import partial, wraps

import numpy as np
import scipy.sparse as sp
from scipy.special import entr

from gcn_core.files.tables import Table
from gcn_core.graphs.graph import NO_LABEL, Array, Role, short_name
from gcn_core.graphs.layout import Placement
from gcn_core.graphs.structure import sample_nodes
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import training_problem
from gcn_core.lessons.common.charts import network_chart
from gcn_core.lessons.common.context import ViewContext, position_in
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.settings import OWN
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.train import embedding, figures, sentences
from gcn_core.lessons.train.feature_checks import FeatureProblem, find_column_problems, find_row_problems
from gcn_core.lessons.train.findings import ConfusionMatrix, DegreeBand, NodePrediction, Split
from gcn_core.lessons.train.live_figure import PART, WHOLE, live_chart, shown_runs
from gcn_core.lessons.train.node_figures import add_node_panels
from gcn_core.lessons.train.run_log import run_identity, run_name
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import node_task
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _, join_sentences

_TSNE_NODES = 500
#: The views in which a run is watched. The others need one that is over.
LIVE_VIEWS = ("live", "links", "molecules")


def find_feature_problems(context: ViewContext[TrainSettings]) -> list[FeatureProblem]:
    """Columns are looked at only where they are the user's own."""
    graph, settings = context.graph, context.settings
    is_own = settings.graph == OWN and settings.features == "own"
    found = cached(("concerns", graph.fingerprint), lambda: find_column_problems(graph)) if is_own else []
    return found + (find_row_problems(graph) if settings.setups()[0].normalise_features else [])


def _untrained(context: ViewContext[TrainSettings]) -> View:
    if not context.graph.classes:
        return View(notes=[_(sentences.NO_LABELS)])
    return View(notes=[training_problem(context.graph, context.settings.split_rule)])


def _split(context: ViewContext[TrainSettings]) -> Split:
    return Split.of(context.graph, context.settings.split_rule)


def live_view(context: ViewContext[TrainSettings]) -> View:
    if not context.runs:
        return _untrained(context)
    run, shown, split = context.runs[0], shown_runs(context), _split(context)
    task = node_task(context)
    pictures = partial(add_node_panels, graph=task.graph, placement=_part(context, split), run=run)
    if run.probabilities is None:
        earlier = any(each is not run and run_identity(each) == run_identity(run) for each in shown)
        again = _("The curves of this name are from an earlier training; press Train to get its model back.")
        device = _("Device: {device}.", device=run.device)
        caption, aside = join_sentences(sentences.describe_progress(run), again if earlier else ""), device
    else:
        over = [each for each in shown if each.probabilities is not None]
        matters = run.stopped or run.diverged
        caption = join_sentences(
            sentences.describe_test_accuracy(over, split), sentences.describe_ending(run) if matters else ""
        )
        aside = "" if matters else sentences.describe_ending(run)
    formula = f"H' = {run.setup.architecture.formula}"
    if run.setup.remedy != "none":
        formula += (
            rf"\qquad {latex_words(_('with the remedy “{name}”', name=_(run.setup.effective_remedy.title)))}"
        )
    given = sentences.describe_inputs(context.graph, context.base) if context.settings.graph == OWN else ""
    footnotes = join_sentences(aside, _(sentences.KEY), given, sentences.describe_split(split, context.graph))
    chart = live_chart(context, task, pictures, caption, sentences.describe_progress)
    return View([[chart]], formula, [*run.setup.notices, run.fallback], footnotes=[footnotes])


def _part(context: ViewContext[TrainSettings], split: Split) -> Placement:
    """A small graph whole. Of a large one, the nodes round the chosen one, or where classes meet."""
    graph, chosen = context.graph, context.node_index(context.settings.node)
    if graph.n_nodes <= WHOLE:
        return context.placement

    def find() -> Placement:
        candidates, labels = split.nodes[Role.TRAIN][:200], np.asarray(graph.labels)
        near = graph.adjacency[candidates]
        rows = sp.csr_array(near + near @ graph.adjacency)
        mixed = [
            (PART / 3 <= len(each) <= PART, entr(np.bincount(labels[each] + 1) / max(len(each), 1)).sum())
            for each in np.split(rows.indices, rows.indptr[1:-1])
        ]
        return context.placement_around(
            candidates[mixed.index(max(mixed))] if chosen is None else chosen, 3, WHOLE, PART
        )

    return cached(("part", graph.fingerprint, context.settings.split_rule, chosen), find)


def _of_a_tested_run(
    build: Callable[[ViewContext[TrainSettings], Run, Array], View],
) -> Callable[[ViewContext[TrainSettings]], View]:
    @wraps(build)
    def checked(context: ViewContext[TrainSettings]) -> View:
        if not context.runs or (probabilities := context.runs[0].probabilities) is None:
            return _untrained(context)
        if (run := context.runs[0]).diverged:
            return View(notes=[sentences.describe_ending(run)])
        if not np.isfinite(probabilities).all():
            return View(
                notes=[_("This model's values overflow at some nodes, so it has no predictions to show.")]
            )
        view = build(context, run, probabilities)
        footnotes = sentences.describe_split(_split(context), context.graph)
        return View(
            view.rows, notes=[sentences.describe_ending(run) if run.stopped else ""], footnotes=[footnotes]
        )

    return checked


@_of_a_tested_run
def results_view(context: ViewContext[TrainSettings], run: Run, probabilities: Array) -> View:
    graph, split = context.graph, _split(context)
    judged = split.nodes[split.evaluated_role]
    labels, predicted = np.asarray(graph.labels)[judged], probabilities.argmax(axis=1)[judged]
    mistakes, bands = (
        ConfusionMatrix.of(labels, predicted, len(graph.classes)),
        DegreeBand.all_of(graph, judged, labels == predicted),
    )
    rows = [[name, *row] for name, row in zip(graph.class_titles, mistakes.counts.tolist(), strict=True)]
    table = Table([_("true \\ predicted"), *graph.class_titles], rows)
    looks = [each for each in run.snapshots if np.isfinite(each.gradients).all()]
    gradients = {_("Step {step}", step=each.step): each.gradients for each in looks[:1] + looks[-1:]}
    confusion = figures.confusion_figure(graph.class_titles, mistakes.counts, 0.41)
    charts = [
        Chart(
            "confusion",
            confusion,
            sentences.describe_mistakes(mistakes, split, run_name(run), graph),
            (table,),
        ),
        Chart("by-degree", figures.degree_figure(bands, 0.34), sentences.describe_degree_bands(bands)),
        Chart(
            "gradients",
            figures.gradient_figure(gradients, 0.25),
            sentences.describe_gradients(looks[0]) if looks else "",
        ),
    ]
    return View([charts])


@_of_a_tested_run
def nodes_view(context: ViewContext[TrainSettings], run: Run, probabilities: Array) -> View:
    graph, split = context.graph, _split(context)
    wrong = (probabilities.argmax(axis=1) != graph.labels) & (graph.labels != NO_LABEL)
    shown = sample_nodes(
        np.arange(graph.n_nodes) if graph.n_nodes <= _TSNE_NODES else split.nodes[split.evaluated_role],
        _TSNE_NODES,
    )
    node = context.node_index(context.settings.node)
    if node is None:  # a mistake with a handful of neighbours
        node = int(shown[np.argmin(abs(np.diff(graph.adjacency.indptr)[shown] - 5) + 1000 * ~wrong[shown])])

    def embed() -> tuple[Array, bool]:
        from gcn_core.learning.fast.trainer import layer_outputs

        return embedding.tsne(layer_outputs(node_task(context), run)[-1][shown])

    points, is_tsne = cached(("tsne", run.key), embed, heavy=True)
    title = _("t-SNE of the last layer") if is_tsne else _("Last layer in 2-D")
    caption = join_sentences(
        _("Nodes shown: {n:,} of {all:,}.", n=len(shown), all=graph.n_nodes)
        if len(shown) < graph.n_nodes
        else "",
        _("Crosses are mistakes.") if wrong[shown].any() else _("No node here is known to be wrong."),
    )
    near, found = (
        context.placement_around(node, 1, 12, 30),
        NodePrediction.of(node_task(context).graph, probabilities, node),
    )
    belief = figures.probability_figure(graph, probabilities[node], 0.24)
    charts = [
        Chart("t-sne", figures.tsne_figure(graph, shown, points, wrong[shown], node, title, 0.46), caption),
        network_chart(
            graph,
            near,
            0.3,
            420,
            sentences.describe_neighbours(found, graph),
            position_in(near, node),
            "node",
            legend=False,
        ),
        Chart("prediction", belief, sentences.describe_prediction(found, short_name(graph, node), graph)),
    ]
    return View([charts], footnotes=[_("Click a node to look at it.")])
