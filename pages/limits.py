"""The Limits page: what message passing cannot see.

Its views and their controls are declared in ``gcn_core/lessons/limits/page.py``.
"""

from gcn_ui import view_page
from gcn_ui.panels import pair_editor
from gcn_ui.session import current_session

# The undo history takes in every edit of the pair, also one made by clicks while no editor is on screen.
pair_editor.update_history(current_session())
view_page.show()
