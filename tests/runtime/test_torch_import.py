"""Other threads can use SciPy while torch is being imported."""

import subprocess
import sys

from tests.support.server import PATIENCE, ROOT

#: The import of torch is held at its first submodule, while another thread uses SciPy.
PROGRAM = """
import sys, threading
import numpy as np
import gcn_core.runtime.jobs
from scipy.cluster.vq import whiten
from scipy._lib.array_api_compat import is_torch_array

found = []

def use_scipy():
    class NewKind(np.ndarray):  # SciPy remembers its answer for each class.
        pass
    found.append(is_torch_array(np.ones(2).view(NewKind)))
    found.append(whiten(np.array([[0.0], [4.0]])).tolist())

class Hold:
    def find_spec(name, path, target=None):
        if name.startswith("torch."):
            sys.meta_path.remove(Hold)
            other = threading.Thread(target=use_scipy)
            other.start()
            other.join()

assert "torch" not in sys.modules
sys.meta_path.insert(0, Hold)
import torch

assert found == [False, [[0.0], [2.0]]], found
assert is_torch_array(torch.ones(2)) and not hasattr(torch, "no_such_name")
"""


def test_scipy_works_in_one_thread_while_another_is_importing_torch():
    ran = subprocess.run([sys.executable, "-c", PROGRAM], cwd=ROOT, capture_output=True, timeout=PATIENCE)
    assert ran.returncode == 0, ran.stderr.decode()
