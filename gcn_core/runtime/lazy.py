"""``cached_property``, as Python has it from 3.12 on."""

import functools
import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11's holds one lock for all instances of a class, so that all users wait for one."""

        def __set_name__(self, owner, name):
            super().__set_name__(owner, name)
            self.lock = nullcontext()
