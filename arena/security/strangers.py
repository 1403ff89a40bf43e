"""Telling apart those who have not signed in, without keeping their names or addresses."""

import ipaddress
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import salted_hmac


def client_network(environ: Mapping[str, Any]) -> str:
    """The client's address, or for IPv6 its /64, all of which one machine can use."""
    # Each proxy appends the address that it saw. Anything before those is the client's own claim.
    forwarded = filter(None, environ.get("HTTP_X_FORWARDED_FOR", "").split(","))
    hops = [*forwarded, environ.get("REMOTE_ADDR", "")]
    try:
        address = ipaddress.ip_address(hops[-1 - settings.PROXIES].strip())
    except (IndexError, ValueError):
        return str(hops[-1])
    if isinstance(address, ipaddress.IPv4Address):
        return str(address)
    return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))


def _digest(text: str) -> bytes:
    return salted_hmac("arena.sign-in", text, algorithm="sha256").digest()[:16]


def name_digest(name: str) -> str:
    """People type passwords into the name's field too."""
    return _digest(name).hex()


def attempted_name(request: HttpRequest, credentials: Mapping[str, Any] | None) -> str:
    return name_digest((credentials or request.POST).get("username") or "")


def attempting_address(request: HttpRequest) -> str:
    """A digest in the shape of an address, which is what django-axes has a column for."""
    return str(ipaddress.IPv6Address(_digest(client_network(request.META))))
