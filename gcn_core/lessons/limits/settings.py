"""The Limits page's settings."""

from typing import Annotated, Any

from pydantic import Field

from gcn_core.lessons.common.settings import FRAME, CommonSettings, ResetBy, Seed, one_of
from gcn_core.lessons.limits.pairs import OWN, PAIRS
from gcn_core.text.translation import N_

MAX_SQUASH_LAYERS = 32
#: What a click on a node can set in the view of over-squashing.
CLICK_TARGETS = {"shortcut": N_("Shortcut"), "receiver": N_("Receiver"), "sender": N_("Sender")}
NO_SHORTCUT: dict[str, Any] = {"shortcut_from": "", "shortcut_to": "", "best_shortcut": False}
_GraphText = Annotated[str, Field(max_length=10_000)]


class LimitsSettings(CommonSettings):
    """The order of the shuffled nodes, the pair of graphs to tell apart, and the depth and shortcut."""

    #: The seed of the shuffle, and of the rewiring.
    shuffles: Seed = 1
    pair: Annotated[str, one_of(PAIRS)] = "triangles"
    #: The user's own pair. An edit of any other pair takes its place; see `PairHistory`.
    left: _GraphText = PAIRS[OWN].left
    right: _GraphText = PAIRS[OWN].right
    #: Whether the letters in the names of the user's own pair are features. With None the names decide.
    letter_features: bool | None = None
    #: The first end of an edge that is being clicked, as "side:name".
    held: Annotated[str, ResetBy("pair")] = ""
    #: The round on show. None is the last, which has the verdict, and on which each new pair opens.
    round: Annotated[
        int | None,
        FRAME,
        ResetBy("pair"),
        ResetBy("left"),
        ResetBy("right"),
        ResetBy("letter_features"),
        ResetBy("graph"),
        ResetBy("shuffles"),
    ] = Field(None, ge=0)

    # Over-squashing follows the signal of the common setting ``sender`` to the setting ``node``.
    #: None is the least depth at which the sender reaches that node.
    squash_layers: Annotated[int | None, ResetBy("graph")] = Field(None, ge=0, le=MAX_SQUASH_LAYERS)
    squash_click: Annotated[str, one_of(CLICK_TARGETS)] = "shortcut"
    #: The ends of an edge that is tried without editing the graph.
    shortcut_from: Annotated[str, ResetBy("graph")] = ""
    shortcut_to: Annotated[str, ResetBy("graph")] = ""
    #: Whether the edge that lowers the total effective resistance most is tried in its place.
    best_shortcut: Annotated[bool, ResetBy("graph"), ResetBy("shortcut_from"), ResetBy("shortcut_to")] = False
