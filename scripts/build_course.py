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
BARBELL: dict[str, Any] = {"graph": "barbell", "size": 10}
CITED_PAPERS = [load_built_in("cora").ids.index(name) for name in ("1110515", "1107062")]

STEPS = (
    step(
        "What is a graph?",
        step_id="e25f3282",
        task="hub",
        text=(
            "A graph is a set of things and the links between them, such as people and their friendships, or "
            "papers and their citations.\n\n"
            "The things are called nodes and are drawn as circles. The links are called edges and are drawn "
            "as lines. Two nodes that share an edge are neighbours."
        ),
        afterword="The number of neighbours that a node has is called its degree.",
        settings={"norm": "sum", "loops": False, **SIX_NODES},
    ),
    step(
        "The adjacency matrix",
        step_id="a821140a",
        task="join",
        text=(
            "A graph can be written as a table with a row and a column for each node. This table is called "
            "the adjacency matrix, A. An entry is 1 if an edge joins the two nodes, and 0 if not.\n\n"
            "Each node's row therefore adds up to its degree. The degree matrix D has these degrees on its "
            "diagonal."
        ),
        settings={"node": "2", "sender": "3", **FOUR_NODES},
    ),
    step(
        "Message passing",
        step_id="3a4decd0",
        task="gather",
        text=(
            "The numbers that describe a node are called node features. Here each node has just one.\n\n"
            "Every node sends its number to each of its neighbours as a message, and then replaces its own "
            "number with the sum of the messages that it receives. This is called message passing, and "
            "combining the messages is called aggregation."
        ),
        afterword=(
            "You have just computed one entry of a matrix product. The column H holds the features. The "
            "matrix Â (“A hat”) says who receives from whom, and for now it is simply A. The outlined row "
            "times the column gives your sum."
        ),
        settings={"node": "B", "norm": "sum", "loops": False, **SIX_NODES},
    ),
    step(
        "Self-loops",
        step_id="ea2beb40",
        task="gather",
        text=(
            "That sum has a flaw: it leaves out the node's own number. So we give every node an edge to "
            "itself, which is called a self-loop.\n\n"
            "The adjacency matrix becomes Ã = A + I (“A tilde”), with ones on its diagonal. Every degree "
            "grows by 1, and D̃ is the degree matrix with these new degrees."
        ),
        settings={"node": "E", "norm": "sum", **SIX_NODES},
    ),
    step(
        "Hubs dominate a sum",
        step_id="2068f076",
        task="changes",
        text=(
            "All nodes update at the same moment. Each one replaces its number with the sum of its own "
            "number and its neighbours' numbers."
        ),
        afterword=(
            "A node with many neighbours is called a hub. Its sum says more about how many neighbours it has "
            "than about their features."
        ),
        settings={"norm": "sum", **SIX_NODES},
    ),
    step(
        "Stacking layers",
        step_id="c7b8ff69",
        task="growth",
        text=(
            "One round of message passing is called a layer. Each further layer multiplies H by Â again.\n\n"
            "This Â only adds up messages, so we call it “sum”. The column Σ beside it shows the sum of each "
            "row, which is what that node receives if every node holds 1. The sums of the columns are below "
            "it."
        ),
        afterword=(
            "The curve shows the typical size of the numbers. Its scale is logarithmic, so a straight line "
            "means that every layer multiplies them by the same factor. We can prevent such growth by "
            "dividing by the degrees, which is called normalisation."
        ),
        settings={"norm": "sum", **FOUR_NODES},
    ),
    step(
        "Row normalisation: the mean",
        step_id="0319863e",
        task="entry",
        text=(
            "In Â, the row is the node that receives a message, and the column is the node that sends it. "
            "The message is multiplied by that entry.\n\n"
            "To take the mean instead of the sum, divide each row of Ã by the degree of its node, counting "
            "the self-loop. This is row normalisation, or “row”: Â = D̃⁻¹Ã."
        ),
        afterword="Every row now adds up to 1, so no number can grow beyond the largest one at the start.",
        settings={"norm": "row", "node": "1", "sender": "2", **FOUR_NODES},
    ),
    step(
        "Column normalisation",
        step_id="16b5b19c",
        task="entry",
        text=(
            "The mean treats all senders equally. But a message from someone who writes to everyone says "
            "little about you.\n\n"
            "So we can let each node split its message among all its receivers, by dividing each column of Ã "
            "by the degree of its node. This is column normalisation, or “col”: Â = ÃD̃⁻¹."
        ),
        settings={"norm": "col", "node": "1", "sender": "3", **FOUR_NODES},
    ),
    step(
        "Why not divide by both?",
        step_id="cdf94bed",
        task="growth",
        text=(
            "Row normalisation stops a hub from receiving too much. Column normalisation stops it from "
            "having too much influence on others. So why not divide each entry by both degrees, the "
            "receiver's and the sender's? We call this “both”: Â = D̃⁻¹ÃD̃⁻¹.\n\n"
            "Look at the sums of its rows before you answer."
        ),
        afterword="The curves compare the four choices of Â that you have seen so far.",
        settings={"norm": "both", **FOUR_NODES},
    ),
    step(
        "Symmetric normalisation",
        step_id="8029cc49",
        task="entry",
        text=(
            "Dividing by both degrees goes too far, so we divide by the square root of each. Every entry of "
            "Ã is divided by √(receiver's degree × sender's degree), counting the self-loops. The numbers "
            "then neither explode nor fade away.\n\n"
            "This treats both ends of an edge equally. It is symmetric normalisation, or “sym”."
        ),
        afterword=(
            "A model whose layers use this Â is called a graph convolutional network, or GCN. A convolution "
            "is a weighted sum over neighbours, as when blurring an image mixes each pixel with those around "
            "it."
        ),
        settings={"node": "1", "sender": "2", **FOUR_NODES},
    ),
    step(
        "Which neighbour counts most?",
        step_id="addb1afb",
        task="loudest",
        text=(
            "With symmetric normalisation, the messages to a node do not all count equally, because each is "
            "also divided by the square root of its sender's degree."
        ),
        afterword="The fewer neighbours a sender has, the more its message counts.",
        settings={"node": "A", **SIX_NODES},
    ),
    step(
        "One entry for each message",
        step_id="800d101a",
        task="products",
        text=(
            "A program could loop over the edges and send the messages one by one. The matrix product ÂH "
            "does the same work in a single operation, and much faster.\n\n"
            "It needs only the entries of Â that are not 0. There is one for each message, including each "
            "node's message to itself."
        ),
        afterword=(
            "In a large graph nearly all entries are 0. A matrix that stores only the others is called a "
            "sparse matrix."
        ),
        settings=SIX_NODES,
    ),
    step(
        "A complete GCN layer",
        step_id="b55327d8",
        task="output",
        text=(
            "A node usually has several features, which form its row of the matrix X. The table shows how "
            "one node aggregates the rows of its senders j into a row a. We use the mean, to keep the "
            "numbers simple.\n\n"
            "Next, a is multiplied by a weight matrix W, which all nodes share. Last comes a function that "
            "is called the activation. Ours is ReLU, which turns negative numbers into 0."
        ),
        afterword=(
            "For all nodes at once, the layer is ReLU(ÂXW). This is called a graph convolution, and a node's "
            "new row is called its embedding."
        ),
        settings={"node": "1", **WORKED_EXAMPLE},
    ),
    step(
        "The receptive field",
        step_id="9c2d3f9e",
        task="reach",
        text=(
            "In the second layer, a node receives messages from neighbours that have already aggregated "
            "their own neighbours. So each layer reaches one edge, or one hop, further.\n\n"
            "The set of nodes whose features can affect a node's embedding is called its receptive field."
        ),
        afterword=(
            "The tree shows the same computation layer by layer. The features H⁽⁰⁾ are at the bottom. Above "
            "them are the embeddings after one layer, H⁽¹⁾, and after two."
        ),
        settings={"node": "D", **SIX_NODES},
    ),
    step(
        "Node classification",
        step_id="8a6bd242",
        task="surest",
        text=(
            "Predicting the category, or class, of each node is called node classification. Read the "
            "matrices from left to right. They show two layers, with the weights W⁰ and W¹ (these are names, "
            "not powers).\n\n"
            "The first layer gives Z⁰ and, after ReLU, the embeddings H. The second gives Z¹, a score for "
            "each class. A function called softmax turns each row of scores into probabilities, P."
        ),
        afterword=(
            "The weights have not been trained yet, so the predictions may be poor. Click any number to see "
            "how it is computed."
        ),
        settings=WORKED_EXAMPLE,
    ),
    step(
        "Labels and the loss",
        step_id="20b6205e",
        task="loss",
        text=(
            "For some nodes we know the true class, which is called the label (column Y). The GCN learns "
            "from these training nodes, which have thick rings.\n\n"
            "The error at such a node is called its loss. We use the cross-entropy, −ln p, where p is the "
            "probability that P gives to the node's label. The smaller p is, the larger the loss. The dots "
            "above P show each column's class."
        ),
        afterword=(
            "The loss L of the whole model is the mean over the training nodes. Training means finding "
            "weights that make L small."
        ),
        settings=WORKED_EXAMPLE,
    ),
    step(
        "Backpropagation",
        step_id="e498b200",
        task="gradient",
        text=(
            "How fast L changes when a number changes is called its gradient. We write ∂H for the gradients "
            "of the entries of H.\n\n"
            "Gradients are computed from the loss back to the first layer, which is called backpropagation. "
            "They start at the training nodes and flow back to every node that sent one of them a message. "
            "That node's row of ∂H is then not 0."
        ),
        afterword=(
            "A training step subtracts from each weight its gradient times the learning rate η. Press “Run "
            "50 steps”, and watch L fall."
        ),
        own=ONE_LABEL,
        settings={"graph": "own", "norm": "row", **Settings(**WORKED_EXAMPLE).typed_weights()},
    ),
    step(
        "A real graph: Cora",
        step_id="44e8d904",
        task="mean-degree",
        text=(
            "In the Cora data set, each node is a scientific paper and each edge is a citation. A paper's "
            "features say which words it contains. Its class, shown by its colour, is its topic.\n\n"
            "The chart counts how many papers have each degree, on a logarithmic scale."
        ),
        settings={"graph": "cora"},
    ),
    step(
        "Do the edges help?",
        step_id="b2e33f75",
        task="winner",
        text=(
            "Three models will train on a few of Cora's labels. The first ignores the edges, and is called "
            "an MLP (multi-layer perceptron). Sum-GNN adds up its neighbours without normalisation. The "
            "third is the GCN.\n\n"
            "Accuracy is the share of nodes that are classified correctly. Some labels are held back to "
            "check progress, which is called validation. Others, the test nodes, give the final score."
        ),
        afterword=(
            "The graph shows part of Cora, coloured by the GCN's predictions, with crosses on its mistakes. "
            "In the scatter plot, papers with similar embeddings lie close together."
        ),
        settings={"graph": "cora", "baselines": True},
    ),
    step(
        "Can there be too many layers?",
        step_id="ceb2b10f",
        task="limit",
        text=(
            "If two layers help, perhaps many layers help more. To find out, we leave out the weights and go "
            "back to one number for each node. In each round, every node takes the mean of its own number "
            "and its neighbours' numbers, just as one layer does."
        ),
        afterword=(
            "When many layers make the embeddings nearly identical, this is called over-smoothing. No choice "
            "of weights can tell nodes apart once they hold the same numbers."
        ),
        settings={"graph": "circles"},
    ),
    step(
        "Messages need a path",
        step_id="99c72b63",
        task="cut",
        text=(
            "Messages travel only along edges. With enough layers, they reach every node that a path of "
            "edges leads to. The fewer edges there are between two groups of nodes, the longer the groups "
            "stay different."
        ),
        settings={"graph": "circles"},
    ),
    step(
        "A GCN with sixteen layers",
        step_id="5efcabcb",
        task="accuracy",
        text=(
            "This is the two-layer GCN on Cora again. Next we give it sixteen layers and train it in the "
            "same way. Each paper's receptive field then covers far more of the graph."
        ),
        afterword=(
            "Over-smoothing is not the only risk of depth. The gradient can also shrink in each layer on its "
            "way back, until the first layers hardly learn. This is called vanishing gradients. Check "
            "whether the accuracy on the training nodes still reaches 100%."
        ),
        reveal={"layers": 16},
        settings={"graph": "cora", "pace": "full"},
    ),
    step(
        "Jumping knowledge",
        step_id="4eebd0a8",
        task="accuracy",
        text=(
            "This is the sixteen-layer GCN. Next we let its prediction use the embeddings from every layer, "
            "instead of only those from the last. This technique is called jumping knowledge."
        ),
        afterword=(
            "The early layers are barely smoothed, and the gradient now reaches them directly.\n\n"
            "You have now seen a whole GCN: Â mixes neighbours, W mixes features, ReLU(ÂXW) is one layer, "
            "and backpropagation improves W. The next five steps ask why it works, what its limits are, and "
            "what else it can do."
        ),
        reveal={"train_remedy": "jumping"},
        settings={"graph": "cora", "pace": "full", "layers": 16},
    ),
    step(
        "Why is it a convolution?",
        step_id="065da361",
        task="response",
        text=(
            "One number on each node makes a signal. As a sound is a sum of pure tones, a signal is a sum of "
            "basic patterns. These are the eigenvectors of I − Â, which is called the Laplacian.\n\n"
            "Each pattern has a frequency λ, from 0 if neighbours agree up to 2 if they are opposite. One "
            "layer multiplies the pattern by 1 − λ."
        ),
        afterword=(
            "A convolution scales each frequency by its own factor. One that keeps low frequencies and "
            "weakens high ones is called a low-pass filter. That is why a few layers remove noise, while "
            "many cause over-smoothing."
        ),
        settings={"graph": "ring", "size": 16, "signal_noise": 1},
    ),
    step(
        "Does node order matter?",
        step_id="122e2512",
        task="shuffle",
        text=(
            "To write down A, we had to put the nodes in some order. The graph itself has no order, and a "
            "different one gives a different matrix.\n\n"
            "A matrix that reorders rows is called a permutation matrix. In this step P stands for such a "
            "matrix, and not for probabilities. PAPᵀ is A with its rows and columns in the new order."
        ),
        afterword=(
            "This property is called permutation equivariance. It holds because a layer treats every node in "
            "the same way, so one W works for graphs of any size and order."
        ),
        settings=SIX_NODES,
    ),
    step(
        "The Weisfeiler–Leman test",
        step_id="4bbc6d9c",
        task="apart",
        text=(
            "All nodes start with one colour. In each round, two nodes keep the same colour only if their "
            "neighbours' colours match. If the two graphs' colour counts ever differ, so do the graphs. This "
            "is called the Weisfeiler–Leman test, and no message passing can do better.\n\n"
            "The rule that combines messages is called the aggregator. The small plots try four: the sum, "
            "the mean, the maximum and the GCN's."
        ),
        afterword="A node learns what its neighbours hold, but not whether they are joined to each other.",
    ),
    step(
        "Link prediction",
        step_id="ca8b570e",
        task="links",
        text=(
            "Finding missing edges is called link prediction. We hide some of Cora's citations. A GCN then "
            "learns from the rest to give linked papers embeddings with a large dot product. This model is "
            "called a graph auto-encoder.\n\n"
            "The chance that it scores a hidden edge above an unlinked pair is called the AUC. Random "
            "guessing gives 50%."
        ),
        afterword=(
            "Counting common neighbours looks only two hops into the graph, and ignores the features. The "
            "embeddings also use each paper's words."
        ),
        settings={"graph": "cora", "pace": "full"},
    ),
    step(
        "Graph classification",
        step_id="1a586ef1",
        task="molecules",
        text=(
            "A molecule is a graph of atoms. Predicting one class for a whole graph, here whether it causes "
            "mutations, is called graph classification. After the last layer, the atoms' embeddings are "
            "summed into one vector, which is called pooling.\n\n"
            "The model is a graph isomorphism network (GIN). Each of its layers sums the neighbours and then "
            "applies a small MLP."
        ),
        afterword=(
            "Whether the task is about nodes, edges or whole graphs, message passing works in the same way. "
            "Only the use of the embeddings differs. The remaining steps are about using a GNN for real."
        ),
        settings={"pace": "full"},
    ),
    step(
        "Try something simpler first",
        step_id="5f0c21aa",
        task="accuracy",
        text=(
            "A GNN is worth its cost only if it beats simpler methods. One of them passes the training "
            "labels along the edges, round after round, and ignores the features. This is called label "
            "propagation.\n\n"
            "The picture shows the GCN. We now put that method in its place."
        ),
        afterword="The difference is what the GCN gains from the features, and from learning weights.",
        reveal={"model": "label-propagation"},
        settings={"graph": "cora", "pace": "full"},
    ),
    step(
        "Why this prediction?",
        step_id="8d37b6e4",
        task="strongest-edge",
        text=(
            "To see what a prediction rests on, remove one edge and run the trained model again. What the "
            "predicted class then loses in probability is that edge's effect.\n\n"
            "The colours show the true classes of the marked paper and of those around it."
        ),
        afterword="An edge with a negative effect holds the prediction back. Click any edge to remove it.",
        settings={"graph": "cora", "node": "189620"},
    ),
    step(
        "Weighing neighbours",
        step_id="c94e0b73",
        task="attention",
        text=(
            "A GCN weighs a neighbour by degrees alone. A graph attention network (GAT) learns to compute "
            "the weight from the two nodes' features, which is called attention.\n\n"
            "In this graph the nodes without a label are decoys. Their features are misleading, but one "
            "feature marks them."
        ),
        afterword="On Cora there are no decoys, and a plain mean does about as well as attention.",
        settings={"graph": "noisy-neighbours", "model": "gat"},
    ),
    step(
        "A new node",
        step_id="2b6a9f18",
        task="new-node",
        text=(
            "A GCN's weights belong to the features, and not to particular nodes. So a trained GCN can "
            "classify a paper that it has never seen, which is called inductive learning.\n\n"
            "The new paper, marked +, has the words of another paper, and as yet no citations."
        ),
        afterword="Messages flow both ways, so a new node also moves the predictions of its neighbours.",
        settings={"graph": "cora", "node": "1035", "new_edges": CITED_PAPERS},
    ),
    step(
        "Large graphs",
        step_id="a6c1f590",
        task="tree-size",
        text=(
            "On a large graph, a few hops from one node reach thousands of others. To bound the work, each "
            "node uses only a few of its neighbours, chosen at random. This is called neighbour sampling, "
            "and the most that a node takes is called the fan-out."
        ),
        afterword="That bound does not depend on the size of the graph, and so neither does the work.",
        settings={"first_fan_out": 4, "later_fan_out": 2},
    ),
    step(
        "A bottleneck",
        step_id="71e8d4c2",
        task="influence",
        text=(
            "After k layers, entry (i, j) of Âᵏ says how much node j can influence node i. It is a sum over "
            "all walks of k steps, of the product of the weights along each walk.\n\n"
            "Here all that passes between the two halves must cross one edge, so little of it arrives. This "
            "is called over-squashing. The picture stays at 0 layers until you answer."
        ),
        afterword="More layers reach further, but they cannot widen the bottleneck.",
        settings=BARBELL,
    ),
    step(
        "A shortcut has a price",
        step_id="e03a57bd",
        task="shortcut",
        text=(
            "One remedy is to add an edge across the bottleneck. Think of each edge as a resistor: the "
            "resistance between two nodes is then called the effective resistance, and a shortcut lowers "
            "it.\n\n"
            "But a shortcut also changes how fast the whole graph mixes."
        ),
        afterword=(
            "Over-squashing is too little mixing of far nodes, and over-smoothing too much mixing. Easing "
            "one often hastens the other. In the app, press End to explore on your own."
        ),
        settings={"shortcut_from": "1", "shortcut_to": "8", **BARBELL},
    ),
)


def main() -> None:
    """Write the course's deck file."""
    text = write_deck(Deck(SHIPPED_DECKS[COURSE_NAME], STEPS))
    (ASSETS / "lectures" / f"{COURSE_NAME}.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
