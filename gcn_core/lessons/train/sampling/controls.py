"""The Train page's controls for neighbour sampling."""

from gcn_core.graphs.graph import Role
from gcn_core.learning.setup import Setup
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Number, Select
from gcn_core.lessons.common.specs import Controls
from gcn_core.lessons.train.settings import MAX_BATCH_SIZE, TrainSettings
from gcn_core.lessons.train.tasks import node_task
from gcn_core.text.translation import N_, _

SAMPLED_STEP_HELP = N_(
    "A step is one update of the weights, from one mini-batch. An epoch is as many steps as it takes to use "
    "every training node once."
)
#: The menu offers these, fitted to the model's layers.
_COMMON_FAN_OUTS = ("2", "5", "10", "25,10")


def sampling_controls(settings: TrainSettings) -> Controls:
    """Yield the menu of fan-outs if the model can be sampled, and the batch size if it is."""
    if settings.sampling_obstacle():
        return
    chosen = "" if settings.sampling_problem() else settings.fan_out
    choices = {"": _("No sampling")}
    for fan_out in filter(None, [*map(settings.fitted_fan_out, _COMMON_FAN_OUTS), chosen]):
        choices[fan_out] = fan_out
    hint = _(
        "Trains on mini-batches, in which each node samples at most so many neighbours. There is a number "
        "for each layer, and the first is for the hop next to the batch. You can type your own."
    )
    yield Select("fan_out", _("Fan-out"), choices, translate=False, accepts_new=True, help=hint, value=chosen)
    if chosen:
        hint = _("The number of training nodes in each step.")
        yield Number("batch_size", _("Batch size"), 1, MAX_BATCH_SIZE, step=16, help=hint)


def steps_to_take(context: ViewContext[TrainSettings], setup: Setup) -> int:
    """Return the steps of a setup's run on this graph. A sampled run's depend on the training nodes."""
    if not setup.fan_out:
        return setup.steps
    return setup.lengthened(len(node_task(context).items(Role.TRAIN))).steps
