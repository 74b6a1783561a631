"""Write the course to assets/lectures. Run it after editing it here.

No text names a node or states a result, since a student may put another graph in a step's place.
"""

from dataclasses import replace
from typing import Any

from gcn_core.graphs.datasets import load_built_in
from gcn_core.graphs.node_data import with_labels
from gcn_core.lessons.catalogue import Settings
from gcn_core.paths import ASSETS
from gcn_core.state.deck_files import write_deck
from gcn_core.state.lectures import COURSE_NAME, SHIPPED_DECKS
from gcn_core.state.scenes import Deck, Scene


def step(step_id: str, title: str, task: str, text: str, after: str = "", **settings: Any) -> Scene:
    """The task brings the view. ``own`` and ``reveal`` are the scene's, and the rest are its settings.

    Students' progress goes by the id, so it must never change. A new step takes any text that is not in use.
    """
    own, reveal = settings.pop("own", None), settings.pop("reveal", {})
    scene = Scene(
        "home", Settings().with_changes(settings), own, title=title, reveal=reveal, text=text, afterword=after
    )
    return replace(scene.with_task(task), id=step_id)


FOUR: dict[str, Any] = {"graph": "four-node", "features": "number"}
SIX: dict[str, Any] = FOUR | {"graph": "six-node"}
WORKED: dict[str, Any] = {"graph": "worked", "norm": "row"}
ONE_LABEL = replace(with_labels(load_built_in("worked"), ["", "0", "", ""]), name="one label")

