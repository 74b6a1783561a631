"""The Train page's views of node classification.

The context's first run is the current one. The others are there for comparison.
"""

from collections.abc import Callable
from functools import partial, wraps

import numpy as np
import scipy.sparse as sp
from scipy.special import entr

from gcn_core.errors import ExplorerError
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role, short_name
from gcn_core.graphs.layout import Placement
from gcn_core.graphs.structure import sample_nodes
from gcn_core.learning.diagnosis.performance import largest_class_share
from gcn_core.learning.diagnosis.runs import RunDiagnosis
from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import training_problem
from gcn_core.learning.user_setup import UserSetup
from gcn_core.lessons.common.charts import network_chart
from gcn_core.lessons.common.context import ViewContext, position_in
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.settings import OWN
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.train import embedding, figures, sentences
from gcn_core.lessons.train.diagnosis_sentences import describe_diagnosis, describe_run_recall
from gcn_core.lessons.train.feature_checks import FeatureProblem, find_column_problems, find_row_problems
from gcn_core.lessons.train.findings import ConfusionMatrix, DegreeBand, NodePrediction, Split
from gcn_core.lessons.train.live_figure import (
    MAX_PART_NODES,
    MAX_WHOLE_NODES,
    live_chart,
    part_around,
    shown_runs,
)
from gcn_core.lessons.train.node_figures import add_node_panels
from gcn_core.lessons.train.run_log import is_over, run_identity, run_name
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import node_task
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _, join_sentences

#: The most nodes that t-SNE is given.
_MAX_TSNE_NODES = 500
#: The most training nodes that are tried as the centre of a large graph's picture.
_MAX_CENTRE_CANDIDATES = 200


def find_feature_problems(context: ViewContext[TrainSettings]) -> list[FeatureProblem]:
    """Return what would mislead the chosen training. Columns are checked only if they are the user's own."""
    graph = context.graph
    settings = context.settings
    problems = []
    if settings.graph == OWN and settings.features == "own":
        problems += cached(("column problems", graph.fingerprint), lambda: find_column_problems(graph))
    if settings.setups()[0].normalise_features:
        problems += find_row_problems(graph)
    return problems


def _no_run_view(context: ViewContext[TrainSettings]) -> View:
    """Say why nothing can be trained on this graph, if there is a reason."""
    if not context.graph.classes:
        return View(notes=[_(sentences.NO_LABELS_NOTE)])
    return View(notes=[training_problem(context.graph, context.settings.split_rule)])


def _split(context: ViewContext[TrainSettings]) -> Split:
    return Split.of(context.graph, context.settings.split_rule)


def live_view(context: ViewContext[TrainSettings]) -> View:
    """Show the curves of the runs, beside the current run's predictions and its embedding."""
    if not context.runs:
        return _no_run_view(context)
    run = context.runs[0]
    split = _split(context)
    task = node_task(context)
    caption, run_details = _describe_run(run, _newest_first(context), split)
    add_panels = partial(add_node_panels, graph=task.graph, placement=_drawn_part(context, split), run=run)
    diagnosis = _diagnosis_notes(context, run)
    plotted_nodes = (
        split.nodes[Role.VALIDATION] if len(split.nodes[Role.VALIDATION]) else split.nodes[Role.TRAIN]
    )
    chart = live_chart(
        context,
        task,
        add_panels,
        caption,
        sentences.describe_progress,
        largest_class=largest_class_share(task.labels[plotted_nodes]),
        has_notes=bool(diagnosis),
    )

    footnote = join_sentences(
        run_details,
        _("The dashed grey line is the accuracy of always answering the largest class."),
        _(sentences.FIGURE_KEY),
        sentences.describe_inputs(context.graph, context.base) if context.settings.graph == OWN else "",
        sentences.describe_split(split, context.graph),
    )
    notes = [*diagnosis, *run.setup.notices, run.fallback]
    footnotes = [describe_run_recall(task, run), footnote]
    return View([[chart]], _layer_formula(run.setup), notes, footnotes=footnotes)


def _newest_first(context: ViewContext[TrainSettings]) -> list[Run]:
    """Return the runs that are shown: those of the current settings, and then the others, newest first."""
    current = context.runs[: len(context.settings.setups())]
    shown = list(shown_runs(context))
    return [run for run in shown if run in current] + [run for run in reversed(shown) if run not in current]


