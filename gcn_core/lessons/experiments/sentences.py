"""The captions, notes and footnotes of the Experiments page. ``answers.py`` has the conclusions."""

import re

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Result
from gcn_core.lessons.experiments.findings import DEEP, SHALLOW, SIGNIFICANCE, DepthCause, PublishedAgreement
from gcn_core.text.translation import _, join_sentences, ngettext


def describe_origin(result: Result, *, is_stored: bool, is_cancelled: bool) -> str:
    """Say where a result comes from, and how complete it is."""
    hardware = _describe_hardware(result)
    if is_stored:
        source = _("Stored result of “{command}”.", command=result.command)
    elif result.progress == 1:
        seconds = result.seconds + result.ablation_seconds
        source = _("Computed here, in {seconds:,.0f} s on {hardware}.", seconds=seconds, hardware=hardware)
    elif is_cancelled:
        source = _("Cancelled when {share:.0%} of the measurements were done.", share=result.progress)
    else:
        source = _(
            "Running on {hardware}: {share:.0%} of the measurements are done.",
            hardware=hardware,
            share=result.progress,
        )
    return join_sentences(source, result.gpu_note)


def _describe_hardware(result: Result) -> str:
    """Return the result's hardware, which is stored in English, with its number of threads translated."""

    def translate(match: re.Match[str]) -> str:
        return ngettext("{n} thread", "{n} threads", int(match[1]))

    return re.sub(r"(\d+) threads?", translate, result.hardware)


def describe_cost(result: Result) -> str:
    """Say how long the experiment took, and on what hardware."""
    hardware = _describe_hardware(result)
    if not result.ablations:
        return _("It took {seconds:,.0f} s on {hardware}.", seconds=result.seconds, hardware=hardware)
    return _(
        "The table took {seconds:,.0f} s and the tests of the cause {more:,.0f} s, on {hardware}.",
        seconds=result.seconds,
        more=result.ablation_seconds,
        hardware=hardware,
    )


def describe_numbers(result: Result) -> str:
    """Say what the numbers in the table are, and how many agree with the published ones."""
    metric = _(EXPERIMENTS[result.experiment].metric)
    if result.seeds == 1:
        meaning = _("{metric} in % of a single seed. Another seed would give other numbers.", metric=metric)
    else:
        meaning = ngettext(
            "{metric} in %, mean ± standard deviation over {n} seed.",
            "{metric} in %, mean ± standard deviation over {n} seeds.",
            result.seeds,
            metric=metric,
        )
    agreement = PublishedAgreement.of(result)
    if not agreement.n_compared:
        return meaning
    comparison = _(
        "Results within 1 point of the published figure: {near} of {all}.",
        near=agreement.n_near,
        all=agreement.n_compared,
    )
    return join_sentences(meaning, comparison)


def describe_error_bars(result: Result) -> str:
    """Say what the error bars show. One seed has none."""
    if result.seeds == 1:
        return ""
    return _("Error bars show the standard deviation over the seeds.")


def describe_significance(result: Result) -> str:
    """Say when the conclusion calls a difference clear."""
    if result.seeds == 1:
        return _("One seed has no spread, so the conclusion cannot tell a real difference from chance.")
    return _(
        "The conclusion counts a difference only if Welch's t-test over the seeds gives p < {level}.",
        level=SIGNIFICANCE,
    )


def describe_gradients(cause: DepthCause) -> str:
    """Say whether the gradient vanishes in the deep GCN, and what restoring it achieves."""
    if not cause.gradient_vanishes:
        return _(
            "The gradient does not vanish: with {layers} layers it is {share:.0%} of its size with {few}.",
            layers=DEEP,
            share=cause.gradient_share,
            few=SHALLOW,
        )
    vanishing = _(
        "The gradient vanishes: with {layers} layers it is about {factor:,.0f} times smaller than "
        "with {few}.",
        layers=DEEP,
        factor=float(f"{1 / cause.gradient_share:.2g}"),
        few=SHALLOW,
    )
    accuracy = cause.variants["he"].first
    if cause.gradient_is_not_enough:
        remedy = _(
            "But that is not the whole cause: larger random weights (He initialisation) keep it from "
            "vanishing, and still score only {accuracy:.0f}%.",
            accuracy=accuracy,
        )
    else:
        remedy = _("Larger random weights (He initialisation) score {accuracy:.0f}%.", accuracy=accuracy)
    return join_sentences(vanishing, remedy)