STEPS = (
    step(
        "e25f3282",
        "What is a graph?",
        "hub",
        "A graph is a set of things and the links between them: people and their friendships, or papers and "
        "their citations. The things are called nodes, and are drawn as circles. The links are called "
        "edges, and are drawn as lines. Two nodes that share an edge are neighbours.",
        "The number of a node's neighbours is called its degree.",
        norm="sum",
        loops=False,
        **SIX,
    ),
    step(
        "a821140a",
        "A graph is a matrix",
        "join",
        "The adjacency matrix A has a row and a column for each node. An entry is 1 where the two nodes are "
        "joined, and 0 where they are not.\n\nSo a node's row adds up to its degree. The matrix D holds the "
        "degrees on its diagonal.",
        node="2",
        sender="3",
        **FOUR,
    ),
    step(
        "3a4decd0",
        "Nodes pass messages",
        "gather",
        "Now each node holds a number, called its feature. It sends that to each neighbour, as a message. "
        "Every node then replaces its number by the sum of the messages that it got.",
        "This is a matrix product. The column H holds the numbers, and Â (“A hat”) says who adds up whom: "
        "for now, it is the adjacency matrix. The outlined row times the column is your sum.",
        node="B",
        norm="sum",
        loops=False,
        **SIX,
    ),
    step(
        "ea2beb40",
        "Do not forget yourself",
        "gather",
        "That sum has a flaw: a node's own number is not in it. So we give every node an edge to itself, a "
        "self-loop.\n\nThe adjacency matrix becomes Ã = A + I (“A tilde”), with ones on its diagonal. Each "
        "degree grows by 1, and D̃ is the diagonal matrix of the new degrees.",
        node="E",
        norm="sum",
        **SIX,
    ),
    step(
        "2068f076",
        "Popular nodes take over",
        "changes",
        "Every node adds up its own number and its neighbours', all at the same moment.",
        "A node with many neighbours is called a hub. Its sum says more about how many neighbours it has "
        "than about what they hold.",
        norm="sum",
        **SIX,
    ),
    step(
        "c7b8ff69",
        "Layer after layer",
        "growth",
        "Passing all messages once is called a layer. With several layers, H is multiplied by Â again and "
        "again.\n\nThis Â only adds, so we call it “sum”. Beside it, under Σ, stand the sums of its rows: "
        "what each node collects if every node holds 1. Below it stand the sums of its columns.",
        "The curve is the size of the numbers, averaged over the nodes. Its scale goes by powers of ten, so "
        "a straight line means growth by the same factor at each layer.",
        norm="sum",
        **FOUR,
    ),
    step(
        "0319863e",
        "First repair: take the mean",
        "entry",
        "In Â, a row is the node that receives, and a column is the node that sends. The entry is the "
        "factor by which that message is multiplied.\n\nTo take the mean in place of the sum, divide each "
        "row of Ã by the degree of its node, self-loop included. This Â = D̃⁻¹Ã is called “row”.",
        "Dividing by degrees like this is called normalising. Every row now adds up to 1, so no number can "
        "grow past the largest that was there.",
        norm="row",
        node="1",
        sender="2",
        **FOUR,
    ),
    step(
        "16b5b19c",
        "Second repair: share what you send",
        "entry",
        "The mean treats all senders alike. Yet a message from someone who writes to everyone says little "
        "about you.\n\nSo let each node share its message among all who receive it: divide each column of Ã "
        "by the degree of its node. This Â = ÃD̃⁻¹ is called “col”.",
        norm="col",
        node="1",
        sender="3",
        **FOUR,
    ),
    step(
        "cdf94bed",
        "Why not both?",
        "growth",
        "With “row”, a hub does not collect too much. With “col”, it is not heard too loudly. So why not "
        "divide each entry by both degrees, the receiver's and the sender's? This Â = D̃⁻¹ÃD̃⁻¹ is called "
        "“both”.\n\nLook at the sums of its rows.",
        "The curves compare the four matrices that you have met.",
        norm="both",
        **FOUR,
    ),
    step(
        "8029cc49",
        "The GCN's matrix",
        "entry",
        "Dividing by two degrees is too much, so divide by the square root of each. An entry of Ã is then "
        "divided by √(the receiver's degree × the sender's), self-loops included. Numbers now neither "
        "explode nor die away.\n\nThis Â treats both ends alike, and is called “sym”.",
        "This is the Â of a graph convolutional network, a GCN. A convolution is a sum over neighbours, as "
        "when a blurred picture mixes each pixel with those round it.",
        node="1",
        sender="2",
        **FOUR,
    ),
    step(
        "addb1afb",
        "Who is heard best?",
        "loudest",
        "Under “sym”, the messages to one node need not count the same, since each is also divided by the "
        "square root of its sender's degree.",
        "The fewer neighbours a sender has, the more its message counts.",
        node="A",
        **SIX,
    ),
    step(
        "800d101a",
        "One entry for each message",
        "products",
        "A program could loop over the edges and send each message by itself. The product ÂH does the same "
        "in one go, and far faster.\n\nIt needs only the entries of Â that are not 0: one for each message, "
        "a node's message to itself included.",
        "In a large graph nearly all entries are 0, and are never stored. Such a matrix is called sparse.",
        **SIX,
    ),
    step(
        "b55327d8",
        "A whole layer",
        "output",
        "A node usually has several features, so the column H becomes a matrix, called X at the start. "
        "Adding up one's messages is called gathering, and the table does it for one node, from each sender "
        "j. To keep the numbers simple, we go back to the mean.\n\nThe gathered row, a, is then multiplied "
        "by a matrix W, the same for all nodes. Last, a function called ReLU turns negative numbers into 0.",
        "For all nodes at once, a layer is ReLU(ÂXW). The entries of W are called weights, and a node's new "
        "row is its embedding.",
        node="1",
        **WORKED,
    ),
    step(
        "9c2d3f9e",
        "Two layers reach further",
        "reach",
        "In the second layer, a node hears from neighbours who have already heard from theirs. So each "
        "layer reaches one edge further. All the nodes that have gone into a node's embedding are its "
        "receptive field.",
        "The tree on the right unfolds this. At the bottom are the features, H⁽⁰⁾. Above them are the "
        "embeddings after one layer, H⁽¹⁾, and after two.",
        node="D",
        **SIX,
    ),
    step(
        "8a6bd242",
        "From features to a guess",
        "surest",
        "We want to sort nodes into kinds, called classes. Read the matrices from left to right: they are "
        "two layers, with the weights W⁰ and W¹. (Those are names, not powers.) The first makes Z⁰ and, "
        "after ReLU, the embeddings H.\n\nThe second makes Z¹, a score for each class. Softmax is a "
        "function that turns each row of scores into probabilities, P, with one column for each class.",
        "The weights start out arbitrary, so the guesses need not be good. Click any number to see how it "
        "comes about.",
        **WORKED,
    ),
    step(
        "20b6205e",
        "How bad is the guess?",
        "loss",
        "Of some nodes we know the true class: their label, in the column Y. The GCN will learn from those, "
        "which is called training. They are the training nodes, and have black rings.\n\nA training node's "
        "loss is −ln p, with ln the natural logarithm and p the probability in P of its label. The smaller "
        "p is, the larger the loss. The dots above P's columns are the classes' colours.",
        "The mean of these losses is called L. To learn is to find weights that make L small.",
        **WORKED,
    ),
    step(
        "e498b200",
        "Learning goes backward",
        "gradient",
        "A number's gradient says how fast L would grow if that number grew. It is written with a curly d: "
        "∂H holds the gradients of the entries of H, and so on.\n\nThey are found from right to left. The "
        "gradient starts at the training nodes, and goes back to every node that sent one of them a "
        "message. Such a node's row of ∂H is not 0.",
        "Training subtracts from each weight its gradient, times a small number η. Press Update for one "
        "such step, or Run 50 for fifty, and watch L at the top right.",
        graph="own",
        own=ONE_LABEL,
        norm="row",
        **Settings(**WORKED).typed_weights(),
    ),
    step(
        "44e8d904",
        "A real graph: Cora",
        "mean-degree",
        "In Cora, nodes are scientific papers, and an edge is a citation. A paper's features say which "
        "words it contains. Its class, shown by colour, is its topic.\n\nThe bars count the papers of each "
        "degree; every line of their scale is ten times the one below.",
        graph="cora",
    ),
    step(
        "b2e33f75",
        "Do the edges help?",
        "winner",
        "Three models will train on a few of Cora's labels. The one called MLP has the same layers, but "
        "ignores the edges. Sum-GNN gathers with “sum”, and the GCN with “sym”.\n\nAccuracy is the share of "
        "nodes that are guessed right. Two sets of nodes are kept out of training: validation nodes, to "
        "watch on the way, and test nodes, for the final mark.",
        "The middle is a part of Cora, coloured by the GCN's guesses, with crosses on its mistakes. On the "
        "right, papers with like embeddings lie close.",
        graph="cora",
        baselines=True,
    ),
    step(
        "ceb2b10f",
        "Can there be too many layers?",
        "limit",
        "If two layers help, perhaps many help more. Leave the weights aside, and go back to one number a "
        "node. Each round of Mix is one layer with the mean.",
        "When layers make the embeddings alike, that is called over-smoothing. No weights can tell apart "
        "nodes that hold the same numbers.",
        graph="circles",
    ),
    step(
        "99c72b63",
        "Stop the mixing",
        "cut",
        "Messages travel along edges and nowhere else. Given enough layers, they reach every node that a "
        "chain of edges leads to. The fewer edges join two groups, the longer the groups stay different.",
        graph="circles",
    ),
    step(
        "5efcabcb",
        "Sixteen layers",
        "accuracy",
        "This is the GCN on Cora again, with two layers. Next it gets sixteen, and is trained in the same "
        "way. Each paper then hears from far more of the graph.",
        "Over-smoothing is one reason why many layers can hurt. Another is that the gradient has to cross "
        "them all: see whether the dotted curve, of the training nodes, still reaches 100%.",
        graph="cora",
        pace="full",
        reveal={"layers": 16},
    ),
    step(
        "4eebd0a8",
        "Keep every layer",
        "accuracy",
        "Here are the sixteen layers. Next, the final guess may use the embeddings of every layer, and not "
        "only those of the last. This is called jumping knowledge.",
        "Early layers have not been smoothed much, and the gradient now reaches them directly.\n\nThat is a "
        "GCN: Â mixes neighbours, W mixes features, ReLU(ÂXW) is a layer, and the gradient of the loss "
        "improves W. The last five steps ask why it works, where it stops, and what else it can do.",
        graph="cora",
        pace="full",
        layers=16,
        reveal={"train_remedy": "jumping"},
    ),
    step(
        "065da361",
        "Why is it a convolution?",
        "response",
        "A number on each node is a signal. Like a sound, it is a sum of waves: slow ones, in which "
        "neighbours agree, and fast ones, in which they differ. A wave's frequency λ lies between 0 and "
        "2.\n\nÂ keeps each wave's shape, and multiplies it by 1 − λ.",
        "Scaling each frequency by a factor of its own is what a convolution does. Much of the noise is in "
        "the fast waves, so a few layers clean a signal. Many leave only the slowest wave.",
        graph="ring",
        size=16,
        signal_noise=1,
    ),
    step(
        "122e2512",
        "Does the order matter?",
        "shuffle",
        "To write down A, we had to put the nodes in some order. The graph itself has none, and another "
        "order gives another matrix.",
        "A layer does the same at every node, whatever its number. That is why one W serves graphs of any "
        "size and order.",
        **SIX,
    ),
    step(
        "4bbc6d9c",
        "What it cannot see",
        "apart",
        "Here are two graphs whose nodes all start alike. Each round splits a colour whose nodes do not all "
        "see the same colours around them. Layers can find out no more than these rounds do in the end, so "
        "graphs that keep the same counts of each colour look the same to them.",
        "This is colour refinement, or the Weisfeiler–Leman test. A node learns what its neighbours hold, "
        "but not whether they are neighbours of each other.",
    ),
    step(
        "ca8b570e",
        "Find the missing links",
        "links",
        "Embeddings can score pairs of nodes too. Some of Cora's citations are hidden, and a GCN learns to "
        "give joined papers embeddings that point the same way.\n\nThe AUC says how often a hidden edge then "
        "outscores a pair that is no edge. Guessing gives 50%.",
        "A count of common neighbours sees two hops of the graph, and no features. The embeddings also "
        "know each paper's words.",
        graph="cora",
        pace="full",
    ),
    step(
        "1a586ef1",
        "Classify a whole graph",
        "molecules",
        "A molecule is a graph of atoms. After the layers, the rows of its atoms are added into one, which "
        "is called pooling. From that row, the model guesses whether the molecule causes mutations.\n\nThe "
        "layers here are GIN's: a sum of neighbours, and then a small network.",
        "Nodes, pairs or whole graphs: the layers "
        "pass messages in the same way, and only the loss reads them differently. Press End to explore on "
        "your own.",
        pace="full",
    ),
)


def main() -> None:
    text = write_deck(Deck(SHIPPED_DECKS[COURSE_NAME], STEPS))
    (ASSETS / "lectures" / f"{COURSE_NAME}.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
