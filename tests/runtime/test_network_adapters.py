import socket
from types import SimpleNamespace
from unittest import mock

import psutil
import pytest

from tokviz.runtime.network_adapters import network_adapters


def ranked(given, hardware=None):
    addresses = {n: [SimpleNamespace(family=socket.AF_INET, address=a)] for n, a in given.items()}
    for name, address in (hardware or {}).items():
        addresses[name].append(SimpleNamespace(family=psutil.AF_LINK, address=address))
    states = {name: SimpleNamespace(isup=True) for name in given}
    with mock.patch.multiple(psutil, net_if_addrs=addresses.copy, net_if_stats=states.copy):
        return [each.name for each in network_adapters()]


@pytest.mark.parametrize("real", ["Wi-Fi", "WLAN", "en0", "wlp3s0", "eth0", "Ethernet 3"])
@pytest.mark.parametrize(
    "virtual",
    [
        *("VMware Network Adapter VMnet8", "VMnet8", "VirtualBox Host-Only Network", "bridge100"),
        *("vEthernet (WSL)", "vboxnet0", "utun3", "docker0", "Tailscale", "ProtonVPN", "wg0"),
    ],
)
def test_a_real_adapter_comes_before_a_virtual_one(real, virtual):
    assert ranked({virtual: "192.0.2.2", real: "198.51.100.7"}) == [real, virtual]


def test_adapters_whose_names_do_not_tell():
    given = {
        "Ethernet": "192.0.2.9",
        "Ethernet 2": "192.0.2.2",
        "Ethernet 4": "169.254.3.3",
        "Local Area Connection* 2": "203.0.113.1",
        "Loopback Pseudo-Interface 1": "127.0.0.1",
        "Wi-Fi": "198.51.100.7",
    }
    assert ranked(given, {"Ethernet 2": "0A-00-27-00-00-0B"}) == [
        "Wi-Fi",
        "Ethernet",
        "Local Area Connection* 2",
        "Ethernet 2",
        "Ethernet 4",
    ]
