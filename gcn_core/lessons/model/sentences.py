"""What each stage does on this graph, in words, and a cell's arithmetic, written out."""

from functools import partial

import numpy as np

from gcn_core.graphs.graph import NO_LABEL, Array, short_name
from gcn_core.learning.tasks.task import only_class
from gcn_core.lessons.model.findings import (
    PRODUCTS,
    CellArithmetic,
    GradientReach,
    ReluCounts,
    Score,
    contributing_rows,
    predictions,
)
from gcn_core.lessons.model.stages import BLOCKS
from gcn_core.lessons.model.worked_model import TRAINING, WorkedModel
from gcn_core.text.notation import (
    format_decimal,
    format_distinct_from,
    format_exact,
    format_percent,
    format_vector,
    shorten,
    shorten_all,
)
from gcn_core.text.translation import N_, _, join_sentences, ngettext

_MOST_TERMS = 5
_COUNTED = {
    "node": N_("node {name}"),
    "class": N_("class {name}"),
    "feature": N_("feature {name}"),
    "unit": N_("unit {name}"),
}
_RULES = {
    "ax": N_("row of Â times column of X"),
    "z0": N_("row of ÂX times column of W⁰"),
    "ah": N_("row of Â times column of H"),
    "z1": N_("row of ÂH times column of W¹"),
    "dw1": N_("column of ÂH times column of ∂Z¹"),
    "dh": N_("column of Â times column of ∂Z¹W¹ᵀ"),
    "dw0": N_("column of ÂX times column of ∂Z⁰"),
    "h": N_("ReLU keeps what is positive"),
    "p": N_("softmax of the node's row of Z¹"),
    "losses": N_("−ln of the probability of the node's label"),
    "dz1": N_("P − Y, shared among the nodes that train"),
    "dz0": N_("∂H passes where Z⁰ is positive"),
    "new0": N_("the weight, less η times its gradient"),
    "new1": N_("the weight, less η times its gradient"),
    "a": N_("the weight with which the column's node sends to the row's"),
    "x": N_("a feature, which is given"),
    "y": N_("the label that this node trains with"),
    "w0": N_("a weight, which all nodes share"),
    "w1": N_("a weight, which all nodes share"),
    "rate": N_("the learning rate: how far a step goes"),
}


def describe_stages(study: WorkedModel) -> dict[str, str]:
    """Each stage's caption, by the first block that it makes."""
    step, taken = study.current_step, study.context.settings.taken
    scored, gates = score_of(study, taken), ReluCounts.of(step)
    after = study.steps.get(taken + 1)
    no_loss = _(
        "No node has a label to train with, so there is no loss. Click a cell of Y, and type a class."
    )
    backward = {
        "losses": join_sentences(
            _(
                "L = {loss} is the mean of −ln P at the label, over the training nodes, which have black "
                "rings.",
                loss=format_decimal(step.loss),
            ),
            score(scored),
        ),
        "dz1": ngettext(
            "∂ is the gradient of L: how fast L grows with each number. It starts as P − Y at the {n} ringed "
            "node, and is 0 at all others.",
            "∂ is the gradient of L: how fast L grows with each number. It starts as (P − Y)/{n} at the {n} "
            "ringed nodes, and is 0 at all others.",
            scored.training,
        ),
        "dw1": _("∂W¹ = (ÂH)ᵀ ∂Z¹. All nodes share W¹, so its gradient is a sum over the nodes."),
        "dh": reached(GradientReach.of(step, study.a_hat, study.targets)),
        "dz0": ngettext(
            "A gradient passes ReLU only where Z⁰ is positive. Here that stops it in {n:,} cell.",
            "A gradient passes ReLU only where Z⁰ is positive. Here that stops it in {n:,} cells.",
            gates.stopping,
        ),
        "dw0": _(
            "∂W⁰ = (ÂX)ᵀ ∂Z⁰. ÂX holds what each node gathered, so features up to two hops from a label "
            "shape W⁰."
        ),
        "new0": describe_update(step.loss, None if after is None else after.loss),
    }
    return {
        "x": _(
            "Each row is a node, and X holds its features. Nodes with a black ring have a label to train "
            "with."
        ),
        "ax": _("ÂX: each node adds up the features that it is sent, each times its weight in Â."),
        "z0": _("Z⁰ = ÂX·W⁰. The weights mix the columns, in the same way for every node."),
        "h": _(
            "ReLU keeps what is positive and gives 0 for the rest: here {shut:,} of {all:,} cells. H is what "
            "the first layer makes of each node.",
            shut=gates.shut,
            all=gates.cells,
        ),
        "ah": _("ÂH: the second layer gathers again, so a node now hears from two hops away."),
        "z1": _("Z¹ = ÂH·W¹ gives each node a score for each class: its logits."),
        "p": _(
            "Softmax turns each row into probabilities. A node takes the colour of its likeliest class, "
            "stronger where the model is surer."
        ),
    } | (backward if scored.training else dict.fromkeys(backward, no_loss))


