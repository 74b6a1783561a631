"""The Train page's views of node classification.

The context's first run is the current one. The others are there for comparison.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from typing import NamedTuple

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
from gcn_core.learning.setup import BASELINE_RECIPES, Setup
from gcn_core.learning.tasks.task import training_problem
from gcn_core.learning.user_setup import UserSetup
from gcn_core.lessons.common.charts import network_chart
from gcn_core.lessons.common.context import ViewContext, position_in
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.settings import OWN
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.train import answers, baseline_sentences, embedding, figures, sentences
from gcn_core.lessons.train.baseline_pictures import Picture, baseline_picture, method_formula
from gcn_core.lessons.train.diagnosis_sentences import (
    describe_diagnosis,
    describe_evidence,
    describe_main_fault,
    describe_run_recall,
)
from gcn_core.lessons.train.feature_checks import FeatureProblem, find_column_problems, find_row_problems
from gcn_core.lessons.train.findings import (
    ClassSeparation,
    ConfusionMatrix,
    DegreeBand,
    FinalAccuracy,
    NodePrediction,
    Split,
)
from gcn_core.lessons.train.live_figure import (
    FULL_HEIGHT,
    HEIGHT_ABOVE_DIAGNOSIS,
    HEIGHT_ABOVE_HINT,
    MAX_PART_NODES,
    MAX_WHOLE_NODES,
    live_chart,
    part_around,
    shown_runs,
)
from gcn_core.lessons.train.node_figures import add_node_panels
from gcn_core.lessons.train.run_log import counts_rounds, is_over, run_identity, run_name
from gcn_core.lessons.train.sampling.findings import StepSize
from gcn_core.lessons.train.sampling.sentences import describe_step_size
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import node_task
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _, join_sentences

#: The most nodes that t-SNE is given.
_MAX_TSNE_NODES = 500
#: The most training nodes that are tried as the centre of a large graph's picture.
_MAX_CENTRE_CANDIDATES = 200
#: The live view lists the recall of uneven classes only if one of them is below this.
_POOR_RECALL = 0.5


class _LastLayer(NamedTuple):
    """The last layer's embeddings of the nodes that are shown."""

    #: Their places in two dimensions, and whether t-SNE chose those.
    points: Array
    is_tsne: bool
    separation: ClassSeparation


def find_feature_problems(context: ViewContext[TrainSettings]) -> list[FeatureProblem]:
    """Return what would mislead the chosen training. Columns are checked only if they are the user's own."""
    graph = context.graph
    settings = context.settings
    problems: list[FeatureProblem] = []
    if not any(setup.has_network for setup in settings.setups()):
        return problems
    if settings.graph == OWN and settings.features == "own":
        problems += cached(("column problems", graph.fingerprint), lambda: find_column_problems(graph))
    if settings.setups()[0].normalise_features:
        problems += find_row_problems(graph)
    return problems


def _no_run_view(context: ViewContext[TrainSettings]) -> View:
    """Say why nothing can be trained on this graph, if there is a reason."""
    if not context.graph.classes:
        return View(answer=_(answers.NO_LABELS))
    problem = training_problem(context.graph, context.settings.split_rule)
    return View(answer=problem or _(answers.NOT_TRAINED))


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
    picture = _picture(context, run, split)
    diagnosis, failure = _diagnose(context, run)
    evidence = describe_evidence(diagnosis, run)
    sampling = _describe_sampling(context, run)
    plotted_nodes = (
        split.nodes[Role.VALIDATION] if len(split.nodes[Role.VALIDATION]) else split.nodes[Role.TRAIN]
    )
    height = HEIGHT_ABOVE_HINT if sampling or run.setup.model in BASELINE_RECIPES else FULL_HEIGHT
    chart = live_chart(
        context,
        task,
        picture.add_panels,
        caption,
        _describe_progress,
        largest_class=largest_class_share(task.labels[plotted_nodes]),
        height=HEIGHT_ABOVE_DIAGNOSIS if evidence else height,
    )

    reads_own_features = context.settings.graph == OWN and run.setup.has_network
    footnote = join_sentences(
        picture.footnote,
        run_details,
        sentences.describe_inputs(context.graph, context.base) if reads_own_features else "",
        sentences.describe_split(split, context.graph),
    )
    notes = [
        *evidence,
        picture.note,
        sampling if is_over(run) else "",
        failure,
        *run.setup.notices,
        run.fallback,
    ]
    footnotes = [describe_run_recall(task, run, only_if_below=_POOR_RECALL), footnote]
    answer = sampling if sampling and not is_over(run) else _live_answer(run, split, diagnosis)
    return View([[chart]], _layer_formula(run.setup), notes, footnotes=footnotes, answer=answer)


