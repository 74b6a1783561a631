"""Which setups can be trained on sampled mini-batches, and why others cannot. This does not import torch."""

import re
from numbers import Integral
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.learning.models import Model
from gcn_core.maths.remedies import Remedy
from gcn_core.text.translation import N_, _, join_sentences, ngettext

#: These fields of a `Setup` describe the sampling.
SAMPLING_SETTINGS = ("fan_out", "batch_size")
DEFAULT_BATCH_SIZE = 64
#: A step on a mini-batch sees few of the labels, so a recipe is lengthened to this many epochs. With them,
#: GraphSAGE reaches the validation accuracy of full-batch training on Facebook.
MIN_EPOCHS = 3
MAX_LENGTHENED_STEPS = 5000
MAX_FAN_OUT = 10**6
USER_MODEL_PROBLEM = N_(
    "Your own model cannot be trained on sampled neighbours, because it is not known how to rescale its "
    "aggregation. It always gets the whole graph."
)
#: Matches the commas, also Chinese ones, and the spaces between the numbers of a fan-out.
_SEPARATOR = re.compile(r"\s*[,，、]\s*|\s+")


def parse_fan_out(given: Any) -> tuple[int, ...]:
    """Return the fan-outs in a text, a sequence or one number. Without any, there is no sampling.

    >>> parse_fan_out("25, 10"), parse_fan_out([5, 5]), parse_fan_out("")
    ((25, 10), (5, 5), ())
    """
    values: list[Any]
    if isinstance(given, str):
        parts = _SEPARATOR.split(given.strip()) if given.strip() else []
        values = [int(part) if re.fullmatch(r"\d{1,9}", part) else None for part in parts]
    else:
        values = list(given) if hasattr(given, "__iter__") else [given]
    if not all(is_count(value) and value <= MAX_FAN_OUT for value in values):
        raise ExplorerError(
            _(
                "Write the fan-out as one whole number from 1 to {most:,} for each layer, such as 10,10. "
                "For all neighbours, give the highest degree.",
                most=MAX_FAN_OUT,
            )
        )
    return tuple(map(int, values))


def is_count(value: Any) -> bool:
    """Return whether this is a whole number of at least 1."""
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1


def format_fan_out(fan_out: tuple[int, ...]) -> str:
    """Write fan-outs as the command line takes them."""
    return ",".join(map(str, fan_out))


def model_sampling_problem(model: Model, remedy: Remedy) -> str:
    """Return why this model with this remedy cannot be sampled, or an empty string if it can."""
    if model.sampling_obstacle:
        refusal = _("{model} cannot be trained on sampled neighbours.", model=_(model.title))
        return join_sentences(refusal, _(model.sampling_obstacle))
    if remedy.is_global:
        return _(
            "The remedy “{remedy}” cannot be combined with sampled neighbours, because it is computed over "
            "the whole graph.",
            remedy=_(remedy.title),
        )
    return ""


def fan_out_problem(fan_out: tuple[int, ...], layers: int) -> str:
    """Return why these fan-outs do not suit so many layers, or an empty string if they do."""
    if len(fan_out) == layers:
        return ""
    return ngettext(
        "The fan-out {given} does not match the model's {n} layer. Give one number for each layer, such as "
        "{example}.",
        "The fan-out {given} does not match the model's {n} layers. Give one number for each layer, such as "
        "{example}.",
        layers,
        given=format_fan_out(fan_out),
        example=format_fan_out(fit_fan_out(fan_out, layers)),
    )


def fit_fan_out(fan_out: tuple[int, ...], layers: int) -> tuple[int, ...]:
    """Return one fan-out for each layer, by dropping the last ones or repeating the very last.

    >>> fit_fan_out((25, 10), 3), fit_fan_out((25, 10), 1)
    ((25, 10, 10), (25,))
    """
    return (fan_out + fan_out[-1:] * layers)[:layers]
