"""Tests of the key, the cookies and the Host header on a real server, and of the addresses it hands out."""

import gzip
import http.client
import os
import socket
import subprocess
import sys
from http.cookies import SimpleCookie
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from gcn_core.paths import ASSETS
from gcn_core.state.library import Library
from gcn_core.state.tab_state import TabState
from gcn_core.storage.identity import OWNER, owner_key
from gcn_ui import addresses
from gcn_ui.components import SCRIPTS_FOLDER
from gcn_ui.session import Session
from tests.support.server import APP, PATIENCE, Server, answers, free_port


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(home=tmp_path_factory.mktemp("home"), stdout=subprocess.PIPE, text=True) as running:
        running.printed_address = next(line for line in running.process.stdout if "http" in line).strip()
        yield running


def fetch(server, path, method="GET", **headers):
    """Send one request to the server on loopback, and return the response with its cookies parsed."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.cookies = SimpleCookie()
    for header in response.headers.get_all("set-cookie", []):
        response.cookies.load(header)
    response.body = response.read()
    connection.close()
    return response


def test_the_printed_key_is_traded_for_a_cookie_and_leaves_the_address(server):
    key = server.owner_key()
    assert server.printed_address == f"{server.url}/?key={key}"
    response = fetch(server, f"/depth?graph=star&key={key}")
    assert (response.status, response.headers["location"]) == (303, "/depth?graph=star")
    (cookie,) = response.cookies.values()
    assert cookie["httponly"] and cookie["samesite"] == "Lax" and key not in cookie.value
    assert fetch(server, f"//example.test/?key={key}").headers["location"] == "/example.test/"


@pytest.mark.parametrize("key", ["", "0" * 48, "%E4%B8%AD"])
def test_a_wrong_key_gives_no_cookie(server, key):
    response = fetch(server, f"/?key={key}")
    assert (response.headers["location"], len(response.cookies)) == ("/?wrong_key=1", 0)


def test_each_visitor_gets_a_random_cookie_which_later_visits_renew(server):
    first, second = (fetch(server, "/train").cookies["gcn_guest"] for _ in range(2))
    assert first.value != second.value and first["httponly"] and first["samesite"] == "Lax"
    again = fetch(server, "/", cookie=f"gcn_guest={first.value}").cookies["gcn_guest"]
    assert again.value == first.value and int(again["max-age"]) > 365 * 24 * 3600
    assert fetch(server, "/", cookie="gcn_guest=owner").cookies["gcn_guest"].value != "owner"


def test_on_loopback_other_hosts_are_refused(server):
    for host in ("localhost", f"localhost:{server.port}", f"[::1]:{server.port}"):
        assert fetch(server, "/", host=host).status == 200
    upgrade = {
        "upgrade": "websocket",
        "connection": "upgrade",
        "sec-websocket-version": "13",
        "sec-websocket-key": "dGhlIHNhbXBsZSBub25jZQ==",
    }
    for host in ("example.test", f"example.test:{server.port}", "127.0.0.1.example.test", "[", ""):
        assert fetch(server, "/", host=host).status in (400, 403)
        assert fetch(server, "/_stcore/stream", host=host, **upgrade).status in (400, 403)
    assert fetch(server, "/_stcore/stream", **upgrade).status == 101


def test_the_librarys_routes_need_a_cookie_and_our_own_header(server):
    cookie = f"gcn_guest={fetch(server, '/').cookies['gcn_guest'].value}"
    for route in ("missing", "import", "restore"):
        path = f"/gcn/library/{route}"
        assert fetch(server, path, "POST", cookie=cookie).status == 403
        assert fetch(server, path, "POST", **{"x-gcn-language": "en"}).status == 403
        assert fetch(server, path, "POST", cookie=cookie, **{"x-gcn-language": "en"}).status == 400
    assert fetch(server, "/gcn/library/backup/guess", cookie=cookie).status == 404


def test_scripts_are_served_only_under_a_name_that_changes_with_them(server):
    def is_script(path):
        return "javascript" in fetch(server, path).headers.get("content-type", "")

    assert is_script(f"/gcn/{SCRIPTS_FOLDER}/bridge.js")
    assert not is_script("/gcn/js/bridge.js")


def test_a_pages_head_names_the_scripts_and_they_come_compressed(server):
    compressed = {"accept-encoding": "gzip"}
    page = fetch(server, "/matrices", accept="text/html", **compressed).body.decode()
    head = page.partition("</head>")[0]
    for path in ("plotly/plotly.min.js", f"{SCRIPTS_FOLDER}/view.js", f"{SCRIPTS_FOLDER}/dom.js"):
        assert f'"./gcn/{path}"' in head

    address = f"/gcn/{SCRIPTS_FOLDER}/dom.js"
    source = (ASSETS / "js" / "dom.js").read_bytes()
    assert gzip.decompress(fetch(server, address, **compressed).body) == source
    assert fetch(server, address).body == source


@pytest.mark.skipif(os.name != "posix", reason="stands a shell script in for the browser")
def test_starting_the_app_opens_the_keyed_address(home, tmp_path):
    browser = tmp_path / "browser"
    port = free_port()
    browser.write_text('#!/bin/sh\necho "opened $1"\n')
    browser.chmod(0o700)
    command = [*APP, "--server.address", "127.0.0.1", "--server.port", str(port)]
    env = os.environ | {"BROWSER": str(browser)}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as app:
        try:
            opened = next(line for line in app.stdout if line.startswith("opened"))
            assert opened.split()[1] == f"http://127.0.0.1:{port}/?key={owner_key()}"
            assert answers(port)
        finally:
            app.kill()


def test_two_processes_that_start_together_agree_on_the_key(home):
    command = [sys.executable, "-c", "from gcn_core.storage.identity import owner_key; print(owner_key())"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert {process.communicate()[0].strip() for process in processes} == {owner_key()}


@pytest.fixture
def classroom(monkeypatch):
    """Set the options as `--classroom` does, on a machine with made-up networks. No server is started."""
    ips = {"lo": "127.0.0.1", "docker0": "198.51.100.1", "eth0": "203.0.113.9", "wlan0": "192.0.2.7"}
    interfaces = {name: [SimpleNamespace(family=socket.AF_INET, address=ip)] for name, ip in ips.items()}
    statuses = {name: SimpleNamespace(isup=name != "eth0") for name in ips}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: interfaces)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: statuses)
    monkeypatch.delenv("BROWSER", raising=False)
    options = {"server.address": "0.0.0.0", "server.port": 8502, "server.headless": True}
    get_option = st.get_option
    monkeypatch.setattr(st, "get_option", lambda name: options.get(name, get_option(name)))


def test_a_classroom_prints_its_ip_address_without_the_key(classroom, capsys):
    addresses.announce()
    printed = [line.strip() for line in capsys.readouterr().out.splitlines() if "http" in line]
    owner_address = f"http://127.0.0.1:8502/?key={owner_key()}"
    assert printed == [owner_address, "http://192.0.2.7:8502/", "http://198.51.100.1:8502/"]


def test_only_the_owner_sees_the_qr_code_and_the_owners_links_lead_to_the_room(classroom, monkeypatch):
    monkeypatch.setattr(addresses, "urljoin", lambda *_: "http://127.0.0.1:8502/")
    for user, has_code in ((OWNER, True), (None, False)):
        app = AppTest.from_string("from gcn_ui.shell import run\nrun()", default_timeout=PATIENCE)
        app.session_state["session"] = Session(tab_state=TabState(Library(user)), destination="matrices")
        app.run()
        texts = [text.value for text in app.text]
        assert ("http://192.0.2.7:8502/" in texts) == has_code
        link = urlsplit(app.code[0].value)
        assert (link.netloc, link.path) == ("192.0.2.7:8502", "/matrices")
        assert "key" not in link.query
