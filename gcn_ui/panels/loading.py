"""Loading a graph, with a look at what was understood and a control for each guess."""

import html
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import (
    FORMATS,
    MAX_BYTES,
    NEGATIVE_WEIGHT_RULES,
    NONE_CHOICE,
    OPTION_TITLES,
    Options,
    in_app,
)
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import MAX_EDGES, MAX_NODES
from gcn_core.graphs.layout import scale_to_canvas
from gcn_core.lessons.graph.sentences import describe_graph
from gcn_core.runtime.scheduler import worker_slot
from gcn_core.text.notation import shorten, shorten_all
from gcn_core.text.translation import N_, _, join_with_commas
from gcn_ui import controls, frame
from gcn_ui.session import Session

if TYPE_CHECKING:
    from gcn_core.files.readers.assemble import ReadResult
    from gcn_core.files.readers.parsed import ReadLog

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
#: The options whose choices are the same for every file.
_FIXED: dict[str, dict[Any, str]] = {
    "input_format": FORMATS,
    "directed": {False: N_("Undirected"), True: N_("Directed")},
    "negative": NEGATIVE_WEIGHT_RULES,
    "encoding": {name: name for name in _ENCODINGS},
    "separator": _SEPARATORS,
    "header": {True: N_("Names the columns"), False: N_("Is data")},
    "skip_rows": {number: str(number) for number in range(21)},
    "decimal": {"point": N_("point"), "comma": N_("comma")},
}
_USUAL = (
    "sheet",
    "directed",
    "negative",
    "source",
    "target",
    "weight",
    "node_sheet",
    "label",
)
_FOLDED = ("input_format", "header", "skip_rows", "separator", "decimal", "encoding", "node_id")
_SHOWN_COLUMNS = 8
Files = tuple[bytes, str, bytes | None]


def load(session: Session) -> None:
    left, right = st.columns([0.33, 0.67], gap="medium")
    with left:
        upload = st.file_uploader(_("Graph file"), key="graph-file")
        pasted = st.text_area(
            _("Or paste it"),
            placeholder=_("Ann - Bob\nBob - Cy"),
            height=130,
            disabled=bool(upload),
            key="pasted",
        )
        nodes = st.file_uploader(
            _("Node table (optional)"),
            help=_("One row a node: its name, class and features."),
            key="node-file",
        )
    with right:
        if upload is None and not pasted.strip():
            st.markdown(
                _(
                    "Choose a file or paste some edges. You will see what was understood, and can change "
                    "each guess, before it is added to your graphs.\n\n"
                    "- **Typed:** `A-B`, `A -> B`, `A: B, C`, or the rows of a matrix\n"
                    "- **From code:** lists, dictionaries, arrays, `edge_index`, MATLAB and LaTeX\n"
                    "- **Tables:** CSV, TSV, text and xlsx\n"
                    "- **Arrays:** npz, npy and mat\n"
                    "- **Graph formats:** GraphML, GEXF, GML, Pajek, Matrix Market, JSON, SIF and DOT\n"
                    "- **Limits:** {megabytes} MB unpacked, {nodes:,} nodes, {edges:,} edges",
                    megabytes=MAX_BYTES // 2**20,
                    nodes=MAX_NODES,
                    edges=MAX_EDGES,
                )
            )
            return
        # The byte-order mark overrules whatever encoding a pasted file declares.
        content, name = (
            (upload.getvalue(), upload.name) if upload else (pasted.encode("utf-8-sig"), _("pasted"))
        )
        # Corrections outlive the mending of a pasted line, as they do the adding of a node table.
        source = upload.file_id if upload else str(hash(pasted.strip().partition("\n")[0]))
        keys = _keys(source, nodes.file_id if nodes else "")
        _preview(
            session, keys, (content, name, nodes.getvalue() if nodes else None), None if upload else pasted
        )


def _keys(source: str, node_file: str) -> dict[str, str]:
    """Each option's key. A choice lasts for as long as the file and the sheet that it is about."""
    keys = {name: f"{name}-{source}" for name in OPTION_TITLES}
    sheet = st.session_state.get(keys["sheet"])
    keys |= {name: f"{keys[name]}-{sheet}" for name in ("source", "target", "weight", "header", "skip_rows")}
    keys["node_sheet"] += node_file
    node_sheet = st.session_state.get(keys["node_sheet"])
    return keys | {
        name: f"{keys[name]}-{node_file}-{node_sheet}" for name in ("node_id", "label", "features")
    }