def score_of(study: WorkedModel, number: int) -> Score:
    assert study.graph.labels is not None
    return Score.of(study.steps[number], study.targets, study.graph.labels)


def score(found: Score) -> str:
    trained = ngettext(
        "It is right on {right:,} of {n:,} training node.",
        "It is right on {right:,} of {n:,} training nodes.",
        found.training,
        right=found.right,
    )
    others = ngettext(
        "Of {n:,} label that it is not shown, it guesses {right:,}.",
        "Of {n:,} labels that it is not shown, it guesses {right:,}.",
        found.others,
        right=found.others_right,
    )
    shut = ngettext(
        "{n:,} training node gathers only zeros, so it cannot learn: try other weights, or a smaller η.",
        "{n:,} training nodes gather only zeros, so they cannot learn: try other weights, or a smaller η.",
        found.shut,
    )
    return join_sentences(trained, others if found.others else "", shut if found.shut else "")


def run(study: WorkedModel, number: int) -> str:
    found = score_of(study, number)
    if not found.training:
        return _("Without a label, no step changes anything.")
    said = ngettext(
        "After {n:,} step, L = {loss}.",
        "After {n:,} steps, L = {loss}.",
        number,
        loss=format_decimal(found.loss),
    )
    return join_sentences(said, score(found))


def reached(found: GradientReach) -> str:
    return join_sentences(
        _("∂H = Âᵀ ∂Z¹ W¹ᵀ: the gradient travels against the messages."),
        ngettext(
            "It reaches {n:,} node, {unlabelled:,} without a ring.",
            "It reaches {n:,} nodes, {unlabelled:,} of them without a ring.",
            found.nodes,
            unlabelled=found.unlabelled,
        ),
        _("That is how unlabelled nodes take part.") if found.unlabelled else "",
        ngettext(
            "{n:,} node sends to no ringed one, and gets none.",
            "{n:,} nodes send to no ringed one, and get none.",
            found.distant,
        )
        if found.distant
        else "",
    )


def describe_update(before: float, after: float | None) -> str:
    rule = _("Each weight moves against its gradient: W − η·∂W.")
    if after is None:
        return join_sentences(rule, _("With this η the numbers then overflow. Choose a smaller one."))
    if abs(after - before) <= 1e-9 * before:
        return join_sentences(rule, _("L stays at {loss}.", loss=format_decimal(before)))
    holes = {"before": format_distinct_from(after, before), "after": format_distinct_from(before, after)}
    if after < before:
        return join_sentences(rule, _("L falls from {before} to {after}.", **holes))
    return join_sentences(
        rule, _("L rises from {before} to {after}: the step went too far. Try a smaller η.", **holes)
    )


def describe_single_class(study: WorkedModel) -> str:
    """A warning against reading the probabilities as predictions, if all labels are the same."""
    name = only_class(study.context.graph)
    if name is None:
        return ""
    return _(
        "Every label is “{name}”, but a classifier needs two classes. Any other class here is a placeholder.",
        name=name,
    )


def window(study: WorkedModel) -> str:
    """What is left out of a large graph's picture, and where its weights are from."""
    shown, graph = study.shown, study.graph
    nodes = _(
        "Nodes within two hops of {name}: {n:,}, with {shown} shown.",
        shown=len(shown["node"]),
        n=len(study.field),
        name=short_name(graph, study.centre),
    )
    features = _("Features shown: {shown} of {n:,}.", shown=len(shown["feature"]), n=graph.inputs.shape[1])
    trained = _("The weights were trained here, for {steps} steps of Adam.", steps=TRAINING.steps)
    return join_sentences(
        "" if study.is_whole else nodes,
        features if len(shown["feature"]) < graph.inputs.shape[1] else "",
        trained if study.is_trained else "",
    )


