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
from gcn_core.lessons.common.formulas import words
from gcn_core.lessons.common.settings import OWN
from gcn_core.lessons.common.subject import Subject, position_in
from gcn_core.lessons.common.view import Chart, Page, Tab, View
from gcn_core.lessons.train import embedding, figures, links, molecules, sentences
from gcn_core.lessons.train.concerns import Concern, column_concerns, row_concerns
from gcn_core.lessons.train.findings import Band, Mistakes, Split, Verdict
from gcn_core.lessons.train.ledger import identity, run_name
from gcn_core.lessons.train.live_figure import PART, WHOLE, live_chart, shown_runs
from gcn_core.lessons.train.node_pictures import node_pictures
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import nodes_of
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import N_, _, paragraph

_TSNE_NODES = 500
#: The views in which a run is watched. The others need one that is over.
LIVE = ("live", "links", "molecules")


def concerns(subject: Subject[TrainSettings]) -> list[Concern]:
    """Columns are looked at only where they are the user's own."""
    graph, settings = subject.graph, subject.settings
    is_own = settings.graph == OWN and settings.features == "own"
    found = cached(("concerns", graph.fingerprint), lambda: column_concerns(graph)) if is_own else []
    return found + (row_concerns(graph) if settings.setups()[0].normalise_features else [])


def _untrained(subject: Subject[TrainSettings]) -> View:
    if not subject.graph.classes:
        return View(notes=[_(sentences.NO_LABELS)])
    return View(notes=[training_problem(subject.graph, subject.settings.split_rule)])


def _split(subject: Subject[TrainSettings]) -> Split:
    return Split.of(subject.graph, subject.settings.split_rule)


def live(subject: Subject[TrainSettings]) -> View:
    if not subject.runs:
        return _untrained(subject)
    run, shown, split = subject.runs[0], shown_runs(subject), _split(subject)
    task = nodes_of(subject)
    pictures = partial(node_pictures, graph=task.graph, placement=_part(subject, split), run=run)
    if run.probabilities is None:
        earlier = any(each is not run and identity(each) == identity(run) for each in shown)
        again = _("The curves of this name are from an earlier training; press Train to get its model back.")
        device = _("Device: {device}.", device=run.device)
        caption, aside = paragraph(sentences.progress(run), again if earlier else ""), device
    else:
        over = [each for each in shown if each.probabilities is not None]
        matters = run.stopped or run.diverged
        caption = paragraph(sentences.tested(over, split), sentences.course(run) if matters else "")
        aside = "" if matters else sentences.course(run)
    formula = f"H' = {run.setup.kind.formula}"
    if run.setup.remedy != "none":
        formula += rf"\qquad {words(_('with the remedy “{name}”', name=_(run.setup.cure.title)))}"
    given = sentences.inputs(subject.graph, subject.base) if subject.settings.graph == OWN else ""
    protocol = paragraph(aside, _(sentences.KEY), given, sentences.split(split, subject.graph))
    chart = live_chart(subject, task, pictures, caption, sentences.progress)
    return View([[chart]], formula, [*run.setup.notices, run.fallback], protocol=[protocol])


def _part(subject: Subject[TrainSettings], split: Split) -> Placement:
    """A small graph whole. Of a large one, the nodes round the chosen one, or where classes meet."""
    graph, chosen = subject.graph, subject.index(subject.settings.node)
    if graph.n_nodes <= WHOLE:
        return subject.placement

    def find() -> Placement:
        candidates, labels = split.nodes[Role.TRAIN][:200], np.asarray(graph.labels)
        near = graph.adjacency[candidates]
        rows = sp.csr_array(near + near @ graph.adjacency)
        mixed = [
            (PART / 3 <= len(each) <= PART, entr(np.bincount(labels[each] + 1) / max(len(each), 1)).sum())
            for each in np.split(rows.indices, rows.indptr[1:-1])
        ]
        return subject.around(
            candidates[mixed.index(max(mixed))] if chosen is None else chosen, 3, WHOLE, PART
        )

    return cached(("part", graph.fingerprint, subject.settings.split_rule, chosen), find)


