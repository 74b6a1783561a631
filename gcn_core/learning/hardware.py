"""Which device trains, and how much fits on it."""

import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph
from gcn_core.learning.setup import Setup
from gcn_core.text.translation import _, unknown

#: Main memory that one run may take. A laptop that swaps is worse than a refusal.
_CPU_BYTES = 3 * 2**30
#: Seeds trained together on the CPU. Past this their tensors fall out of the cache, and time per seed rises.
_CPU_BATCH_BYTES = 96 * 2**20


def pick_device(name: str = "auto") -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise unknown("device", name, ("auto", "cpu", "cuda"))
    if name == "cuda" and not torch.cuda.is_available():
        raise ExplorerError(
            _("CUDA was asked for, but PyTorch finds no CUDA device here. Choose the device auto or cpu.")
        )
    if name == "cuda" and card_fault():
        raise ExplorerError(_("PyTorch cannot use this machine's graphics card: {fault}", fault=card_fault()))
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() and not card_fault() else "cpu")


@cache
def card_fault() -> str:
    """PyTorch reports a card that its build no longer supports as available, so one small sum is tried."""
    try:
        if torch.cuda.is_available():
            torch.ones(2, device="cuda").sum().item()
    except (RuntimeError, AssertionError) as error:
        if not _is_full(error):  # or it works, and may have room later
            return str(error).partition("\n")[0] or type(error).__name__
    return ""


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not _is_full(error):
            raise
        raise ExplorerError(_("The device ran out of memory. Use fewer layers or a smaller width.")) from None


def _is_full(error: Exception) -> bool:
    """Only torch's own allocator for CUDA has a class of error for it."""
    said = re.search("out of memory|ALLOC_FAILED|can't allocate memory", str(error))
    return bool(said) or isinstance(error, torch.OutOfMemoryError | MemoryError)


def describe(device: torch.device, asked: str = "") -> str:
    """Where the CPU stands in for a card that fails, with the fault."""
    if device.type == "cpu" and asked == "auto" and card_fault():
        return f"cpu ({card_fault()})"
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "cpu"


def describe_machine(device: torch.device) -> str:
    """As a result's file has it."""
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)}, torch {torch.__version__}"
    threads = torch.get_num_threads()
    return f"{platform.machine()} CPU, {threads} thread{'s' * (threads > 1)}, torch {torch.__version__}"


@within_memory()
def seeds_at_once(graph: Graph, setup: Setup, device: torch.device) -> int:
    """How many seeds to train together. Refuses a model of which even one would not fit."""
    needed = _bytes_per_seed(graph, setup)
    available = _CPU_BYTES
    if device.type == "cuda":  # with what torch holds for later use
        available = (
            torch.cuda.mem_get_info(device)[0]
            + torch.cuda.memory_reserved(device)
            - torch.cuda.memory_allocated(device)
        )
    if needed > available:
        raise ExplorerError(
            _(
                "This model would need about {needed:.1f} GB, and {available:.1f} GB are "
                "available to it. Use fewer layers or a smaller hidden width.",
                needed=needed / 2**30,
                available=available / 2**30,
            )
        )
    # Indices are 32 bits wide, which bounds a batch on a large card.
    return max(1, (min(available // 4, 8 * 2**30) if device.type == "cuda" else _CPU_BATCH_BYTES) // needed)


def _bytes_per_seed(graph: Graph, setup: Setup) -> int:
    """Floats kept for the backward pass, parameters with Adam's state, and the matrices' indices."""
    terms = setup.kind.reach + 1
    rows = graph.n_nodes * (terms + 3) + setup.kind.per_edge * graph.adjacency.nnz
    activations = rows * (setup.hidden * setup.layers + len(graph.classes))
    parameters = terms * setup.hidden * (graph.inputs.shape[1] + setup.hidden * setup.layers)
    return 4 * (activations + 5 * parameters + 8 * (graph.inputs.nnz + graph.adjacency.nnz)) + 1
