"""The sidebar's controls that hold on every page: the graph, the normalisation and self-loops."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from gcn_core.graphs.datasets import DATASETS, downloads, missing_download
from gcn_core.graphs.datasets.generators import GENERATORS
from gcn_core.lessons.catalogue import Settings, view_needs
from gcn_core.lessons.common.controls import Control, Number, Segments, Select, Slider, Toggle
from gcn_core.lessons.common.settings import OWN
from gcn_core.lessons.common.shared_controls import graph_seed_control
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.translation import _, pgettext
from gcn_ui import controls
from gcn_ui.panels import library
from gcn_ui.session import Session


def show_common_controls(session: Session) -> None:
    """Draw those of the common controls that the chosen view needs."""
    needs = view_needs(session.editor.page, session.editor.settings)
    with st.container():
        if needs.graph:
            _show_graph_menu(session)
            _offer_download(session)
        if needs.graph_library:
            with st.expander(_("My graphs")):
                _show_my_graphs(session)
            if session.editor.settings.graph in GENERATORS:
                with st.expander(_("Generator settings")):
                    _show_generator_controls(session)
    if needs.operator:
        names = {norm: norm for norm in NORMALISATIONS}
        hint = _describe_normalisations()
        controls.draw(Segments("norm", _("Normalisation"), names, help=hint, full_width=True))
        hint = _("Adds an edge from each node to itself (Ã = A + I), so that a node keeps its own features.")
        controls.draw(Toggle("loops", _("Self-loops"), help=hint))


@contextmanager
def settings_section(session: Session) -> Iterator[None]:
    """Open the folded section for a view's rarer controls. A generated graph's own controls follow them."""
    with st.expander(_("Settings"), key=f"settings-{session.editor.page}"):
        with st.container():
            yield
        if session.editor.settings.graph in GENERATORS:
            _show_generator_controls(session)


def _show_graph_menu(session: Session) -> None:
    editor = session.editor
    chosen = editor.entry_id or editor.settings.graph
    titles = library.own_graph_titles(session)
    if editor.linked_drawing is not None:
        titles[OWN] = _("{name} (not saved)", name=editor.linked_drawing.graph.name)
    elif chosen == OWN:
        titles[OWN] = _("Not in your library")
    titles |= library.dataset_titles(DATASETS)
    hint = _(
        "Your own graphs are marked ★. To draw or load one, open “Your graph”. "
        "Star and the graphs below it are generated, in a size that you can choose."
    )
    labels = library.distinct_labels(titles)
    controls.draw(Select("graph", _("Graph"), labels, value=chosen, help=hint, translate=False))


def _show_my_graphs(session: Session) -> None:
    editor = session.editor
    with st.container(horizontal=True, gap="xxsmall", key="my-graphs"):
        library.show_buttons(session, editor.graphs, editor, delete_label=_("Delete"), can_duplicate=True)
    if editor.entry_id:
        library.show_name_field(session, editor.graphs, editor.entry_id, _("Name of this graph"))


def _describe_normalisations() -> str:
    items = [f"- **{name}**: {_(normalisation.idea)}" for name, normalisation in NORMALISATIONS.items()]
    lead = _("How the adjacency matrix is divided by the degrees to give Â. The standard GCN uses sym.")
    return "\n".join([lead, "", *items])


def _show_generator_controls(session: Session) -> None:
    for control in _generator_controls(session.editor.settings):
        controls.draw(control)


def _generator_controls(settings: Settings) -> Iterator[Control]:
    """Yield a control for each option that the chosen generator reads."""
    generator = GENERATORS[settings.graph]
    low, high = generator.size_range
    size = min(max(settings.generator_parameters().size, low), high)
    yield Number("size", pgettext("how many", "Nodes"), low, high, value=size)
    if "degree" in generator.option_names:
        label = _("Degree") if settings.graph == "regular" else _("Edges for each new node")
        yield Slider("degree", label, 1, 12)
    if "homophily" in generator.option_names:
        hint = _("The share of the edges that join two nodes of the same class.")
        yield Slider("homophily", _("Homophily"), 0.0, 1.0, step=0.05, help=hint)
        hint = _("With more noise, a node's features say less about its class.")
        yield Slider("noise", _("Feature noise"), 0.0, 3.0, step=0.1, help=hint)
    if "bridge" in generator.option_names:
        yield Toggle("bridge", _("Bridge"), help=_("Joins the two halves of the graph by an edge."))
    if "seed" in generator.option_names:
        yield graph_seed_control()


def _offer_download(session: Session) -> None:
    """Download a missing data set if the user has just chosen it, and otherwise offer a button.

    A link or a scene never starts a download, so that a talk runs offline.
    """
    just_chosen = session.chose_graph
    session.chose_graph = False
    name = missing_download(session.editor.settings.graph)
    if not name:
        return
    label = _("Download ({size} MB)", size=downloads.SOURCES[name].megabytes)
    if just_chosen or st.button(label, width="stretch"):
        session.attempt(partial(_download, name))
        st.rerun()


def _download(name: str) -> None:
    bar = st.progress(0.0, _("Downloading"))
    # Any click makes the page run again, which ends the download.
    st.button(_("Cancel"), key="once-cancel-download")

    def report(filename: str, done: int, total: int) -> None:
        share = done / total if total else 0.0
        bar.progress(share, _("Downloading {file}", file=filename))

    downloads.fetch(name, report)
