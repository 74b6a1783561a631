"""A step on a card, recorded once as a CUDA graph and then replayed.

A step on Cora is about a hundred small kernels, and launching one from Python takes longer than running it.
A replay runs no Python. So what is recorded must keep its state in tensors that it changes in place, must
take the same path every time, and must not read a number from the card.
"""

import logging
import threading
from collections.abc import Callable

import torch

#: torch allows one recording at a time in a process.
_recording = threading.Lock()


def can_replay(device: torch.device) -> bool:
    return device.type == "cuda"


def recorded(work: Callable[[], None]) -> Callable[[], None]:
    """Records `work` without doing it. It must have run before, so that it has built all that it caches.

    Where that fails, as for want of the memory that a recording keeps for itself, `work` goes on unrecorded.
    """
    try:
        graph = torch.cuda.CUDAGraph()
        torch.cuda.current_blas_handle()  # a thread's first one cannot be made during a recording
        back_afterwards = torch.cuda.stream(torch.cuda.current_stream())  # a failure would leave another set
        # Relaxed, because other users' threads go on allocating and copying meanwhile.
        with _recording, back_afterwards, torch.cuda.graph(graph, capture_error_mode="relaxed"):
            work()
    except RuntimeError:
        logging.getLogger(__name__).exception("A step could not be recorded as a CUDA graph")
        return work
    return graph.replay
