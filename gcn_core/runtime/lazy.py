"""A ``cached_property`` without a lock, as Python has it from version 3.12 on."""

import functools
import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Removes Python 3.11's lock, which all instances share, so that users would wait for each other."""

        def __set_name__(self, owner, name):
            super().__set_name__(owner, name)
            self.lock = nullcontext()
