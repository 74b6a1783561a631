"""Write the course to assets/lectures. Run this script after editing it here.

No text names a node or states a result, since a student may put another graph in a step's place.
"""

from dataclasses import replace
from typing import Any

from gcn_core.graphs.datasets import load_built_in
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.node_data import with_labels
from gcn_core.lessons.catalogue import Settings
from gcn_core.paths import ASSETS
from gcn_core.state.deck_files import write_deck
from gcn_core.state.lectures import COURSE_NAME, SHIPPED_DECKS
from gcn_core.state.scenes import Deck, Scene


def step(
    title: str,
    *,
    step_id: str,
    task: str,
    text: str,
    afterword: str = "",
    own: Graph | None = None,
    reveal: dict[str, Any] | None = None,
    settings: dict[str, Any] | None = None,
) -> Scene:
    """Return a step of the course, on the page and view that its task brings.

    Students' progress refers to ``step_id``, so it must never change. A new step takes any id that is not in
    use. ``settings`` holds those that differ from their defaults. The rest are the fields of `Scene`.
    """
    scene = Scene(
        settings=Settings().with_changes(settings or {}),
        own=own,
        title=title,
        reveal=reveal or {},
        text=text,
        afterword=afterword,
        id=step_id,
    )
    return scene.with_task(task)


FOUR_NODES: dict[str, Any] = {"graph": "four-node", "features": "number"}
SIX_NODES: dict[str, Any] = FOUR_NODES | {"graph": "six-node"}
WORKED_EXAMPLE: dict[str, Any] = {"graph": "worked", "norm": "row"}
ONE_LABEL = replace(with_labels(load_built_in("worked"), ["", "0", "", ""]), name="one label")

