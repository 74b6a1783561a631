"""The views of the Experiments page."""

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.lessons.common.view import PageSpec, ViewSpec
from gcn_core.lessons.experiments.views import experiment_view
from gcn_core.text.translation import N_

PAGE = PageSpec(
    N_("Experiments"),
    {name: ViewSpec(each.title, experiment_view, needs_nodes=False) for name, each in EXPERIMENTS.items()},
)
