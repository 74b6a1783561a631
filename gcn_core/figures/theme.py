"""Colours and fonts.

Figures are built in the light colours. The browser swaps in those of ``DARK`` when its theme is dark.
"""

from collections.abc import Iterable
from colorsys import hls_to_rgb
from functools import lru_cache
from typing import NamedTuple

PAPER = "#ffffff"
INK = "#1b2433"
MUTED = "#586377"
GRID = "#e2e7ef"
EDGE = "#9aa6b8"
FAINT = "#d3d9e3"
EMPTY = "#f1f4f9"
NODE = "#cfe0f7"
ACCENT = "#1d5fc2"
DEEP = "#0b3478"
HIGHLIGHT = "#d9480f"
COOL = "#6aa5ee"
WARM = "#f3a668"
TRANSPARENT = "rgba(0,0,0,0)"
#: These are for text on a node. A node's colour is the same in both themes, so they are never swapped.
ON_LIGHT = "#101722"
ON_DARK = "#fefefe"

#: Each light colour with its replacement in the dark theme.
DARK = {
    PAPER: "#11161f",
    INK: "#e8edf5",
    MUTED: "#a3aec0",
    GRID: "#28303e",
    EDGE: "#667389",
    FAINT: "#364051",
    EMPTY: "#1c2431",
    ACCENT: "#6aa7ff",
    DEEP: "#cfe4ff",
    HIGHLIGHT: "#ff8a4c",
    COOL: "#2a62b8",
    WARM: "#a04c12",
}

#: Classes take Okabe and Ito's palette for colour-blind readers, and then some of Paul Tol's colours.
PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#8c8c8c", "#e3d43a", "#882255", "#7766cc", "#999933", "#44aa99",
)  # fmt: skip
#: Training runs have a palette of their own, so that a run is not taken for a class.
RUN_COLOURS = (
    ACCENT, HIGHLIGHT, "#8a5cd0", "#0f9488", "#a8841c", "#d6409f", "#5c940d", "#22a7d9", "#8d5a3b", "#7d7d7d",
)  # fmt: skip

#: Plotly's colour scale is a list of stops, each a position between 0 and 1 and a colour.
ColourScale = list[list[object]]


class CellScales(NamedTuple):
    """The colour scales for a matrix without negative values, and for one with them."""

    unsigned: ColourScale
    signed: ColourScale


class FadedColour(NamedTuple):
    """A translucent fill, and a colour for text on it that is legible in both themes."""

    fill: str
    text: str


SEQUENTIAL = [[0, EMPTY], [0.5, "#5b9be6"], [1, DEEP]]
DIVERGING = [[0, "#c8500a"], [0.5, EMPTY], [1, ACCENT]]
#: These are for cells with a number in them, which must be legible on every shade.
BEHIND_TEXT = CellScales(unsigned=[[0, EMPTY], [1, COOL]], signed=[[0, WARM], [0.5, EMPTY], [1, COOL]])
#: This is for nodes that are shaded by a number. None of the first nine classes has its hue, so a shade is
#: never taken for a class, and it is light enough for dark text.
SHADES = [[0, "#fbf8ff"], [0.5, "#cdb0f2"], [1, "#9658e6"]]

PRINT_FONT = '"Segoe UI", Helvetica, Arial, sans-serif'
FONT = f'"Source Sans", "Source Sans Pro", {PRINT_FONT}'

#: Hues that advance by the golden ratio never repeat, and stay well spread.
_HUE_STEP = 0.618034
_LIGHTNESSES = (0.35, 0.55, 0.75)
_SATURATION = 0.6
#: A tint fades to this level and not to 255, because the dark theme would swap pure white.
_NEARLY_WHITE = 254
#: A colour takes dark text if its perceived brightness, from 0 to 255, is above this.
_LIGHT_FROM = 135
#: Dark text can still be read on a colour of this brightness.
_DARK_TEXT_LEGIBLE_FROM = 115


def colour(number: int) -> str:
    """Return the colour of a class or a curve. A node without a class has the number −1."""
    return NODE if number < 0 else PALETTE[number % len(PALETTE)]


def distinct_colours(numbers: Iterable[int]) -> list[str]:
    """Return a colour for each number, with further hues past the palette's end so that none repeats."""
    return [_distinct_colour(number) for number in numbers]


def _distinct_colour(number: int) -> str:
    if number < len(PALETTE):
        return PALETTE[number]
    hue = number * _HUE_STEP % 1
    lightness = _LIGHTNESSES[number % len(_LIGHTNESSES)]
    channels = hls_to_rgb(hue, lightness, _SATURATION)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


@lru_cache(4096)
def tint(code: str, strength: float) -> str:
    """Mix a hex colour with white. A ``strength`` of 1 keeps the colour, and 0 gives nearly white."""
    channels = bytes.fromhex(code[1:])
    tinted = (round(_NEARLY_WHITE - strength * (_NEARLY_WHITE - channel)) for channel in channels)
    return "#" + bytes(tinted).hex()


@lru_cache(4096)
def fade(code: str, strength: float) -> FadedColour:
    """Fade a hex colour into the page, be that light or dark. A ``strength`` of 1 keeps the colour.

    >>> fade("#0072b2", 0.2).fill
    'rgba(0,114,178,0.2)'
    """
    red, green, blue = bytes.fromhex(code[1:])
    own_part = strength * _brightness(code)
    if own_part + (1 - strength) * _brightness(DARK[PAPER]) > _DARK_TEXT_LEGIBLE_FROM:
        text = ON_LIGHT
    elif own_part + (1 - strength) * _brightness(PAPER) > _LIGHT_FROM:
        text = INK  # The fill is light on a light page and dark on a dark one.
    else:
        text = ON_DARK
    return FadedColour(f"rgba({red},{green},{blue},{round(strength, 2):g})", text)


def text_colours_on(colours: Iterable[str]) -> list[str]:
    """Return a legible text colour for each of these hex background colours."""
    return list(map(_text_colour_on, colours))


@lru_cache(4096)
def _text_colour_on(code: str) -> str:
    return ON_LIGHT if _brightness(code) > _LIGHT_FROM else ON_DARK


def _brightness(code: str) -> float:
    red, green, blue = bytes.fromhex(code[1:])
    return 0.3 * red + 0.59 * green + 0.11 * blue
