"""The Experiments page: accuracy over many seeds, beside the published figures.

Its views and their controls are declared in ``gcn_core/lessons/experiments/page.py``.
"""

from gcn_ui import view_page

view_page.show()
