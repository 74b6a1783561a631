"""The Graph page: draw, generate, load and save a graph.

Its views and their controls are declared in ``gcn_core/lessons/graph/page.py``.
"""

from gcn_ui import view_page

view_page.show()
