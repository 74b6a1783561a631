"""The controls of the view of over-squashing, and what a click on a node does."""

from collections.abc import Mapping
from typing import Any

from gcn_core.graphs.layout import MAX_EDITABLE_NODES
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Button, NodePicker, Segments, Select, Slider
from gcn_core.lessons.common.specs import Controls
from gcn_core.lessons.limits.settings import CLICK_TARGETS, NO_SHORTCUT, LimitsSettings
from gcn_core.lessons.limits.squashing.selection import choose_pair, find_obstacle
from gcn_core.text.translation import _

#: The slider goes this far, unless the two nodes are further apart.
_USUAL_MAX_LAYERS = 12


def sidebar(context: ViewContext[LimitsSettings]) -> Controls:
    """Yield the depth, and the meaning of a click."""
    if context.graph.n_nodes < 2:
        return
    yield Slider("squash_layers", _("Layers"), 1, _USUAL_MAX_LAYERS, value=choose_pair(context).layers)
    yield Segments("squash_click", _("A click on a node sets the"), CLICK_TARGETS, full_width=True)


def node_fields(context: ViewContext[LimitsSettings]) -> Controls:
    """Yield the fields that choose the two nodes and a shortcut from the keyboard."""
    graph = context.graph
    if graph.n_nodes < 2:
        return
    yield NodePicker("node", _("Receiver v"), graph)
    yield NodePicker("sender", _("Sender u"), graph)
    for setting, label in (("shortcut_from", _("Shortcut from")), ("shortcut_to", _("Shortcut to"))):
        if graph.n_nodes > MAX_EDITABLE_NODES:
            yield NodePicker(setting, label, graph)
            continue
        titles = {"": _("None")} | {name: name for name in graph.ids}
        chosen = getattr(context.settings, setting)
        yield Select(setting, label, titles, value=chosen if chosen in titles else "", translate=False)


def toolbar(context: ViewContext[LimitsSettings]) -> Controls:
    """Yield the buttons that find the best shortcut and remove any shortcut, where they do something."""
    settings = context.settings
    if context.graph.n_nodes < 2:
        return
    if not settings.best_shortcut and not find_obstacle(context.graph, choose_pair(context).receiver):
        explanation = _(
            "Add the edge that most lowers the total effective resistance, summed over all pairs of nodes "
            "(Black et al. 2023). It need not help the two chosen nodes."
        )
        yield Button(
            _("Best shortcut"), NO_SHORTCUT | {"best_shortcut": True}, help=explanation, primary=True
        )
    if settings.best_shortcut or settings.shortcut_from or settings.shortcut_to:
        yield Button(_("Remove shortcut"), NO_SHORTCUT)


def handle_click(settings: LimitsSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the changes to the settings for a click on a node. A shortcut takes two clicks."""
    name = changes["node"]
    if settings.squash_click == "receiver":
        return {"node": name}
    if settings.squash_click == "sender":
        return {"sender": name}
    if not settings.shortcut_from or settings.shortcut_to:
        return NO_SHORTCUT | {"shortcut_from": name}
    if name == settings.shortcut_from:
        return NO_SHORTCUT
    return {"shortcut_to": name}
