"""A language in which no message has a Latin letter, so that any that shows has bypassed the catalogue."""

import re
import string
from pathlib import Path

from babel.messages import Catalog

from scripts.catalogues import extract_messages, write_catalogue

#: Georgian, whose letters it borrows.
CODE = "ka"
_LETTERS = str.maketrans(
    string.ascii_letters, "".join(map(chr, [*range(0x10D0, 0x10EA), *range(0x10A0, 0x10BA)]))
)
#: Names, ids and mathematics, which are the same in every language.
_NAMES = """
    Cora CiteSeer PubMed Facebook GraphSAGE PyTorch PyG NumPy pyvis PowerPoint Beamer LaTeX GraphML Pajek
    English Explorer PairNorm DropEdge ReLU tanh softmax sigmoid dist diag torch Kipf Mermaid
    sum row col both sym mean max cpu tutorial kipf deep gcnii gat sgc karate club
"""
#: Cora's own classes.
_DATA = (
    "Case Based Genetic Algorithms Neural Networks Probabilistic Methods Reinforcement Learning Rule Theory"
)
_KEPT = {*_NAMES.split(), *_DATA.split()}


def pseudo(text):
    """Return the text in the pseudo-language. Placeholders and tags stay as they are."""
    parts = re.split(r"(\{[^{}]*\}|</?[a-z]+>)", text)
    parts[::2] = [part.translate(_LETTERS) for part in parts[::2]]
    return "".join(parts)


def write_pseudo_catalogue(folder):
    """Write the one file that adding a language takes."""
    catalogue = Catalog(CODE, fuzzy=False)
    for message in extract_messages():
        if message.id:
            text = tuple(map(pseudo, message.id)) if message.pluralizable else pseudo(message.id)
            catalogue.add(message.id, text, message.locations, context=message.context)
    write_catalogue(catalogue, Path(folder) / f"{CODE}.po")


def english(*texts, but=""):
    """Return the words that are neither translated nor names. A word that is cut short may be a name."""
    text = re.sub(
        r"<[^<>]*>|gcn-explorer [\w -]+|%\{[^}]*\}|\\(begin|end)\{\w+\}|\\[a-zA-Z]+|&\w+;|:material/\w+:",
        " ",
        " ".join(texts),
    )
    kept = _KEPT | {*but.split()}
    return {
        word
        for word, cut in re.findall(r"([A-Za-z]*[a-z]{3}[A-Za-z]*)(…?)", text)
        if not any(name == word or (cut and name.startswith(word)) for name in kept)
    }