def _picture(context: ViewContext[TrainSettings], run: Run, split: Split) -> Picture:
    """Return the panels beside the curves: how a baseline works, or the predictions and the embedding."""
    task = node_task(context)
    if run.setup.model in BASELINE_RECIPES:
        return baseline_picture(context, task, run, partial(_drawn_part, context, split))
    return Picture(partial(add_node_panels, graph=task.graph, placement=_drawn_part(context, split), run=run))


def _describe_sampling(context: ViewContext[TrainSettings], run: Run) -> str:
    """Say how large a sampled run's steps are. Without sampling, the result is empty."""
    if not run.setup.fan_out:
        return ""
    task = node_task(context)
    key = ("step size", task.fingerprint, run.setup, run.seed)
    return describe_step_size(cached(key, lambda: StepSize.of(task, run.setup, run.seed)))


def _describe_progress(run: Run) -> str:
    return baseline_sentences.describe_round(run) if counts_rounds(run) else sentences.describe_progress(run)


def _live_answer(run: Run, split: Split, diagnosis: RunDiagnosis) -> str:
    """Conclude once the run is over.

    Until then the answer is the same at every step, because steps are sent before they are on view.
    """
    if not is_over(run):
        method = baseline_sentences.METHODS.get(run.setup.model)
        return _(method) if method else answers.describe_task(split)
    if run.diverged:
        return sentences.describe_ending(run)
    return answers.describe_result(
        FinalAccuracy.of(run, split),
        run_name(run),
        describe_main_fault(diagnosis),
        uses_features=run.setup.has_network,
    )


def _newest_first(context: ViewContext[TrainSettings]) -> list[Run]:
    """Return the runs that are shown: those of the current settings, and then the others, newest first."""
    current = context.runs[: len(context.settings.setups())]
    shown = list(shown_runs(context))
    return [run for run in shown if run in current] + [run for run in reversed(shown) if run not in current]


def _diagnose(context: ViewContext[TrainSettings], run: Run) -> tuple[RunDiagnosis, str]:
    """Return what is wrong with a run once it is over, and a note if that could not be found out."""
    if not is_over(run):
        return RunDiagnosis(), ""

    def diagnose() -> RunDiagnosis:
        from gcn_core.learning.run_diagnosis import diagnose_run

        return diagnose_run(node_task(context), run)

    try:
        return cached(("diagnosis", run.key), diagnose), ""
    except ExplorerError as error:  # The run itself is still worth showing.
        return RunDiagnosis(), _("This run could not be diagnosed: {reason}", reason=error)


def _layer_formula(setup: Setup) -> str:
    """Return one layer of the model as LaTeX. That of a user's module is not known."""
    if isinstance(setup, UserSetup):
        return ""
    if setup.model in BASELINE_RECIPES:
        return method_formula(setup)
    formula = f"H' = {setup.architecture.formula}"
    if setup.remedy != "none":
        remedy = _("with the remedy “{name}”", name=_(setup.effective_remedy.title))
        formula += rf"\qquad {latex_words(remedy)}"
    return formula


def _describe_run(run: Run, shown: list[Run], split: Split) -> tuple[str, str]:
    """Return the caption of the current run, and the details about it that go into the footnote."""
    if not is_over(run):
        caption = _describe_progress(run)
        if any(other is not run and run_identity(other) == run_identity(run) for other in shown):
            hint = _("The curves with this name are from an earlier training, whose weights were not kept.")
            caption = join_sentences(caption, hint)
        return caption, _("Device: {device}.", device=run.device)
    finished = [other for other in shown if is_over(other)]
    comparison = "" if finished in ([], [run]) else sentences.compare_test_accuracies(finished)
    if run.diverged:
        return comparison, ""
    caption = join_sentences(
        comparison, sentences.describe_last_step(run), sentences.describe_weak_evidence(split)
    )
    return caption, sentences.describe_weights_and_cost(run)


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


