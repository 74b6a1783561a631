"""The Molecules view: a class for each whole graph."""

from functools import partial

from gcn_core.learning.run import Run
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.train import molecule_figures, sentences, task_sentences
from gcn_core.lessons.train.findings import MoleculeTrace
from gcn_core.lessons.train.live_figure import live_chart
from gcn_core.lessons.train.run_log import is_over
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import cached_layer_outputs, molecule_task
from gcn_core.text.translation import N_, _, join_sentences

_CREDIT = N_(
    "MUTAG (Debnath et al. 1991) has 188 molecules, and whether each causes mutations in a bacterium."
)


def molecules_view(context: ViewContext[TrainSettings]) -> View:
    """Show graph classification as it trains. Once it is over, show the chosen molecule if there is one."""
    if not context.runs:
        return View()
    task = molecule_task(context)
    run = context.runs[0]
    number = context.settings.molecule
    formula = _formula(run, number)
    has_result = is_over(run) and not run.diverged
    if number and has_result:
        return View([[_molecule_chart(task, run, number - 1)]], formula, footnotes=[_(_CREDIT)])

    describe_progress = partial(task_sentences.describe_progress, metric=_(task.metric_title))
    if not is_over(run):
        caption = describe_progress(run)
    elif run.diverged:
        caption = sentences.describe_ending(run)
    else:
        caption = task_sentences.describe_test_result(task, run)
    add_panels = partial(molecule_figures.add_molecule_cloud, task=task)
    chart = live_chart(context, task, add_panels, caption, describe_progress)

    notes = [*run.setup.notices, run.fallback]
    if number and not is_over(run):
        notes.insert(0, _("Molecule {n} opens once the run is over.", n=number))
    footnote = join_sentences(
        sentences.describe_ending(run) if has_result else "",
        _("Click a molecule to follow it. The picture is stretched, with far points drawn in."),
        _(_CREDIT),
        task_sentences.describe_folds(task),
    )
    return View([[chart]], formula, notes, footnotes=[footnote])


def _formula(run: Run, number: int) -> str:
    """Return the layer, the pooling and the classifier as LaTeX, with the number of the open molecule."""
    mean_factor = r"\tfrac{1}{n}" if run.setup.pooling == "mean" else ""
    parts = [
        f"H' = {run.setup.architecture.formula}",
        rf"g = {mean_factor}\textstyle\sum_i h_i",
        r"P = \mathrm{softmax}(g W + b)",
        latex_words(_("molecule {n}", n=number)) if number else "",
    ]
    return r" \qquad ".join(parts)


def trace_molecule(task: Molecules, run: Run, molecule: int) -> MoleculeTrace:
    """Follow the molecule with this index, counted from 0, through a finished run's model."""
    return MoleculeTrace.of(task, run, cached_layer_outputs(task, run), molecule)


def _molecule_chart(task: Molecules, run: Run, molecule: int) -> Chart:
    trace = trace_molecule(task, run, molecule)
    captions = task_sentences.describe_trace(trace, run.setup.pooling)
    figure = molecule_figures.molecule_trace_figure(trace, captions)
    return Chart("molecule", figure, frame_setting="followed")
