"""How many threads the numerical libraries may use in a process that does several things at once."""

import os

from threadpoolctl import threadpool_limits

from gcn_core.runtime.scheduler import MAX_WORKERS

_VARIABLE = "OMP_NUM_THREADS"


def limit_threads() -> None:
    """Limit NumPy, SciPy and torch to one worker's share of the cores, unless the user has set a limit.

    Their threads wait for each other by spinning. When other work holds a core, as a second worker or a
    browser does, a product on all cores is therefore much slower than on one.
    """
    if _VARIABLE in os.environ:
        return
    threads = max(1, (os.cpu_count() or 1) // MAX_WORKERS)
    # A library reads the variable only as it loads, and NumPy and SciPy have loaded already.
    os.environ[_VARIABLE] = str(threads)
    threadpool_limits(threads)
