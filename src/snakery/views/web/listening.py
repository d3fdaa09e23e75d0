"""Opening the port that `--listen` and `--port` name."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

from snakery.errors import InputError

IpAddress = IPv4Address | IPv6Address

BACKLOG = 1024
"""A whole class may arrive in the same second."""


def address_to_listen_on(host: str) -> IpAddress:
    try:
        return ip_address("127.0.0.1" if host == "localhost" else host.strip("[]"))
    except ValueError:
        raise InputError(f"--listen takes an IP address, such as 0.0.0.0, not {host!r}.") from None


def as_in_url(address: IpAddress) -> str:
    return str(address) if address.version == 4 else f"[{address}]"


def open_listener(address: IpAddress, port: int) -> socket.socket:
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    # People who write `::` mean every address, and most of their visitors have only IPv4.
    both = address.version == 6 and address.is_unspecified and socket.has_dualstack_ipv6()
    try:
        listener = socket.create_server(
            (str(address), port), family=family, backlog=BACKLOG, dualstack_ipv6=both
        )
    except OSError as error:
        raise InputError(
            f"Cannot use {address}, port {port} ({error.strerror}): try another."
        ) from None
    # Otherwise each response's body waits 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
