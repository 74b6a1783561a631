"""The words by which people call their columns, arrays, variables and sheets, and the search for them.

A vocabulary is a text of words in lower case, separated by spaces, with the best word first.
"""

import re
from collections.abc import Sequence

from gcn_core.errors import ExplorerError
from gcn_core.text.characters import escape_unsavable
from gcn_core.text.translation import _, join_with_commas

# These are names of columns.
SOURCE_WORDS = (
    "source from src origin sender start head citing subject sources senders quelle von origen fuente origem "
    "源 起点 源节点 起始节点 头实体"
)
TARGET_WORDS = (
    "target to dst dest destination tgt trg receiver recipient end tail cited object targets receivers ziel "
    "nach cible destino 目标 终点 目标节点 终止节点 尾实体"
)
WEIGHT_WORDS = (
    "weight weights wt w value strength count freq frequency score flow gewicht poids peso 权重 权值 вес"
)
NODE_ID_WORDS = "id node name key vertex 节点 编号 名称 姓名"
ROW_NUMBER_WORDS = "id no nr n num number index idx row edge unnamed 序号 编号"
CLASS_WORDS = "class classes classe klasse 类别 分类 label labels 标签"
#: Numbers under such a name only tell nodes or groups apart.
NOT_MEASUREMENT_WORDS = f"id index split fold {CLASS_WORDS}"
LABEL_WORDS = f"{CLASS_WORDS} category group community cluster club subject type gt target value y"
FEATURE_WORDS = "features feature feat feats attr attrs attributes attrb x fea 特征"
#: Two columns that both have such a name, as "author" and "friend" do, are the ends of an edge.
_NODE_KIND_WORDS = "node vertex id name person user character actor author protein gene friend item 节点"
#: The name of a column of numbers that identify or reach a person, and measure nothing.
PERSONAL_NUMBER_NAME = re.compile(
    r"phone|t[eé]l[eé]fon|mobil|whatsapp|wechat|passport|matri[ck]|birth ?da(y|te)|post(al)? ?code|"
    r"\b(tel|cell|handy|fax|contact|qq|zip|zipcode|ssn|dob|sid|uid|id)\b|"
    r"\b(student|staff|employee|member|account|card|roll) ?(id|no|nr|number)\b|"
    r"电话|手机|联系|学号|工号|证号|身份证|卡号|账号|邮编|生日|出生日期"
)

# These are names of arrays and variables.
MATRIX_WORDS = "adjacency adj a network net w matrix"
EDGE_LIST_WORDS = "edges edge edgelist links e 边"
GRAPH_WORDS = f"{EDGE_LIST_WORDS} {MATRIX_WORDS} graph g neighbours neighbors"
NODE_LIST_WORDS = "nodes vertices v names 节点"
LABEL_ARRAY_WORDS = f"{CLASS_WORDS} y group gnd target targets category community club"
#: A vector of one of these names is no feature.
NOT_FEATURE_WORDS = "pos position positions color colour rgb rgba mask"
#: The arrays in which `scipy.sparse.save_npz` stores a matrix, in any of its layouts.
SPARSE_PARTS = "data indices indptr row col coords offsets format shape _is_array"

# These are names of sheets.
GRAPH_SHEET_WORDS = f"{GRAPH_WORDS} relations 关系"
NODE_SHEET_NAME = re.compile(
    r"node|vert(ex|ices)|knoten|n(œ|oe)uds|nodos|节点|節點|结点|顶点|^点表?$", re.IGNORECASE
)

