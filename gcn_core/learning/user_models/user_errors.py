"""Turn an exception in a user's code into a message that shows the user's own line."""

import linecache
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from torch import Tensor
from torch.overrides import TorchFunctionMode

from gcn_core.errors import ExplorerError
from gcn_core.learning.hardware import is_gpu_failure
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _

#: PyG generates a module for each class of layer, and names it by the class and one of these.
PYG_GENERATED_SUFFIXES = ("_propagate", "_edge_updater")
_LIBRARIES = {"gcn_core", "torch", "torch_geometric"}
_INSTALL_FOLDERS = {"site-packages", "dist-packages"}
_STANDARD_LIBRARY = Path(traceback.__file__).parent
_MAX_DETAIL_LENGTH = 600


class SourceLine(NamedTuple):
    """A line of the user's code. The file is named without its folder, since a class may read the message."""

    file: str
    number: int
    code: str


@contextmanager
def explain_user_errors(
    name: str, on_gpu: bool = False, find_line: Callable[[], SourceLine | None] = lambda: None
) -> Iterator[None]:
    """Raise an `ExplorerError` from whatever the code of the model with this name raises in the block.

    A failure of the GPU passes, so that the run can move to the CPU. ``find_line`` is asked if the traceback
    has no line of the user's.
    """
    try:
        yield
    except (Exception, SystemExit) as error:
        if on_gpu and is_gpu_failure(error):
            raise
        raise ExplorerError(describe_user_error(name, error, find_line)) from error


def describe_user_error(
    name: str, error: BaseException, find_line: Callable[[], SourceLine | None] = lambda: None
) -> str:
    """Say where the model with this name has failed, and why, in up to three lines of plain text."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        line = SourceLine(Path(error.filename).name, error.lineno, (error.text or "").strip())
        return _describe_line(name, line, f"{type(error).__name__}: {error.msg}")
    innermost_first = reversed(list(traceback.walk_tb(error.__traceback__)))
    found = first_user_line(innermost_first)
    if isinstance(error, ExplorerError) and found is None:
        return str(error)
    found = found or find_line()
    detail = shorten(f"{type(error).__name__}: {error}".removesuffix(": "), _MAX_DETAIL_LENGTH)
    detail = "\n".join([detail, *getattr(error, "__notes__", ())])
    if found is None:
        return _("The model {name} failed. {detail}", name=name, detail=detail)
    return _describe_line(name, found, detail)


def find_backward_error(compute_loss: Callable[[], Tensor]) -> SourceLine | None:
    """Repeat a step whose backward pass has failed, and return the line whose gradient it was computing.

    The traceback has no such line, because autograd runs after the user's code has returned.
    """
    tracker = _BackwardTracker()
    with suppress(Exception):
        with tracker:
            loss = compute_loss()
        loss.backward()
        return None
    return tracker.line


class _BackwardTracker(TorchFunctionMode):
    """Notes the user's line for each operation of a forward pass. `line` then follows the backward pass."""

    line: SourceLine | None = None

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        if isinstance(result, Tensor) and result.grad_fn is not None:
            callers = traceback.walk_stack(sys._getframe())
            # Beyond `find_backward_error` is the user's program that asked for the training.
            inner_callers = takewhile(
                lambda call: call[0].f_code is not find_backward_error.__code__, callers
            )
            line = first_user_line(inner_callers)
            result.grad_fn.register_prehook(lambda _gradients: setattr(self, "line", line))
        return result


def _describe_line(name: str, line: SourceLine, detail: str) -> str:
    heading = _(
        "The model {name} failed in {file}, line {line}:", name=name, file=line.file, line=line.number
    )
    code = [f"    {line.code}"] if line.code else []
    return "\n".join([heading, *code, detail])


def first_user_line(calls: Iterable[tuple[FrameType, int]]) -> SourceLine | None:
    """Return the first of these frames that is in the user's own code, if any is."""
    for frame, number in calls:
        if _is_user_frame(frame):
            path = frame.f_code.co_filename
            linecache.checkcache(path)
            return SourceLine(Path(path).name, number, linecache.getline(path, number).strip())
    return None


def _is_user_frame(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__", "")
    if module.partition(".")[0] in _LIBRARIES or module.endswith(PYG_GENERATED_SUFFIXES):
        return False
    path = Path(frame.f_code.co_filename)
    is_standard = path.is_relative_to(_STANDARD_LIBRARY) or path.name.startswith("<frozen")
    return not is_standard and _INSTALL_FOLDERS.isdisjoint(path.parts)
