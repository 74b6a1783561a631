"""Questions about neighbour sampling."""

from gcn_core.errors import ExplorerError
from gcn_core.lessons.message_passing.sampling.views import sampled_node
from gcn_core.lessons.questions.question import AnswerKey, Mistake, Question, QuestionContext
from gcn_core.maths.sampling import NeighbourSampler, tree_level_sizes
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import _, join_with_and


def ask_tree_size(context: QuestionContext) -> Question:
    """Ask for the most nodes that a sampled tree can have, which is 1 + f₁ + f₁f₂ + …."""
    settings = context.after.settings
    if settings.hops < 2:
        raise ExplorerError(_("This question needs a tree of at least two layers."))
    fan_outs = settings.tree_fan_outs(settings.hops)
    levels = tree_level_sizes(fan_outs)
    total = sum(levels)
    added = _(
        "Multiply the fan-outs instead of adding them: every node of one hop samples its own neighbours."
    )
    key = AnswerKey(
        answers=[total],
        explanation=_(
            "Each hop multiplies the number of nodes by its fan-out. With the root, that gives {terms} = "
            "{total}, however large the graph is.",
            terms=" + ".join(map(str, levels)),
            total=total,
        ),
        hint=_("Count the root, then the nodes of hop 1, then those that each of them samples, and so on."),
        mistakes=[
            Mistake(total - 1, _("You have left out the root, which is the node itself.")),
            Mistake(levels[-1], _("That counts only the last hop. Add the earlier hops and the root.")),
            Mistake(levels[-1] + 1, _("That counts only the root and the last hop. Add the hops between.")),
            Mistake(1 + sum(fan_outs), added),
            Mistake(sum(fan_outs), added),
            Mistake(
                sum(tree_level_sizes(fan_outs[::-1])),
                _("You have reversed the fan-outs. The first belongs to the hop next to the root."),
            ),
        ],
    )
    prompt = _(
        "A node's computation tree is sampled with the fan-outs {fan_outs}, starting at the root. What is "
        "the largest number of nodes that it can have, including the root?",
        fan_outs=join_with_and(map(str, fan_outs)),
    )
    return Question("number", prompt, lambda: key)


def ask_sampling_factor(context: QuestionContext) -> Question:
    """Ask by what the sampled messages are scaled, which is the neighbours divided by those sampled."""
    view = context.after
    node = sampled_node(view)
    fan_out = view.settings.first_fan_out
    degree = int(NeighbourSampler(view.operator.matrix).n_neighbours[node])
    if degree < 2:
        raise ExplorerError(_("This question needs a node with at least two neighbours."))
    n_sampled = min(degree, fan_out)
    key = AnswerKey(
        answers=[degree / n_sampled],
        explanation=_(
            "Each neighbour is sampled with the probability {some}/{all}, so its message is multiplied by "
            "{all}/{some} = {factor}. On average, each neighbour then counts exactly once.",
            some=n_sampled,
            all=degree,
            factor=format_decimal(degree / n_sampled),
        ),
        hint=_("Work out the probability that one neighbour is sampled. The factor must make up for it."),
        mistakes=[
            Mistake(degree / fan_out, _("A node cannot sample more neighbours than it has.")),
            Mistake(n_sampled / degree, _("That is the probability of being sampled. Divide by it instead.")),
            Mistake(
                1, _("Without a factor, the neighbours that are left out would be missing from the sum.")
            ),
            Mistake(1 / n_sampled, _("That gives the mean of the sampled messages, and not the sum of all.")),
            Mistake(degree, _("That would be right for a sample of only one neighbour.")),
            Mistake(
                (degree + 1) / n_sampled,
                _("Do not count the node itself. A self-loop is always kept, so it needs no factor."),
            ),
            Mistake(
                degree - n_sampled, _("That is how many neighbours are left out. The factor is a ratio.")
            ),
        ],
    )
    prompt = _(
        "Node {name} has {all} neighbours, samples them with a fan-out of {fan_out}, and adds up the sampled "
        "messages. By what factor must it multiply that sum, so that on average it equals the full sum?",
        name=context.node_name(node),
        fan_out=fan_out,
        all=degree,
    )
    return Question("number", prompt, lambda: key)
