"""The form that loads a graph, with a preview of what was understood and a control for each guess."""

import html
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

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
from gcn_core.lessons.graph.page import NETWORK_VIEW
from gcn_core.lessons.graph.sentences import describe_graph
from gcn_core.runtime.offloading import offload
from gcn_core.runtime.scheduler import checkpoint, worker_slot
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
_FIXED_CHOICES: dict[str, dict[Any, str]] = {
    "input_format": FORMATS,
    "directed": {False: N_("Undirected"), True: N_("Directed")},
    "negative": NEGATIVE_WEIGHT_RULES,
    "encoding": {name: name for name in _ENCODINGS},
    "separator": _SEPARATORS,
    "header": {True: N_("Names the columns"), False: N_("Is data")},
    "skip_rows": {number: str(number) for number in range(21)},
    "decimal": {"point": N_("point"), "comma": N_("comma")},
}
#: The options whose menus are always in view, and those under "More choices".
_MAIN_OPTIONS = ("sheet", "directed", "negative", "source", "target", "weight", "node_sheet", "label")
_FOLDED_OPTIONS = ("input_format", "header", "skip_rows", "separator", "decimal", "encoding", "node_id")
#: The options for which "None" is a choice.
_OPTIONAL = ("weight", "label", "node_sheet")
_MAX_PREVIEW_NODES = 8
_MAX_PREVIEW_COLUMNS = 8
#: The characters that the cells of one row of the preview share.
_PREVIEW_ROW_LENGTH = 90
_MEGABYTE = 2**20


class _Files(NamedTuple):
    """The content and name of the graph file, and those of the node tables."""

    content: bytes
    name: str
    node_tables: list[tuple[bytes, str]]


@dataclass(frozen=True)
class _Attempt:
    """One attempt to read the files. It has either a ``result`` or an ``error``."""

    options: Options
    log: "ReadLog"
    result: "ReadResult | None" = None
    error: str = ""


def show_form(session: Session) -> None:
    """Draw the uploads on the left, and on the right the preview of whatever has been given."""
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
        node_uploads = st.file_uploader(
            _("Node tables (optional)"),
            help=_(
                "A table with one row for each node: its name, its class and its features. "
                "Several tables are joined into one."
            ),
            accept_multiple_files=True,
            key="node-file",
        )
    node_tables = [(file.getvalue(), file.name) for file in node_uploads]
    node_file_id = "".join(file.file_id for file in node_uploads)
    with right:
        if upload:
            files = _Files(upload.getvalue(), upload.name, node_tables)
            _show_preview(session, _option_keys(session, upload.file_id, node_file_id), files, pasted=None)
        elif pasted.strip():
            # The byte-order mark overrules whatever encoding a pasted file declares.
            files = _Files(pasted.encode("utf-8-sig"), _("pasted"), node_tables)
            # Pasted text is known by its first line, so that the user's choices outlive a fix to another.
            first_line = pasted.strip().partition("\n")[0]
            keys = _option_keys(session, str(hash(first_line)), node_file_id)
            _show_preview(session, keys, files, pasted=pasted)
        else:
            _show_introduction()


def _show_introduction() -> None:
    text = _(
        "These formats are recognised automatically:\n\n"
        "- **Typed text:** edges such as `A-B` or `A -> B`, neighbours such as `A: B, C`, or the rows of "
        "an adjacency matrix\n"
        "- **Pasted from code:** lists, dictionaries, arrays, `edge_index`, MATLAB and LaTeX\n"
        "- **Tables:** CSV, TSV, text and xlsx\n"
        "- **Arrays:** npz, npy and mat\n"
        "- **Data sets:** an OGB or TUDataset folder, packed as a ZIP file\n"
        "- **Graph formats:** GraphML, GEXF, GML, Pajek, Matrix Market, JSON, SIF and DOT\n\n"
        "A graph may have up to {nodes:,} nodes and {edges:,} edges, and take {megabytes} MB when unpacked.",
        megabytes=MAX_BYTES // _MEGABYTE,
        nodes=MAX_NODES,
        edges=MAX_EDGES,
    )
    st.markdown(text)


