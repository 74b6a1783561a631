"""The Depth page: over-smoothing, seen, measured, predicted and cured.

Its views and their controls are declared in ``gcn_core/lessons/depth/page.py``.
"""

from gcn_ui import view_page

view_page.show()
