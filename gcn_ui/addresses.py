"""The addresses at which the running app is reached: the owner's, with the key, and those for a class."""

import ipaddress
import os
import socket
import threading
import webbrowser
from urllib.parse import urljoin, urlsplit

import psutil
import streamlit as st
from streamlit import config

from gcn_core.storage.identity import owner_key
from gcn_core.storage.location import data_folder
from gcn_ui.access import KEY, is_loopback

_EVERY_INTERFACE = (None, "", "0.0.0.0", "::")
#: How the names of interfaces start that lead to containers, virtual machines and VPNs, not to the room.
_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "vbox", "tun", "tap", "utun", "wg")


def network_ips() -> list[str]:
    """This machine's IPv4 addresses on its networks, the likeliest first. Nothing is sent to find them."""
    states = psutil.net_if_stats()
    found = []
    for name, addresses in psutil.net_if_addrs().items():
        if name not in states or not states[name].isup:
            continue
        for address in addresses:
            if address.family == socket.AF_INET and not is_loopback(address.address):
                is_unlikely = name.lower().startswith(_VIRTUAL)
                is_unlikely |= ipaddress.ip_address(address.address).is_link_local
                found.append((is_unlikely, address.address))
    return [ip for _is_unlikely, ip in sorted(found, key=lambda each: each[0])]


def classroom_addresses() -> list[str]:
    """Where other machines reach the app. There are none while it listens on loopback."""
    listening = st.get_option("server.address")
    if is_loopback(listening):
        return []
    hosts = network_ips() if listening in _EVERY_INTERFACE else [listening]
    return [_address(host) for host in hosts]


def owner_address() -> str:
    listening = st.get_option("server.address")
    host = "127.0.0.1" if listening in _EVERY_INTERFACE else listening
    return f"{_address(host)}?{KEY}={owner_key()}"


def address_for_links() -> str:
    """The address that the user is browsing, or the class's if that one works on this machine alone."""
    browsing = urljoin(st.context.url or "", ".")
    if is_loopback(urlsplit(browsing).hostname):
        return next(iter(classroom_addresses()), browsing)
    return browsing


def announce() -> None:
    """Print the addresses, and open the owner's in a browser. The port is known, and listening, by now."""
    lines = ["", "  GCN Explorer is running. This address has your key, so keep it to yourself:"]
    lines += [f"      {owner_address()}", f"  Your library is in {data_folder()}"]
    if addresses := classroom_addresses():
        lines.append("  For students, who need no login. Each browser gets a library of its own:")
        lines += [f"      {address}" for address in addresses]
    elif not is_loopback(st.get_option("server.address")):
        lines.append("  This machine is on no network, so students cannot reach it yet.")
    print(*lines, "", sep="\n", flush=True)
    if _wants_browser():
        threading.Thread(target=webbrowser.open, args=[owner_address()], daemon=True).start()


def _wants_browser() -> bool:
    """Streamlit is headless by default where it finds no screen, but the user may have named a browser."""
    if not st.get_option("server.headless"):
        return True
    return bool(os.environ.get("BROWSER")) and not config.is_manually_set("server.headless")


def _address(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host = f"[{host}]" if ":" in host else host
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"{scheme}://{host}:{st.get_option('server.port')}/{base}".rstrip("/") + "/"
