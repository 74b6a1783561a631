"""The views of the Train page, with their controls.

The views that classify nodes have nothing to train on a graph without labels. They then offer only the
button that makes some.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from gcn_core.graphs.datasets.mutag import N_MOLECULES
from gcn_core.learning.setup import BASELINE_RECIPES, MAX_LAYERS, MAX_WALK_BIAS, MIN_WALK_BIAS, RECIPES, Setup
from gcn_core.learning.tasks.molecules import FOLDS
from gcn_core.learning.user_setup import setting_applies
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import (
    Button,
    Caption,
    NodePicker,
    Number,
    Panel,
    Segments,
    Select,
    Slider,
    Toggle,
)
from gcn_core.lessons.common.shared_controls import (
    device_control,
    model_control,
    seed_control,
    split_controls,
)
from gcn_core.lessons.common.specs import Body, Controls, Needs, PageSpec, Topic, TrainingMode, ViewSpec
from gcn_core.lessons.train import one_node
from gcn_core.lessons.train.links import handle_node_click, links_view
from gcn_core.lessons.train.molecules import molecules_view
from gcn_core.lessons.train.sampling.controls import SAMPLED_STEP_HELP, sampling_controls, steps_to_take
from gcn_core.lessons.train.settings import TASK_MODELS, TrainSettings
from gcn_core.lessons.train.tasks import has_task
from gcn_core.lessons.train.views import live_view, nodes_view, results_view
from gcn_core.lessons.train.why import controls as why_controls
from gcn_core.maths.remedies import REMEDIES
from gcn_core.text.translation import N_, _

_LIVE_TRAINING = Needs(training=TrainingMode.LIVE, captions=True)
_FINISHED_TRAINING = Needs(training=TrainingMode.FINISHED, captions=True)
_PACES = {"slow": N_("Slow"), "steady": N_("Normal"), "full": N_("Fastest")}
_RECIPE_HELP = N_(
    "A recipe is a preset for the model and all its hyperparameters.\n\n"
    "- **tutorial**: 101 steps without dropout\n"
    "- **kipf**: the settings of the GCN paper, with dropout and early stopping\n"
    "- **deep**: settings for models with many layers\n"
    "- **gcnii**, **gat**: the settings of the GCNII and GAT papers\n"
    "- **karate**: three tanh layers that end in two dimensions\n"
    "- **sgc**: the settings of the SGC paper, with no activation"
)
_USER_RECIPE_HELP = N_(
    "A recipe is a preset for the learning rate, the weight decay, the steps, early stopping and the "
    "normalisation of the features. It sets your model's layers, width and dropout only if the model asks "
    "for them without a default."
)
_LIVE_TOPIC = Topic(
    N_("How well does the model learn to predict each node's class?"), ("node-classification",)
)
_SAMPLED_TOPIC = Topic(
    N_("How well does the model learn from samples?"), ("neighbour-sampling", "mini-batch")
)
_BASELINE_TOPICS = {
    "label-propagation": Topic(
        N_("How well can spreading the labels classify nodes?"), ("label-propagation",)
    ),
    "node2vec": Topic(N_("How well can random walks alone classify nodes?"), ("node2vec", "embedding")),
    "sgc": Topic(N_("How well does a linear model do on smoothed features?"), ("sgc",)),
}
_STEP_HELP = N_("A step is one epoch: a pass over the whole graph, followed by one update of the weights.")
_BASELINE_STEP_HELP = {
    "label-propagation": N_("In each round, the labels spread by one more hop."),
    "node2vec": N_("A step draws a batch of random walks, and updates the embeddings once."),
}
_RESULTS_TOPIC = Topic(N_("Which mistakes does the trained model make?"), ("confusion",))
_NODES_TOPIC = Topic(N_("Do nodes of the same class get similar embeddings?"), ("embedding", "t-sne"))
_LINKS_TOPIC = Topic(
    N_("Can a model find edges that were hidden from it?"), ("link-prediction", "auto-encoder")
)
_MOLECULES_TOPIC = Topic(
    N_("Can a model tell which molecules cause mutations?"), ("graph-classification", "pooling")
)
_ONE_MOLECULE_TOPIC = Topic(
    N_("How does the model get from a molecule's atoms to its class?"), ("pooling", "graph-classification")
)


def _live_topic(settings: TrainSettings) -> Topic:
    if settings.fan_out and not settings.sampling_problem():
        return _SAMPLED_TOPIC
    return _BASELINE_TOPICS.get(settings.model or RECIPES[settings.recipe].model, _LIVE_TOPIC)


def _node_task_needs(needs: Needs, settings: TrainSettings) -> Needs:
    """Leave out the operator's controls if only a user's module or Node2Vec is shown, which have no Â."""
    draws_others = settings.baselines and needs.training is TrainingMode.LIVE
    has_a_hat = not settings.trains_user_model and settings.model != "node2vec"
    return replace(needs, operator=draws_others or has_a_hat)


def _model_controls(settings: TrainSettings, offered: Iterable[str] | None = None) -> Controls:
    """Yield the menu of models, and a baseline's own controls or a remark on those of the operator."""
    setup = settings.setups()[0]
    yield model_control(setup.model, offered)
    if settings.trains_user_model:
        return
    if setup.model in BASELINE_RECIPES:
        yield from _baseline_controls(setup)
    elif setup.architecture.self_loops is not None:
        yield Caption(_("This model uses neither the normalisation nor the self-loops above."))
    elif setup.architecture.norm:
        yield Caption(_("This model does not use the normalisation above."))


