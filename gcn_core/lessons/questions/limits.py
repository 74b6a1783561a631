"""Questions about a layer as a filter, and about what message passing cannot see."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.lessons.limits import pairs, sentences
from gcn_core.lessons.limits.findings import RefinementRound
from gcn_core.lessons.limits.views import measure_shuffle, pair_texts
from gcn_core.lessons.matrices.filters import describe_filter_obstacle, waves_of
from gcn_core.lessons.questions.question import AnswerKey, Question, QuestionContext
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import _


def response(case: QuestionContext) -> Question:
    settings = case.after.settings
    if describe_filter_obstacle(case.after):
        raise ExplorerError(
            _("This question needs an undirected graph that is not too large, and row, col or sym.")
        )
    highest = float(waves_of(case.graph, settings.norm, settings.loops).frequencies[-1])
    stated = round(highest, 2)
    once = round(1 - stated, 2)
    key = AnswerKey(
        [once**2, (1 - highest) ** 2],
        _(
            "One layer multiplies it by {once}, and two by {twice}. A wave of frequency 0 stays as it is.",
            once=format_decimal(once),
            twice=format_decimal(once**2, 4),
        ),
        _("Find 1 − λ first. The second layer multiplies by that again."),
        [
            (once, _("That is one layer. The second multiplies by it again.")),
            (-(once**2), _("Mind the sign: the same factor twice is a square.")),
            (2 * once, _("The layers' factors are multiplied, and not added.")),
        ],
    )
    prompt = _(
        "The highest frequency here is λ = {highest}. By what do two layers multiply its wave?",
        highest=format_decimal(stated),
    )
    return Question("number", prompt, lambda: key)


def shuffle(case: QuestionContext) -> Question:
    found = measure_shuffle(case.after)
    fits = {"same": found.before, "moved": found.before[found.order]}
    right = [name for name, h in fits.items() if np.allclose(found.after, h)] or ["other"]
    options = {
        "same": _("It stays exactly as it is"),
        "moved": _("It has the same rows, in the new order"),
        "other": _("It has other numbers"),
    }
    prompt = _("The nodes are put in another order, and the layer is computed anew. What becomes of H?")
    return Question(
        "prediction", prompt, lambda: AnswerKey(right, sentences.describe_shuffle(found)), options
    )


def apart(case: QuestionContext) -> Question:
    left, right = map(pairs.parse_graph, pair_texts(case.after).values())
    rounds = RefinementRound.all_of(left, right, case.after.settings.seed)
    key = AnswerKey(
        ["yes" if rounds[-1].counts_differ else "no"], sentences.describe_round(rounds, len(rounds) - 1)
    )
    options = {"yes": _("Yes, with enough layers"), "no": _("No, never")}
    return Question("prediction", _("Can message passing tell these two graphs apart?"), lambda: key, options)
