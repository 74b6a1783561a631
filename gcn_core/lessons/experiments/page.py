"""The views of the Experiments page, one for each experiment, with their controls."""

from functools import partial

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Caption, Number
from gcn_core.lessons.common.shared_controls import device_control
from gcn_core.lessons.common.specs import Body, Controls, Needs, PageSpec, Topic, ViewSpec
from gcn_core.lessons.experiments.settings import ExperimentsSettings
from gcn_core.lessons.experiments.views import experiment_view
from gcn_core.text.translation import N_, _

_TOPICS = {
    "models": Topic(
        N_("Do the edges help, and does normalising help?"), ("node-classification", "normalisation")
    ),
    "baselines": Topic(
        N_("What does a GCN do better than simpler methods?"), ("label-propagation", "node2vec")
    ),
    "propagation": Topic(N_("Which propagation rule classifies nodes best?"), ("convolution", "chebyshev")),
    "operators": Topic(
        N_("How much do normalisation and self-loops matter?"), ("normalisation", "self-loop")
    ),
    "depth": Topic(N_("Why does a deep GCN lose accuracy on Cora?"), ("over-smoothing", "vanishing")),
    "degrees": Topic(N_("Does normalising help more when degrees are uneven?"), ("degree", "normalisation")),
    "homophily": Topic(N_("When do a graph's edges stop helping a GCN?"), ("homophily", "heterophily")),
    "links": Topic(N_("Can a GCN predict links that it was not shown?"), ("link-prediction", "auto-encoder")),
    "molecules": Topic(
        N_("Which pooling and layer classify molecules best?"), ("graph-classification", "pooling")
    ),
}


def _sidebar(context: ViewContext[ExperimentsSettings], default_seeds: int) -> Controls:
    yield Caption(_("Each experiment has its own graphs and models. You can repeat it on this machine."))
    yield Number(
        "seeds",
        _("Seeds"),
        1,
        100,
        value=context.settings.seeds or default_seeds,
        help=_("How many times each model is trained, each time from other random weights."),
    )
    yield device_control()


PAGE = PageSpec(
    N_("Experiments"),
    {
        name: ViewSpec(
            experiment.title,
            experiment_view,
            topic=_TOPICS[name],
            needs=Needs(graph=False, nodes=False, operator=False, experiment=True, captions=True),
            sidebar=partial(_sidebar, default_seeds=experiment.seeds),
            body=Body.EXPERIMENT,
        )
        for name, experiment in EXPERIMENTS.items()
    },
)
