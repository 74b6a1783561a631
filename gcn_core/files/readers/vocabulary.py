"""What people call their columns."""

import re
from collections.abc import Sequence

from gcn_core.errors import ExplorerError
from gcn_core.text.characters import escape_unsavable
from gcn_core.text.translation import _, join_with_commas

SOURCE = (
    "source from src origin sender start head citing subject sources senders quelle von origen fuente origem "
    "源 起点 源节点 起始节点 头实体"
)
TARGET = (
    "target to dst dest destination tgt trg receiver recipient end tail cited object targets receivers ziel "
    "nach cible destino 目标 终点 目标节点 终止节点 尾实体"
)
WEIGHT = "weight weights wt w value strength count freq frequency score flow gewicht poids peso 权重 权值 вес"
NODE_ID = "id node name key vertex 节点 编号 名称 姓名"
SERIAL = "id no nr n num number index idx row edge unnamed 序号 编号"
CLASS = "class classes classe klasse 类别 分类 label labels 标签"
LABEL = f"{CLASS} category group community cluster club subject type gt target value y"
FEATURES = "features feature feat feats attr attrs attributes attrb x fea 特征"
#: Numbers that identify or reach a person, and measure nothing.
PERSONAL = re.compile(
    r"phone|t[eé]l[eé]fon|mobil|whatsapp|wechat|passport|matrik|matricul|post(al)? ?code|"
    r"\b(tel|cell|handy|fax|contact|qq|zip|zipcode|ssn|sid|uid|id)\b|"
    r"\b(student|staff|employee|member|account|card|roll) ?(id|no|nr|number)\b|"
    r"电话|手机|联系|学号|工号|证号|身份证|卡号|账号|邮编"
)
#: What arrays and variables are called.
MATRIX = "adjacency adj a network net w matrix"
EDGES = "edges edge edgelist links e 边"
GRAPH = f"{EDGES} {MATRIX} graph g neighbours neighbors"
NODES = "nodes vertices v names 节点"
LABEL_ARRAYS = f"{CLASS} y group gnd target targets"
MASKS = {"train": "train", "validation": "val valid validation", "test": "test"}
NODE_SHEET = re.compile(r"node|vert(ex|ices)|knoten|n(œ|oe)uds|nodos|节点|節點|结点|顶点|^点表?$", re.I)
TOTAL = re.compile(
    r"((grand|row|column) )?(totals?|sum|all|mean|average|degree):?|"
    r"summe|gesamt(ergebnis)?|total g[eé]n[eé]ral|合计|总计|总和",
    re.I,
)
#: The relations that Cytoscape's manual lists for SIF.
RELATIONS = frozenset(["pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp"])
#: The words of a Python session that leave the values in their brackets as they are.
WRAPPERS = re.compile(
    r"(as)?(array|matrix)|mat|(as_|long|float|int)?tensor|from_numpy|list|tuple|set|\w*dict|"
    r"(multi)?(di)?graph|dataframe|from_\w+|\w*(edge|edgedata|adjacency|node)view|(u?int|float|str_|bool_?)\d*|cs[rc]_\w+",
    re.I,
)
_NODE_WORDS = "node vertex id name person user character actor author protein gene friend item 节点"
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a", "-", "?"})


def words(name: str) -> list[str]:
    """ "FromNodeId", "from_node_id" and " (from node id)" give the same three words."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def find(names: Sequence[str], vocabulary: str, partly: bool = True) -> list[int]:
    """The columns with such a name: whole names first, then names that hold the word, best word first."""
    known = vocabulary.split()
    somewhere = re.compile("|".join(known))
    split = {i: words(name) for i, name in enumerate(names) if somewhere.search(name.casefold())}
    found = [i for word in known for i, own in split.items() if own == [word]]
    if partly:
        for word in (word for word in known if len(word) > 1):
            plain = (word, f"{word}id", f"{word}node", f"{word}nodeid", f"{word}nid")
            found += [i for i, own in split.items() if len(own) <= 3 and set(own) & set(plain)]
    return list(dict.fromkeys(found))


def find_weight(names: Sequence[str]) -> list[int]:
    holding = [i for i, name in enumerate(names) if "weight" in name.casefold()]
    return list(dict.fromkeys([*find(names, "weight", False), *holding, *find(names, WEIGHT, False)]))


def find_edge_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The columns of an edge's ends: source and target, or a pair such as id_1 and id_2."""
    for source in find(names, SOURCE):
        for target in find(names, TARGET):
            if source != target:
                return source, target
    seen: dict[tuple[str, ...], int] = {}
    for i, own in enumerate(map(words, names)):
        if len(own) > 1 and own[-1] in ("1", "a"):
            seen[tuple(own[:-1])] = i
        elif len(own) > 1 and own[-1] in ("2", "b") and tuple(own[:-1]) in seen:
            return seen[tuple(own[:-1])], i
    plain = [name.casefold() for name in names[:2]]
    both_nodes = len(plain) == 2 and all(name in _NODE_WORDS.split() for name in plain)
    return (0, 1) if both_nodes or plain in (["u", "v"], ["i", "j"], ["row", "col"]) else None


def numbered(titles: Sequence[str]) -> list[str]:
    """Columns without a name go by their number."""
    return [title or f"column {i + 1}" for i, title in enumerate(titles)]


def column_index(names: Sequence[str], wanted: str) -> int:
    """The column that the user asked for, by name or by number from 1."""
    names, wanted = list(map(escape_unsavable, names)), escape_unsavable(wanted)
    for spelled in (list(names), [name.casefold() for name in names]):
        for form in (wanted, wanted.casefold()):
            if form in spelled:
                return spelled.index(form)
    if (number := wanted.removeprefix("column ")).isdecimal() and 1 <= int(number) <= len(names):
        return int(number) - 1
    if not names:
        raise ExplorerError(_("There is no column “{name}”, nor any other.", name=wanted))
    raise ExplorerError(
        _(
            "There is no column “{name}”. The columns are: {columns}.",
            name=wanted,
            columns=join_with_commas(names[:30]),
        )
    )
