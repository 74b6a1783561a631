"""Programs that some tests need. CI installs them all, so there a missing one is a failure."""

import os
import shutil

import pytest


def skip_or_fail_in_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(*names):
    """Return the path of the first of these programs that is installed."""
    for name in names:
        path = shutil.which(name)
        if path:
            return path
    return skip_or_fail_in_ci(f"needs {names[-1]}")
