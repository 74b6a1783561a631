"""Lets an object of a low layer show itself in a notebook, although only the top layers can draw."""

from collections.abc import Callable
from typing import Any

#: For each subclass of `Displayable`, the function that returns its HTML. ``api/views.py`` fills it in.
HTML_RENDERERS: dict[type, Callable[[Any], str]] = {}


class Displayable:
    """Gives a class the method by which a notebook asks for its picture."""

    def _repr_html_(self) -> str:
        """Return what a notebook shows."""
        known_class = next(base for base in type(self).__mro__ if base in HTML_RENDERERS)
        return HTML_RENDERERS[known_class](self)
