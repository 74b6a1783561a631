"""Convert LaTeX to MathML that ziamath draws as TeX would.

Each step mends a fault of latex2mathml or of ziamath.
"""

import re
import xml.etree.ElementTree as ET
from itertools import pairwise

#: Matches a command such as ``\big`` before a delimiter that the converter would print as its name.
_SIZE_BEFORE_COMMAND = re.compile(r"\\[bB]igg?[lr]?(?:(?=\\)|\.)")
#: Matches one letter in an alphabet where the converter gets single letters wrong, but not groups.
_SINGLE_LETTER = re.compile(r"(\\math(?:rm|sf))\{(\w)\}")
_CHARACTER_CODE = re.compile(r"&#x(\w+);")
#: Matches a command that is drawn wrongly: the first as a tilde, and the second as far too large a step back.
_MISDRAWN_COMMAND = re.compile(r"\\sim\b|\\!")
_REPLACEMENTS = {r"\sim": "∼", r"\!": "{}"}
#: Maps each alphabet of MathML to ziamath's own name for it.
_ALPHABETS = {
    "bold": "serif",
    "bold-italic": "serif",
    "double-struck": "double",
    "fraktur": "fraktur",
    "monospace": "mono",
    "sans-serif": "sans",
    "script": "script",
}
#: The accents that grow with what they stand over, and the characters that the font has them under.
_WIDE_ACCENTS = {"^": "\N{COMBINING CIRCUMFLEX ACCENT}", "~": "\N{COMBINING TILDE}"}
#: These join two things, and have a space on each side.
_BINARY_SIGNS = frozenset("∪∩∧∨⊂⊃⊊∖⊘•∼≜⟺⟹⧵")
_BINARY_SPACE = "0.2em"
_LARGE_OPERATORS = frozenset("∑∏⋃⋂⨁⨂⨀")
#: Maps the elements that set scripts beside a sign to those that set them under and over it.
_WITH_LIMITS = {"msub": "munder", "msubsup": "munderover"}


def drawable_mathml(latex: str, inline: bool) -> ET.Element:
    """Return a formula as MathML for ziamath."""
    from latex2mathml.converter import convert_to_element

    mathml = convert_to_element(_respell(latex), display="inline" if inline else "block")
    for element in mathml.iter():
        if element.text and element.text.startswith("&#x"):
            element.text = _CHARACTER_CODE.sub(lambda code: chr(int(code[1], 16)), element.text)
        _mend_element(element)
    for parent in mathml.iter():
        if not inline and parent.tag in _WITH_LIMITS and parent[0].text in _LARGE_OPERATORS:
            # ziamath draws both alike, but lets a wide index run into a bracket before it.
            parent.tag = _WITH_LIMITS[parent.tag]
        _limit_stretching(parent)
        _mark_negative_signs(parent)
    for accented in mathml.iter("mover"):
        _mend_accent(accented)
    return mathml


def _respell(latex: str) -> str:
    """Write the formula in the way that the converter understands."""
    latex = latex.replace("{aligned}", "{align*}")
    latex = _SIZE_BEFORE_COMMAND.sub("{}", latex)
    latex = _SINGLE_LETTER.sub(r"\1{{\2}}", latex)
    return _MISDRAWN_COMMAND.sub(lambda command: _REPLACEMENTS[command[0]], latex)


def _mend_element(element: ET.Element) -> None:
    if element.tag == "mrow" and not len(element):
        element.tag = "mspace"
    elif element.text and element.get("mathvariant") in _ALPHABETS:
        element.text = _in_alphabet(element.text, element.attrib.pop("mathvariant"))
    elif element.tag == "mtable":
        is_aligned = "columnspacing" in element.attrib
        element.attrib |= {"columnspacing": "0em" if is_aligned else "0.6em", "rowspacing": "0.3em"}
    elif element.tag in ("mi", "mo") and element.text in _BINARY_SIGNS:
        element.tag = "mo"
        element.attrib |= {"lspace": _BINARY_SPACE, "rspace": _BINARY_SPACE}


def _in_alphabet(text: str, alphabet: str) -> str:
    """Return Unicode's letters for this alphabet. Left to itself, ziamath would set most in italics."""
    from ziamath.styles import MathVariant, styledstr

    variant = MathVariant(_ALPHABETS[alphabet], bold="bold" in alphabet, italic="italic" in alphabet)
    return styledstr(text, variant)


def _limit_stretching(parent: ET.Element) -> None:
    r"""Let only those signs grow that TeX lets: after ``\left`` or ``\big``, round a matrix, and braces."""

    for number, sign in enumerate(parent):
        is_brace = parent.tag in ("mover", "munder") and number > 0
        is_fence = "fence" in sign.attrib or "minsize" in sign.attrib
        if sign.tag in ("mo", "mi") and not (is_fence or is_brace or _touches_table(parent, number)):
            sign.set("stretchy", "false")


def _touches_table(parent: ET.Element, index: int) -> bool:
    neighbours = parent[max(index - 1, 0) : index + 2]
    return any(element.tag == "mtable" for element in neighbours)


def _mark_negative_signs(parent: ET.Element) -> None:
    """Mark a minus after an operator as a sign, which has no space round it."""
    for before, sign in pairwise(parent):
        if sign.text == "−" and before.tag == "mo" and before.text not in (")", "]", "}", "|", "‖", "⟩"):
            sign.set("form", "prefix")


def _mend_accent(accented: ET.Element) -> None:
    base, accent = accented[0], accented[-1]
    if accent.text in _WIDE_ACCENTS and len(base) > 1 and accent.get("stretchy") != "false":
        accent.text = _WIDE_ACCENTS[accent.text]
        return
    accent.set("stretchy", "false")
    if accent.text == "^":
        accent.text = "ˆ"
