"""Runs the user's code so that it repeats, disturbs nothing, and reports its exceptions as mistakes."""

import io
import random
import sysconfig
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import numpy as np
import torch

from gcn_core.learning.layer_check.findings import Cause, Mistake, SourceLine

#: Lines in these folders are not the user's: the libraries', and those of this package.
_FOREIGN_FOLDERS = (
    Path(torch.__file__).parents[1],
    Path(sysconfig.get_path("purelib")),
    Path(sysconfig.get_path("stdlib")),
    Path(__file__).parents[2],
)


class LayerFailure(Exception):
    """Raised when the layer gives no output that can be checked."""

    def __init__(self, mistake: Mistake) -> None:
        super().__init__(mistake.kind)
        self.mistake = mistake


@contextmanager
def sandbox() -> Iterator[None]:
    """Hide what the layer prints in its many calls, allow gradients, and put the random state back."""
    python_state = random.getstate()
    numpy_state = np.random.get_state()
    gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []
    try:
        with (
            torch.random.fork_rng(gpus),
            torch.inference_mode(False),
            torch.enable_grad(),
            warnings.catch_warnings(action="ignore"),
            redirect_stdout(io.StringIO()),
        ):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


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
        mistake = Mistake(cause, {"error": message, **details}, line=_users_line(error))
        raise LayerFailure(mistake) from error


def _users_line(error: Exception) -> SourceLine | None:
    """Return the innermost line of the traceback that the user wrote."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        is_foreign = any(path.is_relative_to(folder) for folder in _FOREIGN_FOLDERS)
        # PyG compiles each class's propagate() into a temporary module, which is named after it.
        is_generated = "_propagate" in path.stem and frame.name in ("propagate", "collect")
        if not is_foreign and not is_generated:
            return SourceLine(frame.filename, frame.lineno or 0, frame.line or "")
    return None
