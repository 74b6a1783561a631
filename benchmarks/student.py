"""A simulated user without a browser, who speaks Streamlit's protocol to a server on loopback."""

import asyncio
import json
import time
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

_TIMEOUT_SECONDS = 120


class Student:
    """One session of the app, which keeps track of what its page shows.

    Attributes
    ----------
    controls
        The id of each control, by its label.
    charts
        The figures on screen.
    poll_secret
        The secret with which the page polls for updates. It is empty if the page expects none.
    errors
        The messages of the exceptions that the page has shown.
    """

    def __init__(self, socket: ClientConnection, page: str, query: str) -> None:
        self.socket = socket
        self.controls: dict[str, str] = {}
        self.charts: list[dict[str, Any]] = []
        self.poll_secret = ""
        self.errors: list[str] = []
        self._page = page
        self._query = query
        self._page_hash = ""

    @classmethod
    async def open_page(cls, port: int, page: str, query: str) -> "Student":
        """Connect to the server, and wait until this page is complete."""
        address = f"ws://127.0.0.1:{port}/_stcore/stream"
        socket = await connect(address, max_size=None, proxy=None, ping_interval=None)
        student = cls(socket, page, query)
        await student.rerun()
        return student

    async def rerun(self, label: str = "", **value: Any) -> float:
        """Set the control with this label, if any, and return the seconds until the page is complete."""
        start = time.perf_counter()
        self.poll_secret = ""
        message = BackMsg()
        state = message.rerun_script
        state.page_name = self._page
        state.query_string = self._query
        state.page_script_hash = self._page_hash
        if label:
            state.widget_states.widgets.add(id=self.controls[label], **value)
        await self.socket.send(message.SerializeToString())

        while True:
            data = await asyncio.wait_for(self.socket.recv(decode=False), _TIMEOUT_SECONDS)
            reply = ForwardMsg.FromString(data)
            kind = reply.WhichOneof("type")
            if kind == "navigation":
                self._page_hash = reply.navigation.page_script_hash
            elif kind == "delta":
                self._record_element(reply.delta.new_element)
            elif kind == "script_finished" and reply.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                self.poll_secret = ""
            elif kind == "script_finished":
                return time.perf_counter() - start

    async def poll(self) -> dict[str, Any]:
        """Wait for the server's next update, as ``long_poll.js`` does."""
        host, port = self.socket.remote_address
        reader, writer = await asyncio.open_connection(host, port)
        writer.write(f"GET /gcn/poll/{self.poll_secret} HTTP/1.0\r\n\r\n".encode())
        response = await reader.read()
        writer.close()
        _headers, _separator, body = response.partition(b"\r\n\r\n")
        return json.loads(body)

    def _record_element(self, new_element: Any) -> None:
        kind = new_element.WhichOneof("type")
        if not kind:
            return
        element = getattr(new_element, kind)
        if kind == "exception":
            self.errors.append(element.message)
        elif kind == "bidi_component" and element.component_name == "gcn_view":
            self.charts = [chart for row in json.loads(element.bytes)["rows"] for chart in row]
        elif kind == "bidi_component" and element.component_name == "gcn_long_poll":
            self.poll_secret = json.loads(element.bytes)["secret"]
        elif hasattr(element, "label") and hasattr(element, "id"):
            self.controls[element.label] = element.id
