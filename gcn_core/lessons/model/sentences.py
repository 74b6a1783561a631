"""The Model page's answer, and the captions that say what each stage does on this graph."""

from gcn_core.graphs.graph import short_name
from gcn_core.learning.tasks.task import only_class
from gcn_core.lessons.model.findings import GradientReach, ReluCounts, Score, UpdateEffect
from gcn_core.lessons.model.worked_model import PRETRAINING, WorkedModel
from gcn_core.text.notation import format_decimal, format_distinct_from
from gcn_core.text.translation import _, join_sentences, ngettext


def describe_step(model: WorkedModel) -> str:
    """Answer how the model learns, by what the step on show does to the loss."""
    taken = model.context.settings.taken
    n_training = _score_at(model, taken).training
    if not n_training:
        return _describe_missing_labels()
    return describe_update(_update_effect(model), number=taken + 1, n_training=n_training)


def describe_update(effect: UpdateEffect, number: int, n_training: int) -> str:
    """Say what the step of this number, counted from 1, does to the loss, and where its gradient is from."""
    if not effect.has_gradient:
        return _(
            "Step {number:,} of gradient descent leaves the loss at {loss}. Backpropagation, which passes "
            "the errors back through both layers, finds a gradient of 0 for every weight, so no weight "
            "changes.",
            number=number,
            loss=format_decimal(effect.before),
        )
    origin = ngettext(
        "Backpropagation finds the gradient that it follows, by passing the error at the {n:,} training node "
        "back through both layers.",
        "Backpropagation finds the gradient that it follows, by passing the errors at the {n:,} training "
        "nodes back through both layers.",
        n_training,
    )
    return join_sentences(_describe_loss_change(effect, number), origin)


def _describe_loss_change(effect: UpdateEffect, number: int) -> str:
    if effect.after is None:
        return _(
            "Step {number:,} of gradient descent makes the numbers overflow, so try a smaller learning "
            "rate η.",
            number=number,
        )
    if abs(effect.after - effect.before) <= 1e-9 * effect.before:
        return _(
            "Step {number:,} of gradient descent leaves the loss at {loss}.",
            number=number,
            loss=format_decimal(effect.before),
        )
    before = format_distinct_from(effect.after, effect.before)
    after = format_distinct_from(effect.before, effect.after)
    if effect.after < effect.before:
        return _(
            "Step {number:,} of gradient descent lowers the loss from {before} to {after}.",
            number=number,
            before=before,
            after=after,
        )
    return _(
        "Step {number:,} of gradient descent overshoots and raises the loss from {before} to {after}, so try "
        "a smaller learning rate η.",
        number=number,
        before=before,
        after=after,
    )


def _describe_missing_labels() -> str:
    return _(
        "This graph has no labels to train on, so there is no loss, and backpropagation has no error to pass "
        "back through the layers."
    )


def describe_how_to_label(model: WorkedModel) -> str:
    """Say how labels are added, if the graph has none to train on."""
    if _score_at(model, model.context.settings.taken).training:
        return ""
    if model.is_whole:
        return _("To add a label, click a cell of Y and type a class.")
    return _("You can add labels on the “Your graph” page.")


def describe_forward_pass(model: WorkedModel) -> str:
    """Answer how the model predicts, for the figure that has no gradients."""
    score = _score_at(model, model.context.settings.taken)
    method = _("Two layers and a softmax turn each node's features into a probability for each class.")
    if not score.training:
        return join_sentences(method, _("This graph has no labels to train on, so there is no loss."))
    result = ngettext(
        "The most probable class is correct for {right:,} of {n:,} training node.",
        "The most probable class is correct for {right:,} of {n:,} training nodes.",
        score.training,
        right=score.training_right,
    )
    return join_sentences(method, result)


