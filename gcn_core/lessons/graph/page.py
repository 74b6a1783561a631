"""The views of the Graph page, with their controls."""

from dataclasses import replace

from gcn_core.graphs.datasets.generators import GENERATORS
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import NodePicker, Panel, Slider
from gcn_core.lessons.common.settings import CommonSettings
from gcn_core.lessons.common.shared_controls import graph_seed_control
from gcn_core.lessons.common.specs import Body, Controls, Needs, PageSpec, ViewSpec
from gcn_core.lessons.graph.views import neighbourhood_view, network_view, node_data_view
from gcn_core.text.translation import N_, _

#: The id of the view that opens when a graph has been added to the library.
NETWORK_VIEW = "network"
_GRAPH_ONLY = Needs(operator=False, graph_library=True)


def _neighbourhood_sidebar(context: ViewContext[CommonSettings]) -> Controls:
    if context.graph.n_nodes:
        yield NodePicker("centre", _("Centre"), context.graph)
        yield Slider("hops", _("Hops"), 1, 3, help=_("A hop is one step along an edge."))
        yield Panel.TAKE_NEIGHBOURHOOD


def _node_data_sidebar(context: ViewContext[CommonSettings]) -> Controls:
    generator = GENERATORS.get(context.settings.graph)
    # A random generator has the same seed among its own controls.
    if generator is None or "seed" not in generator.option_names:
        yield graph_seed_control()
    yield Panel.OTHER_COLUMNS


PAGE = PageSpec(
    N_("Graph"),
    {
        NETWORK_VIEW: ViewSpec(
            N_("Network"), network_view, needs=replace(_GRAPH_ONLY, nodes=False), body=Body.CANVAS
        ),
        "near": ViewSpec(
            N_("Neighbourhood"),
            neighbourhood_view,
            needs=_GRAPH_ONLY,
            sidebar=_neighbourhood_sidebar,
            body=Body.FACTS,
        ),
        "tables": ViewSpec(N_("Tables"), network_view, needs=_GRAPH_ONLY, body=Body.TABLES),
        "data": ViewSpec(
            N_("Features and labels"),
            node_data_view,
            needs=_GRAPH_ONLY,
            sidebar=_node_data_sidebar,
            body=Body.NODE_DATA,
        ),
        "load": ViewSpec(
            N_("Load"), needs=Needs(graph=False, operator=False), body=Body.LOAD, can_share=False
        ),
        "save": ViewSpec(
            N_("Save"), needs=_GRAPH_ONLY, toolbar=lambda context: [Panel.BACKUP], body=Body.SAVE
        ),
    },
)
