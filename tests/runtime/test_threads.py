"""The limit on threads reaches the libraries that have loaded already, and gives way to a user's own."""

import os
import subprocess
import sys

SCRIPT = """
import os
import numpy
from threadpoolctl import threadpool_info
from gcn_core.runtime.scheduler import MAX_WORKERS
from gcn_core.runtime.threads import limit_threads

os.cpu_count = lambda: MAX_WORKERS
limit_threads()
print(os.environ["OMP_NUM_THREADS"], max((pool["num_threads"] for pool in threadpool_info()), default=1))
"""


def limits_with(**variables):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    command = [sys.executable, "-c", SCRIPT]
    return subprocess.check_output(command, env=environment | variables, text=True).split()


def test_with_one_core_for_each_worker_numpy_keeps_one_thread():
    assert limits_with() == ["1", "1"]


def test_a_users_own_limit_stays():
    assert limits_with(OMP_NUM_THREADS="2")[0] == "2"
