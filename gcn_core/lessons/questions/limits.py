"""Questions about a layer as a filter, and about what message passing cannot see."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.lessons.limits import sentences
from gcn_core.lessons.limits.views import measure_shuffle, pair_graphs, refine_pair
from gcn_core.lessons.matrices.filters import describe_filter_obstacle, waves_of
from gcn_core.lessons.questions.question import AnswerKey, Mistake, Question, QuestionContext
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import _


def ask_filter_response(context: QuestionContext) -> Question:
    """Ask by what two layers multiply the wave of the highest frequency λ, which is (1 − λ)²."""
    settings = context.after.settings
    if describe_filter_obstacle(context.after):
        raise ExplorerError(
            _(
                "This question needs an undirected graph that is not too large, with row, column or "
                "symmetric normalisation."
            )
        )
    frequency = float(waves_of(context.graph, settings.norm, settings.loops).frequencies[-1])
    rounded_frequency = round(frequency, 2)
    factor = round(1 - rounded_frequency, 2)
    key = AnswerKey(
        # The student may start from the rounded frequency in the prompt, or from the exact one.
        answers=[factor**2, (1 - frequency) ** 2],
        explanation=_(
            "One layer multiplies it by {once}, and two layers by {twice}. Frequency 0 passes unchanged.",
            once=format_decimal(factor),
            twice=format_decimal(factor**2, digits=4),
        ),
        hint=_("Work out 1 − λ first. The second layer multiplies by the same factor again."),
        mistakes=[
            Mistake(factor, _("That is the factor for one layer. The second layer multiplies by it again.")),
            Mistake(
                -(factor**2), _("Check the sign: multiplying by the same factor twice gives its square.")
            ),
            Mistake(2 * factor, _("Multiply the two layers' factors instead of adding them.")),
        ],
    )
    prompt = _(
        "The highest frequency here is λ = {highest}. By what factor do two layers multiply its pattern?",
        highest=format_decimal(rounded_frequency),
    )
    return Question("number", prompt, lambda: key)


def ask_shuffle_effect(context: QuestionContext) -> Question:
    """Ask what becomes of a layer's output when the nodes are put in another order."""
    shuffle = measure_shuffle(context.after)
    predicted_outputs = {"same": shuffle.before, "moved": shuffle.before[shuffle.order]}
    answers = [option for option, h in predicted_outputs.items() if np.allclose(shuffle.after, h)]

    def solve() -> AnswerKey:
        if "moved" in answers:
            return AnswerKey(
                answers, _("Every node keeps its row of H, and only the order of the rows follows the nodes.")
            )
        return AnswerKey(answers or ["other"], sentences.describe_shuffle(shuffle))

    options = {
        "same": _("It stays exactly as it is"),
        "moved": _("It has the same rows, in the new order"),
        "other": _("It has different numbers"),
    }
    prompt = _("We reorder the nodes and compute the layer again. What happens to its output H?")
    return Question("prediction", prompt, solve, options)


def ask_distinguishable(context: QuestionContext) -> Question:
    """Ask whether message passing can tell two graphs apart, which colour refinement decides."""
    rounds = refine_pair(pair_graphs(context.after), context.after.settings)
    answer = "yes" if rounds[-1].counts_differ else "no"
    key = AnswerKey([answer], sentences.describe_verdict(rounds))
    options = {"yes": _("Yes, with enough layers"), "no": _("No, never")}
    return Question("prediction", _("Can message passing tell these two graphs apart?"), lambda: key, options)
