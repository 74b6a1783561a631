"""The controls that hold on every page: the graph, self-loops and the normalisation."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import DATASETS, downloads, missing_download
from gcn_core.graphs.datasets.generators import GENERATORS
from gcn_core.lessons.common.settings import OWN
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.state.sharing import uses_graph
from gcn_core.text.translation import _, pgettext
from gcn_ui import controls
from gcn_ui.panels import library
from gcn_ui.session import Session


def show_common_controls(session: Session) -> None:
    """Those that would do nothing on this page are left out."""
    page, settings = session.editor.page, session.editor.settings
    if page in ("experiments", "deck") or (page, settings.view) == ("graph", "load"):
        return
    is_pair = (page, settings.view) == ("limits", "apart")
    with st.container():
        if uses_graph(page, settings):
            _graph(session)
            _download(session)
        if page == "graph":
            with st.expander(_("My graphs")):
                _my_graphs(session)
            if session.editor.settings.graph in GENERATORS:
                with st.expander(_("Generator")):
                    _generator(session)
    if page not in ("home", "graph") and not is_pair:
        controls.segments(
            "norm",
            _("Normalisation"),
            {norm: norm for norm in NORMALISATIONS},
            help=_norms(),
            width="stretch",
        )
        controls.toggle("loops", _("Self-loops"), help=_("Ã = A + I: each node also sends to itself."))


@contextmanager
def folded(session: Session) -> Iterator[None]:
    """For a page's rarer controls. A generated graph's own follow them."""
    with st.expander(_("Settings"), key=f"settings-{session.editor.page}"):
        with st.container():
            yield
        if session.editor.settings.graph in GENERATORS:
            _generator(session)


def _graph(session: Session) -> None:
    editor = session.editor
    choice = editor.entry_id or editor.settings.graph
    names = {entry: f"★ {name}" for entry, name in editor.graphs.names().items()}
    if editor.linked_drawing is not None:
        names[OWN] = _("{name} (not kept)", name=editor.linked_drawing.graph.name)
    elif choice == OWN:
        names[OWN] = _("Not in your library")
    controls.select_plain(
        "graph",
        _("Graph"),
        library.distinct(names | {name: _(each.title) for name, each in DATASETS.items()}),
        choice,
        help=_("Yours have a ★. Draw or load one on the Graph page. From Star down, graphs are generated."),
    )


def _my_graphs(session: Session) -> None:
    editor = session.editor
    with st.container(horizontal=True, gap="xxsmall", key="my-graphs"):
        library.buttons(session, editor.graphs, editor, _("Delete"), copies=True)
    if editor.entry_id:
        library.name_field(session, editor.graphs, editor.entry_id, _("Call this graph"))


def _norms() -> str:
    ideas = (f"- **{name}**: {_(kind.idea)}" for name, kind in NORMALISATIONS.items())
    return "\n".join([_("How Ã is scaled by the degrees to give Â. A GCN uses sym."), "", *ideas])


def _generator(session: Session) -> None:
    settings = session.editor.settings
    generator = GENERATORS[settings.graph]
    low, high = generator.size_range
    controls.number(
        "size",
        pgettext("how many", "Nodes"),
        low,
        high,
        shown=min(max(settings.generator_parameters().size, low), high),
    )
    if "degree" in generator.option_names:
        controls.slider(
            "degree", _("Degree") if settings.graph == "regular" else _("Edges of each new node"), 1, 12
        )
    if "homophily" in generator.option_names:
        controls.slider(
            "homophily", _("Homophily"), 0.0, 1.0, 0.05, help=_("The share of edges inside a class.")
        )
        controls.slider("noise", _("Feature noise"), 0.0, 3.0, 0.1)
    if "bridge" in generator.option_names:
        controls.toggle("bridge", _("Bridge"))
    if "seed" in generator.option_names:
        controls.seed("graph_seed", _("Graph seed"))


def _download(session: Session) -> None:
    """Choosing a graph fetches it. A link or a scene never does, so that a talk runs offline."""
    wanted, session.chose_graph = session.chose_graph, False
    name = missing_download(session.editor.settings.graph)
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
