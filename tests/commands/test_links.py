"""Which of this machine's addresses a link carries."""

import ifaddr
import pytest

from tests.support import invoke
from tracker.commands.links import own_addresses
from tracker.web.server import Server

LINUX = {"lo": "127.0.0.1", "tailscale0": "100.101.1.2", "virbr0": "192.168.122.1", "docker0": "172.17.0.1"}
LINUX |= {"vboxnet0": "192.168.57.1", "lxdbr0": "10.0.3.1", "wg0": "10.0.0.2", "ztks5": "192.168.191.4"}
MACOS = {"lo0": "127.0.0.1", "bridge100": "192.168.64.1", "utun4": "100.101.1.2", "vnic0": "10.211.55.2"}
MACOS |= {"en5": "169.254.3.3", "vmnet8": "192.168.30.1"}
WINDOWS = {
    "VirtualBox Host-Only Ethernet Adapter": "192.168.56.1",
    "VMware Virtual Ethernet Adapter for VMnet8": "192.168.10.1",
    "Hyper-V Virtual Ethernet Adapter": "172.20.0.1",
    "Tailscale Tunnel": "100.101.1.2",
    "TAP-Windows Adapter V9": "10.8.0.6",
}


@pytest.fixture
def adapters(monkeypatch):
    def have(by_name):
        found = [ifaddr.Adapter(name, name, [ifaddr.IP(ip, 24, name)]) for name, ip in by_name.items()]
        monkeypatch.setattr(ifaddr, "get_adapters", lambda: found)

    return have


@pytest.mark.parametrize("address", ["192.168.178.20", "10.44.0.9", "172.30.1.5"])
@pytest.mark.parametrize(
    ("others", "real"), [(LINUX, "wlp3s0"), (LINUX, "br0"), (MACOS, "en0"), (WINDOWS, "Intel(R) Wi-Fi 6 AX201 160MHz")]
)
def test_a_real_adapter_comes_first(gm, adapters, others, real, address):
    adapters(others | {real: address})
    assert gm.json("seat add Pat ada")["url"].startswith(f"http://{address}:8765/#")


@pytest.mark.parametrize(("only", "address"), [({"tailscale0": "100.101.1.2"}, "100.101.1.2"), ({}, "127.0.0.1")])
def test_with_no_real_adapter_there_is_still_an_address(adapters, only, address):
    adapters(only)
    assert own_addresses()[0].ip == address


@pytest.mark.parametrize("command", ["table", "serve --host 0.0.0.0"])
def test_the_gm_is_offered_the_others(gm, adapters, monkeypatch, command):
    adapters({"Tailscale Tunnel": "100.101.1.2", "Wi-Fi": "10.44.0.9"})
    monkeypatch.setattr(
        Server, "run", lambda server: (server._server.task_dispatcher.shutdown(), server._server.close())
    )
    said = invoke("--db", gm.db, *command.split(), "--port", "0").out
    assert "http://10.44.0.9:" in said and "--host 100.101.1.2  Tailscale Tunnel" in said
