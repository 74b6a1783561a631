"""Strategies that spoil a good file."""

import copy
import json

from hypothesis import strategies as st

_BYTES = st.binary(max_size=6) | st.sampled_from(
    [b"-1", b'"', b"\n", b",", b"1e999", b"nan", b"9" * 30, b"<", b"]"]
)
_VALUES = st.sampled_from([None, -1, 1e308, 10**30, "", "x", True, [], {}, [[]], [[1, 2]], "\ud800"])


@st.composite
def damaged(draw, data):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(_BYTES) + data[start + draw(st.sampled_from([0, 1, 5, 10**6])) :]
    return data


@st.composite
def damaged_json(draw, document):
    """Still JSON, but with one value somewhere replaced."""
    parent = document = copy.deepcopy(document)
    while True:
        key = draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
        if not (isinstance(parent[key], dict | list) and parent[key] and draw(st.integers(0, 4))):
            parent[key] = draw(_VALUES)
            return json.dumps(document).encode()
        parent = parent[key]
