"""Decks such as lecturers make, drawn from a seed: any view of any graph, with more or less text."""

import random

from gcn_core import Graph
from gcn_core.graphs.node_data import with_labels
from gcn_core.lessons.catalogue import PAGES, Settings, view_title
from gcn_core.lessons.matrices.settings import LENSES
from gcn_core.lessons.message_passing.settings import REACH_MODES
from gcn_core.state.scenes import Deck, Scene

#: The settings that change which figures a view has, each with the values to choose from.
VARIANTS = {
    ("matrices", "operator"): [{}, {}, {"view": "derive"}, {"view": "compare"}],
    ("matrices", "filters"): [{"lens": lens} for lens in LENSES],
    ("message-passing", "reach"): [{"reach_mode": mode} for mode in REACH_MODES],
    ("limits", "squash"): [{}, {"best_shortcut": True}],
    ("train", "why"): [{}, {"node_lens": "attention", "model": "gat"}, {"node_lens": "new"}],
    ("depth", "watch"): [{}, {"shown_as": "strip"}, {"shown_as": "numbers"}],
    ("depth", "measure"): [{}, {"overlay": "theory"}, {"overlay": "loops"}],
    ("message-passing", "steps"): [{}, {}, {"aggregate": "attention"}, {"aggregate": "max", "update": "gru"}],
    ("train", "live"): [{}, {"model": "node2vec"}, {"model": "label-propagation"}],
}
NAMES = {
    "numbers": [str(number) for number in range(1, 35)],
    "letters": [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ", *"abcdefgh"],
    "long": [
        f"{first} {last}"
        for last in ("Okonkwo", "Van der Meer", "Li", "Fitzgerald-Moreau", "Schmidt")
        for first in ("Ada", "Maximilian", "Priyanka", "Jo", "Wolfgang", "Guadalupe", "Tom")
    ],
    "chinese": [
        family + given for given in ("宝玉", "黛玉", "明", "熙凤", "小龙女") for family in "贾林薛王史李张"
    ],
}
_CLASSES = (["a", "b"], ["Mathematics", "Computer science", "Natural history"], ["计算机学院", "数学系"])
_SENTENCE = "Each node averages what its neighbours send, so that nearby nodes grow alike. "
FOUR_LINES = "Collect messages\n\nWeight them\n\nSum them\n\nThen update"
_TEXTS = ("", "", "", "Look at the hub.", FOUR_LINES, FOUR_LINES, _SENTENCE * 2, _SENTENCE * 5)


def _views():
    for page, spec in PAGES.items():
        for name in spec.views:
            # The forms have no figure, and the race is timed.
            if name not in ("load", "save", "race"):
                yield page, name


VIEWS = list(_views())


def random_graph(rng):
    """Return a connected graph of 3 to 34 nodes, most often a small one."""
    n = rng.choice([3, 4, 5, 5, 6, 7, 8, 10, 12, 16, 22, 34])
    names = NAMES[rng.choice(list(NAMES))][:n]
    pairs = {(rng.randrange(node), node) for node in range(1, n)}
    pairs |= {tuple(sorted(rng.sample(range(n), 2))) for _ in range(n // 2 + 1)}
    weights = rng.choice([[1], [1], [1], [0.5, 1, 2, 3.25]])
    edges = [(names[a], names[b], rng.choice(weights)) for a, b in sorted(pairs)]
    graph = Graph.from_edges(edges, nodes=names, directed=rng.random() < 0.25)
    classes = rng.choice(_CLASSES)
    return with_labels(graph, [classes[node % len(classes)] for node in range(n)])


def random_scene(rng, views=VIEWS):
    page, name = rng.choice(views)
    if page == "experiments" and rng.random() < 0.7:  # They have many views, and none uses the graph.
        return random_scene(rng, views)
    source = rng.choice(["own"] * 8 + ["karate", "cora"])
    own = random_graph(rng) if source == "own" else None
    changes = {"view": name, "norm": rng.choice(["sym", "sym", "row", "sum"])}
    if own and rng.random() < 0.4:
        changes["node"] = rng.choice(own.ids)
    changes |= rng.choice(VARIANTS.get((page, name), [{}]))
    settings = Settings(graph=source, steps=6).with_changes(changes)
    words = {"text": rng.choice(_TEXTS)}
    if rng.random() < 0.25:
        words |= {"question": "What do you expect to see here?", "afterword": _SENTENCE}
    return Scene(page, settings, own, title=view_title(page, settings), **words)


def random_deck(seed, n_scenes=5, views=VIEWS):
    rng = random.Random(seed)
    return Deck("", tuple(random_scene(rng, views) for _ in range(n_scenes)))


def five_scene_deck(with_text="message-passing"):
    """Return the opening views of five pages on a small drawn graph. One of them has four short lines."""
    graph = Graph.from_edges([("1", "2"), ("1", "3"), ("2", "3"), ("3", "4"), ("4", "5")])
    settings = Settings(graph="own")
    scenes = [
        Scene(page, settings, graph, title=view_title(page, settings), text=FOUR_LINES * (page == with_text))
        for page in ("graph", "message-passing", "matrices", "model", "depth")
    ]
    return Deck("", tuple(scenes))
