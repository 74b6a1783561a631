"""Small helpers that the tests of training share."""

from collections import deque

import pytest
import torch

from gcn_core.learning.live import live_training

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def last(iterator):
    """Run an iterator to its end, and return its last value."""
    return deque(iterator, maxlen=1).pop()


def final_runs(task, setups, seed=0, device="cpu", **options):
    """Train as the Train page does, and return each setup's tested run."""
    return last(live_training(task, setups, seed, device, **options))
