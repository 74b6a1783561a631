"""A formula as a drawing, which needs neither TeX nor a mathematical font where it is shown."""

import base64
import math
import re
import threading
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from functools import lru_cache

from gcn_core.export.mathml import drawable_mathml
from gcn_core.figures import theme
from gcn_core.text.notation import unescape_latex, width_in_ems

#: A ``\text{...}`` command, whose content is the group.
_TEXT_COMMAND = re.compile(r"\\text\{((?:\\.|\{[^{}]*\}|[^{}\\])*)\}")
_FONT_SIZE = 20
#: The room in pixels on each side of a drawing, since accents stand out a little.
_PADDING = 2
#: The font has the Latin letters before this character, and these quotes and dots.
_END_OF_LATIN = "\u0180"
_OTHER_GLYPHS = "“”…"
#: ziamath reads its font through one file position.
_lock = threading.Lock()


@dataclass(frozen=True)
class Formula:
    """A formula with its drawing, whose width and height are in ems."""

    latex: str
    svg: str
    width: float
    height: float
    #: How much of the height lies below the baseline.
    depth: float

    @property
    def data_url(self) -> str:
        """The drawing as a URL that holds it, for the source of an image."""
        return svg_data_url(self.svg.encode())


def svg_data_url(svg: bytes) -> str:
    """Return a URL that holds this drawing."""
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


@lru_cache(maxsize=512)
def typeset(latex: str, inline: bool = False, colour: str = theme.INK) -> Formula:
    """Draw a LaTeX formula as SVG. One that is ``inline`` has small fractions and sums, to fit into a line.

    Words in a script that the font lacks get a blank, and are then written into it as SVG text.
    """
    import ziamath

    # The words bypass the converter: it sees a question mark in the place of each.
    texts = [unescape_latex(text) for text in _TEXT_COMMAND.findall(latex)]
    mathml = drawable_mathml(_TEXT_COMMAND.sub(r"\\text{?}", latex), inline)
    texts_by_blank = _insert_texts(mathml, texts)
    mathml.set("mathcolor", colour)
    with _lock:
        drawing = ziamath.Math(ET.tostring(mathml, "unicode"), size=_FONT_SIZE).svgxml()
    _write_into_blanks(drawing, texts_by_blank, colour)

    left, top, width, height = map(float, drawing.attrib["viewBox"].split())
    width = math.ceil(width + 2 * _PADDING)
    height = math.ceil(height + 2 * _PADDING)
    drawing.set("viewBox", f"{left - _PADDING} {top - _PADDING} {width} {height}")
    drawing.set("width", str(width))
    drawing.set("height", str(height))
    depth = top - _PADDING + height
    svg = ET.tostring(drawing, "unicode")
    return Formula(latex, svg, width / _FONT_SIZE, height / _FONT_SIZE, depth / _FONT_SIZE)


def _insert_texts(mathml: ET.Element, texts: list[str]) -> dict[str, str]:
    """Put the texts in the places of the question marks, and return those that the font cannot draw.

    Each of those gets a blank of a colour of its own, by which it is keyed, and found again in the drawing.
    """
    slots = [element for element in mathml.iter("mtext") if element.text == "?"]
    texts_by_blank: dict[str, str] = {}
    for slot, text in zip(slots, texts, strict=True):
        if all(map(_is_in_font, text)):
            # ziamath fails on a text without characters.
            slot.text = text.replace(" ", "\xa0") or "\N{HAIR SPACE}"
            continue
        colour = f"#{len(texts_by_blank):06}"
        texts_by_blank[colour] = text
        slot.tag = "mspace"
        slot.text = None
        # The em of ziamath is in points.
        slot.attrib = {"width": f"{0.75 * width_in_ems(text)}em", "height": "0.6em", "mathbackground": colour}
    return texts_by_blank


def _is_in_font(character: str) -> bool:
    return (character.isprintable() and character < _END_OF_LATIN) or character in _OTHER_GLYPHS


def _write_into_blanks(drawing: ET.Element, texts_by_blank: dict[str, str], colour: str) -> None:
    """Turn the rectangle of each blank into SVG text of the same width."""
    blanks = [rectangle for rectangle in drawing.iter("rect") if rectangle.get("fill") in texts_by_blank]
    for blank in blanks:
        text = texts_by_blank[blank.attrib["fill"]]
        x, y, width, height = (float(blank.attrib[key]) for key in ("x", "y", "width", "height"))
        blank.tag = "text"
        blank.text = text
        blank.attrib = {
            "x": f"{x + width / 2}",
            "y": f"{y + height}",
            "text-anchor": "middle",
            "font-size": f"{width / width_in_ems(text)}",
            # The reader's font may be wider than the estimate, and would then be cut.
            "textLength": f"{width}",
            "lengthAdjust": "spacingAndGlyphs",
            "font-family": "serif",
            "fill": colour,
        }
