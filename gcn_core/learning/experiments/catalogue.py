"""The experiments: what each trains, and what has been published for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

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

_BLOCK_MODEL_NODES = 2000


class BlockModel(NamedTuple):
    """A generated graph. ``degree_spread`` is the σ of log-normal degrees, or None for Poisson degrees."""

    homophily: float
    degree_spread: float | None = None


@dataclass(frozen=True)
class Trial:
    """One cell of an experiment's table.

    Attributes
    ----------
    row, column
        The cell's id in a saved result. They are translated when they are shown.
    setup
        What is trained.
    dataset
        The name of the built-in graph.
    published
        The published result in per cent, as it is printed in the source.
    blocks
        The graph to generate, in place of a built-in one.
    task
        Either ``nodes`` or a key of `TASK_RECIPES`.
    is_baseline
        Whether the task's own baseline stands in place of a model.
    """

    row: str
    column: str
    setup: Setup
    dataset: str = "cora"
    published: str = ""
    blocks: BlockModel | None = None
    task: str = "nodes"
    is_baseline: bool = False

    def graph(self) -> Graph:
        """Load or generate the trial's graph."""
        if self.blocks is None:
            return load_built_in(self.dataset)
        options = GeneratorOptions(_BLOCK_MODEL_NODES, homophily=self.blocks.homophily, noise=0.8)
        return block_model(options, self.blocks.degree_spread)

    def folds_and_seeds(self, seeds: int) -> Iterator[tuple[list[Task], range]]:
        """Yield groups of folds, each with the seeds that train on all its folds.

        A seed also chooses which links are hidden, so for links each seed has a group of its own.
        """
        if self.task == "links":
            for seed in range(seeds):
                yield [Links.from_graph(self.graph(), seed=seed)], range(seed, seed + 1)
        elif self.task == "molecules":
            yield [Molecules.from_collection(mutag(), fold) for fold in range(FOLDS)], range(seeds)
        else:
            yield [as_task(self.graph(), FIFTH)], range(seeds)


@dataclass(frozen=True)
class Variant:
    """One change to the depth experiment's plain GCN, which tests one suspect for its failure.

    Attributes
    ----------
    title
        Its name in a legend.
    setup
        What is trained.
    row
        The row of the table that has its accuracy, if there is one. It is then not trained a second time.
    initialisation
        How the weights of the hidden layers start: ``glorot``, ``he`` or ``identity``.
    smooths_features
        Whether the depth counts products of the features with Â, and not the model's layers.
    """

    title: str
    setup: Setup
    row: str = ""
    initialisation: str = "glorot"
    smooths_features: bool = False


@dataclass(frozen=True)
class Experiment:
    """A table of trials, with the text that is shown beside it."""

    title: str
    #: What the names of its rows mean.
    key: str
    #: What it does not show, whatever its result.
    limitation: str
    #: The sentences that say how it is measured.
    protocol: tuple[str, ...]
    trials: tuple[Trial, ...]
    #: The default number of seeds.
    seeds: int
    #: What the columns are, if they are steps along a scale and so are drawn as lines.
    axis: str = ""
    #: Where the published figures are from.
    source: str = ""
    #: What is known of why results differ from the published ones.
    differences: str = ""
    #: Whether the Dirichlet energy of the last hidden layer is measured too.
    measures_energy: bool = False
    #: Whether the time of each training is recorded too.
    measures_time: bool = False
    #: The depths at which each of the `VARIANTS` is measured, after the table.
    ablation_depths: tuple[int, ...] = ()
    #: The rows that are drawn only after a click on the legend, so that no plot has more than five curves.
    hidden_rows: tuple[str, ...] = ()
    metric: str = N_("Test accuracy")


_DEPTHS = (2, 4, 8, 16, 32, 64)
_PLAIN = make_setup("deep")
_NO_DROPOUT = make_setup("deep", dropout=0.0)

VARIANTS = {
    "plain": Variant(N_("Plain GCN"), _PLAIN, row="Plain GCN"),
    "no-dropout": Variant(N_("No dropout"), _NO_DROPOUT, row="Plain, no dropout"),
    "he": Variant(N_("He initialisation"), _PLAIN, initialisation="he"),
    "identity": Variant(N_("Identity initialisation"), _PLAIN, initialisation="identity"),
    "smoothing": Variant(N_("Smoothing alone: MLP on ÂᵏX"), Setup(model="mlp"), smooths_features=True),
}

_BASIC_MODELS = {"MLP": "mlp", N_("Sum-GNN"): "gnn", "GCN": "gcn"}