def with_finished_run(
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
            return View(answer=sentences.describe_ending(run))
        if not np.isfinite(run.probabilities).all():
            return View(answer=_(answers.OVERFLOW))
        view = build(context, run, run.probabilities)
        notes = [*view.notes, sentences.describe_last_step(run) if run.stopped else ""]
        footnote = join_sentences(*view.footnotes, sentences.describe_split(_split(context), context.graph))
        return replace(view, notes=notes, footnotes=[footnote])

    return build_if_finished


@with_finished_run
def results_view(context: ViewContext[TrainSettings], run: Run, probabilities: Array) -> View:
    """Show the confusion matrix, the accuracy by number of neighbours, and the gradients' sizes."""
    graph = context.graph
    split = _split(context)
    nodes = split.evaluated_nodes
    labels = np.asarray(graph.labels)[nodes]
    predicted = probabilities.argmax(axis=1)[nodes]

    confusion = ConfusionMatrix.of(labels, predicted, len(graph.classes))
    # A model without a network has no gradients to show, and leaves their room to the other two charts.
    widening = 1 if run.setup.has_network else 4 / 3
    rows = [[name, *row] for name, row in zip(graph.class_titles, confusion.counts.tolist(), strict=True)]
    confusion_chart = Chart(
        "confusion",
        figures.confusion_figure(graph.class_titles, confusion.counts, share=0.41 * widening),
        join_sentences(
            _("Each cell counts nodes, and those on the diagonal are classified correctly."),
            sentences.describe_accuracy_caveat(split),
        ),
        tables=(Table([_("true \\ predicted"), *graph.class_titles], rows),),
    )
    bands = DegreeBand.all_of(graph, nodes, is_right=labels == predicted)
    degree_chart = Chart(
        "by-degree",
        figures.degree_figure(bands, share=0.34 * widening),
        sentences.describe_degree_bands(bands),
    )
    diagnosis, failure = _diagnose(context, run)
    task = node_task(context)
    notes = [
        *describe_diagnosis(diagnosis, run),
        failure,
        baseline_sentences.describe_unreached(task, run),
        describe_run_recall(task, run),
    ]
    charts = [confusion_chart, degree_chart]
    if run.setup.has_network:
        charts.append(_gradient_chart(run))
    answer = answers.describe_mistakes(confusion, split.evaluated_role, run_name(run), graph)
    return View([charts], notes=notes, answer=answer, spare=("gradients", "by-degree"))


def _gradient_chart(run: Run) -> Chart:
    finite = [snapshot for snapshot in run.snapshots if np.isfinite(snapshot.gradients).all()]
    first_and_last = finite[:1] + finite[-1:]
    gradients = {_("Step {step}", step=snapshot.step): snapshot.gradients for snapshot in first_and_last}
    describe = sentences.describe_gradients
    if isinstance(run.setup, UserSetup):
        describe = sentences.describe_module_gradients
    caption = describe(finite[0]) if finite else ""
    if any(not values.all() for values in gradients.values()):
        caption = join_sentences(caption, _("A gradient of 0 cannot be shown on this scale."))
    return Chart("gradients", figures.gradient_figure(gradients, share=0.25), caption)


@with_finished_run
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

    if counts_rounds(run):
        charts = []
        answer = _(baseline_sentences.NO_EMBEDDINGS)
    else:
        last_layer = _last_layer(context, run, shown)
        charts = [_tsne_chart(graph, last_layer, shown, is_wrong[shown], node)]
        answer = answers.describe_separation(last_layer.separation)
    prediction = NodePrediction.of(node_task(context).graph, probabilities, node)
    nearby = context.placement_around(node, 1, 12, 30)
    neighbour_chart = network_chart(
        graph,
        nearby,
        share=0.3 if charts else 0.76,
        height=figures.EMBEDDINGS_HEIGHT,
        caption=sentences.describe_neighbours(prediction, graph),
        chosen=position_in(nearby, node),
        pick="node",
        legend=False,
    )
    prediction_chart = Chart("prediction", figures.probability_figure(graph, probabilities[node], share=0.24))
    note = sentences.describe_prediction(prediction, short_name(graph, node), graph)
    hint = _("Click a node to see its neighbours and its prediction. A thick ring marks a training node.")
    return View(
        [[*charts, neighbour_chart, prediction_chart]],
        notes=[note],
        footnotes=[hint],
        answer=answer,
        spare=("prediction", "network"),
    )


def _example_node(graph: Graph, nodes: Array, is_wrong: Array) -> int:
    """Return the one of these nodes to open with: if possible a mistake, with about five neighbours."""
    degrees = np.diff(graph.adjacency.indptr)[nodes]
    penalties = abs(degrees - 5) + np.where(is_wrong, 0, 1000)
    return int(nodes[np.argmin(penalties)])


def _last_layer(context: ViewContext[TrainSettings], run: Run, nodes: Array) -> _LastLayer:
    def measure() -> _LastLayer:
        from gcn_core.learning.any_model import named_layer_outputs

        *_earlier, last_layer = named_layer_outputs(node_task(context), run).values()
        h = last_layer[nodes]
        points, is_tsne = embedding.tsne(h)
        return _LastLayer(points, is_tsne, ClassSeparation.of(h, np.asarray(context.graph.labels)[nodes]))

    return cached(("tsne", run.key), measure, heavy=True)


def _tsne_chart(graph: Graph, last_layer: _LastLayer, nodes: Array, is_wrong: Array, chosen: int) -> Chart:
    title = _("t-SNE of the embeddings, by true class")
    if not last_layer.is_tsne:
        title = _("Embeddings in 2-D, by true class")
    caption = _("Each point is one node's embedding in the last layer.")
    if len(nodes) < graph.n_nodes:
        sample = _("The plot shows {n:,} of the {all:,} nodes.", n=len(nodes), all=graph.n_nodes)
        caption = join_sentences(caption, sample)
    figure = figures.tsne_figure(graph, nodes, last_layer.points, is_wrong, chosen, title, share=0.46)
    return Chart("t-sne", figure, caption)
