"""Whether this server serves other people, how they join, and how its host is known."""

import ipaddress
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from urllib.parse import urlsplit

import psutil

from tokviz.errors import TokvizError
from tokviz.files import host_key, settings
from tokviz.runtime.network_adapters import network_adapters

_EVERY_ADDRESS = ("", "0.0.0.0", "::")


def say(*lines: str) -> None:
    """The server goes on serving if its output cannot be written."""
    with suppress(OSError):
        print(*lines, sep="\n", flush=True)


def warn(problem: str) -> None:
    with suppress(OSError):
        print(f"tokviz: {problem}", file=sys.stderr, flush=True)


def is_loopback(host: str | None) -> bool:
    if host == "localhost" or (host or "").endswith(".localhost"):
        return True
    try:
        address = ipaddress.ip_address(host or "")
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


class HostingConfig:
    def __init__(self, binding: Callable[[], tuple[str, int]], base_path: str = "") -> None:
        """`binding` gives the server's address and port. `base_path` is "" or "/like/this"."""
        self._binding = binding
        self.base_path = base_path
        self.is_announced = False

    @cached_property
    def host_key(self) -> str:
        """Only a server with guests asks for it, so private use saves no file."""
        try:
            return settings.host_key() or host_key.kept_key()
        except TokvizError as error:
            warn(f"{error} Until then, each start makes a new link.")
            return host_key.random_key()

    @property
    def is_planned(self) -> bool:
        """Whether guests are expected, as far as is known before the server listens."""
        address = self._binding()[0]
        return settings.has_guests() or bool(settings.public_url()) or not is_loopback(address)

    @cached_property
    def is_open(self) -> bool:
        """Whether others can reach it. This asks the sockets, so the server must be listening."""
        try:
            connections = psutil.Process().net_connections("tcp")
        except psutil.Error:
            return True
        bound = [each.laddr.ip for each in connections if each.status == psutil.CONN_LISTEN]
        return self.is_planned or not bound or not all(map(is_loopback, bound))

    def _url(self, host: str, port: int | None) -> str:
        place = f"[{host}]" if ":" in host else host
        return f"http://{place}:{port or self._binding()[1]}{self.base_path}/"

    def own_url(self, port: int | None = None) -> str:
        address = self._binding()[0]
        return self._url("localhost" if address in _EVERY_ADDRESS else address, port)

    def join_urls(self, port: int | None = None) -> dict[str, str]:
        """The likeliest comes first. Each has the name of its network adapter, if any."""
        if public := settings.public_url():
            return {public.rstrip("/") + "/": ""}
        is_everywhere = self._binding()[0] in _EVERY_ADDRESS
        adapters = network_adapters() if is_everywhere else []
        urls = {self._url(each.address, port): each.name for each in adapters}
        return urls or {self.own_url(port): ""}

    def host_url(self, port: int | None = None) -> str:
        start = next(iter(self.join_urls())) if settings.public_url() else self.own_url(port)
        return f"{start}?host={self.host_key}"

    def announce(self, port: int | None = None) -> None:
        self.is_announced = True
        (first, _), *others = self.join_urls(port).items()
        lines = [f"Guests join at {first}", *(f"  or, on {name}, {url}" for url, name in others)]
        if is_loopback(urlsplit(first).hostname):
            lines.append("  Only this computer reaches that. See --host and --public-url.")
        lines.append(f"Your host link, to keep to yourself: {self.host_url(port)}")
        say(*lines)
