"""A formula as a drawing, which needs neither TeX nor a mathematical font where it is shown."""

import base64
import math
import re
import threading
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from itertools import pairwise

from gcn_core.figures import theme
from gcn_core.text.notation import unescape_latex, width_in_ems

_WORDS = re.compile(r"\\text\{((?:\\.|\{[^{}]*\}|[^{}\\])*)\}")
_SIZE = 20
#: ziamath reads its font through one file position.
_lock = threading.Lock()


@dataclass(frozen=True)
class Formula:
    """Its width and height are in ems."""

    latex: str
    svg: str
    width: float
    height: float

    @property
    def address(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg.encode()).decode()}"


def typeset(latex: str) -> Formula:
    """Words in a script that the font lacks get a blank, and are then written into it as SVG text."""
    import ziamath
    from latex2mathml.converter import convert_to_element

    words = [unescape_latex(each) for each in _WORDS.findall(latex)]
    tree = convert_to_element(_WORDS.sub(r"\\text{?}", latex), display="block")
    for each in tree.iter():
        if each.text and each.text.startswith("&#x"):
            each.text = re.sub(r"&#x(\w+);", lambda code: chr(int(code[1], 16)), each.text)
    for accent in (each[-1] for each in tree.iter("mover")):
        accent.set("stretchy", "false")
        accent.text = "ˆ" if accent.text == "^" else accent.text
    for table in tree.iter("mtable"):
        table.attrib |= {"columnspacing": "0.6em", "rowspacing": "0.3em"}
    for row in tree.iter():
        for before, sign in pairwise(row):
            if sign.text == "−" and before.tag == "mo" and before.text not in (")", "]"):
                sign.set("form", "prefix")
    foreign: dict[str, str] = {}
    for slot, text in zip([each for each in tree.iter("mtext") if each.text == "?"], words, strict=True):
        slot.text = text.replace(" ", "\xa0")
        if not all((each.isprintable() and each < "\u0180") or each in "“”…" for each in text):
            foreign[mark := f"#{len(foreign):06}"] = text
            slot.tag, slot.text = "mspace", None
            # ziamath's em is in points.
            slot.attrib = {
                "width": f"{0.75 * width_in_ems(text)}em",
                "height": "0.6em",
                "mathbackground": mark,
            }
    tree.set("mathcolor", theme.INK)
    with _lock:
        drawing = ziamath.Math(ET.tostring(tree, "unicode"), size=_SIZE).svgxml()
    for blank in [each for each in drawing.iter("rect") if each.get("fill") in foreign]:
        text = foreign[blank.attrib["fill"]]
        x, y, width, height = (float(blank.attrib[key]) for key in ("x", "y", "width", "height"))
        blank.tag, blank.text = "text", text
        blank.attrib = {"x": f"{x + width / 2}", "y": f"{y + height}", "text-anchor": "middle"}
        blank.attrib |= {
            "font-size": f"{width / width_in_ems(text)}",
            "font-family": "serif",
            "fill": theme.INK,
        }
    left, top, width, height = map(float, drawing.attrib["viewBox"].split())
    width, height = math.ceil(width + 4), math.ceil(height + 4)  # accents stand out a little
    drawing.attrib |= {"viewBox": f"{left - 2} {top - 2} {width} {height}"}
    drawing.attrib |= {"width": str(width), "height": str(height)}
    return Formula(latex, ET.tostring(drawing, "unicode"), width / _SIZE, height / _SIZE)
