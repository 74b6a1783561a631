"""A row of the table of runs as the content of a record: its curves and its result, without the model."""

import json
from typing import Any

import numpy as np

from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup
from gcn_core.lessons.train.run_log import RunEntry
from gcn_core.state.packing import deflate, inflate


def write_run(entry: RunEntry) -> bytes:
    fields = vars(entry) | {"run": vars(entry.run)}
    return deflate(json.dumps(fields, default=_plain)).encode()


def read_run(content: bytes) -> RunEntry:
    fields = json.loads(inflate(content.decode()))
    run = fields["run"]
    run |= {
        "setup": Setup(**run["setup"]),
        "history": {key: np.array(values) for key, values in run["history"].items()},
        "probabilities": None if run["probabilities"] is None else np.empty(0),
        "snapshots": (),
    }
    return RunEntry(**fields | {"run": Run(**run)})


def _plain(value: Any) -> Any:
    return vars(value) if isinstance(value, Setup) else value.tolist()
