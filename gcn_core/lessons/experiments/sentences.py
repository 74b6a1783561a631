"""The Experiments page's findings, in words."""

import re

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Result
from gcn_core.lessons.experiments.findings import ColumnRanking, PublishedAgreement
from gcn_core.lessons.experiments.report import rows_and_columns
from gcn_core.text.translation import _, join_sentences, join_with_and, ngettext


def describe_origin(result: Result, stored: bool, cancelled: bool) -> str:
    holes = {"hardware": _hardware(result), "seconds": result.seconds}
    if stored:
        source = _("Stored result of “{command}”.", command=result.command)
    elif result.progress == 1:
        source = _("Computed here, in {seconds:,.0f} s on {hardware}.", **holes)
    elif cancelled:
        source = _(
            "Cancelled after {share:.0%} of the cells, so the table is incomplete.", share=result.progress
        )
    else:
        source = _(
            "Running on {hardware}: {share:.0%} of the cells are done.",
            hardware=_hardware(result),
            share=result.progress,
        )
    metric = _(EXPERIMENTS[result.experiment].metric)
    if result.seeds == 1:
        meaning = _("{metric} in %, of a single seed: another would give other figures.", metric=metric)
    else:
        meaning = ngettext(
            "{metric} in %, mean ± standard deviation over {n} seed.",
            "{metric} in %, mean ± standard deviation over {n} seeds.",
            result.seeds,
            metric=metric,
        )
    return join_sentences(source, result.gpu_note, meaning)


def _hardware(result: Result) -> str:
    return re.sub(
        r"(\d+) threads?", lambda n: ngettext("{n} thread", "{n} threads", int(n[1])), result.hardware
    )


def describe_cost(result: Result) -> str:
    return _("It took {seconds:,.0f} s on {hardware}.", seconds=result.seconds, hardware=_hardware(result))


def describe_ranking(found: ColumnRanking, axis: str) -> str:
    rows, where = (
        list(found.means),
        _("{axis} {value}", axis=_(axis), value=found.column) if axis else _(found.column),
    )
    holes = {"where": where, "best": join_with_and(map(_, found.close)), "high": found.means[rows[0]]}
    if len(found.close) == len(rows):
        return _("{where}: these runs cannot tell the rows apart.", where=where)
    last = {"worst": _(rows[-1]), "low": found.means[rows[-1]]}
    if len(found.close) > 1:
        return _(
            "{where}: {best} are too close to call, at up to {high:.1f}%; {worst} has {low:.1f}%.",
            **holes,
            **last,
        )
    return _("{where}: {best} leads with {high:.1f}%, and {worst} has {low:.1f}%.", **holes, **last)


def describe_conclusion(result: Result, cancelled: bool) -> str:
    axis, columns = EXPERIMENTS[result.experiment].axis, ColumnRanking.all_of(result)
    if len(columns) < len(rows_and_columns(result)[1]):
        if cancelled:
            return _("The experiment was cancelled, so no winner is named.")
        return (
            _("A winner is named once all cells have run.") if result.cells else _("No run has finished yet.")
        )
    agreement = PublishedAgreement.of(result)
    doubt = _("That is one seed, and another may change the order.") if result.seeds == 1 else ""
    if agreement.compared and not axis:
        near = _(
            "Within 1 point of the published figure: {near} of {all} results.",
            near=agreement.near,
            all=agreement.compared,
        )
        return join_sentences(describe_ranking(columns[0], axis), doubt, near)
    return join_sentences(
        *(describe_ranking(each, axis) for each in ([columns[0], columns[-1]] if axis else columns)), doubt
    )
