"""The size of a sampled run's steps, in words."""

from gcn_core.lessons.train.sampling.findings import StepSize
from gcn_core.text.translation import _, join_sentences, ngettext


def describe_step_size(size: StepSize) -> str:
    """Say what a step of a sampled run is, and how many nodes it uses."""
    epoch = ngettext(
        "Each step trains on a mini-batch, and an epoch is {n:,} step.",
        "Each step trains on a mini-batch, and an epoch is {n:,} steps.",
        size.steps_per_epoch,
    )
    nodes = _(
        "With its sampled neighbours, the first batch of {batch:,} uses {sampled:,} of the {full:,} nodes "
        "that a full-batch step needs.",
        batch=size.n_batch,
        sampled=size.n_sampled,
        full=size.n_full,
    )
    return join_sentences(epoch, nodes, _("Evaluation uses all neighbours."))
