"""Loading a graph, with a look at what was understood, and saving one."""

from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.export.decks import slug
from gcn_core.files.graph_files import WRITERS
from gcn_core.files.readers.options import FORMATS, MAX_BYTES, NONE, SEPARATORS, SIGN_RULES, Options
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import MAX_EDGES, MAX_NODES
from gcn_core.graphs.layout import at_canvas_scale
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.graph.sentences import facts
from gcn_core.text.notation import shortened
from gcn_core.text.translation import N_, _, paragraph
from gcn_ui import bridge, controls, frame
from gcn_ui.session import Session

if TYPE_CHECKING:
    from gcn_core.files.readers.assemble import Reading

_ENCODINGS = [
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "gb18030",
    "big5",
    "cp932",
    "cp949",
    "mac-roman",
]
_SEPARATORS = {
    "tab": N_("tab"),
    "semicolon": N_("semicolon"),
    "comma": N_("comma"),
    "bar": N_("bar"),
    "space": N_("space"),
}
#: Option → its label, and its choices unless the file decides them.
_GUESSES: dict[str, tuple[str, dict[Any, str] | None]] = {
    "input_format": (N_("Format"), FORMATS),
    "directed": (N_("Direction"), {False: N_("Undirected"), True: N_("Directed")}),
    "negative": (N_("Negative weights"), SIGN_RULES),
    "sheet": (N_("Sheet"), None),
    "encoding": (N_("Encoding"), {name: name for name in _ENCODINGS}),
    "separator": (N_("Separator"), {name: _SEPARATORS[name] for name in SEPARATORS}),
    "header": (N_("First row"), {True: N_("Names the columns"), False: N_("Is data")}),
    "skip_rows": (N_("Lines to skip"), {number: str(number) for number in range(21)}),
    "decimal": (N_("Decimal mark"), {"point": N_("point"), "comma": N_("comma")}),
    "source": (N_("Source column"), None),
    "target": (N_("Target column"), None),
    "weight": (N_("Weight"), None),
    "node_id": (N_("Node names"), None),
    "label": (N_("Labels"), None),
}


def load(session: Session) -> None:
    left, right = st.columns([0.36, 0.64], gap="medium")
    with left:
        upload = st.file_uploader(
            _("Graph file"),
            help=_(
                "An edge list or adjacency matrix (CSV, TSV, text, xlsx), GraphML, GEXF, GML, Pajek, "
                "Matrix Market, JSON or DOT."
            ),
        )
        pasted = st.text_area(
            _("Or paste it"), placeholder=_("Ann Bob\nBob Cy 2.5"), height=130, disabled=bool(upload)
        )
        nodes = st.file_uploader(
            _("Node table (optional)"), help=_("One row a node: its name, class and features.")
        )
    with right:
        if upload is None and not pasted.strip():
            st.markdown(
                _(
                    "Choose a file or paste some edges. You will see what was understood, and can change "
                    "each guess, before it is added to your graphs.\n\n"
                    "- **Tables:** edge lists and adjacency matrices as CSV, TSV, text or xlsx\n"
                    "- **Graph formats:** GraphML, GEXF, GML, Pajek, Matrix Market, JSON and DOT\n"
                    "- **Limits:** {megabytes} MB, {nodes:,} nodes, {edges:,} edges",
                    megabytes=MAX_BYTES // 2**20,
                    nodes=MAX_NODES,
                    edges=MAX_EDGES,
                )
            )
            return
        source = f"{upload.file_id if upload else hash(pasted)}-{nodes and nodes.file_id}"
        content, name = (upload.getvalue(), upload.name) if upload else (pasted.encode(), "pasted")
        _preview(session, source, (content, name, nodes.getvalue() if nodes else None))


