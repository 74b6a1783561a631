"""The addresses of the running app: the owner's, which has the key, and those for a classroom."""

import ipaddress
import os
import socket
import threading
import webbrowser
from urllib.parse import urljoin, urlsplit

import psutil
import streamlit as st

from gcn_core.storage.identity import owner_key
from gcn_core.storage.location import data_folder
from gcn_ui.access import KEY_PARAMETER, is_loopback
from gcn_ui.streamlit_internals import is_option_set_by_user

#: With any of these as its address, the server listens on every network interface.
_WILDCARD_ADDRESSES = (None, "", "0.0.0.0", "::")
#: Interfaces whose names start like this lead to containers, virtual machines and VPNs, not to the classroom.
_VIRTUAL_INTERFACE_PREFIXES = (
    "docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "vbox", "tun", "tap", "utun", "wg",
)  # fmt: skip


def network_ips() -> list[str]:
    """Return this machine's IPv4 addresses, starting with those that students can most likely reach.

    Nothing is sent over the network to find them.
    """
    statuses = psutil.net_if_stats()
    likely = []
    unlikely = []
    for interface, addresses in psutil.net_if_addrs().items():
        if interface not in statuses or not statuses[interface].isup:
            continue
        is_virtual = interface.lower().startswith(_VIRTUAL_INTERFACE_PREFIXES)
        for address in addresses:
            ip = address.address
            if address.family != socket.AF_INET or is_loopback(ip):
                continue
            if is_virtual or ipaddress.ip_address(ip).is_link_local:
                unlikely.append(ip)
            else:
                likely.append(ip)
    return likely + unlikely


def classroom_addresses() -> list[str]:
    """Return the addresses at which other machines reach the app. It has none if it listens on loopback."""
    server_address = st.get_option("server.address")
    if is_loopback(server_address):
        return []
    if server_address in _WILDCARD_ADDRESSES:
        return [_root_address(ip) for ip in network_ips()]
    return [_root_address(server_address)]


def owner_address() -> str:
    """Return the address that makes a browser the owner."""
    server_address = st.get_option("server.address")
    host = "127.0.0.1" if server_address in _WILDCARD_ADDRESSES else server_address
    return f"{_root_address(host)}?{KEY_PARAMETER}={owner_key()}"


def address_for_links() -> str:
    """Return the root address for links that the user shares.

    It is the one in the user's browser, unless that works only on this machine and there is a classroom.
    """
    browser_address = urljoin(st.context.url or "", ".")
    if not is_loopback(urlsplit(browser_address).hostname):
        return browser_address
    addresses = classroom_addresses()
    return addresses[0] if addresses else browser_address


def announce() -> None:
    """Print the addresses, and open the owner's in a browser. Call this once the server is listening."""
    lines = [
        "",
        "  GCN Explorer is running. This address has your key, so keep it to yourself:",
        f"      {owner_address()}",
        f"  Your library is in {data_folder()}",
    ]
    addresses = classroom_addresses()
    if addresses:
        lines.append("  For students, who need no login. Each browser gets a library of its own:")
        lines += [f"      {address}" for address in addresses]
    elif not is_loopback(st.get_option("server.address")):
        lines.append("  This machine is on no network, so students cannot reach it yet.")
    print(*lines, "", sep="\n", flush=True)
    if _should_open_browser():
        threading.Thread(target=webbrowser.open, args=[owner_address()], daemon=True).start()


def _should_open_browser() -> bool:
    if not st.get_option("server.headless"):
        return True
    # Streamlit is headless by default where it finds no screen, but the user may have named a browser.
    has_named_browser = bool(os.environ.get("BROWSER"))
    return has_named_browser and not is_option_set_by_user("server.headless")


def _root_address(host: str) -> str:
    """Return the app's address on a host, with a slash at the end."""
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    is_ipv6 = ":" in host
    if is_ipv6:
        host = f"[{host}]"
    port = st.get_option("server.port")
    base_path = st.get_option("server.baseUrlPath").strip("/")
    return f"{scheme}://{host}:{port}/{base_path}".rstrip("/") + "/"