def _baseline_controls(setup: Setup) -> Controls:
    if setup.model == "label-propagation":
        hint = _("The share of a node's labels that comes from its neighbours in each round.")
        yield Slider("alpha", _("Spreading α"), 0.01, 0.99, step=0.01, value=setup.alpha, help=hint)
    elif setup.model == "sgc":
        hint = _("How many times the features are multiplied by Â.")
        yield Slider("layers", _("Hops K"), 1, MAX_LAYERS, value=setup.layers, help=hint)
    else:
        bias = partial(Number, low=MIN_WALK_BIAS, high=MAX_WALK_BIAS, step=0.25, format="%g")
        hint = _("A step back to the previous node has the weight 1/p, so a low p keeps a walk in one place.")
        yield bias("p", _("Return parameter p"), value=setup.p, help=hint)
        hint = _("A step away from the previous node has the weight 1/q, so a low q sends a walk outwards.")
        yield bias("q", _("In-out parameter q"), value=setup.q, help=hint)


def _training_controls(context: ViewContext[TrainSettings]) -> Controls:
    """Yield the controls that all tasks share. Where a setting is None, they show the recipe's value."""
    settings = context.settings
    setups = settings.setups()
    setup = setups[0]
    yield Segments("pace", _("Playback speed"), _PACES)
    if setting_applies(setup, "layers") and not setup.architecture.is_linear:
        yield Slider("layers", _("Layers"), 1, MAX_LAYERS, value=setup.layers)
    remedies = {name: REMEDIES[name] for name in setup.architecture.remedies}
    if settings.learns_nodes and len(remedies) > 1:
        yield Select("train_remedy", _("Remedy"), remedies, value=setup.remedy)
    if setting_applies(setup, "hidden"):
        label = _("Hidden width") if setup.has_network else _("Embedding width")
        yield Number("hidden", label, 1, 4096, value=setup.hidden)
    label = _("Rounds") if setup.model == "label-propagation" else _("Steps")
    hint = _(SAMPLED_STEP_HELP) if setup.fan_out else _(_BASELINE_STEP_HELP.get(setup.model, _STEP_HELP))
    yield Number("steps", label, 1, 5000, value=steps_to_take(context, setup), help=hint)
    yield from _optimiser_controls(setup)
    if any(each.model != "label-propagation" for each in setups):
        yield seed_control(_("Seed"))
    if any(each.has_network for each in setups):
        yield device_control()


