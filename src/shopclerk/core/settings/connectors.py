"""Settings for where the shop's data comes from: imported files, and a connected platform."""

import re
from ipaddress import ip_address
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from shopclerk.core.settings.section import Link, Section, product_url_needs


def _url_template(url: str) -> str:
    blanks = set(re.findall(r"{[^{}]*}", url))
    if url and not (blanks and blanks <= {"{id}", "{sku}", "{number}"}):
        raise ValueError(product_url_needs("{id}, {sku} or {number}"))
    return url


NameText = Annotated[str, Field(max_length=200)]


class ImportAnswers(Section):
    columns: dict[NameText, NameText] = Field(default_factory=dict)  # by field; "" reads no column for it
    product_url: Annotated[Link, AfterValidator(_url_template)] = ""
    image_base: Link = ""
    categories: dict[NameText, NameText] = Field(default_factory=dict)  # by code
    brands: dict[NameText, NameText] = Field(default_factory=dict)
    currency: str = ""  # of a file whose platform is usually in another
    dates: Literal["", "dmy", "mdy", "ymd"] = ""
    no_surcharges: bool = False  # every option costs what its product does, where the file doesn't say


class KnownSheet(Section):
    headers: tuple[str, ...] = ()
    columns: dict[NameText, NameText] = Field(default_factory=dict)


class RememberedAnswers(ImportAnswers):
    """`columns` is for a file that is like none of `sheets`. Only the shop's owner writes it."""

    sheets: dict[NameText, KnownSheet] = Field(default_factory=dict)


class ImportSettings(Section):
    """For each format, what its files don't say. An import remembers its answers here."""

    shopify: RememberedAnswers = RememberedAnswers()
    woocommerce: RememberedAnswers = RememberedAnswers()
    google: RememberedAnswers = RememberedAnswers()
    cafe24: RememberedAnswers = RememberedAnswers()
    smartstore: RememberedAnswers = RememberedAnswers()
    naver: RememberedAnswers = RememberedAnswers()
    wix: RememberedAnswers = RememberedAnswers()
    etsy: RememberedAnswers = RememberedAnswers()
    magento: RememberedAnswers = RememberedAnswers()
    squarespace: RememberedAnswers = RememberedAnswers()
    bigcommerce: RememberedAnswers = RememberedAnswers()
    bigcommerce_bulk: RememberedAnswers = RememberedAnswers()
    plain: RememberedAnswers = RememberedAnswers()
    site: RememberedAnswers = RememberedAnswers()


class FreshSettings(Section):
    """The address that the catalog is read from again. An import from an address writes it."""

    url: Link = ""
    """A site or a feed."""
    kind: Literal["site", "feed"] = "site"
    """What the address is."""
    minutes: float = Field(60, gt=0, le=525_600)
    """How often it is read."""
    private_network: bool = False
    """It may be on a private network, as the command line named one."""
    replace: bool = False
    """A feed removes the products that it lacks."""
    encoding: str = ""
    """A feed's text encoding."""

    def as_changes(self, current: "FreshSettings") -> dict[str, object]:
        """To save in place of `current`, whose pace stays if it is for the same address."""
        own = self.model_dump(exclude_defaults=True)
        names = [name for name in type(self).model_fields if name != "minutes" or current.url != self.url]
        return {f"fresh.{name}": own.get(name) for name in names}


def _is_private(host: str) -> bool:
    try:
        return ip_address(host).is_private
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".internal", ".local"))


def _platform_url(url: str) -> str:
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or "@" in url or parts.query):
        raise ValueError("write the platform's address like https://api.shop.example, with no credentials")
    if parts.scheme == "http" and not _is_private(parts.hostname or ""):
        raise ValueError("use https, as the platform's keys would cross the internet unencrypted")
    return url.rstrip("/")


class PlatformSettings(Section):
    """`shopclerk connect` writes it. The platform's secrets are kept elsewhere."""

    name: str = ""
    """The connector."""
    url: Annotated[str, AfterValidator(_platform_url)] = ""
    """The platform's address."""
    options: dict[str, str] = Field(default_factory=dict)
    """The connector's own."""
    public_only: bool = False
    """It may not lead to a private network, as it was typed in the portal."""
    sync_seconds: float = Field(60, ge=1)
    """How often `serve` asks for changes."""
    full_sync_minutes: float = Field(30, ge=1)
    """How often it lists every product."""
    wait_seconds: float = Field(4, gt=0, le=60)
    """How long a customer waits for a read. A write gets twice this."""
