"""Which device trains, and the move to the CPU when a GPU fails."""

import logging
import platform
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache

import torch

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph
from gcn_core.learning.footprint import bytes_per_seed, training_bytes
from gcn_core.learning.gpu_problems import GpuProblem, find_nvidia_gpu, problem_with_fix, why_unavailable
from gcn_core.learning.setup import Setup
from gcn_core.learning.user_setup import UserSetup
from gcn_core.runtime import memory
from gcn_core.text.translation import _, join_sentences, unknown_choice_error

CPU = torch.device("cpu")
GPU = torch.device("cuda")
_DEVICE_NAMES = ("auto", "cpu", "cuda")
#: The version of CUDA that the installed torch was built for, if any.
CUDA_VERSION = torch.version.cuda
#: The size of a batch of seeds on the CPU. Larger ones fall out of the cache, and the time per seed rises.
_CPU_BATCH_BYTES = 96 * 2**20
#: Indices are 32 bits wide, which bounds a batch on a large GPU.
_GPU_BATCH_BYTES = 8 * 2**30
#: A failed GPU is not always named in the error, so any of these counts while the work is on one.
_GPU_ERRORS = (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError)

#: After most CUDA errors every later call in the process fails too, so the first one ends all use of the GPU.
_fatal_problem: GpuProblem | None = None


class GpuFailed(Exception):
    """The work on the GPU is lost. Its `DeviceChoice` now names the CPU, where it can be done again."""


class DeviceChoice:
    """The device of one piece of work. It moves from the GPU to the CPU at most once, and never back.

    Parameters
    ----------
    asked
        One of ``auto``, ``cpu`` and ``cuda``. The last raises an error if no GPU can be used.

    Attributes
    ----------
    device
        Where tensors are to be made.
    problem
        Why this is the CPU, although the machine has a GPU that the user has not ruled out.
    """

    def __init__(self, asked: str = "auto") -> None:
        if asked not in _DEVICE_NAMES:
            raise unknown_choice_error("device", asked, _DEVICE_NAMES)
        self.device = CPU
        self._gpu_name = ""
        self.problem: GpuProblem | None = None
        if asked == "cpu":
            return
        problem = gpu_problem()
        if problem is None and torch.cuda.is_available():
            self.device = GPU
            with suppress(GpuFailed), self.guard():
                self._gpu_name = torch.cuda.get_device_name()
        elif asked == "cuda":
            refusal = _(
                "CUDA was asked for, but PyTorch finds no CUDA device here. Choose the device auto or cpu."
            )
            raise ExplorerError(join_sentences(refusal, problem.message if problem else ""))
        elif problem is not None and problem.kind != "hidden":  # Whoever hides the GPU knows of it.
            self.problem = problem

    @property
    def on_gpu(self) -> bool:
        """Whether the work is on the GPU at present."""
        return self.device != CPU

    @property
    def name(self) -> str:
        """The device in words: ``cpu``, or ``cuda`` with the GPU's name."""
        return f"cuda ({self._gpu_name})" if self.on_gpu else "cpu"

    @property
    def hardware_description(self) -> str:
        """The hardware and the version of torch, as an experiment's result records them."""
        if self.on_gpu:
            return f"{self._gpu_name}, torch {torch.__version__}"
        threads = torch.get_num_threads()
        plural = "s" if threads > 1 else ""
        return f"{platform.machine()} CPU, {threads} thread{plural}, torch {torch.__version__}"

    @property
    def problem_message(self) -> str:
        """The `problem` in words. It is empty if there is none."""
        return self.problem.message if self.problem else ""

    def guard(self) -> AbstractContextManager[None]:
        """Return the context for all work on the device. It turns a failure of the GPU into `GpuFailed`."""
        return self._guard_gpu() if self.on_gpu else explain_out_of_memory()

    @contextmanager
    def _guard_gpu(self) -> Iterator[None]:
        problem = _fatal_problem
        if problem is None:
            try:
                yield
                return
            except _GPU_ERRORS as error:
                problem = _record_failure(error)
        self.device = CPU
        self.problem = problem
        raise GpuFailed

    def seeds_per_batch(self, graph: Graph, setup: Setup) -> int:
        """Return how many seeds to train side by side."""
        if isinstance(setup, UserSetup) or not setup.has_network:
            return 1  # These have no axis of seeds.
        if setup.fan_out:
            return 1  # Each seed samples a graph of its own.
        room = _CPU_BATCH_BYTES
        if self.on_gpu:
            cached = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
            free, _total = torch.cuda.mem_get_info()
            room = min((free + cached) // 4, _GPU_BATCH_BYTES)
        within_budget = memory.largest_reservation() // training_bytes(graph, [setup], on_gpu=self.on_gpu)
        within_room = room // bytes_per_seed(graph, setup)
        return max(1, min(within_room, within_budget))


def choose_device(device: str | DeviceChoice, setups: Sequence[Setup]) -> DeviceChoice:
    """Return the device for models that train together. If none of them has a network, it is the CPU."""
    is_valid = isinstance(device, DeviceChoice) or device in _DEVICE_NAMES
    if is_valid and not any(setup.has_network for setup in setups):
        return DeviceChoice("cpu")
    return DeviceChoice(device) if isinstance(device, str) else device


def gpu_problem() -> GpuProblem | None:
    """Return what keeps this machine's GPU from being used, or None if it works or there is none."""
    return _fatal_problem or _probe_gpu()


@cache
def _probe_gpu() -> GpuProblem | None:
    """Try a small sum on the GPU, because PyTorch reports even an unsupported one as available."""
    if not torch.cuda.is_available():
        return why_unavailable(str(torch.__version__), CUDA_VERSION)
    try:
        torch.ones(2, device=GPU).sum().item()
    except _GPU_ERRORS as error:
        if _is_out_of_memory(error):
            return None  # The GPU works, and may have room later.
        gpu = find_nvidia_gpu()
        if gpu is not None and re.search("no kernel image|invalid device function", str(error)):
            return problem_with_fix("unsupported-gpu", gpu, str(torch.__version__))
        return _record_failure(error)
    return None


def _record_failure(error: Exception) -> GpuProblem:
    """Describe an error of the GPU. Unless it is a lack of memory, the GPU is never used again."""
    global _fatal_problem
    if _is_out_of_memory(error):
        return GpuProblem("out-of-memory")
    first_line = str(error).partition("\n")[0] or type(error).__name__
    logging.getLogger(__name__).debug(first_line, exc_info=error)
    if _fatal_problem is None:
        _fatal_problem = GpuProblem("error", detail=first_line)
    return _fatal_problem


@contextmanager
def explain_out_of_memory() -> Iterator[None]:
    """Turn a failure to allocate main memory into a message for the user."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not _is_out_of_memory(error):
            raise
        raise ExplorerError(_("The device ran out of memory. Use fewer layers or a smaller width.")) from None


def is_gpu_failure(error: BaseException) -> bool:
    """Tell an error of the GPU from a mistake in a user's code, which raises the same kinds of exception."""
    if not isinstance(error, _GPU_ERRORS):
        return False
    return _is_out_of_memory(error) or re.search("CUDA|CUBLAS|CUDNN|cuDNN|CUSPARSE", str(error)) is not None


def _is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, torch.OutOfMemoryError | MemoryError):
        return True
    # Only torch's own allocator for CUDA has an exception class for it. The others are known by their text.
    return re.search("out of memory|ALLOC_FAILED|can't allocate memory", str(error)) is not None
