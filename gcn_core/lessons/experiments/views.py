"""The Experiments page."""

from gcn_core.figures.plots import table_figure
from gcn_core.graphs.datasets import DATASETS
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import stored_result
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.experiments import sentences
from gcn_core.lessons.experiments.figures import result_figure
from gcn_core.lessons.experiments.findings import PublishedAgreement
from gcn_core.lessons.experiments.report import result_table
from gcn_core.lessons.experiments.settings import ExperimentsSettings
from gcn_core.text.translation import _, join_sentences, join_with_semicolons


def experiment_view(context: ViewContext[ExperimentsSettings]) -> View:
    """The subject's own result, or else the stored one."""
    name = context.settings.view if context.settings.view in EXPERIMENTS else next(iter(EXPERIMENTS))
    result, experiment = context.result or stored_result(name), EXPERIMENTS[name]
    (table, quoted), notes = result_table(result), []
    if result.skipped:
        notes.append(
            _(
                "Left out, as not downloaded: {names}.",
                names=join_with_semicolons(_(DATASETS[each].title) for each in result.skipped),
            )
        )
    footnotes = [
        join_sentences(
            "" if context.result else sentences.describe_cost(result), *map(_, experiment.protocol)
        )
    ]
    # Where no figure agrees with the published one, the reason is no small print.
    differences, agreement = _(experiment.differences), PublishedAgreement.of(result)
    if agreement.compared and not agreement.near:
        notes, differences = [*notes, differences], ""
    if experiment.source:
        footnotes.append(join_sentences(_("Published: {source}.", source=_(experiment.source)), differences))
    origin = sentences.describe_origin(result, context.result is None, context.cancelled)
    conclusion = sentences.describe_conclusion(result, context.cancelled)
    charts = [
        Chart(
            f"{name}-table",
            table_figure(table, muted=quoted),
            "" if experiment.axis else conclusion,
            (table,),
        ),
        Chart(name, result_figure(result), conclusion if experiment.axis else ""),
    ]
    rows = [[chart] for chart in (charts[::-1] if experiment.axis else charts)]
    return View(rows, notes=[origin, *notes], footnotes=footnotes)
