"""The Experiments page."""

from gcn_core.figures.plots import table_figure
from gcn_core.graphs.datasets import DATASETS
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import stored_result
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.common.view import Chart, Page, Tab, View
from gcn_core.lessons.experiments.figures import result_figure
from gcn_core.lessons.experiments.report import finding, result_table
from gcn_core.lessons.experiments.settings import ExperimentsSettings
from gcn_core.text.notation import count


def show(subject: Subject[ExperimentsSettings]) -> View:
    """The subject's own result, or else the stored one."""
    name = subject.settings.view if subject.settings.view in EXPERIMENTS else next(iter(EXPERIMENTS))
    result, experiment = subject.result or stored_result(name), EXPERIMENTS[name]
    origin = f"Stored result of “{result.command}”" if subject.result is None else "Computed just now"
    seeds = (
        count(result.seeds, "seed")
        if result.progress == 1
        else f"{result.progress:.0%} of the work for {count(result.seeds, 'seed')}"
    )
    origin += (
        f": {seeds} in {result.seconds:,.0f} s on {result.hardware}. Test accuracy in %, "
        "mean ± standard deviation."
    )
    table = result_table(result)
    notes = [f"Protocol: {experiment.protocol}"]
    notes += [f"Published: {experiment.source}. {experiment.differences}".strip()] * bool(experiment.source)
    if result.skipped:
        notes.insert(
            0, f"Left out, as not downloaded: {'; '.join(DATASETS[each].title for each in result.skipped)}."
        )
    rows = [
        [Chart(f"{name}-table", table_figure(table), origin, (("", table),))],
        [Chart(name, result_figure(result), finding(result))],
    ]
    return View(rows[::-1] if experiment.axis else rows, notes=notes)


PAGE = Page(
    "Experiments",
    {name: Tab(each.title, show, needs_nodes=False, cached=False) for name, each in EXPERIMENTS.items()},
)
