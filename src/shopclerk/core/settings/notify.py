"""Settings for e-mail and webhooks: notices to staff and customers, and reports."""

import re
from datetime import time
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from shopclerk.core.languages.translation import Translatable
from shopclerk.core.settings.section import Section


def is_email(text: str) -> bool:
    """Narrower than the standard, so that whatever passes is only an address, in any header or link."""
    pattern = r"[\w+'-]+(?:\.[\w+'-]+)*@[a-z\d-]+(?:\.[a-z\d-]+)+"
    return len(text) <= 254 and re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE) is not None


def _email(text: str) -> str:
    if not is_email(text):
        raise ValueError(f'"{text}" is not an e-mail address. Write it like help@shop.example')
    return text


def _absolute(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/]\S*", url):
        raise ValueError(Translatable('"{value}" is not a web address. Start it with https://.', value=url))
    return url


EmailAddress = Annotated[str, AfterValidator(_email)]
Url = Annotated[str, AfterValidator(_absolute)]


class EmailSettings(Section):
    host: str = Field(min_length=1)
    """The mail server."""
    port: int = Field(587, ge=1, le=65535)
    """Its port."""
    security: Literal["starttls", "tls", "none"] = "starttls"
    """How to connect."""
    user: str = ""
    """Its password goes in `SHOPCLERK_SMTP_PASSWORD`."""
    sender: EmailAddress
    """The From address."""
    staff: tuple[EmailAddress, ...] = ()
    """Who is told of tickets and warnings."""

    @model_validator(mode="after")
    def _keep_the_password_secret(self) -> Self:
        if self.user and self.security == "none":
            raise ValueError('with a user, security must be "starttls" or "tls", to protect the password')
        return self


class NotifySettings(Section):
    portal_url: Url | None = None
    """For links in notices."""
    public_url: Url | None = None
    """Where customers reach this server, if the portal's address is private."""
    webhook_url: Url | None = None
    """Gets every notice, signed with `SHOPCLERK_WEBHOOK_SECRET`."""
    email: EmailSettings | None = None
    stock_alerts: bool = True
    """Customers may ask for restock alerts."""

    @property
    def customers_url(self) -> str:
        """Where customers reach this server, ending in "/". Empty if neither address is set."""
        url = self.public_url or (self.portal_url or "").rstrip("/").removesuffix("/portal")
        return url and f"{url.rstrip('/')}/"

    def link(self, page: str) -> str:
        """To a page of the portal. Empty if its address is not set."""
        return f"{self.portal_url.rstrip('/')}/{page}" if self.portal_url else ""


Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)


def time_of_day(given: object) -> object:
    """Left to itself, pydantic takes 8 for eight seconds past midnight, and accepts an offset."""
    if isinstance(given, time) or re.fullmatch(r"(?:[01]\d|2[0-3]):[0-5]\d(?::00)?", str(given)):
        return given
    raise ValueError(f'"{given}" is not a time of day. Write it like "08:00", in the shop\'s time zone')


class ReportSettings(Section):
    to: tuple[EmailAddress, ...] = Field((), max_length=50)
    """Who is mailed reports, which can hold costs and margins."""
    digest_at: Annotated[time, BeforeValidator(time_of_day)] | None = None
    """The time of the digest, like "08:00". By default there is none."""
    digest_days: tuple[Weekday, ...] = Field(WEEKDAYS, min_length=1)
    """The days on which it is sent."""
    per_day: int = Field(20, ge=1, le=1000)
    """Reports that staff may ask for in a day. The scheduled digest is not counted."""
    keep_days: int = Field(180, ge=8, le=3650)
    """Older reports are deleted."""
