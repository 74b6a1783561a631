"""Colours. Figures are built in the light ones; the browser swaps in ``DARK`` when its theme is dark."""

from collections.abc import Iterable
from colorsys import hls_to_rgb
from functools import lru_cache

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
COOL, WARM = "#6aa5ee", "#f3a668"
#: Text on a node's own colour, which is the same in both themes.
ON_LIGHT, ON_DARK = "#101722", "#fefefe"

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

#: Okabe and Ito's palette for colour-blind readers, then some of Paul Tol's.
PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#8c8c8c", "#e3d43a", "#882255", "#7766cc", "#999933", "#44aa99",
)  # fmt: skip
#: Runs are told apart by other colours than classes are.
RUN_COLOURS = (
    ACCENT, HIGHLIGHT, "#8a5cd0", "#0f9488", "#a8841c", "#d6409f", "#5c940d", "#22a7d9", "#8d5a3b", "#7d7d7d",
)  # fmt: skip
SEQUENTIAL = [[0, EMPTY], [0.5, "#5b9be6"], [1, DEEP]]
DIVERGING = [[0, "#c8500a"], [0.5, EMPTY], [1, ACCENT]]
#: For cells with a number in them, which must be legible on every shade. Without and with negative values.
BEHIND_TEXT = ([[0, EMPTY], [1, COOL]], [[0, WARM], [0.5, EMPTY], [1, COOL]])
#: For nodes with a number written in them, in both themes.
COLD_TO_HOT = [[0, "#4f9df0"], [0.5, "#eceef2"], [1, "#f58b33"]]
#: For nodes shaded by a number. One hue, which the first nine classes lack, so that it is never taken for a
#: class; and light enough for dark text.
SHADES = [[0, "#fbf8ff"], [0.5, "#cdb0f2"], [1, "#9658e6"]]

PRINT_FONT = '"Segoe UI", Helvetica, Arial, sans-serif'
FONT = f'"Source Sans", "Source Sans Pro", {PRINT_FONT}'


def colour(number: int) -> str:
    """Of a class or a curve. A node without a class has the number −1."""
    return NODE if number < 0 else PALETTE[number % len(PALETTE)]


def distinct_colours(numbers: Iterable[int]) -> list[str]:
    """The palette, and past its end further hues, so that no two numbers share a colour."""

    def beyond(number: int) -> str:
        parts = hls_to_rgb(number * 0.618034 % 1, (0.35, 0.55, 0.75)[number % 3], 0.6)
        return "#" + bytes(round(255 * part) for part in parts).hex()

    return [PALETTE[number] if number < len(PALETTE) else beyond(number) for number in numbers]


@lru_cache(4096)
def tint(code: str, strength: float) -> str:
    """The colour, thinned with white. It is never quite white, which the dark theme would swap."""
    return "#" + bytes(round(254 - strength * (254 - part)) for part in bytes.fromhex(code[1:])).hex()


def text_colours_on(colours: Iterable[str]) -> list[str]:
    return list(map(_text_on, colours))


@lru_cache(4096)
def _text_on(code: str) -> str:
    red, green, blue = bytes.fromhex(code[1:])
    return ON_LIGHT if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else ON_DARK