#: The name of a row or column that sums up the others.
TOTAL_NAME = re.compile(
    r"((grand|row|column) )?(totals?|sum|all|mean|average|degree):?|"
    r"summe|gesamt(ergebnis)?|total g[eé]n[eé]ral|合计|总计|总和",
    re.IGNORECASE,
)
#: What a cell says, in lower case, when it has no value.
MISSING_VALUES = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a", "-", "?"})
#: What a cell of labels says, in lower case, when the node's class is not known.
NO_CLASS_VALUES = MISSING_VALUES | {
    "unknown",
    "unlabeled",
    "unlabelled",
    "unk",
    "undefined",
    "unassigned",
    "no label",
    "missing",
    "未知",
    "未标注",
}
#: The relations that Cytoscape's manual lists for SIF.
SIF_RELATIONS = frozenset(["pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp"])
#: The functions and classes of a Python session that leave the values in their brackets as they are.
WRAPPER_NAME = re.compile(
    r"""
      (as)?(array|matrix) | mat | cs[rc]_\w+                         # NumPy and SciPy
    | (u?int|float|str_|bool_?)\d*                                   # NumPy's scalars
    | (as_|long|float|int)?tensor | from_numpy                       # PyTorch
    | list | tuple | set | \w*dict                                   # Python
    | (multi)?(di)?graph | \w*(edge|edgedata|adjacency|node)view     # NetworkX
    | dataframe | from_\w+                                           # pandas, and converters
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")
#: A longer name is not matched by one of its words.
_MAX_WORDS_IN_NAME = 3
_MAX_LISTED_COLUMNS = 30


def split_words(name: str) -> list[str]:
    """Split a name into its words and numbers, in lower case.

    "FromNodeId", "from_node_id" and " (from node id)" give the same three words.
    """
    return _LETTERS_OR_DIGITS.findall(_CAMEL_CASE_BOUNDARY.sub(" ", name).casefold())


def find_names(names: Sequence[str], vocabulary: str, *, partly: bool = True) -> list[int]:
    """Return the positions of the names that a vocabulary matches, with the best match first.

    The names that are one of its words come first. With ``partly``, the short names that hold one of its
    words follow, such as "source node" or "sourceid".
    """
    known_words = vocabulary.split()
    any_known_word = re.compile("|".join(known_words))
    candidates = {
        i: split_words(name) for i, name in enumerate(names) if any_known_word.search(name.casefold())
    }
    found = []
    for known in known_words:
        found += [i for i, words in candidates.items() if words == [known]]
    if partly:
        short_candidates = {i: words for i, words in candidates.items() if len(words) <= _MAX_WORDS_IN_NAME}
        for known in known_words:
            if len(known) > 1:
                forms = {known, f"{known}id", f"{known}node", f"{known}nodeid", f"{known}nid"}
                found += [i for i, words in short_candidates.items() if forms.intersection(words)]
    return list(dict.fromkeys(found))


def matching_names(names: Sequence[str], vocabulary: str, *, partly: bool = True) -> list[str]:
    """Return the names themselves whose positions ``find_names`` gives."""
    return [names[i] for i in find_names(names, vocabulary, partly=partly)]


def name_matches(name: str, vocabulary: str, *, partly: bool = True) -> bool:
    """Return whether a vocabulary matches one name, by the rules of ``find_names``."""
    return bool(find_names([name], vocabulary, partly=partly))


def find_weights(names: Sequence[str]) -> list[int]:
    """Return the positions of the names that could be those of edge weights, with the best match first."""
    called_weight = find_names(names, "weight", partly=False)
    holding_weight = [i for i, name in enumerate(names) if "weight" in name.casefold()]
    synonyms = find_names(names, WEIGHT_WORDS, partly=False)
    return list(dict.fromkeys([*called_weight, *holding_weight, *synonyms]))


def find_edge_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """Return the positions of the names of an edge's source and target, or None if there is no such pair."""
    for source in find_names(names, SOURCE_WORDS):
        for target in find_names(names, TARGET_WORDS):
            if source != target:
                return source, target
    first_of_stem = {}  # It finds a pair such as id_1 and id_2, or GeneA and GeneB.
    for i, words in enumerate(map(split_words, names)):
        stem = tuple(words[:-1])
        if stem and words[-1] in ("1", "a"):
            first_of_stem[stem] = i
        elif stem in first_of_stem and words[-1] in ("2", "b"):
            return first_of_stem[stem], i
    first_two = [name.casefold() for name in names[:2]]
    are_node_kinds = len(first_two) == 2 and set(first_two) <= set(_NODE_KIND_WORDS.split())
    if are_node_kinds or first_two in (["u", "v"], ["i", "j"], ["row", "col"]):
        return 0, 1
    return None


def names_edge_ends(names: Sequence[str]) -> bool:
    """Return whether two of the names are those of an edge's source and target."""
    return find_edge_ends(names) is not None


def column_names(titles: Sequence[str]) -> list[str]:
    """Return a name for each column: its title, or its number if the title is empty."""
    return [title or f"column {i + 1}" for i, title in enumerate(titles)]


def column_index(names: Sequence[str], wanted: str) -> int:
    """Return the position of the column that the user asked for, by its name or by its number from 1."""
    names = list(map(escape_unsavable, names))
    wanted = escape_unsavable(wanted)
    folded_names = [name.casefold() for name in names]
    if wanted in names:
        return names.index(wanted)
    if wanted.casefold() in folded_names:
        return folded_names.index(wanted.casefold())
    number = wanted.removeprefix("column ")
    if number.isdecimal() and 1 <= int(number) <= len(names):
        return int(number) - 1
    columns = join_with_commas(names[:_MAX_LISTED_COLUMNS]) or "–"
    raise ExplorerError(
        _("There is no column “{name}”. The columns are: {columns}.", name=wanted, columns=columns)
    )
