"""The Model page's captions, which say what each stage does on this graph."""

from gcn_core.graphs.graph import short_name
from gcn_core.learning.tasks.task import only_class
from gcn_core.lessons.model.findings import GradientReach, ReluCounts, Score
from gcn_core.lessons.model.worked_model import PRETRAINING, WorkedModel
from gcn_core.text.notation import format_decimal, format_distinct_from
from gcn_core.text.translation import _, join_sentences, ngettext


def describe_stages(model: WorkedModel) -> dict[str, str]:
    """Return each stage's caption, by the first block that the stage computes."""
    relu = ReluCounts.of(model.current_step)
    score = _score_at(model, model.context.settings.taken)
    learning = _describe_learning_stages(model, score, relu)
    if not score.training:
        no_loss = _(
            "No node has a label to train with, so there is no loss. Click a cell of Y, and type a class."
        )
        learning = dict.fromkeys(learning, no_loss)
    return _describe_prediction_stages(relu) | learning


def _describe_prediction_stages(relu: ReluCounts) -> dict[str, str]:
    """Return the captions of the stages up to the probabilities, which need no labels."""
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
            shut=relu.zeroed,
            all=relu.cells,
        ),
        "ah": _("ÂH: the second layer gathers again, so a node now hears from two hops away."),
        "z1": _("Z¹ = ÂH·W¹ gives each node a score for each class: its logits."),
        "p": _(
            "Softmax turns each row into probabilities. A node takes the colour of its likeliest class, "
            "stronger where the model is surer."
        ),
    }


def _describe_learning_stages(model: WorkedModel, score: Score, relu: ReluCounts) -> dict[str, str]:
    """Return the captions of the loss, the backward pass and the update."""
    step = model.current_step
    next_step = model.steps.get(model.context.settings.taken + 1)
    loss = _(
        "L = {loss} is the mean of −ln P at the label, over the training nodes, which have black rings.",
        loss=format_decimal(step.loss),
    )
    return {
        "losses": join_sentences(loss, _describe_score(score)),
        "dz1": ngettext(
            "∂ is the gradient of L: how fast L grows with each number. It starts as P − Y at the {n} ringed "
            "node, and is 0 at all others.",
            "∂ is the gradient of L: how fast L grows with each number. It starts as (P − Y)/{n} at the {n} "
            "ringed nodes, and is 0 at all others.",
            score.training,
        ),
        "dw1": _("∂W¹ = (ÂH)ᵀ ∂Z¹. All nodes share W¹, so its gradient is a sum over the nodes."),
        "dh": _describe_gradient_reach(GradientReach.of(step, model.a_hat, model.targets)),
        "dz0": ngettext(
            "A gradient passes ReLU only where Z⁰ is positive. Here that stops it in {n:,} cell.",
            "A gradient passes ReLU only where Z⁰ is positive. Here that stops it in {n:,} cells.",
            relu.stopping,
        ),
        "dw0": _(
            "∂W⁰ = (ÂX)ᵀ ∂Z⁰. ÂX holds what each node gathered, so features up to two hops from a label "
            "shape W⁰."
        ),
        "new0": describe_update(step.loss, None if next_step is None else next_step.loss),
    }


def describe_later_step(model: WorkedModel, number: int) -> str:
    """Give the loss and the score after ``number`` steps, for a frame of Run."""
    score = _score_at(model, number)
    if not score.training:
        return _("Without a label, no step changes anything.")
    loss = ngettext(
        "After {n:,} step, L = {loss}.",
        "After {n:,} steps, L = {loss}.",
        number,
        loss=format_decimal(score.loss),
    )
    return join_sentences(loss, _describe_score(score))


def _score_at(model: WorkedModel, number: int) -> Score:
    assert model.graph.labels is not None
    return Score.of(model.steps[number], model.targets, model.graph.labels)


def _describe_score(score: Score) -> str:
    on_training_nodes = ngettext(
        "It is right on {right:,} of {n:,} training node.",
        "It is right on {right:,} of {n:,} training nodes.",
        score.training,
        right=score.training_right,
    )
    sentences = [on_training_nodes]
    if score.others:
        on_other_nodes = ngettext(
            "Of {n:,} label that it is not shown, it guesses {right:,}.",
            "Of {n:,} labels that it is not shown, it guesses {right:,}.",
            score.others,
            right=score.others_right,
        )
        sentences.append(on_other_nodes)
    if score.stuck:
        warning = ngettext(
            "{n:,} training node gathers only zeros, so it cannot learn: try other weights, or a smaller η.",
            "{n:,} training nodes gather only zeros, so they cannot learn: try other weights, or a smaller "
            "η.",
            score.stuck,
        )
        sentences.append(warning)
    return join_sentences(*sentences)


def _describe_gradient_reach(reach: GradientReach) -> str:
    sentences = [
        _("∂H = Âᵀ ∂Z¹ W¹ᵀ: the gradient travels against the messages."),
        ngettext(
            "It reaches {n:,} node, {unlabelled:,} without a ring.",
            "It reaches {n:,} nodes, {unlabelled:,} of them without a ring.",
            reach.nodes,
            unlabelled=reach.unlabelled,
        ),
    ]
    if reach.unlabelled:
        sentences.append(_("That is how unlabelled nodes take part."))
    if reach.distant:
        out_of_reach = ngettext(
            "{n:,} node sends to no ringed one, and gets none.",
            "{n:,} nodes send to no ringed one, and get none.",
            reach.distant,
        )
        sentences.append(out_of_reach)
    return join_sentences(*sentences)


def describe_update(loss_before: float, loss_after: float | None) -> str:
    """Say what the update does to the loss. ``loss_after`` is None if the numbers overflow."""
    rule = _("Each weight moves against its gradient: W − η·∂W.")
    if loss_after is None:
        return join_sentences(rule, _("With this η the numbers then overflow. Choose a smaller one."))
    if abs(loss_after - loss_before) <= 1e-9 * loss_before:
        return join_sentences(rule, _("L stays at {loss}.", loss=format_decimal(loss_before)))
    before = format_distinct_from(loss_after, loss_before)
    after = format_distinct_from(loss_before, loss_after)
    if loss_after < loss_before:
        effect = _("L falls from {before} to {after}.", before=before, after=after)
    else:
        effect = _(
            "L rises from {before} to {after}: the step went too far. Try a smaller η.",
            before=before,
            after=after,
        )
    return join_sentences(rule, effect)


def describe_single_class(model: WorkedModel) -> str:
    """Warn against reading the probabilities as predictions if all labels are the same, or return ""."""
    name = only_class(model.context.graph)
    if name is None:
        return ""
    return _(
        "Every label is “{name}”, but a classifier needs two classes. Any other class here is a placeholder.",
        name=name,
    )


def describe_shown_part(model: WorkedModel) -> str:
    """Say what a large graph's picture leaves out, and where its weights come from."""
    sentences = []
    if not model.is_whole:
        nodes = _(
            "Nodes within two hops of {name}: {n:,}, with {shown} shown.",
            shown=len(model.shown["node"]),
            n=len(model.receptive_field),
            name=short_name(model.graph, model.centre),
        )
        sentences.append(nodes)
    n_features = model.graph.inputs.shape[1]
    n_shown_features = len(model.shown["feature"])
    if n_shown_features < n_features:
        sentences.append(_("Features shown: {shown} of {n:,}.", shown=n_shown_features, n=n_features))
    if model.is_pretrained:
        origin = _("The weights were trained here, for {steps} steps of Adam.", steps=PRETRAINING.steps)
        sentences.append(origin)
    return join_sentences(*sentences)
