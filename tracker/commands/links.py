"""Where a seat's link leads."""

import ipaddress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tracker.campaign.api import Campaign
    from tracker.store.seats import Seat

PORT = 8765
# Adapters that containers and virtual machines make, which no phone can reach.
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "utun", "tun")


def own_address() -> str:
    """This machine's address on the table's network. Phones seldom know a machine's name."""
    import ifaddr

    found = [
        (adapter.nice_name.lower().startswith(VIRTUAL), not ip.ip.startswith("192.168."), ip.ip)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str) and not ((one := ipaddress.ip_address(ip.ip)).is_loopback or one.is_link_local)
    ]
    return min(found)[2] if found else "127.0.0.1"


def link(campaign: "Campaign", seat: "Seat") -> str:
    """A browser sends what follows `#` to no server, so no proxy's log has the token."""
    return f"{campaign.table_url() or f'http://{own_address()}:{PORT}/'}#token={seat.token}"
