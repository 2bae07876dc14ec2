"""Whether this server serves other people, how they join, and how its host is known."""

import ipaddress
import os
import secrets
import socket
from functools import cached_property
from urllib.parse import urlsplit

import psutil
import streamlit as st

from tokviz.files import settings

_EVERY_ADDRESS = ("", "0.0.0.0", "::")
# Containers' and virtual machines' own networks, which no student is on.
_VIRTUAL = (
    "docker",
    "br-",
    "veth",
    "virbr",
    "vbox",
    "vmnet",
    "vethernet",
    "utun",
    "tun",
    "tailscale",
)


def is_loopback(host: str | None) -> bool:
    if host == "localhost" or (host or "").endswith(".localhost"):
        return True
    try:
        address = ipaddress.ip_address(host or "")
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def base_path() -> str:
    """`server.baseUrlPath`, as "" or "/like/this"."""
    return ("/" + str(st.get_option("server.baseUrlPath")).strip("/")).rstrip("/")


def _network_addresses() -> list[str]:
    """Read from the interfaces, the likeliest first. Nothing is sent to find them."""
    are_up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.lower().startswith(_VIRTUAL), each.address.startswith("169.254."), each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in are_up and each.family == socket.AF_INET and not is_loopback(each.address)
    ]
    return [address for *_, address in sorted(found)]


class Room:
    def __init__(self) -> None:
        self.host_key = os.environ.get("TOKVIZ_HOST_KEY") or secrets.token_urlsafe(18)
        self.is_announced = False

    @property
    def is_planned(self) -> bool:
        """What is known before the server listens."""
        address = st.get_option("server.address")
        return settings.has_guests() or bool(settings.public_url()) or not is_loopback(address)

    @cached_property
    def is_open(self) -> bool:
        """Ask once it listens. The sockets are the truth, whichever server was given the app."""
        try:
            connections = psutil.Process().net_connections("tcp")
        except psutil.Error:
            return True
        bound = [each.laddr.ip for each in connections if each.status == psutil.CONN_LISTEN]
        return self.is_planned or not bound or not all(map(is_loopback, bound))

    def _url(self, host: str, port: int | None) -> str:
        place = f"[{host}]" if ":" in host else host
        return f"http://{place}:{port or st.get_option('server.port')}{base_path()}/"

    def own_url(self, port: int | None = None) -> str:
        address = str(st.get_option("server.address") or "")
        return self._url("localhost" if address in _EVERY_ADDRESS else address, port)

    def join_urls(self, port: int | None = None) -> list[str]:
        if public := settings.public_url():
            return [public.rstrip("/") + "/"]
        if str(st.get_option("server.address") or "") in _EVERY_ADDRESS:
            return [self._url(each, port) for each in _network_addresses()] or [self.own_url(port)]
        return [self.own_url(port)]

    def host_url(self, port: int | None = None) -> str:
        start = self.join_urls()[0] if settings.public_url() else self.own_url(port)
        return f"{start}?host={self.host_key}"

    def announce(self, port: int | None = None) -> None:
        self.is_announced = True
        first, *others = self.join_urls(port)
        lines = [f"Guests join at {first}", *(f"  or, on another network, {url}" for url in others)]
        if is_loopback(urlsplit(first).hostname):
            lines.append("  Only this computer reaches that. See --host and --public-url.")
        lines.append(f"Your host link, to keep to yourself: {self.host_url(port)}")
        print(*lines, sep="\n", flush=True)
