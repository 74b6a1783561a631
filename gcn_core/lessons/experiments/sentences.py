"""The Experiments page's findings, in words."""

import re

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Result
from gcn_core.lessons.experiments.findings import ColumnRanking, PublishedAgreement
from gcn_core.lessons.experiments.report import rows_and_columns
from gcn_core.text.translation import _, join_sentences, join_with_and, ngettext


def describe_origin(result: Result, *, is_stored: bool, is_cancelled: bool) -> str:
    """Say where a result comes from, how complete it is, and what its numbers are."""
    hardware = _describe_hardware(result)
    if is_stored:
        source = _("Stored result of “{command}”.", command=result.command)
    elif result.progress == 1:
        source = _(
            "Computed here, in {seconds:,.0f} s on {hardware}.", seconds=result.seconds, hardware=hardware
        )
    elif is_cancelled:
        source = _(
            "Cancelled after {share:.0%} of the cells, so the table is incomplete.", share=result.progress
        )
    else:
        source = _(
            "Running on {hardware}: {share:.0%} of the cells are done.",
            hardware=hardware,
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


def _describe_hardware(result: Result) -> str:
    """Return the result's hardware, which is stored in English, with its number of threads translated."""

    def translate(match: re.Match[str]) -> str:
        return ngettext("{n} thread", "{n} threads", int(match[1]))

    return re.sub(r"(\d+) threads?", translate, result.hardware)


def describe_cost(result: Result) -> str:
    """Say how long the experiment took, and on what hardware."""
    hardware = _describe_hardware(result)
    return _("It took {seconds:,.0f} s on {hardware}.", seconds=result.seconds, hardware=hardware)


def describe_ranking(ranking: ColumnRanking, axis: str) -> str:
    """Name the best and the worst row of a column. ``axis`` names the columns' scale, if they have one."""
    rows = list(ranking.means)
    where = _("{axis} {value}", axis=_(axis), value=ranking.column) if axis else _(ranking.column)
    if len(ranking.leaders) == len(rows):
        return _("{where}: these runs cannot tell the rows apart.", where=where)
    holes = {
        "where": where,
        "best": join_with_and(_(row) for row in ranking.leaders),
        "high": ranking.means[rows[0]],
        "worst": _(rows[-1]),
        "low": ranking.means[rows[-1]],
    }
    if len(ranking.leaders) > 1:
        return _(
            "{where}: {best} are too close to call, at up to {high:.1f}%; {worst} has {low:.1f}%.", **holes
        )
    return _("{where}: {best} leads with {high:.1f}%, and {worst} has {low:.1f}%.", **holes)


def describe_conclusion(result: Result, *, is_cancelled: bool) -> str:
    """Say which rows win, or why no winner can be named."""
    rankings = ColumnRanking.all_of(result)
    _rows, columns = rows_and_columns(result)
    if len(rankings) < len(columns):
        if is_cancelled:
            return _("The experiment was cancelled, so no winner is named.")
        if result.cells:
            return _("A winner is named once all cells have run.")
        return _("No run has finished yet.")

    axis = EXPERIMENTS[result.experiment].axis
    agreement = PublishedAgreement.of(result)
    caveat = _("That is one seed, and another may change the order.") if result.seeds == 1 else ""
    if agreement.n_compared and not axis:
        comparison = _(
            "Within 1 point of the published figure: {near} of {all} results.",
            near=agreement.n_near,
            all=agreement.n_compared,
        )
        return join_sentences(describe_ranking(rankings[0], axis), caveat, comparison)
    if axis:
        # Along a scale, only its two ends are described.
        rankings = [rankings[0], rankings[-1]]
    winners = [describe_ranking(ranking, axis) for ranking in rankings]
    return join_sentences(*winners, caveat)