def _diagnosis_notes(context: ViewContext[TrainSettings], run: Run) -> list[str]:
    """Say what is wrong with a run, once it is over."""
    if not is_over(run):
        return []

    def diagnose() -> RunDiagnosis:
        from gcn_core.learning.run_diagnosis import diagnose_run

        return diagnose_run(node_task(context), run)

    try:
        return describe_diagnosis(cached(("diagnosis", run.key), diagnose), run)
    except ExplorerError as error:  # The run itself is still worth showing.
        return [_("This run could not be diagnosed: {reason}", reason=error)]


def _layer_formula(setup: Setup) -> str:
    """Return one layer of the model as LaTeX. That of a user's module is not known."""
    if isinstance(setup, UserSetup):
        return ""
    formula = f"H' = {setup.architecture.formula}"
    if setup.remedy != "none":
        remedy = _("with the remedy “{name}”", name=_(setup.effective_remedy.title))
        formula += rf"\qquad {latex_words(remedy)}"
    return formula


def _describe_run(run: Run, shown: list[Run], split: Split) -> tuple[str, str]:
    """Return the caption of the current run, and the details about it that go into the footnote."""
    if not is_over(run):
        caption = sentences.describe_progress(run)
        if any(other is not run and run_identity(other) == run_identity(run) for other in shown):
            hint = _(
                "The curves of this name are from an earlier training; press Train to get its model back."
            )
            caption = join_sentences(caption, hint)
        return caption, _("Device: {device}.", device=run.device)
    accuracy = sentences.describe_test_accuracy([other for other in shown if is_over(other)], split)
    ending = sentences.describe_ending(run)
    if run.stopped or run.diverged:
        return join_sentences(accuracy, ending), ""
    return accuracy, ending


def _drawn_part(context: ViewContext[TrainSettings], split: Split) -> Placement:
    """Return a small graph whole, and of a large one the nodes round the chosen one or where classes meet."""
    graph = context.graph
    if graph.n_nodes <= MAX_WHOLE_NODES:
        return context.placement
    chosen = context.node_index(context.settings.node)

    def find() -> Placement:
        if chosen is not None:
            return part_around(context, chosen)
        candidates = split.nodes[Role.TRAIN][:_MAX_CENTRE_CANDIDATES]
        return part_around(context, _node_where_classes_meet(graph, candidates))

    return cached(("part", graph.fingerprint, context.settings.split_rule, chosen), find)


def _node_where_classes_meet(graph: Graph, candidates: Array) -> int:
    """Return the candidate with the most mixed labels within two hops, among those that fill the picture."""
    labels = np.asarray(graph.labels)
    one_hop = graph.adjacency[candidates]
    two_hops = sp.csr_array(one_hop + one_hop @ graph.adjacency)
    scores = []
    for nearby in np.split(two_hops.indices, two_hops.indptr[1:-1]):
        fills_picture = MAX_PART_NODES / 3 <= len(nearby) <= MAX_PART_NODES
        # Adding 1 makes the nodes without a label a class of their own.
        class_shares = np.bincount(labels[nearby] + 1) / max(len(nearby), 1)
        entropy = entr(class_shares).sum()
        scores.append((fills_picture, entropy))
    return int(candidates[scores.index(max(scores))])


def _with_finished_run(
    build: Callable[[ViewContext[TrainSettings], Run, Array], View],
) -> Callable[[ViewContext[TrainSettings]], View]:
    """Turn a function of a run and its probabilities into a view builder, which says so if there are none."""

    @wraps(build)
    def build_if_finished(context: ViewContext[TrainSettings]) -> View:
        if not context.runs:
            return _no_run_view(context)
        run = context.runs[0]
        if run.probabilities is None:
            return _no_run_view(context)
        if run.diverged:
            return View(notes=[sentences.describe_ending(run)])
        if not np.isfinite(run.probabilities).all():
            note = _("This model's values overflow at some nodes, so it has no predictions to show.")
            return View(notes=[note])
        view = build(context, run, run.probabilities)
        notes = [sentences.describe_ending(run)] if run.stopped else view.notes
        footnote = join_sentences(*view.footnotes, sentences.describe_split(_split(context), context.graph))
        return View(view.rows, notes=notes, footnotes=[footnote])

    return build_if_finished


