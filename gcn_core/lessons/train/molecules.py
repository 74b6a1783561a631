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
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import cached_layer_outputs, molecule_task
from gcn_core.text.translation import N_, _, join_sentences

_CREDIT = N_(
    "MUTAG (Debnath et al. 1991) has 188 molecules, and whether each causes mutations in a bacterium."
)


def molecules_view(context: ViewContext[TrainSettings]) -> View:
    if not context.runs:
        return View()
    task, run, number = molecule_task(context), context.runs[0], context.settings.molecule
    is_over, mean = run.probabilities is not None, r"\tfrac{1}{n}" * (run.setup.pooling == "mean")
    formula = rf"H' = {run.setup.architecture.formula} \qquad g = {mean}\textstyle\sum_i h_i \qquad "
    formula += rf"P = \mathrm{{softmax}}(g W + b) \qquad {latex_words(_('molecule {n}', n=number)) if number else ''}"
    if number and is_over and not run.diverged:
        return View([[_followed(task, run, number - 1)]], formula, footnotes=[_(_CREDIT)])
    progress = partial(task_sentences.describe_progress, metric=_(task.metric_title))
    if not is_over:
        caption = progress(run)
    else:
        caption = (
            sentences.describe_ending(run) if run.diverged else task_sentences.describe_test_result(task, run)
        )
    pictures = partial(molecule_figures.add_molecule_cloud, task=task)
    footnotes = join_sentences(
        sentences.describe_ending(run) if is_over and not run.diverged else "",
        _("Click a molecule to follow it. The picture is stretched, with far points drawn in."),
        _(_CREDIT),
        task_sentences.describe_folds(task),
    )
    return View(
        [[live_chart(context, task, pictures, caption, progress)]],
        formula,
        [
            _("Molecule {n} opens once the run is over.", n=number) if number and not is_over else "",
            *run.setup.notices,
            run.fallback,
        ],
        footnotes=[footnotes],
    )


def trace_molecule(task: Molecules, run: Run, molecule: int) -> MoleculeTrace:
    return MoleculeTrace.of(task, run, cached_layer_outputs(task, run), molecule)


def _followed(task: Molecules, run: Run, molecule: int) -> Chart:
    found = trace_molecule(task, run, molecule)
    figure = molecule_figures.molecule_trace_figure(
        found, task_sentences.describe_trace(found, run.setup.pooling)
    )
    return Chart("molecule", figure, frame_setting="followed")
