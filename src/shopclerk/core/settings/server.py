"""`[server]`: proxies, logs and rate limits."""

from ipaddress import ip_network
from typing import Annotated, Literal

from pydantic import AfterValidator, PositiveInt

from shopclerk.core.settings.section import Section


def _proxy(address: str) -> str:
    try:
        network = ip_network(address, strict=False)
    except ValueError:
        raise ValueError(f'"{address}" is not an address. Write it like 10.0.0.5 or 10.0.0.0/24') from None
    if not network.prefixlen:
        raise ValueError(f'"{address}" would let any visitor claim any address. List only your proxies')
    return str(network)


class PerMinuteLimits(Section):
    """Requests from one address. An office or a mobile carrier puts many people behind one."""

    conversations: PositiveInt = 60
    """New ones, and forks."""
    messages: PositiveInt = 60
    """To either agent."""
    clicks: PositiveInt = 240
    """Buttons and MCP requests."""
    searches: PositiveInt = 300
    """Also `/readyz`."""
    history: PositiveInt = 240
    """Reads of a conversation."""
    sign_ins: PositiveInt = 30
    """To the portal."""
    visitors: PositiveInt = 60
    """Joining or leaving a holdout, and reporting an order to it."""
    other: PositiveInt = 600
    """The agents' other routes."""


class ServerSettings(Section):
    trusted_proxies: tuple[Annotated[str, AfterValidator(_proxy)], ...] = ("127.0.0.1", "::1")
    """Addresses or networks whose forwarded headers count."""
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    """"info" adds a line for each request."""
    log_format: Literal["text", "json"] = "text"
    """Of each line."""
    per_minute: PerMinuteLimits = PerMinuteLimits()
