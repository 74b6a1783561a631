"""The fingerprint of a task, which names its graph, its kind, and the items that were held out.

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
    #: The kind of features, as a key of ``FEATURES``.
    features: str
    #: Whether the graph's communities serve as its labels.
    communities: bool
    #: The seed of random features and of the communities.
    seed: int


@dataclass(frozen=True)
class TaskId:
    """The parts of a task's fingerprint.

    Attributes
    ----------
    graph
        The fingerprint of the graph that is trained on.
    kind
        One of ``nodes``, ``links`` and ``molecules``.
    rule
        For nodes, the rule that completes the split.
    hidden_edges, seed
        For links, how many edges are hidden, and the seed that chooses them.
    fold
        For molecules, the test fold, counted from 0.
    variant
        How the graph was made from the user's, if it was changed.
    """

    graph: str
    kind: str = "nodes"
    rule: str = FIFTH
    hidden_edges: int = 0
    seed: int = 0
    fold: int = 0
    variant: Variant | None = None

    @classmethod
    def parse(cls, fingerprint: str) -> "TaskId":
        """Read a fingerprint. Text of any other form is taken as the fingerprint of a graph."""
        match fingerprint.split():
            case [*plain, "from", source, features, labels, seed] if seed.isdecimal():
                variant = Variant(source, features, communities=labels == "communities", seed=int(seed))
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
        """The text that `parse` reads."""
        variant = self.variant
        if variant is not None:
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
        """Return whether the other task's runs are listed in this one's table of runs."""
        return other.kind == self.kind and other.source in (self.source, self.graph)

    @property
    def comparison_key(self) -> tuple[object, ...]:
        """A key that is equal for tasks that differ at most by seed or fold. Their runs share a chart."""
        return self.graph, self.kind, self.rule, self.hidden_edges
