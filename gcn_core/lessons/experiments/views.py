"""The Experiments page's one view builder, which serves every experiment."""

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
    """Show the user's own result of the chosen experiment, or else the stored one."""
    name = context.settings.view
    if name not in EXPERIMENTS:
        name = next(iter(EXPERIMENTS))
    experiment = EXPERIMENTS[name]
    is_stored = context.result is None
    result = context.result or stored_result(name)

    notes = [sentences.describe_origin(result, is_stored=is_stored, is_cancelled=context.cancelled)]
    if result.skipped:
        titles = join_with_semicolons(_(DATASETS[dataset].title) for dataset in result.skipped)
        notes.append(_("Left out, as not downloaded: {names}.", names=titles))
    cost = sentences.describe_cost(result) if is_stored else ""
    footnotes = [join_sentences(cost, *map(_, experiment.protocol))]
    differences = _(experiment.differences)
    agreement = PublishedAgreement.of(result)
    if agreement.n_compared and not agreement.n_near:
        # Where no figure agrees with the published one, the reason is too important for a footnote.
        notes.append(differences)
        differences = ""
    if experiment.source:
        source = _("Published: {source}.", source=_(experiment.source))
        footnotes.append(join_sentences(source, differences))

    conclusion = sentences.describe_conclusion(result, is_cancelled=context.cancelled)
    table, published_columns = result_table(result)
    table_picture = table_figure(table, muted=published_columns)
    plot = result_figure(result)
    # Along a scale the plot says more than the table does, so it comes first and carries the conclusion.
    if experiment.axis:
        charts = [Chart(name, plot, conclusion), Chart(f"{name}-table", table_picture, tables=(table,))]
    else:
        charts = [Chart(f"{name}-table", table_picture, conclusion, (table,)), Chart(name, plot)]
    return View([[chart] for chart in charts], notes=notes, footnotes=footnotes)
