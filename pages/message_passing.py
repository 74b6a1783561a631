"""The Message passing page: one layer from one node's point of view.

Its views and their controls are declared in ``gcn_core/lessons/message_passing/page.py``.
"""

from gcn_ui import view_page

view_page.show()