def describe_cell(found: CellArithmetic, study: WorkedModel) -> tuple[str, str]:
    """The cell's name with its rule, and its numbers."""
    (block, i, j), graph, numbers = found.cell, study.graph, found.numbers
    kind = BLOCKS[block]

    def place(counts: str, k: int) -> str:
        name = {"node": graph.ids, "class": graph.class_titles}.get(counts)
        return _(_COUNTED[counts], name=shorten(name[k], 12, name) if name else k + 1)

    places = [place(counts, k) for counts, k in ((kind.rows, i), (kind.columns, j)) if counts != "one"]
    symbol = f"{kind.symbol}[{', '.join(places)}]" if places else kind.symbol
    heading = _("{cell}: {rule}", cell=symbol, rule=_(_RULES[block]))
    trains = block not in ("y", "losses", "dz1") or study.targets[i] != NO_LABEL
    if not trains:
        return heading, _("This node does not train, so it has no part in the loss.")
    if block == "y":
        return heading, shorten(graph.class_titles[int(found.value)], 60)
    if block in PRODUCTS:
        digits = next((n for n in (3, 4, 5) if _comes_out(numbers, found.value, n)), 6)
        write = format_exact if PRODUCTS[block][0] == "a" else partial(_factor, digits=digits)
        seconds = [_factor(b, digits) for _a, b in numbers.tolist()]
        if block == "dh" and len(numbers) * len(graph.classes) <= 4:  # ∂Z¹W¹ᵀ is not on the board
            senders = [row for name, row, _column in found.inputs if name == "a"]
            pairs = (zip(study.current_step.dz1[k], study.current_step.w1[j], strict=True) for k in senders)
            seconds = [f"({' + '.join(f'{_factor(d)} · {_factor(w)}' for d, w in each)})" for each in pairs]
        terms = [
            f"{write(a)} · {b}" for a, b in zip(numbers[:_MOST_TERMS, 0].tolist(), seconds, strict=False)
        ]
        if len(rest := numbers[_MOST_TERMS:]):
            terms.append(_("{sum} from {n:,} more", sum=_factor(rest.prod(axis=1).sum()), n=len(rest)))
        worked = " + ".join(terms)
    elif block == "p":
        powers = [f"exp({format_decimal(z)})" for z in numbers]
        worked = f"{powers[j]} / ({' + '.join(powers[:4] + ['…'] * (len(powers) > 4))})"
    elif block == "h":
        worked = f"max(0, {format_decimal(numbers[0])})"
    elif block == "losses":
        worked = f"−ln {format_decimal(numbers[0])}"
    elif block == "dz1":
        worked = (
            f"({format_decimal(numbers[0])} − {int(numbers[1] == j)}) / {(study.targets != NO_LABEL).sum()}"
        )
    elif block == "dz0":
        worked = f"{format_decimal(numbers[0])} · {int(numbers[1] > 0)}"
    elif block in ("new0", "new1"):
        worked = f"{format_decimal(numbers[0])} − {format_decimal(numbers[1])} · {_factor(numbers[2])}"
    else:
        worked = ""
    result = format_exact(found.value) if block == "a" else format_decimal(found.value)
    return heading, f"{worked} = {result}" if worked else result


def node(study: WorkedModel, chosen: int) -> tuple[str, str]:
    """Where one node's prediction comes from, and its numbers."""
    step, rows = study.current_step, contributing_rows(study.a_hat, chosen)
    (taken,), (share,) = predictions(step.p[[chosen]])
    holes = {"name": short_name(study.graph, chosen, 12), "near": len(rows["h"]), "far": len(rows["x"])}
    heading = _(
        "What goes into node {name} is outlined. Rows of H: {near:,}. Rows of X behind those: {far:,}.",
        **holes,
    )
    verdict = (
        _("a tie")
        if taken == NO_LABEL
        else _(
            "“{name}”, at {share}",
            name=shorten_all(study.graph.class_titles, 22)[taken],
            share=format_percent(share),
        )
    )
    narrow = max(step.w1.shape) <= 3
    way = [
        f"ÂH {format_vector(step.ah[chosen])}",
        f"Z¹ {format_vector(step.z1[chosen])}",
        f"P {format_vector(step.p[chosen])}",
    ]
    if only_class(study.context.graph) is not None:
        verdict = _("no prediction without a second class")
    return heading, " → ".join([*(way if narrow else ["ÂH", "Z¹", "P"]), verdict])


def _comes_out(factors: Array, value: float, digits: int) -> bool:
    """Whether a calculator, given the factors to so many digits, gets the value to within a hundredth."""
    rounded = np.reshape([float(f"{each:.{digits}g}") for each in factors.ravel()], (-1, 2))
    return bool(abs(rounded.prod(axis=1).sum() - value) <= 0.01 * abs(value) + 1e-12)


def _factor(value: float, digits: int = 3) -> str:
    return f"({format_decimal(value, digits)})" if value < 0 else format_decimal(value, digits)
