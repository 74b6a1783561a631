"""Runs the user's code so that it repeats, disturbs nothing, and reports its exceptions as mistakes."""

import io
import random
import traceback
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout

import numpy as np
import torch

from gcn_core.learning.hardware import CPU
from gcn_core.learning.layer_check.findings import Cause, Mistake
from gcn_core.learning.user_models.random_streams import RandomStream
from gcn_core.learning.user_models.user_errors import first_user_line


class LayerFailure(Exception):
    """Raised when the layer gives no output that can be checked."""

    def __init__(self, mistake: Mistake) -> None:
        super().__init__(mistake.kind)
        self.mistake = mistake


@contextmanager
def sandbox() -> Iterator[None]:
    """Hide what the layer prints in its many calls, allow gradients, and put the random state back."""
    n_gpus = torch.cuda.device_count() if torch.cuda.is_initialized() else 0
    devices = [torch.device("cuda", number) for number in range(n_gpus)] or [CPU]
    with (
        ExitStack() as streams,
        torch.inference_mode(False),
        torch.enable_grad(),
        warnings.catch_warnings(action="ignore"),
        redirect_stdout(io.StringIO()),
    ):
        for device in devices:
            streams.enter_context(RandomStream(0, device).use())
        yield


def seed_generators(seed: int) -> None:
    """Seed every global generator that a layer may draw from."""
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed_all(seed)


@contextmanager
def nan_in_new_memory() -> Iterator[None]:
    """Make ``torch.empty`` fill its tensors with NaN, which is a side effect of the deterministic mode."""
    mode = torch.get_deterministic_debug_mode()
    torch.set_deterministic_debug_mode("warn")
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(mode)


@contextmanager
def failing_as(cause: Cause, **details: object) -> Iterator[None]:
    """Turn any exception of the user's code into a `LayerFailure` with this cause."""
    try:
        yield
    except Exception as error:
        message = "".join(traceback.format_exception_only(error)).strip()
        innermost_first = reversed(list(traceback.walk_tb(error.__traceback__)))
        mistake = Mistake(cause, {"error": message, **details}, line=first_user_line(innermost_first))
        raise LayerFailure(mistake) from error
