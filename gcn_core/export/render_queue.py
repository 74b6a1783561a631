"""Renders figures in a thread of its own, so that the browser works while an export goes on computing."""

import threading
from collections.abc import Iterator, Sequence
from contextvars import copy_context
from queue import SimpleQueue
from typing import Self

from gcn_core.export.browser import RenderOrder
from gcn_core.export.rendering import open_renderer


class RenderQueue:
    """Takes orders, and gives out their files in the same order. Use it in a ``with`` block.

    The browser starts with the first order, and closes at the end of the block.
    """

    def __init__(self) -> None:
        self.n_ordered = 0
        self.n_taken = 0
        #: The orders that the browser has not been given yet. None wakes the thread when it is to end.
        self._orders: SimpleQueue[RenderOrder | None] = SimpleQueue()
        self._files: SimpleQueue[bytes | Exception] = SimpleQueue()
        self._failure: Exception | None = None
        self._is_closed = False
        # The context holds the language of an error message.
        self._thread = threading.Thread(
            target=copy_context().run, args=[self._work], name="gcn-render", daemon=True
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._is_closed = True
        self._orders.put(None)
        if self._thread.is_alive():
            self._thread.join()

    def add(self, orders: Sequence[RenderOrder]) -> None:
        """Have these figures rendered. If the browser has failed meanwhile, this raises its error."""
        if self._failure:
            raise self._failure
        for order in orders:
            self._orders.put(order)
        if orders and not self.n_ordered:
            self._thread.start()
        self.n_ordered += len(orders)

    def take(self) -> bytes:
        """Return the next file, once it has been rendered."""
        file = self._files.get()
        if isinstance(file, Exception):
            raise file
        self.n_taken += 1
        return file

    def _work(self) -> None:
        try:
            with open_renderer() as render_orders:
                for batch in self._batches():
                    for file in render_orders(batch):
                        if self._is_closed:
                            return
                        self._files.put(file)
        except Exception as error:  # The export raises it, in its own thread.
            self._failure = error
            self._files.put(error)

    def _batches(self) -> Iterator[list[RenderOrder]]:
        """Yield all the orders that are waiting, again and again. Several pages can share a long batch."""
        while not self._is_closed:
            waiting = [self._orders.get()]
            while not self._orders.empty():
                waiting.append(self._orders.get())
            yield [order for order in waiting if order is not None]
