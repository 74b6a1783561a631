"""The Train page. The subject's first run is the current one; the others are there for comparison."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gcn_core.files.tables import Table
from gcn_core.graphs.graph import NO_LABEL, Array, Graph
from gcn_core.graphs.node_data import with_split
from gcn_core.graphs.structure import sample_nodes
from gcn_core.learning.run import Run
from gcn_core.lessons.common.charts import network_chart
from gcn_core.lessons.common.subject import Subject, position_in
from gcn_core.lessons.common.view import Chart, Page, Tab, View
from gcn_core.lessons.train import diagnosis, figures
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.runtime.memo import remember
from gcn_core.text.notation import count, decimal, shortened

NO_LABELS = (
    "This graph has no labels to learn. On the Graph page, "
    "give nodes a class on the canvas or in the tables, "
    "take the classes from a node column, or detect communities."
)
_DIVERGED = (
    "Training diverged: the loss stopped being finite. Try a lower learning rate, fewer layers, or sym."
)
_TSNE_NODES = 500


def live(subject: Subject[TrainSettings]) -> View:
    if not subject.runs:
        return View(notes=[NO_LABELS] * (not subject.graph.classes))
    runs, run = subject.runs, subject.runs[0]
    names = run_names(runs)
    figure = figures.live_figure(with_split(subject.graph), runs, names)
    tested = [
        f"{name} {r.test_accuracy:.1%}"
        for name, r in zip(names, runs, strict=True)
        if r.test_accuracy is not None and not r.diverged
    ]
    if run.probabilities is None:
        now = [
            f"{part} accuracy {value:.0%}"
            for part, value in (
                ("training", run.history["train_accuracy"][-1]),
                ("validation", run.history["validation_accuracy"][-1]),
            )
            if np.isfinite(value)
        ]
        caption = f"Step {run.steps} of {run.setup.steps}: {', '.join(now)}."
    else:
        caption = (
            f"Test accuracy: {'; '.join(tested)}."
            if tested
            else "No node was left for testing." * (not run.diverged)
        )
        caption += f" {count(run.steps, 'step')} took {run.seconds:.2f} s of computing."
    caption += f" Device: {run.device}."
    formula = rf"H' = {run.setup.kind.formula}"
    return View(
        [[Chart("training", figure, caption.strip(), frame_setting="epoch")]],
        formula,
        [_DIVERGED] * run.diverged,
    )


def run_names(runs: Sequence[Run]) -> list[str]:
    """Titles, numbered from the earliest where they repeat."""
    titles = [run.setup.title for run in runs]
    return [
        f"{title} ({titles[i:].count(title)})" if titles.count(title) > 1 else title
        for i, title in enumerate(titles)
    ]


def history_table(run: Run) -> Table:
    rows = [
        [step, *(float(v) if np.isfinite(v) else "" for v in values)]
        for step, values in enumerate(zip(*run.history.values(), strict=True))
    ]
    return Table(["step", *run.history], rows)


def results(subject: Subject[TrainSettings]) -> View:
    if (problem := _not_ready(subject)) is not None:
        return problem
    graph, run = subject.graph, subject.runs[0]
    labels, predicted = np.asarray(graph.labels), _predicted(run)
    judged, kind = diagnosis.judged_nodes(graph)
    counts = diagnosis.confusion(labels[judged], predicted[judged], len(graph.classes))
    correct = predicted[judged] == labels[judged]
    caption = f"{run.setup.title} is right on {correct.mean():.1%} of {count(len(judged), f'{kind} node')}."
    mistakes = counts * (1 - np.eye(len(counts), dtype=int))
    if mistakes.any():
        true, taken = (
            shortened(graph.classes[i], 24) for i in np.unravel_index(mistakes.argmax(), mistakes.shape)
        )
        caption += f" It most often takes {true} for {taken}."
    table = Table(
        ["true \\ predicted", *graph.classes],
        [[name, *row] for name, row in zip(graph.classes, counts.tolist(), strict=True)],
    )
    ranges, accuracies, sizes = zip(
        *diagnosis.accuracy_by_degree(np.diff(graph.adjacency.indptr)[judged], correct), strict=True
    )
    looks = [each for each in run.snapshots if np.isfinite(each.gradients).any()]
    gradients = {f"Step {each.step}": each.gradients for each in looks[:1] + looks[-1:]}
    ratio = looks[0].gradients[0] / looks[0].gradients[-1] if looks and looks[0].gradients[-1] else np.nan
    return View(
        [
            [
                Chart(
                    "confusion",
                    figures.confusion_figure(graph.classes, counts, 0.41),
                    caption,
                    (("", table),),
                ),
                Chart(
                    "by-degree",
                    figures.degree_figure(ranges, accuracies, sizes, 0.34),
                    f"Accuracy is highest at degree {ranges[int(np.argmax(accuracies))]}.",
                ),
                Chart(
                    "gradients",
                    figures.gradient_figure(gradients, 0.25),
                    f"Early on, layer 1's is {decimal(ratio, 2)} times the last layer's."
                    * bool(np.isfinite(ratio)),
                ),
            ]
        ]
    )


def nodes(subject: Subject[TrainSettings]) -> View:
    if (problem := _not_ready(subject)) is not None:
        return problem
    graph, run = subject.graph, subject.runs[0]
    labels, predicted = np.asarray(graph.labels), _predicted(run)
    wrong = (predicted != labels) & (labels != NO_LABEL)
    pool = np.arange(graph.n_nodes) if graph.n_nodes <= _TSNE_NODES else diagnosis.judged_nodes(graph)[0]
    shown = sample_nodes(pool, _TSNE_NODES)
    node = subject.index(subject.settings.node)
    if node is None:  # a mistake with a handful of neighbours
        node = int(shown[np.argmin(abs(np.diff(graph.adjacency.indptr)[shown] - 5) + 1000 * ~wrong[shown])])

    def embed() -> Array:
        from gcn_core.learning.fast.trainer import layer_outputs

        return diagnosis.tsne(layer_outputs(graph, run)[-1][shown])

    cloud = figures.tsne_figure(graph, shown, remember(("tsne", run.key), embed), wrong[shown], node, 0.46)
    sample = f"A sample of {len(shown)} nodes. " * (len(shown) < graph.n_nodes)
    near = subject.around(node, 1, 12, 30)
    name, truth = shortened(graph.ids[node]), (*graph.classes, "unlabelled")[labels[node]]
    belief = (
        f"Node {name} is {shortened(truth, 24)}, "
        f"and was taken for {shortened(graph.classes[predicted[node]], 24)}."
    )
    return View(
        [
            [
                Chart("t-sne", cloud, f"{sample}Crosses are mistakes. Click a node to look at it."),
                network_chart(
                    graph,
                    near,
                    0.3,
                    420,
                    _on_neighbours(graph, node),
                    position_in(near, node),
                    "node",
                    legend=False,
                ),
                Chart(
                    "prediction",
                    figures.belief_figure(graph.classes, np.asarray(run.probabilities)[node], 0.24),
                    belief,
                ),
            ]
        ]
    )


def _on_neighbours(graph: Graph, node: int) -> str:
    senders = [j for j in graph.adjacency[[node]].indices if j != node]
    tally = Counter((*graph.classes, "unlabelled")[label] for label in np.asarray(graph.labels)[senders])
    parts = ", ".join(f"{number} {shortened(name, 24)}" for name, number in tally.most_common(3))
    return (
        f"Its neighbours: {parts}{', …' if len(tally) > 3 else '.'}" if senders else "It has no neighbours."
    )


def _predicted(run: Run) -> Array:
    return np.asarray(run.probabilities).argmax(axis=1)


def _not_ready(subject: Subject[TrainSettings]) -> View | None:
    if not subject.runs or subject.runs[0].probabilities is None:
        return View(notes=[NO_LABELS] * (not subject.graph.classes))
    if subject.runs[0].diverged or not np.isfinite(subject.runs[0].probabilities).all():
        return View(notes=[_DIVERGED])
    return None


PAGE = Page(
    "Train",
    {
        "live": Tab("Training", live, cached=False),
        "results": Tab("Results", results),
        "nodes": Tab("Nodes", nodes),
    },
)