def _preview(session: Session, keys: dict[str, str], files: Files, pasted: str | None) -> None:
    chosen: dict[str, Any] = {name: st.session_state.get(key) for name, key in keys.items()}
    features = (
        tuple(name for name in chosen["features"] if name != NONE_CHOICE) if chosen["features"] else None
    )
    options = replace(Options(**chosen), features=features, reverse=bool(chosen["reverse"]))
    with st.spinner(_("Reading")):
        reading, log = _read(session.language, keys["label"], pasted, options, files)
    with st.container(gap="xsmall"):
        if isinstance(reading, str):
            frame.show_problem(reading)
        else:
            with st.container(horizontal=True, vertical_alignment="center"):
                with st.container(key="understood"):
                    st.text(describe_graph(reading.graph))
                use = partial(_use, session, reading)
                blocked = bool(reading.weight_problem)
                controls.button(_("Use this graph"), use, once="use-file", type="primary", disabled=blocked)
            if reading.weight_problem:
                frame.show_problem(reading.weight_problem)
            names = shorten_all(reading.graph.ids[:8], 20) + ["…"] * (reading.graph.n_nodes > 8)
            notices = [notice for notice in reading.notices if notice != reading.weight_problem]
            st.text("\n".join([_("Nodes: {names}", names=join_with_commas(names)), *notices]))
    failed = isinstance(reading, str)
    offered = dict.fromkeys(("input_format", "directed", *log.choices, *log.resolved_options), True)
    offered |= dict.fromkeys(
        ("header", "skip_rows", "decimal"), "separator" in log.resolved_options or "sheet" in log.choices
    )
    offered["encoding"] = pasted is None and ("encoding" in log.resolved_options or not log.preview_rows)
    offered["negative"] = not isinstance(reading, str) and bool(reading.weight_problem)
    _selects(_USUAL, offered, options, log, keys)
    _switches(options, log, keys)
    shown = [
        rows for rows in (log.preview_rows if failed or pasted is None else {}, log.node_preview_rows) if rows
    ]
    st.html(f'<div class="gcn-rows">{"".join(map(_table, shown))}</div>')
    said = " ".join(log.notices)
    wanted = (getattr(options, name) is not None or f"“{_(OPTION_TITLES[name])}”" in said for name in _FOLDED)
    with st.expander(_("More choices"), failed or any(wanted)):
        _selects(_FOLDED, offered, options, log, keys)


def _selects(
    names: tuple[str, ...], offered: dict[str, bool], options: Options, log: "ReadLog", keys: dict[str, str]
) -> None:
    """What has been chosen stays on offer, so that it can be taken back."""
    with st.container(horizontal=True, gap="xsmall"):
        for name in names:
            chosen, guess = getattr(options, name), log.resolved_options.get(name)
            if name in _FIXED:
                table = {each: _(title) for each, title in _FIXED[name].items()}
            else:
                table = {each: each for each in [*log.choices.get(name, ()), *filter(None, [chosen])]}
            if table and (offered.get(name) or chosen is not None):
                table |= {NONE_CHOICE: _("None")} if name in ("weight", "label", "node_sheet") else {}
                hint = _("Automatic") if guess is None else table.get(guess, str(guess))
                st.selectbox(
                    _(OPTION_TITLES[name]),
                    list(table),
                    None,
                    table.__getitem__,
                    controls.keep_choice(keys[name]),
                    placeholder=hint,
                    width=146,
                )


def _switches(options: Options, log: "ReadLog", keys: dict[str, str]) -> None:
    with st.container():
        if columns := list(dict.fromkeys([*log.choices.get("features", ()), *(options.features or ())])):
            hint = shorten(join_with_commas(log.resolved_options.get("features", ())), 70) or _("None")
            st.multiselect(
                _(OPTION_TITLES["features"]), [NONE_CHOICE, *columns], key=keys["features"], placeholder=hint
            )
        if log.resolved_options.get("directed") or options.reverse:
            st.toggle(_(OPTION_TITLES["reverse"]), key=keys["reverse"])


def _table(rows: dict[int, list[str]]) -> str:
    """The first rows as they stand in the file, with the numbers of their lines and columns."""
    width = max(map(len, rows.values()))
    room, more = 90 // min(width, _SHOWN_COLUMNS), ["…"] * (width > _SHOWN_COLUMNS)
    numbers = "".join(f"<th>{c + 1}</th>" for c in range(min(width, _SHOWN_COLUMNS)))
    lines = [f"<tr><th></th>{numbers}</tr>"] * (width > 1)
    for line, cells in rows.items():
        texts = (html.escape(shorten(cell, room)) for cell in [*cells[:_SHOWN_COLUMNS], *more])
        lines.append(f"<tr><th>{line}</th><td>{'</td><td>'.join(texts)}</td></tr>")
    return f"<table>{''.join(lines)}</table>"


@st.cache_resource(scope="session", max_entries=1, show_spinner=False)
def _read(
    language: str, uploads: str, pasted: str | None, options: Options, _files: Files
) -> tuple["ReadResult | str", "ReadLog"]:
    from gcn_core.files.readers.dispatch import read_bytes
    from gcn_core.files.readers.parsed import ReadLog

    log, token = ReadLog(), in_app.set(True)
    try:
        with worker_slot() if len(_files[0]) > 2**20 else nullcontext():
            return read_bytes(*_files, options, log), log
    except ExplorerError as error:
        return str(error), log
    finally:
        in_app.reset(token)


def _use(session: Session, reading: "ReadResult") -> None:
    positions = None if reading.positions is None else scale_to_canvas(reading.positions)
    session.editor.add(Drawing(reading.graph, positions), reading.graph.name)
    session.change_settings({"view": "network"})
