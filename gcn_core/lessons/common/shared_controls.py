"""Controls that several pages offer."""

from collections.abc import Iterable, Iterator

from gcn_core.graphs.node_data import FEATURES
from gcn_core.graphs.splits import AUTOMATIC, FIFTH, has_complete_split
from gcn_core.learning.models import ALL_MODELS
from gcn_core.learning.setup import ACTIVATIONS, architecture_of
from gcn_core.learning.user_models.model_files import MODEL_FILES
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Number, Segments, Select
from gcn_core.lessons.common.settings import MAX_SEED, CommonSettings
from gcn_core.text.translation import N_, _

_USUAL_SPLITS = ("60/20/20", "80/10/10", "80/0/20", "40/30/30", "10/10/80")
_SPLIT_HELP = N_(
    "The percentages of the labelled nodes that are used for training, validation and testing. You can type "
    "your own.\n\n"
    "**Automatic** uses 60/20/20 for a graph of your own, and trains on 20% of each class in a built-in "
    "graph. If there are very few labels, all of them are used for training.\n\n"
    "If you have assigned some nodes to one of the three sets, that set holds exactly those nodes, and the "
    "remaining nodes are divided between the other sets."
)


def seed_control(label: str, setting: str = "seed") -> Number:
    """Return the field for a random seed."""
    return Number(setting, label, 0, MAX_SEED, help=_("The same seed gives the same random numbers."))


def graph_seed_control() -> Number:
    """Return the field for the seed of a generated graph, of random features and of communities."""
    return seed_control(_("Graph seed"), setting="graph_seed")


def features_control() -> Select:
    """Return the menu that chooses between the graph's own features and computed ones."""
    return Select("features", _("Features"), FEATURES)


def activation_control() -> Select:
    """Return the menu of activation functions."""
    return Select("activation", _("Activation σ"), ACTIVATIONS)


def model_control(chosen: str, offered: Iterable[str] | None = None) -> Select:
    """Return the menu of models. By default it has the user's own and then all of ours.

    The chosen model is always in it, even if that is a user's model which this server lacks.
    """
    models = [*MODEL_FILES, *ALL_MODELS] if offered is None else list(offered)
    if chosen not in models:
        models.insert(0, chosen)
    return Select("model", _("Model"), {model: architecture_of(model) for model in models}, value=chosen)


def device_control() -> Segments:
    """Return the choice of the device to train on."""
    return Segments("device", _("Device"), {"auto": N_("Automatic"), "cpu": "CPU", "cuda": "CUDA"})


def split_controls(context: ViewContext[CommonSettings]) -> Iterator[Select]:
    """Yield the menu of splits, unless the graph has no labels or its own split is complete."""
    if not context.graph.classes or has_complete_split(context.graph):
        return
    titles = {AUTOMATIC: _("Automatic")}
    titles |= {shares: shares for shares in _USUAL_SPLITS}
    titles[FIFTH] = _("Train on 20% of each class")
    titles.setdefault(context.settings.split, context.settings.split)
    yield Select(
        "split", _("Train / validate / test"), titles, help=_(_SPLIT_HELP), translate=False, accepts_new=True
    )
