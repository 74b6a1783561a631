"""The Graph page's settings."""

from gcn_core.lessons.common.settings import CommonSettings


class GraphSettings(CommonSettings):
    """The settings that only the Graph page uses."""

    #: Whether the graph is edited as tables of nodes and edges, and not on the canvas.
    as_tables: bool = False
