"""The Molecules view: a class for each whole graph."""

from functools import partial

from gcn_core.learning.run import Run
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.train import answers, molecule_figures, sentences, task_sentences
from gcn_core.lessons.train.findings import MoleculeTrace
from gcn_core.lessons.train.live_figure import live_chart
from gcn_core.lessons.train.run_log import is_over
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import cached_layer_outputs, molecule_task
from gcn_core.text.translation import N_, _, join_sentences

_CREDIT = N_(
    "The MUTAG data set (Debnath et al. 1991) has 188 molecules. A mutagenic one causes mutations in a "
    "bacterium."
)


def molecules_view(context: ViewContext[TrainSettings]) -> View:
    """Show graph classification as it trains. Once it is over, show the chosen molecule if there is one."""
    if not context.runs:
        return View(answer=_(answers.NOT_TRAINED))
    task = molecule_task(context)
    run = context.runs[0]
    number = context.settings.molecule
    has_result = is_over(run) and not run.diverged
    if number and has_result:
        return _molecule_view(task, run, number)

    if not is_over(run):
        answer = task_sentences.describe_molecule_task(task)
        caption = task_sentences.describe_molecule_progress(run)
    elif run.diverged:
        answer = sentences.describe_ending(run)
        caption = ""
    else:
        answer = task_sentences.describe_test_result(task, run)
        caption = _("One test fold is too small to say much. The Experiments page averages over all ten.")
    add_panels = partial(molecule_figures.add_molecule_cloud, task=task)
    chart = live_chart(context, task, add_panels, caption, task_sentences.describe_molecule_progress)

    notes = [*run.setup.notices, run.fallback]
    if number and not is_over(run):
        notes.insert(0, _("Molecule {n} will open when the training has finished.", n=number))
    footnotes = [_(_CREDIT), _("The plot is stretched, and outliers are moved towards its centre.")]
    if has_result:
        hint = _("Click a molecule to follow it through the model.")
        footnotes = [hint, *footnotes, sentences.describe_ending(run)]
    return View([[chart]], _formula(run), notes, footnotes=[join_sentences(*footnotes)], answer=answer)


def _formula(run: Run) -> str:
    """Return the layer, the pooling and the classifier as LaTeX."""
    mean_factor = r"\tfrac{1}{n}" if run.setup.pooling == "mean" else ""
    parts = [
        f"H' = {run.setup.architecture.formula}",
        rf"g = {mean_factor}\textstyle\sum_i h_i",
        r"P = \mathrm{softmax}(g W + b)",
    ]
    return r" \qquad ".join(parts)


def trace_molecule(task: Molecules, run: Run, molecule: int) -> MoleculeTrace:
    """Follow the molecule with this index, counted from 0, through a finished run's model."""
    return MoleculeTrace.of(task, run, cached_layer_outputs(task, run), molecule)


def _molecule_view(task: Molecules, run: Run, number: int) -> View:
    """Follow the molecule with this number, counted from 1, from its atoms to its class."""
    trace = trace_molecule(task, run, number - 1)
    captions = task_sentences.describe_trace(trace, run.setup.pooling)
    figure = molecule_figures.molecule_trace_figure(trace, captions)
    chart = Chart("molecule", figure, frame_setting="followed")
    answer = task_sentences.describe_molecule_prediction(trace, number)
    return View([[chart]], _formula(run), footnotes=[_(_CREDIT)], answer=answer)
