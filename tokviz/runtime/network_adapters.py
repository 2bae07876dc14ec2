"""This computer's network addresses, with the one that students most likely reach first."""

import re
import socket
from ipaddress import IPv4Address
from typing import NamedTuple

import psutil

# No student is on the network of a container, a virtual machine or a VPN.
_VIRTUAL_NAME = re.compile(
    r"^(br-|bridge\d|cni|flannel|ipsec|lx[cd]|ppp|tap|u?tun|veth|virbr|vnic|wg|zt)"
    r"|bluetooth|docker|hamachi|loopback|nordlynx|podman|tailscale|vbox|virtual|vmnet|vmware"
    r"|vpn|wireguard|zerotier",
    re.IGNORECASE,
)
# Windows may call VirtualBox's or VMware's adapter "Ethernet 2", so its hardware address tells.
_VIRTUAL_HARDWARE = re.compile(r"0a.00.27|00.50.56.c0", re.IGNORECASE)
_WIRELESS_NAME = re.compile(r"wi-?fi|wireless|^wl", re.IGNORECASE)


class Adapter(NamedTuple):
    name: str
    address: str
    is_virtual: bool


def _unlikeliness(adapter: Adapter) -> tuple[bool, ...]:
    return (
        # A computer gives itself such an address when no network has answered.
        IPv4Address(adapter.address).is_link_local,
        adapter.is_virtual,
        # The first address of a network usually means that this computer made the network.
        adapter.address.endswith(".1"),
        not _WIRELESS_NAME.search(adapter.name),
    )


def network_adapters() -> list[Adapter]:
    """Read from the interfaces. Nothing is sent to find them."""
    are_up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = []
    for name, addresses in sorted(psutil.net_if_addrs().items()):
        is_virtual = bool(_VIRTUAL_NAME.search(name)) or any(
            each.family == psutil.AF_LINK and _VIRTUAL_HARDWARE.match(each.address)
            for each in addresses
        )
        found += [
            Adapter(name, each.address, is_virtual)
            for each in addresses
            if name in are_up
            and each.family == socket.AF_INET
            and not IPv4Address(each.address).is_loopback
        ]
    return sorted(found, key=_unlikeliness)