def _model_trials() -> Iterator[Trial]:
    # The published results are in the order of _BASIC_MODELS.
    columns = [
        ("Cora", "cora", ("53.47 ± 1.95", "74.99 ± 1.60", "80.26 ± 0.59")),
        ("Facebook", "facebook", ("75.22 ± 0.39", "84.91 ± 1.88", "91.78 ± 0.31")),
        (N_("Facebook, all features"), "facebook-full", ("", "", "")),
    ]
    for column, dataset, results in columns:
        for (row, model), published in zip(_BASIC_MODELS.items(), results, strict=True):
            yield Trial(row, column, Setup(model=model), dataset, published)


def _propagation_trials() -> Iterator[Trial]:
    datasets = {"Cora": "cora", "CiteSeer": "citeseer", "PubMed": "pubmed"}
    # The published results are in the order of the data sets.
    rows: list[tuple[str, dict[str, Any], tuple[str, ...]]] = [
        (N_("Chebyshev, K = 3"), {"model": "chebyshev3"}, ("79.5", "69.8", "74.4")),
        (N_("Chebyshev, K = 2"), {"model": "chebyshev2"}, ("81.2", "69.6", "73.8")),
        (N_("First order"), {"model": "first-order"}, ("80.0", "68.3", "77.5")),
        (N_("Single parameter"), {"model": "single"}, ("79.2", "69.3", "77.4")),
        (N_("Renormalised (GCN)"), {}, ("81.5", "70.3", "79.0")),
        (N_("First-order term only"), {"self_loops": False}, ("80.5", "68.7", "77.8")),
        ("MLP", {"model": "mlp"}, ("55.1", "46.5", "71.4")),
    ]
    for i, (column, dataset) in enumerate(datasets.items()):
        for row, changes, results in rows:
            yield Trial(row, column, make_setup("kipf", **changes), dataset, published=results[i])


def _baseline_trials() -> Iterator[Trial]:
    # As in its paper, SGC's weight decay is chosen for each data set, by validation accuracy.
    datasets = [("Cora", "cora", 1.5e-5), ("CiteSeer", "citeseer", 1e-4), ("PubMed", "pubmed", 7e-5)]
    for i, (column, dataset, sgc_decay) in enumerate(datasets):
        # The published results are in the order of the data sets.
        rows = [
            ("MLP", make_setup("kipf", model="mlp"), ("55.1", "46.5", "71.4")),
            (N_("Label propagation"), make_setup(model="label-propagation"), ("68.0", "45.3", "63.0")),
            ("Node2Vec", make_setup(model="node2vec"), ("67.2", "43.2", "65.3")),
            ("SGC", make_setup("sgc", weight_decay=sgc_decay), ("81.0", "71.9", "78.9")),
            ("GCN", make_setup("kipf"), ("81.5", "70.3", "79.0")),
        ]
        yield Trial(N_("Largest class"), column, Setup(), dataset, is_baseline=True)
        for row, setup, results in rows:
            yield Trial(row, column, setup, dataset, published=results[i])


def _operator_trials() -> Iterator[Trial]:
    columns = {N_("With self-loops"): True, N_("Without"): False}
    for column, self_loops in columns.items():
        for norm in NORMALISATIONS:
            yield Trial(norm, column, Setup(norm=norm, self_loops=self_loops))


def _depth_trials() -> Iterator[Trial]:
    setups = {N_("Plain GCN"): _PLAIN, N_("Plain, no dropout"): _NO_DROPOUT}
    for name, remedy in REMEDIES.items():
        norm = "row" if name == "pairnorm" else "sym"
        setups[remedy.title] = make_setup("deep", remedy=name, norm=norm)
    setups["GCNII"] = make_setup("gcnii")

    results_by_depth = {
        N_("Plain GCN"): ("81.1", "80.4", "69.5", "64.9", "60.3", "28.7"),
        N_("Residual"): ("", "78.8", "75.6", "72.2", "76.6", "61.1"),
        N_("Jumping knowledge"): ("", "80.2", "80.7", "80.2", "81.1", "71.5"),
        "GCNII": ("82.2", "82.6", "84.2", "84.6", "85.4", "85.5"),
    }
    for i, depth in enumerate(_DEPTHS):
        for row, setup in setups.items():
            published = results_by_depth[row][i] if row in results_by_depth else ""
            yield Trial(row, str(depth), replace(setup, layers=depth), published=published)


def _block_model_trials(column: str, blocks: BlockModel) -> Iterator[Trial]:
    models = _BASIC_MODELS | {"GraphSAGE": "sage"}
    for row, model in models.items():
        yield Trial(row, column, Setup(model=model), "blocks", blocks=blocks)


def _degree_trials() -> Iterator[Trial]:
    for spread in (0, 0.5, 1, 1.5, 2):
        yield from _block_model_trials(f"{spread:g}", BlockModel(homophily=0.7, degree_spread=spread))


