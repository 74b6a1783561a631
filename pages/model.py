"""The Model page: the whole model on one screen, forward and backward.

Its views and their controls are declared in ``gcn_core/lessons/model/page.py``.
"""

from gcn_ui import view_page

view_page.show()
