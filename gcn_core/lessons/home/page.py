"""The Home page's only view. The text and links around it are in ``pages/home.py``."""

from gcn_core.lessons.common.specs import Needs, PageSpec, ViewSpec
from gcn_core.lessons.home.views import mixing_view
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Home"),
    {"home": ViewSpec(N_("Home"), mixing_view, needs=Needs(operator=False))},
    example={"graph": "circles"},
)
