"""The Train page: train a model, live, and look at what it has learned.

Its views and their controls are declared in ``gcn_core/lessons/train/page.py``.
"""

from gcn_ui import view_page

view_page.show()