@_with_finished_run
def results_view(context: ViewContext[TrainSettings], run: Run, probabilities: Array) -> View:
    """Show the confusion matrix, the accuracy by number of neighbours, and the gradients' sizes."""
    graph = context.graph
    split = _split(context)
    nodes = split.evaluated_nodes
    labels = np.asarray(graph.labels)[nodes]
    predicted = probabilities.argmax(axis=1)[nodes]

    confusion = ConfusionMatrix.of(labels, predicted, len(graph.classes))
    rows = [[name, *row] for name, row in zip(graph.class_titles, confusion.counts.tolist(), strict=True)]
    confusion_chart = Chart(
        "confusion",
        figures.confusion_figure(graph.class_titles, confusion.counts, share=0.41),
        sentences.describe_mistakes(confusion, split, run_name(run), graph),
        tables=(Table([_("true \\ predicted"), *graph.class_titles], rows),),
    )
    bands = DegreeBand.all_of(graph, nodes, is_right=labels == predicted)
    degree_chart = Chart(
        "by-degree", figures.degree_figure(bands, share=0.34), sentences.describe_degree_bands(bands)
    )
    notes = [*_diagnosis_notes(context, run), describe_run_recall(node_task(context), run)]
    return View([[confusion_chart, degree_chart, _gradient_chart(run)]], notes=notes)


def _gradient_chart(run: Run) -> Chart:
    finite = [snapshot for snapshot in run.snapshots if np.isfinite(snapshot.gradients).all()]
    first_and_last = finite[:1] + finite[-1:]
    gradients = {_("Step {step}", step=snapshot.step): snapshot.gradients for snapshot in first_and_last}
    describe = sentences.describe_gradients
    if isinstance(run.setup, UserSetup):
        describe = sentences.describe_module_gradients
    caption = describe(finite[0]) if finite else ""
    if any(not values.all() for values in gradients.values()):
        caption = join_sentences(caption, _("A gradient of 0 has no point."))
    return Chart("gradients", figures.gradient_figure(gradients, share=0.25), caption)


@_with_finished_run
def nodes_view(context: ViewContext[TrainSettings], run: Run, probabilities: Array) -> View:
    """Show the last layer by t-SNE, beside one node's neighbours and its prediction."""
    graph = context.graph
    is_wrong = (probabilities.argmax(axis=1) != graph.labels) & (graph.labels != NO_LABEL)
    if graph.n_nodes <= _MAX_TSNE_NODES:
        shown = np.arange(graph.n_nodes)
    else:
        shown = sample_nodes(_split(context).evaluated_nodes, _MAX_TSNE_NODES)
    node = context.node_index(context.settings.node)
    if node is None:
        node = _example_node(graph, shown, is_wrong[shown])

    tsne_chart = _tsne_chart(context, run, shown, is_wrong[shown], node)
    prediction = NodePrediction.of(node_task(context).graph, probabilities, node)
    nearby = context.placement_around(node, 1, 12, 30)
    neighbour_chart = network_chart(
        graph,
        nearby,
        share=0.3,
        height=420,
        caption=sentences.describe_neighbours(prediction, graph),
        chosen=position_in(nearby, node),
        pick="node",
        legend=False,
    )
    prediction_chart = Chart(
        "prediction",
        figures.probability_figure(graph, probabilities[node], share=0.24),
        sentences.describe_prediction(prediction, short_name(graph, node), graph),
    )
    return View(
        [[tsne_chart, neighbour_chart, prediction_chart]], footnotes=[_("Click a node to look at it.")]
    )


def _example_node(graph: Graph, nodes: Array, is_wrong: Array) -> int:
    """Return the one of these nodes to open with: if possible a mistake, with about five neighbours."""
    degrees = np.diff(graph.adjacency.indptr)[nodes]
    penalties = abs(degrees - 5) + np.where(is_wrong, 0, 1000)
    return int(nodes[np.argmin(penalties)])


def _tsne_chart(
    context: ViewContext[TrainSettings], run: Run, nodes: Array, is_wrong: Array, chosen: int
) -> Chart:
    graph = context.graph

    def embed() -> tuple[Array, bool]:
        from gcn_core.learning.any_model import named_layer_outputs

        *_earlier, last_layer = named_layer_outputs(node_task(context), run).values()
        return embedding.tsne(last_layer[nodes])

    points, is_tsne = cached(("tsne", run.key), embed, heavy=True)
    title = _("t-SNE of the last layer") if is_tsne else _("Last layer in 2-D")
    caption = _("Crosses are mistakes.") if is_wrong.any() else _("No node here is known to be wrong.")
    if len(nodes) < graph.n_nodes:
        caption = join_sentences(
            _("Nodes shown: {n:,} of {all:,}.", n=len(nodes), all=graph.n_nodes), caption
        )
    figure = figures.tsne_figure(graph, nodes, points, is_wrong, chosen, title, share=0.46)
    return Chart("t-sne", figure, caption)
