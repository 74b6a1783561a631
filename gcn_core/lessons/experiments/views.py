"""The Experiments page's one view builder, which serves every experiment."""

from gcn_core.figures.plots import table_figure
from gcn_core.graphs.datasets import DATASETS
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Result, stored_result
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.experiments import sentences
from gcn_core.lessons.experiments.answers import describe_conclusion, describe_further_findings
from gcn_core.lessons.experiments.figures import ablation_figure, result_figure
from gcn_core.lessons.experiments.findings import DepthCause
from gcn_core.lessons.experiments.homophily import class_matrices_chart
from gcn_core.lessons.experiments.report import ablation_table, is_complete, result_table, time_table
from gcn_core.lessons.experiments.settings import ExperimentsSettings
from gcn_core.text.translation import _, join_sentences, join_with_semicolons


def experiment_view(context: ViewContext[ExperimentsSettings]) -> View:
    """Show the user's own result of the chosen experiment, or else the stored one."""
    name = context.settings.view
    if name not in EXPERIMENTS:
        name = next(iter(EXPERIMENTS))
    experiment = EXPERIMENTS[name]
    is_stored = context.result is None
    result = context.result or stored_result(name)

    origin = sentences.describe_origin(result, is_stored=is_stored, is_cancelled=context.cancelled)
    if result.skipped:
        titles = join_with_semicolons(_(DATASETS[dataset].title) for dataset in result.skipped)
        origin = join_sentences(origin, _("Left out because they are not downloaded: {names}.", names=titles))
    cost = sentences.describe_cost(result) if is_stored else ""
    footnotes = [
        join_sentences(*map(_, experiment.protocol)),
        join_sentences(sentences.describe_significance(result), cost),
    ]
    if experiment.source:
        source = _("The published figures are from: {source}.", source=_(experiment.source))
        footnotes.append(join_sentences(source, _(experiment.differences)))
    limitation = _(experiment.limitation) if is_complete(result) else ""
    return View(
        [[chart] for chart in _charts(result)],
        answer=describe_conclusion(result, is_cancelled=context.cancelled),
        notes=[limitation, origin],
        footnotes=footnotes,
    )


def _charts(result: Result) -> list[Chart]:
    """Return the result's table and plots, with the one that best shows the conclusion first."""
    name = result.experiment
    experiment = EXPERIMENTS[name]
    table, published_columns = result_table(result)
    table_picture = table_figure(table, muted=published_columns)
    numbers = sentences.describe_numbers(result)
    lead = join_sentences(describe_further_findings(result), _(experiment.key))
    if not experiment.axis:
        table_chart = Chart(f"{name}-table", table_picture, join_sentences(lead, numbers), (table,))
        time_charts = [_time_chart(result)] if experiment.measures_time else []
        return [table_chart, *time_charts, Chart(name, result_figure(result))]

    caption = join_sentences(lead, sentences.describe_error_bars(result))
    charts = [
        Chart(name, result_figure(result), caption),
        Chart(f"{name}-table", table_picture, numbers, (table,)),
    ]
    if name == "homophily":
        charts.insert(1, class_matrices_chart(result))
    if result.ablations:
        charts.insert(0, _ablation_chart(result))
    return charts


def _time_chart(result: Result) -> Chart:
    table = time_table(result)
    return Chart(f"{result.experiment}-times", table_figure(table), tables=(table,))


def _ablation_chart(result: Result) -> Chart:
    cause = DepthCause.of(result)
    gradients = "" if cause is None else sentences.describe_gradients(cause)
    caption = join_sentences(gradients, sentences.describe_error_bars(result))
    return Chart("depth-causes", ablation_figure(result), caption, (ablation_table(result),))
