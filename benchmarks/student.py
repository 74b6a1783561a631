"""A user without a browser: speaks Streamlit's protocol to a server on loopback."""

import asyncio
import json
import time
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect


class Student:
    def __init__(self, socket: ClientConnection, page: str, query: str) -> None:
        self.socket, self.page, self.query = socket, page, query
        #: Label → the id of the control that has it.
        self.controls: dict[str, str] = {}
        #: The figures on screen, and the secret by which the page asks for news, if it waits for any.
        self.charts: list[dict[str, Any]] = []
        self.secret = self.page_hash = ""
        self.errors: list[str] = []

    @classmethod
    async def arrive(cls, port: int, page: str, query: str) -> "Student":
        address = f"ws://127.0.0.1:{port}/_stcore/stream"
        student = cls(await connect(address, max_size=None, proxy=None, ping_interval=None), page, query)
        await student.rerun()
        return student

    async def rerun(self, label: str = "", **value: Any) -> float:
        """Set the control of this label, if any. Returns the seconds until the page is complete."""
        message, start = BackMsg(), time.perf_counter()
        state, self.secret = message.rerun_script, ""
        state.page_name, state.query_string = self.page, self.query
        state.page_script_hash = self.page_hash
        if label:
            state.widget_states.widgets.add(id=self.controls[label], **value)
        await self.socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(decode=False), 120))
            kind = reply.WhichOneof("type")
            if kind == "navigation":
                self.page_hash = reply.navigation.page_script_hash
            elif kind == "delta" and (name := reply.delta.new_element.WhichOneof("type")):
                self._see(name, getattr(reply.delta.new_element, name))
            elif kind == "script_finished" and reply.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                self.secret = ""
            elif kind == "script_finished":
                return time.perf_counter() - start

    async def news(self) -> dict[str, Any]:
        """As ``long_poll.js`` asks for it."""
        host, port = self.socket.remote_address
        reader, writer = await asyncio.open_connection(host, port)
        writer.write(f"GET /gcn/poll/{self.secret} HTTP/1.0\r\n\r\n".encode())
        body = (await reader.read()).partition(b"\r\n\r\n")[2]
        writer.close()
        return json.loads(body)

    def _see(self, name: str, element: Any) -> None:
        if name == "exception":
            self.errors.append(element.message)
        elif name == "bidi_component" and element.component_name == "gcn_view":
            self.charts = [chart for row in json.loads(element.bytes)["rows"] for chart in row]
        elif name == "bidi_component" and element.component_name == "gcn_long_poll":
            self.secret = json.loads(element.bytes)["secret"]
        elif hasattr(element, "label") and hasattr(element, "id"):
            self.controls[element.label] = element.id