def describe_overflow(model: WorkedModel) -> str:
    """Say why the step on show could not be computed."""
    if model.context.settings.taken:
        return _(
            "The numbers overflow before this step, so backpropagation cannot be shown. Go back to step 1, "
            "and choose a smaller learning rate or another normalisation."
        )
    return _(
        "The numbers overflow in the very first step, so backpropagation cannot be shown. Scale the features "
        "or the edge weights down, or choose a smaller learning rate."
    )


def describe_stages(model: WorkedModel) -> dict[str, str]:
    """Return each stage's caption, by the first block that the stage computes."""
    relu = ReluCounts.of(model.current_step)
    score = _score_at(model, model.context.settings.taken)
    learning = _describe_learning_stages(model, score, relu)
    if not score.training:
        learning = dict.fromkeys(learning, _("Without training labels, this stage has nothing to compute."))
    return _describe_prediction_stages(relu) | learning


def _describe_prediction_stages(relu: ReluCounts) -> dict[str, str]:
    """Return the captions of the stages up to the probabilities, which need no labels."""
    return {
        "x": _(
            "X has a row of features for each node, Â is the normalised adjacency matrix, and Y has the "
            "labels of the training nodes."
        ),
        "ax": _(
            "Aggregation: each node adds up the features that it receives, weighted by its row of Â. Small "
            "squares are messages on their way."
        ),
        "z0": _(
            "Z⁰ = ÂX·W⁰. The weights combine a node's aggregated features, in the same way at every node."
        ),
        "h": _(
            "The activation ReLU turns negative numbers into 0, so {shut:,} of the {all:,} entries of H are "
            "0. Each row of H is a node's embedding.",
            shut=relu.zeroed,
            all=relu.cells,
        ),
        "ah": _("The second layer aggregates again, so ÂH uses the features of nodes up to two hops away."),
        "z1": _("Z¹ = ÂH·W¹ gives each node a score for each class. These scores are called logits."),
        "p": _(
            "Softmax turns each node's scores into probabilities that add up to 1. In the graph, each node "
            "has the colour of its most probable class."
        ),
    }


def _describe_learning_stages(model: WorkedModel, score: Score, relu: ReluCounts) -> dict[str, str]:
    """Return the captions of the loss, the backward pass and the update."""
    step = model.current_step
    loss = _(
        "The loss L = {loss} is the cross-entropy: −ln of the true class's probability, averaged over the "
        "training nodes.",
        loss=format_decimal(step.loss),
    )
    return {
        "losses": join_sentences(loss, _describe_score(score)),
        "dz1": ngettext(
            "Backpropagation starts with ∂Z¹, the gradient of the loss with respect to Z¹. It is P − Y at "
            "the {n:,} training node, and 0 at all others. The halo around a node shows the size of its "
            "gradient.",
            "Backpropagation starts with ∂Z¹, the gradient of the loss with respect to Z¹. It is "
            "(P − Y)/{n:,} at the {n:,} training nodes, and 0 at all others. The halo around a node shows "
            "the size of its gradient.",
            score.training,
        ),
        "dw1": _("∂W¹ = (ÂH)ᵀ ∂Z¹. All nodes share W¹, so its gradient is a sum over the nodes."),
        "dh": _describe_gradient_reach(GradientReach.of(step, model.a_hat, model.targets)),
        "dz0": ngettext(
            "The gradient passes back through ReLU only where Z⁰ is positive. Here ReLU blocks it in {n:,} "
            "entry.",
            "The gradient passes back through ReLU only where Z⁰ is positive. Here ReLU blocks it in {n:,} "
            "entries.",
            relu.stopping,
        ),
        "dw0": _(
            "∂W⁰ = (ÂX)ᵀ ∂Z⁰. ÂX holds aggregated features, so nodes up to two hops from a training node "
            "affect what W⁰ learns."
        ),
        "new0": _describe_update_rule(_update_effect(model)),
    }


