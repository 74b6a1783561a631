"""The line under a figure of the Depth page that says what its shades and marks stand for."""

from collections.abc import Sequence

from gcn_core.figures import theme
from gcn_core.figures.builder import HIDDEN_AXIS, FigureBuilder, Panel, PlotlyDict
from gcn_core.figures.conclusions import mark_conclusion
from gcn_core.figures.keys import KeyEntry, add_key_entries
from gcn_core.text.notation import display_width
from gcn_core.text.translation import _

#: The pixels that a key takes at the foot of a figure.
KEY_HEIGHT = 20
#: These widths are in pixels. A character's leaves room for the larger type on a projector.
_MARK_WIDTH = 13
_CHARACTER_WIDTH = 7.4
_ENTRY_GAP = 20


def shading_entries() -> list[KeyEntry]:
    """Return the key to the shades of the graph's nodes."""
    low, middle, high = (str(colour) for _position, colour in theme.SHADES)
    text = _("Shade: left to right in the 2-D plot")
    return [KeyEntry("", low, 0.8), KeyEntry("", middle, 0.8), KeyEntry(text, high, 0.8)]


def cloud_entries(cloud: PlotlyDict) -> list[KeyEntry]:
    """Return the key to the rings and the hollow dots, if this trace of `add_node_cloud` has any."""
    marker = cloud["marker"]
    entries = []
    if max(marker["line"]["width"]) > 1:
        entries.append(KeyEntry(_("Training node"), theme.FAINT, 2.5))
    if theme.PAPER in marker["color"]:
        entries.append(KeyEntry(_("No label"), theme.PAPER, 1))
    return entries


def onset_entry() -> KeyEntry:
    """Return the key to the diamond that marks on a curve where over-smoothing sets in."""
    return KeyEntry(_("Over-smoothing sets in"), theme.PAPER, 2, "diamond")


def add_key(builder: FigureBuilder, entries: Sequence[KeyEntry]) -> None:
    """Draw the entries in one centred line, in the lowest `KEY_HEIGHT` pixels within the margins.

    An entry without a label belongs to the next.
    """
    if not entries:
        return
    panel = builder.add_panel(
        y=(0, builder.share_of_height(KEY_HEIGHT)), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS
    )
    xs = []
    width = 0.0
    for entry in entries:
        xs.append(round(width))
        width += _MARK_WIDTH
        if entry.label:
            width += _CHARACTER_WIDTH * display_width(entry.label) + _ENTRY_GAP
    blank = max(panel.width - width, _MARK_WIDTH) / 2
    panel.set_ranges((-blank - _ENTRY_GAP, width + blank - _ENTRY_GAP), (-1, 1))
    # The diamond is the last entry. It has a trace of its own, since it tells how the smoothing turns out.
    n_plain = len([entry for entry in entries if entry != onset_entry()])
    if n_plain:
        _add_entries(panel, entries[:n_plain], xs[:n_plain])
    if n_plain < len(entries):
        mark_conclusion(builder.layout, [_add_entries(panel, entries[n_plain:], xs[n_plain:])])


def _add_entries(panel: Panel, entries: Sequence[KeyEntry], xs: Sequence[float]) -> int:
    indented = [entry._replace(label=f"\N{NO-BREAK SPACE}{entry.label}") for entry in entries]
    trace = add_key_entries(panel, indented, xs, [0] * len(entries))
    panel.builder.update_traces({trace: {"marker": {"opacity": 1}}})
    return trace
