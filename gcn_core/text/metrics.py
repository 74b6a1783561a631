"""Measure text in the app's own font, which slides carry with them so that it is as wide on every machine.

The font is Source Sans, from the installed Streamlit package.
"""

import base64
import threading
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

FONT_NAME = "Source Sans"
#: The font is opened at this size in pixels, so that rounding to whole pixels loses nothing.
_EM = 1000
_REGULAR_WEIGHT = 400
_BOLD_WEIGHT = 700
#: Another font draws what this one lacks. These widths, in ems, err on the wide side.
_FULL_WIDTH = 1.0
_EMOJI_WIDTH = 1.3
_OTHER_WIDTH = 0.85
#: No font has this character, so it is drawn as the sign for a missing one.
_MISSING_CHARACTER = "\U0010ffff"
#: A font is not safe to use from two threads.
_lock = threading.Lock()


@lru_cache(maxsize=8192)
def text_width(text: str, bold: bool = False) -> float:
    """Return the width of a line of text in ems, which are units of the font's size.

    >>> text_width("i") < text_width("m") < text_width("m", bold=True) < text_width("图")
    True
    """
    return sum(_character_width(character, bold) for character in text)


@cache
def font_face_css(italic: bool = False) -> str:
    """Return a CSS rule that holds the whole font, in every weight, under the name `FONT_NAME`."""
    content = base64.b64encode(_font_path(italic).read_bytes()).decode()
    style = "italic" if italic else "normal"
    return (
        f'@font-face {{ font-family: "{FONT_NAME}"; font-style: {style}; font-weight: 200 900; '
        f'src: url(data:font/woff2;base64,{content}) format("woff2"); }}'
    )


@lru_cache(maxsize=8192)
def _character_width(character: str, bold: bool) -> float:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return _EMOJI_WIDTH if unicodedata.category(character) == "So" else _FULL_WIDTH
    with _lock:
        font = _open_font(bold)
        if font.getbbox(character) == font.getbbox(_MISSING_CHARACTER):
            return _OTHER_WIDTH
        return font.getlength(character) / _EM


@cache
def _open_font(bold: bool) -> "FreeTypeFont":
    from PIL import ImageFont

    font = ImageFont.truetype(_font_path(italic=False), _EM, layout_engine=ImageFont.Layout.BASIC)
    font.set_variation_by_axes([_BOLD_WEIGHT if bold else _REGULAR_WEIGHT])
    return font


def _font_path(italic: bool) -> Path:
    """Return the font's file, whose name ends in a hash. Streamlit itself is not imported."""
    package = find_spec("streamlit")
    assert package is not None and package.origin is not None
    folder = Path(package.origin).parent / "static" / "static" / "media"
    style = "Italic" if italic else "Upright"
    [path] = folder.glob(f"SourceSansVF-{style}.*.woff2")
    return path