def _optimiser_controls(setup: Setup) -> Controls:
    if setting_applies(setup, "learning_rate"):
        rate = float(setup.learning_rate)
        yield Number("learning_rate", _("Learning rate"), 1e-6, 1e30, step=0.005, value=rate, format="%g")
    if setting_applies(setup, "weight_decay"):
        decay = float(setup.weight_decay)
        yield Number("weight_decay", _("Weight decay"), 0.0, 10.0, step=0.0005, value=decay, format="%g")
    if setting_applies(setup, "dropout"):
        yield Slider("dropout", _("Dropout"), 0.0, 0.95, step=0.05, value=float(setup.dropout))
    if setting_applies(setup, "normalise_features"):
        hint = _("Divides each node's features by their total, which suits word counts.")
        yield Toggle(
            "normalise_features", _("Row-normalise the features"), value=setup.normalise_features, help=hint
        )


def _node_task_sidebar(context: ViewContext[TrainSettings]) -> Controls:
    if has_task(context):
        yield from _model_controls(context.settings)


def _live_sidebar(context: ViewContext[TrainSettings]) -> Controls:
    yield from _node_task_sidebar(context)
    if has_task(context) and context.settings.model == "node2vec":
        yield NodePicker("node", _("Start of the walk"), context.graph)
    if has_task(context) and context.settings.trains_user_model:
        yield Toggle("baselines", _("Compare with a GCN and an MLP"))
        if context.settings.baselines:
            yield Caption(_("The normalisation and the self-loops above apply only to the built-in GCN."))


def _node_task_more(context: ViewContext[TrainSettings]) -> Controls:
    if has_task(context):
        is_ours = not context.settings.trains_user_model
        hint = _RECIPE_HELP if is_ours else _USER_RECIPE_HELP
        model = context.settings.setups()[0].model
        # A baseline that was chosen from the menu of models has its own recipe, whichever is set.
        if model not in BASELINE_RECIPES or model == context.settings.recipe:
            yield Select("recipe", _("Recipe"), {name: name for name in RECIPES}, help=_(hint))
        if is_ours:
            hint = _("The MLP ignores the edges. The sum-GNN adds up neighbours without normalisation.")
            yield Toggle("baselines", _("Compare with an MLP and a sum-GNN"), help=hint)
        yield from sampling_controls(context.settings)
        yield from split_controls(context)
        yield from _training_controls(context)


def _offer_labels(context: ViewContext[TrainSettings]) -> Controls:
    if not has_task(context) and context.graph.n_edges:
        yield Button(_("Use communities as labels"), {"communities": True})


def _live_toolbar(context: ViewContext[TrainSettings]) -> Controls:
    if has_task(context):
        yield Panel.TRAINING_BUTTONS
    else:
        yield from _offer_labels(context)


def _nodes_sidebar(context: ViewContext[TrainSettings]) -> Controls:
    if has_task(context):
        yield NodePicker("node", _("Node"), context.graph)
        yield from _model_controls(context.settings)


def _why_sidebar(context: ViewContext[TrainSettings]) -> Controls:
    if has_task(context):
        yield from _model_controls(context.settings)
        yield from one_node.sidebar(context)


def _why_more(context: ViewContext[TrainSettings]) -> Controls:
    if has_task(context):
        yield from why_controls.more(context)
    yield from _node_task_more(context)


def _why_toolbar(context: ViewContext[TrainSettings]) -> Controls:
    return why_controls.toolbar(context) if has_task(context) else _offer_labels(context)


def _links_more(context: ViewContext[TrainSettings]) -> Controls:
    yield Slider("hidden_edges", _("Share of edges to hide"), 0.05, 0.5, step=0.05)
    yield NodePicker("node", _("Node"), context.graph)
    yield NodePicker("partner", _("Other node"), context.graph)
    yield from _training_controls(context)


def _molecules_sidebar(context: ViewContext[TrainSettings]) -> Controls:
    yield Segments("pooling", _("Pooling"), {"sum": N_("Sum"), "mean": N_("Mean")}, full_width=True)
    yield from _model_controls(context.settings, TASK_MODELS)


def _molecules_more(context: ViewContext[TrainSettings]) -> Controls:
    hint = _("The molecules are split into ten parts, called folds. This one is held out for the test.")
    yield Number("fold", _("Test fold"), 1, FOLDS, help=hint)
    yield Number(
        "molecule",
        _("Molecule"),
        0,
        N_MOLECULES,
        help=_("The number of the molecule to follow through the model, or 0 to show them all."),
    )
    yield from _training_controls(context)


