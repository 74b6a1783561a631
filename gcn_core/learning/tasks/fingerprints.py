"""What a task's fingerprint says: its graph, its kind, and which items were held out.

A run stores only that text, so the forms below must stay readable for the runs in users' libraries:

    GRAPH                    nodes, with the graph's own split or the rule ``fifth``
    GRAPH split RULE         nodes, split in another way
    GRAPH links EDGES SEED   links, with so many edges hidden
    GRAPH fold FOLD          molecules, with the test fold counted from 0
"""

from dataclasses import dataclass

from gcn_core.graphs.splits import FIFTH


@dataclass(frozen=True)
class TaskId:
    """``kind`` is ``nodes``, ``links`` or ``molecules``. Each uses only its own fields of those after it."""

    graph: str
    kind: str = "nodes"
    rule: str = FIFTH
    hidden_edges: int = 0
    seed: int = 0
    fold: int = 0

    @classmethod
    def parse(cls, fingerprint: str) -> "TaskId":
        match fingerprint.split():
            case [graph, "split", rule]:
                return cls(graph, rule=rule)
            case [graph, "links", edges, seed] if edges.isdecimal() and seed.isdecimal():
                return cls(graph, "links", hidden_edges=int(edges), seed=int(seed))
            case [graph, "fold", fold] if fold.isdecimal():
                return cls(graph, "molecules", fold=int(fold))
        return cls(fingerprint)

    @property
    def fingerprint(self) -> str:
        if self.kind == "links":
            return f"{self.graph} links {self.hidden_edges} {self.seed}"
        if self.kind == "molecules":
            return f"{self.graph} fold {self.fold}"
        return self.graph if self.rule == FIFTH else f"{self.graph} split {self.rule}"

    @property
    def table(self) -> tuple[str, str]:
        """Runs for which this is equal are listed in one table."""
        return self.graph, self.kind

    @property
    def protocol(self) -> tuple[object, ...]:
        """Runs for which this is equal differ at most by seed or fold, and are drawn in one chart."""
        return *self.table, self.rule, self.hidden_edges
