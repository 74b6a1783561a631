"""The public API documents every parameter, and shows an example of every function."""

import inspect
import re

import pytest

import gcn_core


def public_functions():
    """Return the functions in ``gcn_core.__all__`` and the public methods of its classes, by name."""
    functions = {}
    for name in gcn_core.__all__:
        value = getattr(gcn_core, name)
        if not inspect.isclass(value):
            functions[name] = value
            continue
        for member in vars(value):
            method = getattr(value, member)
            if not member.startswith("_") and (inspect.isfunction(method) or inspect.ismethod(method)):
                functions[f"{name}.{member}"] = method
    return functions


def section(function, title):
    """Return the text of one section of a NumPy-style docstring, which is empty if there is none."""
    _summary, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(function) or "", flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    return sections.get(title, "")


def documented_parameters(function):
    """Return the names that start the entries under "Parameters", such as ``a, b : int`` or ``**options``."""
    names = set()
    for line in section(function, "Parameters").splitlines():
        if not line.startswith(" "):
            heading = line.partition(":")[0]
            names.update(re.findall(r"\w+", heading))
    return names


FUNCTIONS = public_functions()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_documents_exactly_its_parameters(name):
    parameters = set(inspect.signature(FUNCTIONS[name]).parameters) - {"self"}
    assert documented_parameters(FUNCTIONS[name]) == parameters


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_has_an_example(name):
    assert ">>> " in section(FUNCTIONS[name], "Examples")
