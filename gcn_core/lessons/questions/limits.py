"""Questions about a layer as a filter, and about what message passing cannot see or reach."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.lessons.limits import sentences
from gcn_core.lessons.limits.squashing import selection
from gcn_core.lessons.limits.squashing import sentences as squashing_sentences
from gcn_core.lessons.limits.squashing.findings import ShortcutEffect
from gcn_core.lessons.limits.views import measure_shuffle, pair_graphs, refine_pair
from gcn_core.lessons.matrices.filters import describe_filter_obstacle, waves_of
from gcn_core.lessons.questions.common import describe_conventions, mistaken_operators
from gcn_core.lessons.questions.question import AnswerKey, Mistake, Question, QuestionContext
from gcn_core.maths.influence import count_walks, influence_on
from gcn_core.text.notation import format_decimal, format_exact, superscript
from gcn_core.text.translation import _, join_sentences, ngettext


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


def ask_influence(context: QuestionContext) -> Question:
    """Ask for the entry of Âᵏ that says how much a far node counts in another node's embedding."""
    context.require_small_graph()
    pair = selection.choose_pair(context.after)
    matrix = context.after.operator.matrix
    try:
        influence = float(influence_on(matrix, pair.receiver, pair.layers)[pair.sender])
    except FloatingPointError:
        raise ExplorerError(squashing_sentences.describe_out_of_range()) from None
    names = {"sender": context.node_name(pair.sender), "receiver": context.node_name(pair.receiver)}

    def solve() -> AnswerKey:
        n_walks = count_walks(matrix, pair.receiver, pair.sender, pair.layers)
        explanation = ngettext(
            "There is {n:,} walk of that length from {sender} to {receiver}. The product of the entries of Â "
            "along it is {value}.",
            "There are {n:,} walks of that length from {sender} to {receiver}. The products of the entries "
            "of Â along them add up to {value}.",
            n_walks,
            value=format_exact(influence),
            **names,
        )
        hint = _(
            "Find every walk from {sender} to {receiver} with one step for each layer. Multiply the entries "
            "of Â along each walk, and add up the products.",
            **names,
        )
        return AnswerKey([influence], explanation, hint, _influence_mistakes(context, pair))

    prompt = ngettext(
        "What is the influence of node {sender} on node {receiver} after {n} layer? It is the entry of "
        "Â{power} in row {receiver} and column {sender}.",
        "What is the influence of node {sender} on node {receiver} after {n} layers? It is the entry of "
        "Â{power} in row {receiver} and column {sender}.",
        pair.layers,
        power=superscript(pair.layers),
        **names,
    )
    focus = {"node": context.graph.ids[pair.receiver], "sender": context.graph.ids[pair.sender]}
    return Question("number", join_sentences(prompt, describe_conventions(context)), solve, focus=focus)


def _influence_mistakes(context: QuestionContext, pair: selection.NodePair) -> list[Mistake]:
    """Return the entry of the power of each mistaken Â, and the entry of Â itself raised to the power."""
    cell = (pair.receiver, pair.sender)
    with np.errstate(all="ignore"):
        mistakes = [
            Mistake(float(np.linalg.matrix_power(matrix, pair.layers)[cell]), hint)
            for matrix, hint in mistaken_operators(context)
        ]
        entry_power = float(context.after.operator.matrix[cell] ** pair.layers)
    hint = _(
        "That is the power of one entry of Â. A power of the matrix also has the walks through other nodes."
    )
    if entry_power:  # A reply of 0 need not come from this mistake.
        mistakes.insert(0, Mistake(entry_power, hint))
    return [mistake for mistake in mistakes if np.isfinite(mistake.answer)]


def ask_shortcut_effect(context: QuestionContext) -> Question:
    """Ask whether a shortcut speeds up smoothing. It is the step's own shortcut, or else the best one."""
    graph = context.graph
    settings = context.after.settings
    if not graph.n_edges:
        raise _no_shortcut_error("")
    pair = selection.choose_pair(context.after)
    ends = selection.choose_shortcut(context.after, pair.receiver)
    if ends is None:
        ends = selection.choose_shortcut(context.after.with_settings(best_shortcut=True), pair.receiver)
    if ends is None:
        raise _no_shortcut_error(selection.find_obstacle(graph, pair.receiver))
    try:
        effect = ShortcutEffect.of(graph, pair, ends, settings.norm, settings.loops)
    except FloatingPointError:
        raise ExplorerError(squashing_sentences.describe_out_of_range()) from None
    options = {"faster": _("It gets faster"), "same": _("It stays the same"), "slower": _("It gets slower")}
    if effect.smoothing_change not in options:
        raise _no_shortcut_error(effect.after.obstacle)

    explanation = join_sentences(
        squashing_sentences.describe_gain(graph, effect), squashing_sentences.describe_cost(effect)
    )
    key = AnswerKey([effect.smoothing_change], explanation)
    prompt = _(
        "We add the shortcut {edge} to the graph. What happens to over-smoothing in the long run?",
        edge=squashing_sentences.edge_name(graph, ends),
    )
    focus = {"shortcut_from": graph.ids[ends[0]], "shortcut_to": graph.ids[ends[1]]}
    return Question("prediction", prompt, lambda: key, options, focus=focus)


def _no_shortcut_error(obstacle: selection.Obstacle) -> ExplorerError:
    if obstacle:
        return ExplorerError(squashing_sentences.describe_obstacle(obstacle))
    return ExplorerError(_("This question needs a new edge between two nodes of the receiver's component."))