def _of_a_tested_run(
    build: Callable[[Subject[TrainSettings], Run, Array], View],
) -> Callable[[Subject[TrainSettings]], View]:
    @wraps(build)
    def checked(subject: Subject[TrainSettings]) -> View:
        if not subject.runs or (probabilities := subject.runs[0].probabilities) is None:
            return _untrained(subject)
        if (run := subject.runs[0]).diverged:
            return View(notes=[sentences.course(run)])
        if not np.isfinite(probabilities).all():
            return View(
                notes=[_("This model's values overflow at some nodes, so it has no predictions to show.")]
            )
        view = build(subject, run, probabilities)
        protocol = sentences.split(_split(subject), subject.graph)
        return View(view.rows, notes=[sentences.course(run) if run.stopped else ""], protocol=[protocol])

    return checked


@_of_a_tested_run
def results(subject: Subject[TrainSettings], run: Run, probabilities: Array) -> View:
    graph, split = subject.graph, _split(subject)
    judged = split.nodes[split.judged]
    labels, predicted = np.asarray(graph.labels)[judged], probabilities.argmax(axis=1)[judged]
    mistakes, bands = (
        Mistakes.of(labels, predicted, len(graph.classes)),
        Band.all_of(graph, judged, labels == predicted),
    )
    rows = [[name, *row] for name, row in zip(graph.class_titles, mistakes.counts.tolist(), strict=True)]
    table = Table([_("true \\ predicted"), *graph.class_titles], rows)
    looks = [each for each in run.snapshots if np.isfinite(each.gradients).all()]
    gradients = {_("Step {step}", step=each.step): each.gradients for each in looks[:1] + looks[-1:]}
    confusion = figures.confusion_figure(graph.class_titles, mistakes.counts, 0.41)
    charts = [
        Chart("confusion", confusion, sentences.mistakes(mistakes, split, run_name(run), graph), (table,)),
        Chart("by-degree", figures.degree_figure(bands, 0.34), sentences.by_degree(bands)),
        Chart(
            "gradients",
            figures.gradient_figure(gradients, 0.25),
            sentences.gradients(looks[0]) if looks else "",
        ),
    ]
    return View([charts])


@_of_a_tested_run
def nodes(subject: Subject[TrainSettings], run: Run, probabilities: Array) -> View:
    graph, split = subject.graph, _split(subject)
    wrong = (probabilities.argmax(axis=1) != graph.labels) & (graph.labels != NO_LABEL)
    shown = sample_nodes(
        np.arange(graph.n_nodes) if graph.n_nodes <= _TSNE_NODES else split.nodes[split.judged], _TSNE_NODES
    )
    node = subject.index(subject.settings.node)
    if node is None:  # a mistake with a handful of neighbours
        node = int(shown[np.argmin(abs(np.diff(graph.adjacency.indptr)[shown] - 5) + 1000 * ~wrong[shown])])

    def embed() -> tuple[Array, bool]:
        from gcn_core.learning.fast.trainer import layer_outputs

        return embedding.tsne(layer_outputs(nodes_of(subject), run)[-1][shown])

    points, is_tsne = cached(("tsne", run.key), embed, heavy=True)
    title = _("t-SNE of the last layer") if is_tsne else _("Last layer in 2-D")
    caption = paragraph(
        _("Nodes shown: {n:,} of {all:,}.", n=len(shown), all=graph.n_nodes)
        if len(shown) < graph.n_nodes
        else "",
        _("Crosses are mistakes.") if wrong[shown].any() else _("No node here is known to be wrong."),
    )
    near, found = subject.around(node, 1, 12, 30), Verdict.of(nodes_of(subject).graph, probabilities, node)
    belief = figures.belief_figure(graph, probabilities[node], 0.24)
    charts = [
        Chart("t-sne", figures.tsne_figure(graph, shown, points, wrong[shown], node, title, 0.46), caption),
        network_chart(
            graph,
            near,
            0.3,
            420,
            sentences.neighbours(found, graph),
            position_in(near, node),
            "node",
            legend=False,
        ),
        Chart("prediction", belief, sentences.verdict(found, short_name(graph, node), graph)),
    ]
    return View([charts], protocol=[_("Click a node to look at it.")])


PAGE = Page(
    N_("Train"),
    {
        "live": Tab(N_("Training"), live),
        "results": Tab(N_("Results"), results),
        "nodes": Tab(N_("Nodes"), nodes),
        "links": Tab(N_("Links"), links.links, clicked=links.clicked),
        "molecules": Tab(N_("Molecules"), molecules.molecules, needs_nodes=False),
    },
    {"graph": "cora"},
)