STEPS = (
    step(
        "What is a graph?",
        step_id="e25f3282",
        task="hub",
        text=(
            "A graph is a set of things and the links between them: people and their friendships, or papers "
            "and their citations. The things are called nodes, and are drawn as circles. The links are "
            "called edges, and are drawn as lines. Two nodes that share an edge are neighbours."
        ),
        afterword="The number of a node's neighbours is called its degree.",
        settings={"norm": "sum", "loops": False, **SIX_NODES},
    ),
    step(
        "A graph is a matrix",
        step_id="a821140a",
        task="join",
        text=(
            "The adjacency matrix A has a row and a column for each node. An entry is 1 where the two nodes "
            "are joined, and 0 where they are not.\n\n"
            "So a node's row adds up to its degree. The matrix D holds the degrees on its diagonal."
        ),
        settings={"node": "2", "sender": "3", **FOUR_NODES},
    ),
    step(
        "Nodes pass messages",
        step_id="3a4decd0",
        task="gather",
        text=(
            "Now each node holds a number, called its feature. It sends that to each neighbour, as a "
            "message. Every node then replaces its number by the sum of the messages that it got."
        ),
        afterword=(
            "This is a matrix product. The column H holds the numbers, and Â (“A hat”) says who adds up "
            "whom: for now, it is the adjacency matrix. The outlined row times the column is your sum."
        ),
        settings={"node": "B", "norm": "sum", "loops": False, **SIX_NODES},
    ),
    step(
        "Do not forget yourself",
        step_id="ea2beb40",
        task="gather",
        text=(
            "That sum has a flaw: a node's own number is not in it. So we give every node an edge to itself, "
            "a self-loop.\n\n"
            "The adjacency matrix becomes Ã = A + I (“A tilde”), with ones on its diagonal. Each degree "
            "grows by 1, and D̃ is the diagonal matrix of the new degrees."
        ),
        settings={"node": "E", "norm": "sum", **SIX_NODES},
    ),
    step(
        "Popular nodes take over",
        step_id="2068f076",
        task="changes",
        text="Every node adds up its own number and its neighbours', all at the same moment.",
        afterword=(
            "A node with many neighbours is called a hub. Its sum says more about how many neighbours it has "
            "than about what they hold."
        ),
        settings={"norm": "sum", **SIX_NODES},
    ),
    step(
        "Layer after layer",
        step_id="c7b8ff69",
        task="growth",
        text=(
            "Passing all messages once is called a layer. With several layers, H is multiplied by Â again "
            "and again.\n\n"
            "This Â only adds, so we call it “sum”. Beside it, under Σ, stand the sums of its rows: what "
            "each node collects if every node holds 1. Below it stand the sums of its columns."
        ),
        afterword=(
            "The curve is the size of the numbers, averaged over the nodes. Its scale goes by powers of ten, "
            "so a straight line means growth by the same factor at each layer."
        ),
        settings={"norm": "sum", **FOUR_NODES},
    ),
    step(
        "First repair: take the mean",
        step_id="0319863e",
        task="entry",
        text=(
            "In Â, a row is the node that receives, and a column is the node that sends. The entry is the "
            "factor by which that message is multiplied.\n\n"
            "To take the mean in place of the sum, divide each row of Ã by the degree of its node, self-loop "
            "included. This Â = D̃⁻¹Ã is called “row”."
        ),
        afterword=(
            "Dividing by degrees like this is called normalising. Every row now adds up to 1, so no number "
            "can grow past the largest that was there."
        ),
        settings={"norm": "row", "node": "1", "sender": "2", **FOUR_NODES},
    ),
    step(
        "Second repair: share what you send",
        step_id="16b5b19c",
        task="entry",
        text=(
            "The mean treats all senders alike. Yet a message from someone who writes to everyone says "
            "little about you.\n\n"
            "So let each node share its message among all who receive it: divide each column of Ã by the "
            "degree of its node. This Â = ÃD̃⁻¹ is called “col”."
        ),
        settings={"norm": "col", "node": "1", "sender": "3", **FOUR_NODES},
    ),
    step(
        "Why not both?",
        step_id="cdf94bed",
        task="growth",
        text=(
            "With “row”, a hub does not collect too much. With “col”, it is not heard too loudly. So why not "
            "divide each entry by both degrees, the receiver's and the sender's? This Â = D̃⁻¹ÃD̃⁻¹ is "
            "called “both”.\n\n"
            "Look at the sums of its rows."
        ),
        afterword="The curves compare the four matrices that you have met.",
        settings={"norm": "both", **FOUR_NODES},
    ),
    step(
        "The GCN's matrix",
        step_id="8029cc49",
        task="entry",
        text=(
            "Dividing by two degrees is too much, so divide by the square root of each. An entry of Ã is "
            "then divided by √(the receiver's degree × the sender's), self-loops included. Numbers now "
            "neither explode nor die away.\n\n"
            "This Â treats both ends alike, and is called “sym”."
        ),
        afterword=(
            "This is the Â of a graph convolutional network, a GCN. A convolution is a sum over neighbours, "
            "as when a blurred picture mixes each pixel with those round it."
        ),
        settings={"node": "1", "sender": "2", **FOUR_NODES},
    ),
    step(
        "Who is heard best?",
        step_id="addb1afb",
        task="loudest",
        text=(
            "Under “sym”, the messages to one node need not count the same, since each is also divided by "
            "the square root of its sender's degree."
        ),
        afterword="The fewer neighbours a sender has, the more its message counts.",
        settings={"node": "A", **SIX_NODES},
    ),
    step(
        "One entry for each message",
        step_id="800d101a",
        task="products",
        text=(
            "A program could loop over the edges and send each message by itself. The product ÂH does the "
            "same in one go, and far faster.\n\n"
            "It needs only the entries of Â that are not 0: one for each message, a node's message to itself "
            "included."
        ),
        afterword=(
            "In a large graph nearly all entries are 0, and are never stored. Such a matrix is called sparse."
        ),
        settings=SIX_NODES,
    ),
    step(
        "A whole layer",
        step_id="b55327d8",
        task="output",
        text=(
            "A node usually has several features, so the column H becomes a matrix, called X at the start. "
            "Adding up one's messages is called gathering, and the table does it for one node, from each "
            "sender j. To keep the numbers simple, we go back to the mean.\n\n"
            "The gathered row, a, is then multiplied by a matrix W, the same for all nodes. Last, a function "
            "called ReLU turns negative numbers into 0."
        ),
        afterword=(
            "For all nodes at once, a layer is ReLU(ÂXW). The entries of W are called weights, and a node's "
            "new row is its embedding."
        ),
        settings={"node": "1", **WORKED_EXAMPLE},
    ),
    step(
        "Two layers reach further",
        step_id="9c2d3f9e",
        task="reach",
        text=(
            "In the second layer, a node hears from neighbours who have already heard from theirs. So each "
            "layer reaches one edge further. All the nodes that have gone into a node's embedding are its "
            "receptive field."
        ),
        afterword=(
            "The tree on the right unfolds this. At the bottom are the features, H⁽⁰⁾. Above them are the "
            "embeddings after one layer, H⁽¹⁾, and after two."
        ),
        settings={"node": "D", **SIX_NODES},
    ),
    step(
        "From features to a guess",
        step_id="8a6bd242",
        task="surest",
        text=(
            "We want to sort nodes into kinds, called classes. Read the matrices from left to right: they "
            "are two layers, with the weights W⁰ and W¹. (Those are names, not powers.) The first makes Z⁰ "
            "and, after ReLU, the embeddings H.\n\n"
            "The second makes Z¹, a score for each class. Softmax is a function that turns each row of "
            "scores into probabilities, P, with one column for each class."
        ),
        afterword=(
            "The weights start out arbitrary, so the guesses need not be good. Click any number to see how "
            "it comes about."
        ),
        settings=WORKED_EXAMPLE,
    ),
    step(
        "How bad is the guess?",
        step_id="20b6205e",
        task="loss",
        text=(
            "Of some nodes we know the true class: their label, in the column Y. The GCN will learn from "
            "those, which is called training. They are the training nodes, and have black rings.\n\n"
            "A training node's loss is −ln p, with ln the natural logarithm and p the probability in P of "
            "its label. The smaller p is, the larger the loss. The dots above P's columns are the classes' "
            "colours."
        ),
        afterword="The mean of these losses is called L. To learn is to find weights that make L small.",
        settings=WORKED_EXAMPLE,
    ),
    step(
        "Learning goes backward",
        step_id="e498b200",
        task="gradient",
        text=(
            "A number's gradient says how fast L would grow if that number grew. It is written with a curly "
            "d: ∂H holds the gradients of the entries of H, and so on.\n\n"
            "They are found from right to left. The gradient starts at the training nodes, and goes back to "
            "every node that sent one of them a message. Such a node's row of ∂H is not 0."
        ),
        afterword=(
            "Training subtracts from each weight its gradient, times a small number η. Press Update for one "
            "such step, or Run 50 for fifty, and watch L at the top right."
        ),
        own=ONE_LABEL,
        settings={"graph": "own", "norm": "row", **Settings(**WORKED_EXAMPLE).typed_weights()},
    ),
    step(
        "A real graph: Cora",
        step_id="44e8d904",
        task="mean-degree",
        text=(
            "In Cora, nodes are scientific papers, and an edge is a citation. A paper's features say which "
            "words it contains. Its class, shown by colour, is its topic.\n\n"
            "The bars count the papers of each degree; every line of their scale is ten times the one below."
        ),
        settings={"graph": "cora"},
    ),
    step(
        "Do the edges help?",
        step_id="b2e33f75",
        task="winner",
        text=(
            "Three models will train on a few of Cora's labels. The one called MLP has the same layers, but "
            "ignores the edges. Sum-GNN gathers with “sum”, and the GCN with “sym”.\n\n"
            "Accuracy is the share of nodes that are guessed right. Two sets of nodes are kept out of "
            "training: validation nodes, to watch on the way, and test nodes, for the final mark."
        ),
        afterword=(
            "The middle is a part of Cora, coloured by the GCN's guesses, with crosses on its mistakes. On "
            "the right, papers with like embeddings lie close."
        ),
        settings={"graph": "cora", "baselines": True},
    ),
    step(
        "Can there be too many layers?",
        step_id="ceb2b10f",
        task="limit",
        text=(
            "If two layers help, perhaps many help more. Leave the weights aside, and go back to one number "
            "a node. Each round of Mix is one layer with the mean."
        ),
        afterword=(
            "When layers make the embeddings alike, that is called over-smoothing. No weights can tell apart "
            "nodes that hold the same numbers."
        ),
        settings={"graph": "circles"},
    ),
    step(
        "Stop the mixing",
        step_id="99c72b63",
        task="cut",
        text=(
            "Messages travel along edges and nowhere else. Given enough layers, they reach every node that a "
            "chain of edges leads to. The fewer edges join two groups, the longer the groups stay different."
        ),
        settings={"graph": "circles"},
    ),
    step(
        "Sixteen layers",
        step_id="5efcabcb",
        task="accuracy",
        text=(
            "This is the GCN on Cora again, with two layers. Next it gets sixteen, and is trained in the "
            "same way. Each paper then hears from far more of the graph."
        ),
        afterword=(
            "Over-smoothing is one reason why many layers can hurt. Another is that the gradient has to "
            "cross them all: see whether the dotted curve, of the training nodes, still reaches 100%."
        ),
        reveal={"layers": 16},
        settings={"graph": "cora", "pace": "full"},
    ),
    step(
        "Keep every layer",
        step_id="4eebd0a8",
        task="accuracy",
        text=(
            "Here are the sixteen layers. Next, the final guess may use the embeddings of every layer, and "
            "not only those of the last. This is called jumping knowledge."
        ),
        afterword=(
            "Early layers have not been smoothed much, and the gradient now reaches them directly.\n\n"
            "That is a GCN: Â mixes neighbours, W mixes features, ReLU(ÂXW) is a layer, and the gradient of "
            "the loss improves W. The last five steps ask why it works, where it stops, and what else it can "
            "do."
        ),
        reveal={"train_remedy": "jumping"},
        settings={"graph": "cora", "pace": "full", "layers": 16},
    ),
    step(
        "Why is it a convolution?",
        step_id="065da361",
        task="response",
        text=(
            "A number on each node is a signal. Like a sound, it is a sum of waves: slow ones, in which "
            "neighbours agree, and fast ones, in which they differ. A wave's frequency λ lies between 0 and "
            "2.\n\n"
            "Â keeps each wave's shape, and multiplies it by 1 − λ."
        ),
        afterword=(
            "Scaling each frequency by a factor of its own is what a convolution does. Much of the noise is "
            "in the fast waves, so a few layers clean a signal. Many leave only the slowest wave."
        ),
        settings={"graph": "ring", "size": 16, "signal_noise": 1},
    ),
    step(
        "Does the order matter?",
        step_id="122e2512",
        task="shuffle",
        text=(
            "To write down A, we had to put the nodes in some order. The graph itself has none, and another "
            "order gives another matrix."
        ),
        afterword=(
            "A layer does the same at every node, whatever its number. That is why one W serves graphs of "
            "any size and order."
        ),
        settings=SIX_NODES,
    ),
    step(
        "What it cannot see",
        step_id="4bbc6d9c",
        task="apart",
        text=(
            "Here are two graphs whose nodes all start alike. Each round splits a colour whose nodes do not "
            "all see the same colours around them. Layers can find out no more than these rounds do in the "
            "end, so graphs that keep the same counts of each colour look the same to them."
        ),
        afterword=(
            "This is colour refinement, or the Weisfeiler–Leman test. A node learns what its neighbours "
            "hold, but not whether they are neighbours of each other."
        ),
    ),
    step(
        "Find the missing links",
        step_id="ca8b570e",
        task="links",
        text=(
            "Embeddings can score pairs of nodes too. Some of Cora's citations are hidden, and a GCN learns "
            "to give joined papers embeddings that point the same way.\n\n"
            "The AUC says how often a hidden edge then outscores a pair that is no edge. Guessing gives 50%."
        ),
        afterword=(
            "A count of common neighbours sees two hops of the graph, and no features. The embeddings also "
            "know each paper's words."
        ),
        settings={"graph": "cora", "pace": "full"},
    ),
    step(
        "Classify a whole graph",
        step_id="1a586ef1",
        task="molecules",
        text=(
            "A molecule is a graph of atoms. After the layers, the rows of its atoms are added into one, "
            "which is called pooling. From that row, the model guesses whether the molecule causes "
            "mutations.\n\n"
            "The layers here are GIN's: a sum of neighbours, and then a small network."
        ),
        afterword=(
            "Nodes, pairs or whole graphs: the layers pass messages in the same way, and only the loss reads "
            "them differently. Press End to explore on your own."
        ),
        settings={"pace": "full"},
    ),
)


def main() -> None:
    """Write the course's deck file."""
    text = write_deck(Deck(SHIPPED_DECKS[COURSE_NAME], STEPS))
    (ASSETS / "lectures" / f"{COURSE_NAME}.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
