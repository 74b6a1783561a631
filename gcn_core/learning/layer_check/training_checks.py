"""Checks that a layer can be trained: its weights start as numbers, last, and get gradients."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from gcn_core.learning.layer_check.findings import Cause, Mistake, Note, Observation, Remark
from gcn_core.learning.layer_check.graphs import UNEVEN
from gcn_core.learning.layer_check.probe import Probe, agree, build_layer, to_array
from gcn_core.learning.layer_check.sandbox import failing_as, nan_in_new_memory, seed_generators
from gcn_core.text.translation import join_with_commas


def check_first_weights(probe: Probe) -> Iterator[Mistake]:
    """Find the weights that are allocated and never filled."""
    with nan_in_new_memory():
        layer = build_layer(probe.factory, probe.n_in, probe.n_out)
    names = []
    for name, parameter in layer.named_parameters():
        if not nn.parameter.is_lazy(parameter) and parameter.isnan().any():
            names.append(name)
    if names:
        yield Mistake(Cause.UNINITIALISED, {"names": join_with_commas(names)})


def check_repeatability(probe: Probe) -> Iterator[Mistake]:
    """Find out whether, and why, two calls with the same input give different outputs."""
    instance = probe.instance(UNEVEN)
    instance.load(probe.nonzero_values)
    call = probe.bind(instance, UNEVEN, instance.to_tensor(probe.features(UNEVEN)))
    seed_generators(0)
    first = to_array(call())
    weights = instance.weights
    values = {name: to_array(weight) for name, weight in weights.items()}
    seed_generators(0)
    second = to_array(call())
    seed_generators(1)
    with_other_seed = to_array(call())

    were_replaced = any(
        weight is not weights.get(name) or not np.array_equal(to_array(weight), values[name], equal_nan=True)
        for name, weight in instance.weights.items()
    )
    if not agree(second, first):
        yield Mistake(Cause.SECOND_CALL_DIFFERS)
    elif not agree(with_other_seed, first):
        uses_stored_matrix = any(probe.affects_output(name) for name in probe.matrix_names)
        is_new = were_replaced or not uses_stored_matrix
        yield Mistake(Cause.WEIGHTS_MADE_ANEW if is_new else Cause.RANDOM_IN_EVAL)
    elif any(weight is not weights.get(name) for name, weight in instance.weights.items()):
        yield Mistake(Cause.WEIGHTS_MADE_ANEW)


def check_gradients(probe: Probe) -> Iterator[Observation]:
    """Find the weights that an optimiser would not change, and whether an earlier layer would learn."""
    instance = probe.instance(UNEVEN)
    reached, reaches_input = _reached_by_gradient(probe)
    unreached = [name for name in instance.weights if name not in reached or name in instance.unregistered]
    stuck = [name for name in unreached if probe.affects_output(name)]
    unregistered = [name for name in stuck if name in instance.unregistered]
    # A frozen number or vector, such as a fixed slope, is a choice. A frozen W is not.
    detached = [
        name
        for name in stuck
        if name not in unregistered and (instance.weights[name].requires_grad or name in probe.matrix_names)
    ]
    if unregistered:
        yield Mistake(Cause.NOT_A_PARAMETER, {"names": join_with_commas(unregistered)})
    if detached:
        yield Mistake(Cause.DETACHED, {"names": join_with_commas(detached)})
    if unregistered or detached:
        return
    if not reached - {*probe.bias_names}:
        yield Mistake(Cause.NO_PARAMETERS)
        return
    if not reaches_input:
        yield Mistake(Cause.INPUT_DETACHED)
    unused = [name for name in unreached if name not in stuck and name not in instance.unregistered]
    if unused:
        yield Note(Remark.UNUSED_PARAMETER, {"names": join_with_commas(unused)})


def check_training_mode(probe: Probe) -> None:
    """Raise a `LayerFailure` if a pass in training mode fails. Its numbers may be random."""
    instance = probe.instance(UNEVEN)
    buffers = {name: buffer.clone() for name, buffer in instance.layer.named_buffers()}
    instance.layer.train()
    try:
        probe.run(UNEVEN)
    finally:
        instance.layer.eval()
        instance.layer.load_state_dict(buffers, strict=False)


def _reached_by_gradient(probe: Probe) -> tuple[set[str], bool]:
    """Return the names of the weights that get a gradient, and whether the features get one."""
    instance = probe.instance(UNEVEN)
    instance.load(probe.nonzero_values)
    x = instance.to_tensor(probe.features(UNEVEN)).requires_grad_()
    seed_generators(0)
    output = probe.bind(instance, UNEVEN, x.clone())()
    if not output.requires_grad:
        return set(), False
    weights = {name: weight for name, weight in instance.weights.items() if weight.requires_grad}
    with failing_as(Cause.RAISES_IN_BACKWARD):
        loss = (output * torch.rand_like(output)).sum()
        to_input, *to_weights = torch.autograd.grad(loss, [x, *weights.values()], allow_unused=True)
    reached = {name for name, gradient in zip(weights, to_weights, strict=True) if gradient is not None}
    return reached, to_input is not None
