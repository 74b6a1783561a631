"""The experiments: what each trains, and what has been published for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from gcn_core.graphs.datasets import load_built_in
from gcn_core.graphs.datasets.generators import GeneratorOptions, block_model
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.splits import FIFTH
from gcn_core.learning.setup import TASK_RECIPES, Setup, make_setup
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import FOLDS, Molecules
from gcn_core.learning.tasks.task import Task, as_task
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import REMEDIES
from gcn_core.text.translation import N_


@dataclass(frozen=True)
class Trial:
    """One cell of a table. Row and column are its id in a saved result, and are translated when shown.

    ``published`` is in per cent, as printed in the source.
    """

    row: str
    column: str
    setup: Setup
    dataset: str = "cora"
    published: str = ""
    #: For a generated graph: its homophily, and the unevenness of its degrees.
    blocks: tuple[float, float | None] | None = None
    #: ``nodes``, or a key of `TASK_RECIPES`.
    task: str = "nodes"
    #: Whether the task's own baseline stands in place of a model.
    is_baseline: bool = False

    def graph(self) -> Graph:
        if self.blocks is None:
            return load_built_in(self.dataset)
        return block_model(GeneratorOptions(2000, homophily=self.blocks[0], noise=0.8), self.blocks[1])

    def folds_and_seeds(self, seeds: int) -> Iterator[tuple[list[Task], range]]:
        """Folds, with the seeds that train on each of them. A seed also chooses which links are hidden."""
        if self.task == "links":
            for seed in range(seeds):
                yield [Links.from_graph(self.graph(), seed=seed)], range(seed, seed + 1)
        elif self.task == "molecules":
            yield [Molecules.from_collection(mutag(), fold) for fold in range(FOLDS)], range(seeds)
        else:
            yield [as_task(self.graph(), FIFTH)], range(seeds)


@dataclass(frozen=True)
class Experiment:
    title: str
    question: str
    protocol: tuple[str, ...]
    trials: tuple[Trial, ...]
    seeds: int
    #: What the columns are, if they are steps along a scale and so are drawn as lines.
    axis: str = ""
    #: Where the published figures are from.
    source: str = ""
    #: What is known of why results differ from the published ones.
    differences: str = ""
    measures_energy: bool = False
    #: Rows whose curves are drawn only after a click on the legend, so that no plot has more than five.
    hidden_rows: tuple[str, ...] = ()
    metric: str = N_("Test accuracy")


_COMPARED = {"MLP": "mlp", N_("Sum-GNN"): "gnn", "GCN": "gcn"}
_TUTORIAL = {
    ("Cora", "cora"): ("53.47 ± 1.95", "74.99 ± 1.60", "80.26 ± 0.59"),
    ("Facebook", "facebook"): ("75.22 ± 0.39", "84.91 ± 1.88", "91.78 ± 0.31"),
    (N_("Facebook, all features"), "facebook-full"): ("", "", ""),
}
_CITATIONS = {"Cora": "cora", "CiteSeer": "citeseer", "PubMed": "pubmed"}
_TABLE_3: dict[str, tuple[dict[str, Any], str]] = {
    N_("Chebyshev, K = 3"): ({"model": "chebyshev3"}, "79.5 69.8 74.4"),
    N_("Chebyshev, K = 2"): ({"model": "chebyshev2"}, "81.2 69.6 73.8"),
    N_("First order"): ({"model": "first-order"}, "80.0 68.3 77.5"),
    N_("Single parameter"): ({"model": "single"}, "79.2 69.3 77.4"),
    N_("Renormalised (GCN)"): ({}, "81.5 70.3 79.0"),
    N_("First-order term only"): ({"self_loops": False}, "80.5 68.7 77.8"),
    "MLP": ({"model": "mlp"}, "55.1 46.5 71.4"),
}
_DEPTHS = (2, 4, 8, 16, 32, 64)
_DEEP = {
    N_("Plain GCN"): make_setup("deep"),
    N_("Plain, no dropout"): make_setup("deep", dropout=0.0),
    **{
        remedy.title: make_setup("deep", remedy=name, norm="row" if name == "pairnorm" else "sym")
        for name, remedy in REMEDIES.items()
    },
    "GCNII": make_setup("gcnii"),
}
_BY_DEPTH = {
    N_("Plain GCN"): ("81.1", "80.4", "69.5", "64.9", "60.3", "28.7"),
    N_("Residual"): ("", "78.8", "75.6", "72.2", "76.6", "61.1"),
    N_("Jumping knowledge"): ("", "80.2", "80.7", "80.2", "81.1", "71.5"),
    "GCNII": ("82.2", "82.6", "84.2", "84.6", "85.4", "85.5"),
}
_ON_BLOCKS = {
    **{title: Setup(model=model) for title, model in _COMPARED.items()},
    "GraphSAGE": Setup(model="sage"),
}
_POOLED: tuple[tuple[str, dict[str, Any], str], ...] = (
    (N_("GCN, sum pooling"), {"model": "gcn"}, "85.6 ± 5.8"),
    (N_("GCN, mean pooling"), {"model": "gcn", "pooling": "mean"}, ""),
    (N_("GIN, sum pooling"), {}, "89.4 ± 5.6"),
    (N_("GIN, mean pooling"), {"pooling": "mean"}, ""),
)
_BLOCKS = N_(
    "Each column is one generated graph of 2,000 nodes in four classes, with a mean degree near 8 and noisy "
    "features. A fifth of the nodes train, with the recipe tutorial."
)

EXPERIMENTS = {
    "models": Experiment(
        N_("MLP, sum-GNN, GCN"),
        N_("What do the edges add, and what does normalising add?"),
        (
            N_(
                "Recipe tutorial: 2 layers, 16 hidden, 101 Adam steps. Cora has its public split. Facebook "
                "is split by node id, with a 128-component SVD of its features or with all 4,714."
            ),
        ),
        tuple(
            Trial(row, column, Setup(model=model), dataset, figure)
            for (column, dataset), figures in _TUTORIAL.items()
            for (row, model), figure in zip(_COMPARED.items(), figures, strict=True)
        ),
        seeds=100,
        source=N_(
            "The tutorial 图神经网络实战 7, after chapter 6 of Labonne's "
            "Hands-On Graph Neural Networks Using Python"
        ),
        differences=N_("It does not say how its 128 Facebook features were made, so ours are not the same."),
    ),
    "propagation": Experiment(
        N_("Kipf's Table 3"),
        N_("Which propagation rule learns best?"),
        (
            N_(
                "Recipe kipf: 2 layers, 16 hidden, dropout 0.5, up to 200 steps with early stopping; public "
                "splits."
            ),
        ),
        tuple(
            Trial(row, column, make_setup("kipf", **changes), dataset, figures.split()[i])
            for i, (column, dataset) in enumerate(_CITATIONS.items())
            for row, (changes, figures) in _TABLE_3.items()
        ),
        seeds=20,
        source=N_("Kipf and Welling 2017, Table 3"),
        differences=N_("Their figures are means of 100 seeds."),
    ),
    "operators": Experiment(
        N_("Five operators"),
        N_("How much do the normalisation and the self-loops matter?"),
        (N_("Cora with its public split, recipe tutorial. Only Â changes."),),
        tuple(
            Trial(norm, column, Setup(norm=norm, self_loops=loops))
            for column, loops in ((N_("With self-loops"), True), (N_("Without"), False))
            for norm in NORMALISATIONS
        ),
        seeds=20,
    ),
    "depth": Experiment(
        N_("Depth"),
        N_("What happens to accuracy as layers are added?"),
        (
            N_(
                "Cora with its public split. Recipe deep (32 hidden, dropout 0.5, the best of 400 steps by "
                "validation accuracy) at every depth; PairNorm with row; GCNII with its authors' recipe. "
                "Energy is that of the last hidden layer, under the model's own Â."
            ),
        ),
        tuple(
            Trial(row, str(depth), replace(setup, layers=depth), published=_BY_DEPTH.get(row, ("",) * 6)[i])
            for i, depth in enumerate(_DEPTHS)
            for row, setup in _DEEP.items()
        ),
        seeds=3,
        axis=N_("Layers"),
        source=N_("Chen et al. 2020, Table 3, and for Residual the DropEdge repository's ResGCN"),
        differences=N_(
            "Those figures were tuned for each depth, and ours use one recipe throughout. The row without "
            "dropout shows how much of the plain GCN's fall comes from dropping out half of every layer."
        ),
        measures_energy=True,
        hidden_rows=(N_("Plain, no dropout"), N_("Initial residual"), "DropEdge"),
    ),
    "degrees": Experiment(
        N_("Uneven degrees"),
        N_("Does normalising help because degrees are uneven?"),
        (_BLOCKS, N_("Homophily is 0.7. Degrees are log-normal with spread σ: 0 is nearly regular.")),
        tuple(
            Trial(row, f"{spread:g}", setup, "blocks", blocks=(0.7, spread))
            for spread in (0, 0.5, 1, 1.5, 2)
            for row, setup in _ON_BLOCKS.items()
        ),
        seeds=10,
        axis=N_("Spread σ of the degrees"),
    ),
    "homophily": Experiment(
        N_("Homophily"),
        N_("When do neighbours stop helping?"),
        (
            _BLOCKS,
            N_("Homophily is the share of edges inside a class; at 0.25 edges say nothing about class."),
        ),
        tuple(
            Trial(row, f"{share:g}", setup, "blocks", blocks=(share, None))
            for share in (0.9, 0.75, 0.6, 0.45, 0.3, 0.15, 0)
            for row, setup in _ON_BLOCKS.items()
        ),
        seeds=10,
        axis=N_("Homophily"),
    ),
    "links": Experiment(
        N_("Links"),
        N_("Can hidden citations be found?"),
        (
            N_(
                "Each seed hides other edges of Cora: 5% for validation and 10% for the test, with as many "
                "pairs that are no edge. The auto-encoder is a GCN of widths 32 and 16, after 200 steps. AUC "
                "is how often a hidden edge outscores a non-edge."
            ),
        ),
        (
            Trial(N_("Graph auto-encoder"), "Cora", TASK_RECIPES["links"], published="91.0", task="links"),
            Trial(N_("Common neighbours"), "Cora", Setup(), task="links", is_baseline=True),
        ),
        seeds=10,
        source=N_("Kipf and Welling 2016, Variational Graph Auto-Encoders, Table 1"),
        differences=N_("Their loss takes in every non-edge at each step, and ours a fresh sample."),
        metric=N_("Test AUC"),
    ),
    "molecules": Experiment(
        N_("Molecules"),
        N_("Which layer and which pooling classify whole graphs best?"),
        (
            N_(
                "MUTAG in ten folds; a seed's figure is its accuracy over all ten. Three layers of 32 train "
                "on eight folds for 150 steps, and the last step is tested. The ninth fold is only watched."
            ),
        ),
        (
            *(
                Trial(
                    row, "MUTAG", replace(TASK_RECIPES["molecules"], **how), "mutag", figure, task="molecules"
                )
                for row, how, figure in _POOLED
            ),
            Trial(N_("Larger class"), "MUTAG", Setup(), "mutag", task="molecules", is_baseline=True),
        ),
        seeds=10,
        source=N_("Xu et al. 2019, Table 1, whose ± is over folds"),
        differences=N_(
            "The published models are deeper, and have the step and the settings that do best on the "
            "folds that are scored. Here nothing is chosen on those, so less is to be expected."
        ),
    ),
}