def describe_later_step(model: WorkedModel, number: int) -> str:
    """Give the loss and the score after ``number`` steps, for a frame of Run."""
    score = _score_at(model, number)
    if not score.training:
        return _("Without training labels, gradient descent changes nothing.")
    loss = ngettext(
        "After {n:,} step, the loss is L = {loss}.",
        "After {n:,} steps, the loss is L = {loss}.",
        number,
        loss=format_decimal(score.loss),
    )
    return join_sentences(loss, _describe_score(score))


def _update_effect(model: WorkedModel) -> UpdateEffect:
    return UpdateEffect.of(model.current_step, model.steps.get(model.context.settings.taken + 1))


def _score_at(model: WorkedModel, number: int) -> Score:
    assert model.graph.labels is not None
    return Score.of(model.steps[number], model.targets, model.graph.labels)


def _describe_score(score: Score) -> str:
    on_training_nodes = ngettext(
        "The prediction is correct for {right:,} of {n:,} training node.",
        "The prediction is correct for {right:,} of {n:,} training nodes.",
        score.training,
        right=score.training_right,
    )
    sentences = [on_training_nodes]
    if score.others:
        on_other_nodes = ngettext(
            "It is correct for {right:,} of {n:,} node whose label is held out.",
            "It is correct for {right:,} of {n:,} nodes whose labels are held out.",
            score.others,
            right=score.others_right,
        )
        sentences.append(on_other_nodes)
    if score.stuck:
        warning = ngettext(
            "{n:,} training node has only zeros in ÂH and cannot be learned. Try new weights or a smaller η.",
            "{n:,} training nodes have only zeros in ÂH and cannot be learned. Try new weights or a "
            "smaller η.",
            score.stuck,
        )
        sentences.append(warning)
    return join_sentences(*sentences)


def _describe_gradient_reach(reach: GradientReach) -> str:
    sentences = [
        _("∂H = Âᵀ ∂Z¹ W¹ᵀ: the gradient (small squares) travels back along the edges."),
        ngettext("It reaches {n:,} node.", "It reaches {n:,} nodes.", reach.nodes),
    ]
    if reach.unlabelled:
        unlabelled = ngettext(
            "That includes {n:,} node without a training label.",
            "That includes {n:,} nodes without a training label.",
            reach.unlabelled,
        )
        sentences.append(unlabelled)
    if reach.distant:
        out_of_reach = ngettext(
            "{n:,} node gets no gradient because it sends no message to a training node.",
            "{n:,} nodes get no gradient because they send no message to a training node.",
            reach.distant,
        )
        sentences.append(out_of_reach)
    return join_sentences(*sentences)


def _describe_update_rule(effect: UpdateEffect) -> str:
    rule = _(
        "Gradient descent moves each weight against its gradient, to W − η·∂W, where η is the learning rate."
    )
    if effect.after is None:
        return rule
    return join_sentences(rule, _("With the new weights, L = {loss}.", loss=format_decimal(effect.after)))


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
        nodes = ngettext(
            "This shows {shown} of the {n:,} node within two hops of node {name}.",
            "This shows {shown} of the {n:,} nodes within two hops of node {name}.",
            len(model.receptive_field),
            shown=len(model.shown["node"]),
            name=short_name(model.graph, model.centre),
        )
        sentences.append(nodes)
    n_features = model.graph.inputs.shape[1]
    n_shown_features = len(model.shown["feature"])
    if n_shown_features < n_features:
        sentences.append(_("Only {shown} of {n:,} features are shown.", shown=n_shown_features, n=n_features))
    if model.is_pretrained:
        sentences.append(_("The weights are pretrained."))
    return join_sentences(*sentences)


def describe_pretraining(model: WorkedModel) -> str:
    """Say how the weights of a large graph's model were trained, if they were."""
    if not model.is_pretrained:
        return ""
    return _(
        "Before step 1, the weights were trained on this graph for {steps} steps of the Adam optimiser.",
        steps=PRETRAINING.steps,
    )