def _homophily_trials() -> Iterator[Trial]:
    for homophily in (0.9, 0.75, 0.6, 0.45, 0.3, 0.15, 0):
        yield from _block_model_trials(f"{homophily:g}", BlockModel(homophily))


def _molecule_trials() -> Iterator[Trial]:
    rows = [
        (N_("GCN, sum pooling"), "gcn", "sum", "85.6 ± 5.8"),
        (N_("GCN, mean pooling"), "gcn", "mean", ""),
        (N_("GIN, sum pooling"), "gin", "sum", "89.4 ± 5.6"),
        (N_("GIN, mean pooling"), "gin", "mean", ""),
    ]
    for row, model, pooling, published in rows:
        setup = replace(TASK_RECIPES["molecules"], model=model, pooling=pooling)
        yield Trial(row, "MUTAG", setup, "mutag", published, task="molecules")
    yield Trial(N_("Larger class"), "MUTAG", Setup(), "mutag", task="molecules", is_baseline=True)


_BLOCK_MODEL_KEY = N_(
    "The MLP ignores the edges, Sum-GNN adds up the neighbours, and the GCN normalises that sum. "
    "GraphSAGE keeps a node's own features apart from its neighbours' mean."
)
_BLOCK_MODEL_PROTOCOL = N_(
    "Each column is one generated graph of 2,000 nodes in four classes, with a mean degree near 8 and "
    "noisy features. The models learn from the labels of a fifth of the nodes, with the recipe "
    "“tutorial”."
)

