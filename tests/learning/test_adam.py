"""Our optimiser calls a private kernel of torch. These tests fail if an upgrade of torch changes it."""

import torch
from torch.testing import assert_close

from gcn_core.learning.fast.adam import Adam, ParameterGroup

ADVICE = (
    f"torch {torch.__version__} has changed the private torch._fused_adam_. "
    "Adapt gcn_core/learning/fast/adam.py to it, or use torch.optim.Adam(fused=True) there."
)


def test_the_private_kernel_takes_the_arguments_that_we_pass():
    assert hasattr(torch, "_fused_adam_"), ADVICE
    arguments = torch.ops.aten._fused_adam_.default._schema.arguments
    required = [argument.name for argument in arguments if not argument.has_default_value()]
    expected = "self grads exp_avgs exp_avg_sqs max_exp_avg_sqs state_steps lr beta1 beta2 weight_decay eps"
    assert required == [*expected.split(), "amsgrad", "maximize"], ADVICE


def test_it_takes_the_steps_of_the_public_optimiser():
    generator = torch.Generator().manual_seed(0)
    decays = [0.0, 0.1]
    ours = [torch.randn(2, 3, 4, generator=generator).requires_grad_() for _decay in decays]
    theirs = [parameter.detach().clone().requires_grad_() for parameter in ours]
    our_groups = [ParameterGroup([p], decay) for p, decay in zip(ours, decays, strict=True)]
    their_groups = [{"params": [p], "weight_decay": decay} for p, decay in zip(theirs, decays, strict=True)]
    optimiser = Adam(our_groups, learning_rate=0.05)
    public = torch.optim.Adam(their_groups, lr=0.05, foreach=False, fused=False)

    for step in range(1, 21):
        gradients = {}
        for own, other in zip(ours, theirs, strict=True):
            # The gradients are transposed, because the kernel must not be given them in that layout.
            gradients[own] = other.grad = torch.randn(2, 4, 3, generator=generator).mT
        step_number = torch.tensor([float(step)])
        optimiser.step(gradients, step_number)
        public.step()
        assert step_number.item() == step, ADVICE
        assert_close(ours, theirs, msg=ADVICE)
