"""Encode a training run as the content of a library record: its curves and result, without the model."""

import json
from typing import Any

import numpy as np

from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup
from gcn_core.learning.user_setup import UserSetup
from gcn_core.lessons.train.run_log import RunEntry
from gcn_core.state.packing import deflate, inflate


def write_run(entry: RunEntry) -> bytes:
    """Return a row of the table of runs as compressed JSON."""
    fields = vars(entry) | {"run": vars(entry.run)}
    return deflate(json.dumps(fields, default=_to_json_value)).encode()


def read_run(content: bytes) -> RunEntry:
    """Return the row that `write_run` has written."""
    fields = json.loads(inflate(content.decode()))
    run_fields = fields["run"]
    run_fields |= {
        "setup": _read_setup(run_fields["setup"]),
        "history": {name: np.array(values) for name, values in run_fields["history"].items()},
        # An empty array marks a run that has been tested. The probabilities themselves are not stored.
        "probabilities": None if run_fields["probabilities"] is None else np.empty(0),
        "snapshots": (),
    }
    fields["run"] = Run(**run_fields)
    return RunEntry(**fields)


def _read_setup(fields: dict[str, Any]) -> Setup:
    """Return a stored setup. That of a user's module has the model's name and version, but never its code."""
    if "version" in fields:
        return UserSetup(**fields, code=None)
    return Setup(**fields)


def _to_json_value(value: Any) -> Any:
    """Convert a `Setup` or a NumPy value into something that JSON can hold."""
    if isinstance(value, UserSetup):
        return value.stored_fields()
    return vars(value) if isinstance(value, Setup) else value.tolist()