def _molecules_toolbar(context: ViewContext[TrainSettings]) -> Controls:
    yield Panel.TRAINING_BUTTONS
    if context.settings.molecule:
        yield Button(_("All molecules"), {"molecule": 0})


def _molecules_topic(settings: TrainSettings) -> Topic:
    return _ONE_MOLECULE_TOPIC if settings.molecule else _MOLECULES_TOPIC


def _live_figures(settings: TrainSettings) -> tuple[str, ...]:
    return ("training",) if settings.trains_user_model else ("formula", "training")


def _results_figures(settings: TrainSettings) -> tuple[str, ...]:
    figures = ("confusion", "by-degree")
    return (*figures, "gradients") if settings.setups()[0].has_network else figures


def _nodes_figures(settings: TrainSettings) -> tuple[str, ...]:
    figures = ("network", "prediction")
    return figures if settings.model == "label-propagation" else ("t-sne", *figures)


def _why_figures(settings: TrainSettings) -> tuple[str, ...]:
    setup = settings.setups()[0]
    if settings.node_lens == "attention":
        return ("neighbourhood", "attention", "attention-shares") if setup.model == "gat" else ()
    if setup.reuse_problem:
        return ()
    if settings.node_lens == "new":
        return "new-node", "old-nodes", "prediction"
    if settings.show_effects or settings.without_edges or settings.without_features:
        return "neighbourhood", "effects", "prediction"
    return "neighbourhood", "prediction"


def _molecules_figures(settings: TrainSettings) -> tuple[str, ...]:
    return "formula", "molecule" if settings.molecule else "training"


PAGE = PageSpec(
    N_("Train"),
    {
        "live": ViewSpec(
            N_("Classify nodes"),
            live_view,
            topic=_live_topic,
            needs=partial(_node_task_needs, _LIVE_TRAINING),
            sidebar=_live_sidebar,
            more=_node_task_more,
            toolbar=_live_toolbar,
            trained_figures=_live_figures,
            body=Body.TRAINING,
        ),
        "results": ViewSpec(
            N_("Mistakes"),
            results_view,
            topic=_RESULTS_TOPIC,
            trained_figures=_results_figures,
            needs=partial(_node_task_needs, _FINISHED_TRAINING),
            sidebar=_node_task_sidebar,
            more=_node_task_more,
            toolbar=_offer_labels,
            body=Body.TRAINING,
        ),
        "nodes": ViewSpec(
            N_("Embeddings"),
            nodes_view,
            topic=_NODES_TOPIC,
            trained_figures=_nodes_figures,
            needs=partial(_node_task_needs, _FINISHED_TRAINING),
            sidebar=_nodes_sidebar,
            more=_node_task_more,
            toolbar=_offer_labels,
            body=Body.TRAINING,
        ),
        "why": ViewSpec(
            N_("Explain"),
            one_node.one_node_view,
            topic=why_controls.topic,
            needs=partial(_node_task_needs, _FINISHED_TRAINING),
            sidebar=_why_sidebar,
            more=_why_more,
            toolbar=_why_toolbar,
            trained_figures=_why_figures,
            body=Body.TRAINING,
            on_click=why_controls.handle_click,
        ),
        "links": ViewSpec(
            N_("Predict links"),
            links_view,
            topic=_LINKS_TOPIC,
            trained_figures=_live_figures,
            needs=_LIVE_TRAINING,
            sidebar=lambda context: _model_controls(context.settings, TASK_MODELS),
            more=_links_more,
            toolbar=lambda context: [Panel.TRAINING_BUTTONS],
            body=Body.TRAINING,
            on_click=handle_node_click,
        ),
        "molecules": ViewSpec(
            N_("Classify graphs"),
            molecules_view,
            topic=_molecules_topic,
            needs=replace(_LIVE_TRAINING, graph=False, nodes=False),
            sidebar=_molecules_sidebar,
            more=_molecules_more,
            toolbar=_molecules_toolbar,
            trained_figures=_molecules_figures,
            body=Body.TRAINING,
        ),
    },
    example={"graph": "cora"},
)
