"""The Matrices page: Â, how it is made, and why it is made so.

Its views and their controls are declared in ``gcn_core/lessons/matrices/page.py``.
"""

from gcn_ui import view_page

view_page.show()