EXPERIMENTS = {
    "models": Experiment(
        title=N_("MLP against GCN"),
        key=N_("Sum-GNN is a GCN without normalisation."),
        limitation=N_(
            "This does not show that edges always help. In these graphs most edges join nodes of the "
            "same class, and no model was tuned."
        ),
        protocol=(
            N_(
                "Each model has 2 layers and 16 hidden units, and takes 101 steps of Adam (the recipe "
                "“tutorial”). Cora has its public split. Facebook is split by node id, and has either all "
                "its 4,714 features or 128 that an SVD makes from them."
            ),
        ),
        trials=tuple(_model_trials()),
        seeds=100,
        source=N_(
            "The tutorial 图神经网络实战 7, after chapter 6 of Labonne's "
            "Hands-On Graph Neural Networks Using Python"
        ),
        differences=N_("It does not say how its 128 Facebook features were made, so ours are not the same."),
    ),
    "baselines": Experiment(
        title=N_("Baselines"),
        key=N_(
            "The MLP uses only the features, label propagation and Node2Vec only the edges, and SGC and the "
            "GCN both."
        ),
        limitation=N_(
            "This does not show how the methods rank on other graphs. These are citation networks with high "
            "homophily and one fixed split each, and the baselines were tuned only a little."
        ),
        protocol=(
            N_(
                "The splits are the public ones. The MLP and the GCN have the recipe “kipf”, and each "
                "baseline its own, chosen by validation accuracy. SGC's weight decay was chosen for each "
                "graph. Node2Vec has p = q = 1, which is DeepWalk. Label propagation uses no random numbers."
            ),
            N_(
                "A time is that of one seed's training, with all walks and smoothing. Seeds of the MLP, SGC "
                "and the GCN train side by side, and share their time equally."
            ),
        ),
        trials=tuple(_baseline_trials()),
        seeds=10,
        source=N_("Kipf and Welling 2017, Tables 2 and 3, and for SGC its authors' repository"),
        differences=N_(
            "Their label propagation is another variant, and the figure beside Node2Vec is that of DeepWalk."
        ),
        measures_time=True,
    ),
    "propagation": Experiment(
        title=N_("Layer rules"),
        key=N_("The rows simplify a Chebyshev filter of degree K step by step."),
        limitation=N_(
            "This does not show which rule is best on other kinds of graph. These are all citation "
            "networks, with one fixed split each."
        ),
        protocol=(
            N_(
                "Each model has 2 layers, 16 hidden units and dropout of 0.5, and takes up to 200 steps "
                "with early stopping (the recipe “kipf”). The splits are the public ones."
            ),
        ),
        trials=tuple(_propagation_trials()),
        seeds=20,
        source=N_("Kipf and Welling 2017, Table 3"),
        differences=N_("Their figures are means of 100 seeds."),
    ),
    "operators": Experiment(
        title=N_("Normalisation"),
        key=N_(
            "Each message is divided by nothing (sum), the receiver's degree (row), the sender's (col), "
            "their product (both) or its square root (sym)."
        ),
        limitation=N_(
            "This does not show what happens in deeper models or on other graphs. It tests two layers "
            "on Cora, with the same learning rate for all."
        ),
        protocol=(
            N_(
                "All models train on Cora's public split with the recipe “tutorial”. Only the matrix Â "
                "differs."
            ),
        ),
        trials=tuple(_operator_trials()),
        seeds=20,
    ),
    "depth": Experiment(
        title=N_("Depth"),
        key=N_(
            "A faded name in the legend is a hidden curve. A low Dirichlet energy means that neighbours' "
            "embeddings are alike."
        ),
        limitation=N_(
            "This does not show that over-smoothing is harmless on graphs that smooth faster than Cora, and "
            "it does not test every possible cause."
        ),
        protocol=(
            N_(
                "All models train on Cora's public split. They have 32 hidden units and dropout of 0.5, and "
                "the best of 400 steps by validation accuracy is tested (the recipe “deep”). PairNorm uses "
                "row normalisation, and GCNII its authors' recipe. The energy is that of the last hidden "
                "layer, under the model's own Â."
            ),
            N_(
                "Each test of the cause changes one thing in the plain GCN. He initialisation multiplies "
                "the hidden layers' random weights by √2, and identity initialisation starts them at W = I. "
                "The MLP has two layers and the recipe “tutorial”. The gradient is the norm for the first "
                "layer's weights in the first step, as the median over the seeds."
            ),
        ),
        trials=tuple(_depth_trials()),
        seeds=3,
        axis=N_("Layers"),
        source=N_("Chen et al. 2020, Table 3, and for Residual the DropEdge repository's ResGCN"),
        differences=N_("Those were tuned for each depth, and ours use one recipe throughout."),
        measures_energy=True,
        ablation_depths=_DEPTHS,
        hidden_rows=(N_("Plain, no dropout"), N_("Initial residual"), "DropEdge"),
    ),
    "degrees": Experiment(
        title=N_("Degrees"),
        key=_BLOCK_MODEL_KEY,
        limitation=N_(
            "This does not show how much the result varies between graphs: each value of σ has one "
            "generated graph, and only the seeds of the models change."
        ),
        protocol=(
            _BLOCK_MODEL_PROTOCOL,
            N_(
                "The homophily is 0.7. The degrees are log-normal with spread σ: at 0 they are nearly "
                "equal, and at 2 a few hubs have very many neighbours."
            ),
        ),
        trials=tuple(_degree_trials()),
        seeds=10,
        axis=N_("Spread σ of the degrees"),
    ),
    "homophily": Experiment(
        title=N_("Homophily"),
        key=_BLOCK_MODEL_KEY,
        limitation=N_(
            "This does not give a threshold for every graph. It comes from generated graphs with four "
            "classes, and other features or degrees would move it."
        ),
        protocol=(
            _BLOCK_MODEL_PROTOCOL,
            N_(
                "Homophily is the share of edges that join nodes of the same class. At 0.25 the edges say "
                "nothing about the classes, and below that the graph is heterophilous."
            ),
        ),
        trials=tuple(_homophily_trials()),
        seeds=10,
        axis=N_("Homophily"),
    ),
    "links": Experiment(
        title=N_("Links"),
        key=N_("Guessing would score 50%."),
        limitation=N_(
            "This does not show how much of the difference comes from the GCN: it also sees each "
            "paper's words, and the count of common neighbours does not."
        ),
        protocol=(
            N_(
                "Each seed hides a different set of Cora's edges: 5% for validation and 10% for the test, "
                "each with as many unlinked pairs. The auto-encoder is a GCN with layers of width 32 and "
                "16, trained for 200 steps."
            ),
        ),
        trials=(
            Trial(N_("Graph auto-encoder"), "Cora", TASK_RECIPES["links"], published="91.0", task="links"),
            Trial(N_("Common neighbours"), "Cora", Setup(), task="links", is_baseline=True),
        ),
        seeds=10,
        source=N_("Kipf and Welling 2016, Variational Graph Auto-Encoders, Table 1"),
        differences=N_("Their loss uses every unlinked pair at each step, and ours a new random sample."),
        metric=N_("Test AUC"),
    ),
    "molecules": Experiment(
        title=N_("Molecules"),
        key=N_("“Larger class” always guesses the more common class."),
        limitation=N_(
            "This does not rank GCN and GIN in general: MUTAG has only 188 molecules. The published models "
            "are deeper, and tuned on the folds that they report."
        ),
        protocol=(
            N_(
                "This is ten-fold cross-validation on MUTAG, and a seed's result is its accuracy over all "
                "ten test folds. Each model has three layers of width 32, trains on eight folds for 150 "
                "steps, and is tested after the last step. The validation fold is not used to choose "
                "anything."
            ),
        ),
        trials=tuple(_molecule_trials()),
        seeds=10,
        source=N_("Xu et al. 2019, Table 1, whose ± is over folds"),
    ),
}
