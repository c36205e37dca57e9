"""Where a seat's link leads."""

import re
from ipaddress import ip_address, ip_network
from typing import NamedTuple

lazy from tracker.campaign.api import Campaign
lazy from tracker.store.seats import Seat

PORT = 8765
# Adapters that containers, virtual machines and VPNs make, which a phone in the room cannot reach. Linux and macOS
# give them short names, and Windows a description.
VIRTUAL = re.compile(
    r"^(docker|podman|cni|flannel|lx[cd]br|incusbr|virbr|br-|bridge|veth|vmnet|vmenet|vnic|vbox|feth|utun|tun|tap|wg|zt"
    r"|ppp|ipsec)|virtual|vmware|hyper-v|tailscale|zerotier|wireguard|wintun|hamachi|nordlynx|vpn|tunnel|loopback",
    re.IGNORECASE,
)
# VirtualBox and Tailscale use these, whatever their adapters are called.
VIRTUAL_NETWORKS = (ip_network("192.168.56.0/24"), ip_network("100.64.0.0/10"))
HOME_NETWORKS = ip_network("192.168.0.0/16")


class Address(NamedTuple):
    ip: str
    adapter: str

    def rank(self) -> tuple[bool, bool, bool]:
        ip = ip_address(self.ip)
        is_virtual = bool(VIRTUAL.search(self.adapter)) or any(ip in network for network in VIRTUAL_NETWORKS)
        return is_virtual, not ip.is_private, ip not in HOME_NETWORKS


def own_addresses() -> list[Address]:
    """This machine's, with the likeliest to be on the table's network first. Phones seldom know a machine's name."""
    import ifaddr

    found = [
        Address(ip.ip, adapter.nice_name)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str) and not ((one := ip_address(ip.ip)).is_loopback or one.is_link_local)
    ]
    return sorted(found, key=Address.rank) or [Address("127.0.0.1", "loopback")]


def link(campaign: Campaign, seat: Seat) -> str:
    """A browser sends what follows `#` to no server, so no proxy's log has the token."""
    return f"{campaign.table_url() or f'http://{own_addresses()[0].ip}:{PORT}/'}#token={seat.token}"
