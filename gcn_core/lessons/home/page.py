"""The views of the Home page."""

from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.home.views import mixing_view
from gcn_core.text.translation import N_

PAGE = PageSpec(N_("Home"), {"home": ViewSpec(N_("Home"), mixing_view)}, {"graph": "circles"})
