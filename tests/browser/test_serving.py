"""The manual's nginx configuration, on loopback, before two processes under a base path."""

import re
import socket
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.support.programs import program
from tests.support.server import APP, PATIENCE, Server, answers, free_port
from tests.test_manual import block


@pytest.fixture
def nginx(tmp_path):
    binary, port, text = program("nginx"), free_port(), block("serving.md", "nginx")
    with ExitStack() as running:
        for documented in ("8601", "8602"):
            app = running.enter_context(Server([*APP, "--server.baseUrlPath", "explorer"]))
            text = text.replace(f":{documented};", f":{app.port};")
        text = text.replace("listen 8501", f"listen 127.0.0.1:{port}")
        paths = "".join(
            f"{each}_temp_path {each};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        logging = "log_format seats '$upstream_addr $gcn_seat'; access_log seats.log seats;"
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {paths} {logging} {text} }}"
        )
        process = subprocess.Popen([binary, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        running.callback(process.wait, PATIENCE)
        running.callback(process.terminate)
        while not answers(port):
            assert process.poll() is None, "nginx did not start"
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}", port=port, log=tmp_path / "seats.log")


def test_a_user_draws_uploads_and_trains_on_one_process_and_others_get_the_second(nginx, visit):
    user = visit("/explorer/graph?view=load", nginx)
    edges = {"name": "e.csv", "mimeType": "", "buffer": b"a,b\nb,c\nc,a\nc,d\nd,e\ne,f\nf,d\n"}
    user.page.locator("input[type=file]").first.set_input_files(edges)
    user.press("Use this graph")
    user.add_node(20, 20)
    user.sees("7 nodes")
    user.go("train")
    user.press("Use communities as labels")
    user.sees("Step 0 of")
    user.press("Train")
    user.sees(re.compile(r"Step [1-9]\d of"))
    user.sees("was trained for 101 steps")
    (first,) = {line.split()[0] for line in nginx.log.read_text().splitlines()}
    for seat in range(20):
        assert status(nginx.port, f"lectures.example.test:{nginx.port}", seat) == 200
    logged = [line.split() for line in nginx.log.read_text().splitlines()]
    seats = {process: seat for process, seat in logged if seat.isdecimal() and len(seat) < 3}
    assert len(seats) == 2
    own_port = int(first.split(":")[1])
    assert status(own_port, f"example.test:{own_port}", 0) == 403, "which is how DNS rebinding would arrive"

    (other_seat,) = (seat for process, seat in seats.items() if process != first)
    user.context.add_cookies(
        [{"name": "gcn", "value": str(other_seat), "domain": "127.0.0.1", "path": "/explorer"}]
    )
    user.page.goto("/explorer/graph?graph=own")
    user.sees("7 nodes")


def status(port, host, seat):
    """Of a request to this port of loopback, under another name. nginx has logged it once it has closed."""
    request = f"GET /explorer/_stcore/health HTTP/1.0\r\nHost: {host}\r\nCookie: gcn={seat}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(request.encode())
        return int(connection.makefile("rb").read().split()[1])
