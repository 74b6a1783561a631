"""The views of the Graph page, with their controls."""

from dataclasses import replace

from gcn_core.graphs.datasets.generators import GENERATORS
from gcn_core.graphs.layout import MAX_EDITABLE_NODES
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import NodePicker, Panel, Slider, Toggle
from gcn_core.lessons.common.shared_controls import features_control, graph_seed_control
from gcn_core.lessons.common.specs import Body, Controls, Needs, PageSpec, Topic, ViewSpec
from gcn_core.lessons.graph.settings import GraphSettings
from gcn_core.lessons.graph.views import load_view, neighbourhood_view, network_view, node_data_view
from gcn_core.text.translation import N_, _

#: The id of the view that opens when a graph has been added to the library.
NETWORK_VIEW = "network"
_GRAPH_ONLY = Needs(operator=False, graph_library=True)


def _network_topic(settings: GraphSettings) -> Topic:
    if settings.as_tables:
        return Topic(N_("How is a graph written as a list of edges?"), ("edge-list", "adjacency"))
    return Topic(N_("Which nodes are neighbours, and how many does each have?"), ("adjacency", "degree"))


def _network_toolbar(context: ViewContext[GraphSettings]) -> Controls:
    if context.graph.n_nodes <= MAX_EDITABLE_NODES or context.settings.as_tables:
        hint = _(
            "Edit with the keyboard. The tables are also where you type features and make edges directed."
        )
        yield Toggle("as_tables", _("Edit as tables"), help=hint)
    yield from _save_toolbar(context)


def _save_toolbar(context: ViewContext[GraphSettings]) -> Controls:
    yield Panel.SAVE_GRAPH


def _neighbourhood_sidebar(context: ViewContext[GraphSettings]) -> Controls:
    if context.graph.n_nodes:
        yield NodePicker("centre", _("Centre node"), context.graph)
        yield Slider("hops", _("Hops"), 1, 3, help=_("A hop is one step along an edge."))
        yield Panel.TAKE_NEIGHBOURHOOD


def _node_data_sidebar(context: ViewContext[GraphSettings]) -> Controls:
    settings = context.settings
    hint = _("To type your own, switch on “Edit as tables” in the view “Draw and edit”.")
    yield replace(features_control(), help=hint)
    yield Panel.NODE_COLUMNS
    hint = _("Finds groups of densely connected nodes with the Louvain method, and uses them as the classes.")
    yield Toggle("communities", _("Use communities as labels"), help=hint)
    generator = GENERATORS.get(settings.graph)
    # A random generator has the same seed among its own controls.
    is_seed_shown = generator is not None and "seed" in generator.option_names
    if (settings.features == "random" or settings.communities) and not is_seed_shown:
        yield graph_seed_control()
    yield Panel.OTHER_COLUMNS


PAGE = PageSpec(
    N_("Graph"),
    {
        NETWORK_VIEW: ViewSpec(
            N_("Draw and edit"),
            network_view,
            topic=_network_topic,
            needs=replace(_GRAPH_ONLY, nodes=False),
            toolbar=_network_toolbar,
            toolbar_in_talk=False,
            body=Body.GRAPH_EDITOR,
        ),
        "near": ViewSpec(
            N_("Neighbourhood"),
            neighbourhood_view,
            topic=Topic(N_("How much of the graph lies within a few hops of one node?"), ("neighbourhood",)),
            needs=_GRAPH_ONLY,
            sidebar=_neighbourhood_sidebar,
            toolbar=_save_toolbar,
            toolbar_in_talk=False,
            body=Body.FACTS,
        ),
        "data": ViewSpec(
            N_("Features and labels"),
            node_data_view,
            topic=Topic(
                N_("Do neighbours share a class, and what features do they have?"), ("homophily", "features")
            ),
            needs=_GRAPH_ONLY,
            sidebar=_node_data_sidebar,
            toolbar=_save_toolbar,
            toolbar_in_talk=False,
            body=Body.FACTS,
        ),
        "load": ViewSpec(
            N_("Load a file"),
            load_view,
            topic=Topic(N_("How do I load a graph of my own?"), ("edge-list",)),
            needs=Needs(graph=False, nodes=False, operator=False),
            body=Body.LOAD,
            can_share=False,
        ),
    },
    moved_views={"tables": {"view": NETWORK_VIEW, "as_tables": True}, "save": {"view": NETWORK_VIEW}},
)