def _preview(session: Session, source: str, files: tuple[bytes, str, bytes | None]) -> None:
    chosen = {name: st.session_state.get(f"{name}-{source}") for name in _GUESSES}
    features, reverse = (st.session_state.get(f"{name}-{source}") for name in ("features", "reverse"))
    features = None if not features else tuple(name for name in features if name != NONE)
    options = Options(**chosen, features=features, reverse=bool(reverse))
    with st.spinner(_("Reading")):
        reading = _read(source, options, files)
    if isinstance(reading, str):
        frame.problem(reading)
    else:
        st.session_state["offered"] = (source, reading.choices)
        with st.container(key="understood"):
            st.text(facts(reading.graph))
        names = [shortened(name, 20) for name in reading.graph.ids[:8]] + ["…"] * (reading.graph.n_nodes > 8)
        st.text("\n".join([_("Nodes: {names}", names=", ".join(names)), *reading.notices]))
        controls.button(
            _("Use this graph"),
            partial(_use, session, reading),
            once="use-file",
            type="primary",
            disabled=bool(reading.weight_problem),
        )
    # After a choice that the file cannot be read with, the same choices must still be on offer.
    offered_for, choices = st.session_state.get("offered", ("", {}))
    _guesses(
        source,
        options,
        None if isinstance(reading, str) else reading,
        choices if offered_for == source else {},
    )


def _guesses(source: str, chosen: Options, reading: "Reading | None", choices: dict[str, list[str]]) -> None:
    understood = reading.understood if reading else chosen
    is_table = understood.input_format in (None, "edges", "matrix")
    applies = dict.fromkeys(("header", "skip_rows", "decimal"), is_table) | {
        "separator": is_table and "sheet" not in choices,
        "encoding": "sheet" not in choices,
        "negative": bool(chosen.negative or (reading and reading.weight_problem)),
    }
    with st.container(horizontal=True):
        for name, (label, fixed) in _GUESSES.items():
            if fixed:
                table = {each: _(title) for each, title in fixed.items()}
            else:
                table = {each: each for each in choices.get(name, ())}
            if table and applies.get(name, True):
                table = table | ({NONE: _("None")} if name in ("weight", "label") else {})
                guess = getattr(understood, name)
                hint = _("Automatic") if guess is None else table.get(guess, str(guess))
                st.selectbox(
                    _(label),
                    list(table),
                    None,
                    table.__getitem__,
                    f"{name}-{source}",
                    placeholder=hint,
                    width=186,
                )
    if choices.get("features"):
        hint = shortened(", ".join(understood.features or ()), 70) or _("None")
        st.multiselect(
            _("Features"), [NONE, *choices["features"]], key=f"features-{source}", placeholder=hint
        )
    if understood.directed:
        st.toggle(_("Turn every arrow round"), key=f"reverse-{source}")


@st.cache_resource(scope="session", max_entries=1, show_spinner=False)
def _read(source: str, options: Options, _files: tuple[bytes, str, bytes | None]) -> "Reading | str":
    from gcn_core.files.readers.files import read_bytes

    try:
        return read_bytes(*_files, options)
    except ExplorerError as error:
        return str(error)


def _use(session: Session, reading: "Reading") -> None:
    positions = None if reading.positions is None else at_canvas_scale(reading.positions)
    session.bench.add(Drawing(reading.graph, positions), reading.graph.name)
    session.change({"view": "network"})


def save(subject: Subject[Settings]) -> None:
    graph = subject.graph
    whole = len(subject.placement.nodes) == graph.n_nodes
    positions = subject.placement.points if whole else None
    if whole:
        held = _(
            "GraphML and JSON each hold the edges, weights, features, labels and positions, "
            "and load back as the same graph."
        )
    else:
        held = _(
            "GraphML and JSON each hold the edges, weights, features and labels, "
            "and load back as the same graph."
        )
    st.markdown(paragraph(held, _("The two CSV tables do so together.")))
    with st.container(horizontal=True):
        for ending, (title, write) in WRITERS.items():
            filename = (slug(graph.name) or "graph") + ending
            bridge.download_button(
                _(title), partial(write, graph, positions), filename, icon=":material/download:"
            )
