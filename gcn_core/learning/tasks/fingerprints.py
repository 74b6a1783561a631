"""What a task's fingerprint says: its graph, its kind, and which items were held out.

A run stores only that text, so the forms below must stay readable for the runs in users' libraries:

    GRAPH                    nodes, with the graph's own split or the rule ``fifth``
    GRAPH split RULE         nodes, split in another way
    GRAPH links EDGES SEED   links, with so many edges hidden
    GRAPH fold FOLD          molecules, with the test fold counted from 0

Where the app has given a graph other features, or its communities as labels, more follows:

    ... from SOURCE FEATURES LABELS SEED
"""

from dataclasses import dataclass, replace

from gcn_core.graphs.splits import FIFTH


@dataclass(frozen=True)
class Variant:
    """How a task's graph was made from the graph whose fingerprint is ``source``."""

    source: str
    #: A key of ``FEATURES``.
    features: str
    communities: bool
    #: Of random features and of the communities.
    seed: int


@dataclass(frozen=True)
class TaskId:
    """``kind`` is ``nodes``, ``links`` or ``molecules``. Each uses only its own fields of those after it."""

    graph: str
    kind: str = "nodes"
    rule: str = FIFTH
    hidden_edges: int = 0
    seed: int = 0
    fold: int = 0
    variant: Variant | None = None

    @classmethod
    def parse(cls, fingerprint: str) -> "TaskId":
        match fingerprint.split():
            case [*plain, "from", source, features, labels, seed] if seed.isdecimal():
                variant = Variant(source, features, labels == "communities", int(seed))
                return replace(cls.parse(" ".join(plain)), variant=variant)
            case [graph, "split", rule]:
                return cls(graph, rule=rule)
            case [graph, "links", edges, seed] if edges.isdecimal() and seed.isdecimal():
                return cls(graph, "links", hidden_edges=int(edges), seed=int(seed))
            case [graph, "fold", fold] if fold.isdecimal():
                return cls(graph, "molecules", fold=int(fold))
        return cls(fingerprint)

    @property
    def fingerprint(self) -> str:
        if (variant := self.variant) is not None:
            plain = replace(self, variant=None).fingerprint
            labels = "communities" if variant.communities else "own"
            return f"{plain} from {variant.source} {variant.features} {labels} {variant.seed}"
        if self.kind == "links":
            return f"{self.graph} links {self.hidden_edges} {self.seed}"
        if self.kind == "molecules":
            return f"{self.graph} fold {self.fold}"
        return self.graph if self.rule == FIFTH else f"{self.graph} split {self.rule}"

    @property
    def source(self) -> str:
        """The fingerprint of the graph as the user has it."""
        return self.graph if self.variant is None else self.variant.source

    def shares_table_with(self, other: "TaskId") -> bool:
        """Whether the other task's runs are in this one's table."""
        return other.kind == self.kind and other.source in (self.source, self.graph)

    @property
    def comparison_key(self) -> tuple[object, ...]:
        """Runs for which this is equal differ at most by seed or fold, and are drawn in one chart."""
        return self.graph, self.kind, self.rule, self.hidden_edges