def _option_keys(session: Session, file_id: str, node_file_id: str) -> dict[str, str]:
    """Return each option's widget key. A choice lasts as long as the file and the sheet that it is about."""
    keys = {name: session.menu_key(f"{name}-{file_id}") for name in OPTION_TITLES}
    sheet = st.session_state.get(keys["sheet"])
    for name in ("source", "target", "weight", "header", "skip_rows"):
        keys[name] += f"-{sheet}"
    keys["node_sheet"] += node_file_id
    node_sheet = st.session_state.get(keys["node_sheet"])
    for name in ("node_id", "label", "features"):
        keys[name] += f"-{node_file_id}-{node_sheet}"
    return keys


def _chosen_options(keys: dict[str, str]) -> Options:
    """Return the options as the widgets have them. Those left at None are guessed by the reader."""
    chosen: dict[str, Any] = {name: st.session_state.get(key) for name, key in keys.items()}
    features = None
    if chosen["features"]:
        features = tuple(name for name in chosen["features"] if name != NONE_CHOICE)
    return replace(Options(**chosen), features=features, reverse=bool(chosen["reverse"]))


def _show_preview(session: Session, keys: dict[str, str], files: _Files, pasted: str | None) -> None:
    read = _reader(session.language, keys["label"], pasted, _chosen_options(keys), files)
    attempt = offload(read, read)
    with st.container(gap="xsmall"):
        if attempt.result is None:
            frame.show_problem(attempt.error)
        else:
            _show_summary(session, attempt.result)
    is_pasted = pasted is not None
    relevant = _relevant_options(attempt, is_pasted)
    _show_option_menus(_MAIN_OPTIONS, relevant, attempt, keys)
    _show_features_and_reverse(attempt, keys)
    _show_first_rows(attempt, is_pasted)
    with st.expander(_("More choices"), expanded=_needs_more_choices(attempt)):
        _show_option_menus(_FOLDED_OPTIONS, relevant, attempt, keys)


def _show_summary(session: Session, result: "ReadResult") -> None:
    """Draw what was understood, with the button that adds the graph to the library."""
    graph = result.graph
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(key="understood"):
            st.text(describe_graph(graph))
        controls.button(
            _("Use this graph"),
            partial(_add_to_library, session, result),
            once="use-file",
            type="primary",
            disabled=bool(result.weight_problem),
        )
    if result.weight_problem:
        frame.show_problem(result.weight_problem)
    names = shorten_all(graph.ids[:_MAX_PREVIEW_NODES], 20)
    if graph.n_nodes > _MAX_PREVIEW_NODES:
        names = [*names, "…"]
    notices = [notice for notice in result.notices if notice != result.weight_problem]
    st.text("\n".join([_("Nodes: {names}", names=join_with_commas(names)), *notices]))


def _relevant_options(attempt: _Attempt, is_pasted: bool) -> dict[str, bool]:
    """Return whether each option could change how these files are read. One that is left out could not."""
    log = attempt.log
    relevant = dict.fromkeys(("input_format", "directed", *log.choices, *log.resolved_options), True)
    is_table = "separator" in log.resolved_options or "sheet" in log.choices
    relevant |= dict.fromkeys(("header", "skip_rows", "decimal"), is_table)
    relevant["encoding"] = not is_pasted and ("encoding" in log.resolved_options or not log.preview_rows)
    relevant["negative"] = attempt.result is not None and bool(attempt.result.weight_problem)
    return relevant


def _needs_more_choices(attempt: _Attempt) -> bool:
    """Return whether reading has failed, or a folded option has been chosen or is named in a notice."""
    if attempt.result is None:
        return True
    notices = " ".join(attempt.log.notices)
    for name in _FOLDED_OPTIONS:
        if getattr(attempt.options, name) is not None or f"“{_(OPTION_TITLES[name])}”" in notices:
            return True
    return False


def _show_option_menus(
    names: tuple[str, ...], relevant: dict[str, bool], attempt: _Attempt, keys: dict[str, str]
) -> None:
    """Draw a menu for each relevant option, and for each chosen one, so that it can be taken back."""
    with st.container(horizontal=True, gap="xsmall"):
        for name in names:
            if relevant.get(name) or getattr(attempt.options, name) is not None:
                _show_option_menu(name, attempt, keys[name])


def _show_option_menu(name: str, attempt: _Attempt, key: str) -> None:
    """Draw one option's menu. Until the user chooses, it shows the reader's guess as its placeholder."""
    titles = _choice_titles(name, attempt)
    if not titles:
        return
    if name in _OPTIONAL:
        titles[NONE_CHOICE] = _("None")
    guess = attempt.log.resolved_options.get(name)
    st.selectbox(
        _(OPTION_TITLES[name]),
        list(titles),
        index=None,
        format_func=titles.__getitem__,
        key=key,
        placeholder=_("Automatic") if guess is None else titles.get(guess, str(guess)),
        width=146,
    )


