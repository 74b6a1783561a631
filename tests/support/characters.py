"""Control characters, U+FFFE and halves of UTF-16 pairs, and graphs that hold them."""

import json
import re
from dataclasses import replace

from tests.files.readers.reading import read

#: The characters that no file can hold, each with the code that stands for it.
UNSAVABLE = {
    "\0": r"\u0000",
    "\x01": r"\u0001",
    "\r": r"\u000d",
    "\x1a": r"\u001a",
    "\ud800": r"\ud800",
    "\ufffe": r"\ufffe",
    "\uffff": r"\uffff",
}
#: These can be saved, and stay as they are.
INVISIBLE = "\t\n\x7f\x85\x9f\u2028"
EVERY_ODD_CHARACTER = "".join(UNSAVABLE) + INVISIBLE
NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def saved_with(character):
    """Return a saved graph with the character in every kind of text."""
    ids = [f"{letter}{character}z" for letter in "abcd"]
    nodes = [
        {
            "id": name,
            "class": f"c{character}{i % 2}",
            f"feature:f{character}1": i,
            f"attribute:k{character}1": f"v{character}{i}",
        }
        for i, name in enumerate(ids)
    ]
    edges = [[ids[0], ids[1]], [ids[1], ids[2]], [ids[2], ids[0]], [ids[2], ids[3]]]
    return {"directed": False, "graph": {"gcn_explorer_format": 1}, "nodes": nodes, "edges": edges}


def graph_with(character):
    return replace(read(json.dumps(saved_with(character))).graph, name=f"g{character}g")
