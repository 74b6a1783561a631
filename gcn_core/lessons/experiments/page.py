"""The views of the Experiments page, one for each experiment, with their controls."""

from functools import partial

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Caption, Number
from gcn_core.lessons.common.shared_controls import device_control
from gcn_core.lessons.common.specs import Body, Controls, Needs, PageSpec, ViewSpec
from gcn_core.lessons.experiments.settings import ExperimentsSettings
from gcn_core.lessons.experiments.views import experiment_view
from gcn_core.text.translation import N_, _


def _sidebar(context: ViewContext[ExperimentsSettings], default_seeds: int) -> Controls:
    yield Caption(_("Experiments bring their own graphs and operators."))
    yield Number("seeds", _("Seeds"), 1, 100, value=context.settings.seeds or default_seeds)
    yield device_control()


PAGE = PageSpec(
    N_("Experiments"),
    {
        name: ViewSpec(
            experiment.title,
            experiment_view,
            needs=Needs(graph=False, nodes=False, operator=False, experiment=True, captions=True),
            sidebar=partial(_sidebar, default_seeds=experiment.seeds),
            body=Body.EXPERIMENT,
        )
        for name, experiment in EXPERIMENTS.items()
    },
)