def _choice_titles(name: str, attempt: _Attempt) -> dict[Any, str]:
    if name in _FIXED_CHOICES:
        return {value: _(title) for value, title in _FIXED_CHOICES[name].items()}
    titles = {value: value for value in attempt.log.choices.get(name, ())}
    chosen = getattr(attempt.options, name)
    if chosen:
        titles[chosen] = chosen
    return titles


def _show_features_and_reverse(attempt: _Attempt, keys: dict[str, str]) -> None:
    log, options = attempt.log, attempt.options
    chosen_columns = options.features or ()
    columns = list(dict.fromkeys([*log.choices.get("features", ()), *chosen_columns]))
    with st.container():
        if columns:
            guess = shorten(join_with_commas(log.resolved_options.get("features", ())), 70)
            st.multiselect(
                _(OPTION_TITLES["features"]),
                [NONE_CHOICE, *columns],
                key=keys["features"],
                placeholder=guess or _("None"),
            )
        if log.resolved_options.get("directed") or options.reverse:
            st.toggle(_(OPTION_TITLES["reverse"]), key=keys["reverse"])


def _show_first_rows(attempt: _Attempt, is_pasted: bool) -> None:
    """Draw the first rows of both files. Pasted text is in view already, and is repeated only if it fails."""
    log = attempt.log
    tables = []
    if log.preview_rows and (attempt.result is None or not is_pasted):
        tables.append(_rows_as_html(log.preview_rows))
    if log.node_preview_rows:
        tables.append(_rows_as_html(log.node_preview_rows))
    st.html(f'<div class="gcn-rows">{"".join(tables)}</div>')


def _rows_as_html(cells_by_line: dict[int, list[str]]) -> str:
    """Return a table of rows as they stand in the file, with the numbers of their lines and columns."""
    n_columns = max(len(cells) for cells in cells_by_line.values())
    n_shown = min(n_columns, _MAX_PREVIEW_COLUMNS)
    max_cell_length = _PREVIEW_ROW_LENGTH // n_shown
    rows = []
    if n_columns > 1:
        header = "".join(f"<th>{number}</th>" for number in range(1, n_shown + 1))
        rows.append(f"<tr><th></th>{header}</tr>")
    for line, cells in cells_by_line.items():
        shown_cells = cells[:n_shown]
        if n_columns > n_shown:
            shown_cells = [*shown_cells, "…"]
        texts = [html.escape(shorten(cell, max_cell_length)) for cell in shown_cells]
        rows.append(f"<tr><th>{line}</th><td>{'</td><td>'.join(texts)}</td></tr>")
    return f"<table>{''.join(rows)}</table>"


@st.cache_resource(scope="session", max_entries=1, show_spinner=False)
def _reader(
    language: str, uploads_id: str, pasted: str | None, options: Options, _files: _Files
) -> Callable[[], _Attempt]:
    """Return a function that reads the files once. It is the same one until an argument changes.

    The first three arguments serve only as the cache's key. Streamlit does not hash ``_files``, whose name
    starts with an underscore, and which may be large.
    """
    return cache(partial(_read, _files, options))


def _read(files: _Files, options: Options) -> _Attempt:
    checkpoint(message=_("Reading"))
    # The readers are imported only once a file is given, which keeps the app's start fast.
    from gcn_core.files.readers.dispatch import read_bytes
    from gcn_core.files.readers.parsed import File, ReadLog

    log = ReadLog()
    node_tables = [File(*table) for table in files.node_tables]
    is_large = len(files.content) + sum(len(table.content) for table in node_tables) > _MEGABYTE
    token = in_app.set(True)
    try:
        with worker_slot() if is_large else nullcontext():
            result = read_bytes(files.content, files.name, node_tables, options, log)
    except ExplorerError as error:
        return _Attempt(options, log, error=str(error))
    finally:
        in_app.reset(token)
    return _Attempt(options, log, result=result)


def _add_to_library(session: Session, result: "ReadResult") -> None:
    positions = None if result.positions is None else scale_to_canvas(result.positions)
    session.editor.add(Drawing(result.graph, positions), result.graph.name)
    session.change_settings({"view": NETWORK_VIEW})
