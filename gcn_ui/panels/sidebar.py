"""The controls that hold on every page: the graph, self-loops and the normalisation."""

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import DATASETS, downloads, missing_download
from gcn_core.graphs.datasets.generators import GENERATORS
from gcn_core.lessons.common.settings import OWN
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.translation import N_, _
from gcn_ui import controls
from gcn_ui.session import Session


def common_controls(session: Session) -> None:
    settings = session.bench.settings
    controls.select(
        "graph",
        _("Graph"),
        {OWN: N_("My graph")} | DATASETS,
        help=_("Draw or load your own on the Graph page. From Star down, graphs are generated."),
    )
    with st.container():
        _download(session)
        if settings.graph in GENERATORS:
            with st.expander(_("Generator"), expanded=session.bench.page == "graph"):
                _generator(session)
    controls.segments(
        "norm", _("Normalisation"), {norm: norm for norm in NORMALISATIONS}, help=_norms(), width="stretch"
    )
    controls.toggle("loops", _("Self-loops"), help=_("Ã = A + I: each node also sends to itself."))


def _norms() -> str:
    ideas = (f"- **{name}**: {_(kind.idea)}" for name, kind in NORMALISATIONS.items())
    return "\n".join([_("How Ã is scaled by the degrees to give Â. A GCN uses sym."), "", *ideas])


def _generator(session: Session) -> None:
    settings = session.bench.settings
    generator = GENERATORS[settings.graph]
    low, high = generator.sizes
    controls.number("size", _("Nodes"), low, high, shown=min(max(settings.order().size, low), high))
    if "degree" in generator.reads:
        controls.slider(
            "degree", _("Degree") if settings.graph == "regular" else _("Edges of each new node"), 1, 12
        )
    if "homophily" in generator.reads:
        controls.slider(
            "homophily", _("Homophily"), 0.0, 1.0, 0.05, help=_("The share of edges inside a class.")
        )
        controls.slider("noise", _("Feature noise"), 0.0, 3.0, 0.1)
    if "bridge" in generator.reads:
        controls.toggle("bridge", _("Bridge"))
    if "seed" in generator.reads:
        controls.seed("graph_seed", _("Graph seed"))


def _download(session: Session) -> None:
    """Choosing a graph fetches it. A link or a scene never does, so that a talk runs offline."""
    wanted, session.chose_graph = session.chose_graph, False
    name = missing_download(session.bench.settings.graph)
    if name and (
        wanted
        or st.button(_("Download ({size} MB)", size=downloads.SOURCES[name].megabytes), width="stretch")
    ):
        bar = st.progress(0.0, _("Downloading"))

        def progress(filename: str, done: int, total: int) -> None:
            bar.progress(done / total if total else 0.0, _("Downloading {file}", file=filename))

        try:
            downloads.fetch(name, progress)
        except ExplorerError as error:
            session.warn(error)
        st.rerun()
