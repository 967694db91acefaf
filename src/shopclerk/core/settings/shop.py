"""`shop.toml`, read and checked. A mistake is reported with its key and the fix."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from babel.numbers import is_currency
from pydantic import AfterValidator, Field, ValidationError, model_validator

from shopclerk.core.errors import BadInput, explain_validation
from shopclerk.core.files import UNICODE
from shopclerk.core.languages.translation import N_, ShopLocale, Translatable
from shopclerk.core.money import Money
from shopclerk.core.settings import agents, commerce
from shopclerk.core.settings.connectors import FreshSettings, ImportSettings, PlatformSettings
from shopclerk.core.settings.models import ModelSettings, RuntimeSettings, SpendingSettings
from shopclerk.core.settings.notify import NotifySettings, ReportSettings
from shopclerk.core.settings.section import Link, Origin, Section, product_url_needs
from shopclerk.core.settings.server import ServerSettings
from shopclerk.core.settings.shipping import ShippingSettings

SETTINGS_FILE = "shop.toml"
_LIVE = {
    "assistant": {"name", "persona", "voice", "greeting", "suggestions", "refusal"},
    "widget": {"allowed_origins", "accent", "corner"},
    "merchant": {"storefront"},
}


def _currency(code: str) -> str:
    if not is_currency(code.upper()):
        raise ValueError(f'"{code}" is not a currency. Use an ISO 4217 code such as USD or KRW')
    return code.upper()


def _time_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f'"{name}" is not a time zone. Use a name such as Asia/Seoul') from None
    return name


def _product_url(url: str) -> str:
    if url and "{id}" not in url:
        raise ValueError(product_url_needs("{id} where the product's id goes"))
    return url


class Settings(Section):
    name: str = Field(min_length=1, max_length=80)
    """The shop's name."""
    currency: Annotated[str, AfterValidator(_currency)]
    """An ISO 4217 code. It can't change once products or orders are stored."""
    locale: ShopLocale = "en"
    """The interface's language. The catalog may be in any."""
    time_zone: Annotated[str, AfterValidator(_time_zone)] = "UTC"
    """Such as "Asia/Seoul". Sales figures and promotions go by its days."""
    url: Origin | None = None
    """Your site. It may show the widget, and the assistant may name it."""
    product_url: Annotated[Link, AfterValidator(_product_url)] = ""
    """A product's page, with `{id}` for its id."""
    database_url: str = ""
    """`postgresql://user@host/name`, in place of SQLite."""
    extensions: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    """Files or modules with your own tools."""
    missing_data_notice: str = Field("", max_length=600)
    """Shown beside a spec that a listing lacks."""
    assistant: agents.AssistantSettings = agents.AssistantSettings()
    models: ModelSettings = ModelSettings()
    runtime: RuntimeSettings = RuntimeSettings()
    widget: agents.WidgetSettings = agents.WidgetSettings()
    cart: commerce.CartSettings = commerce.CartSettings()
    checkout: commerce.CheckoutSettings = commerce.CheckoutSettings()
    shipping: ShippingSettings = ShippingSettings()
    notices: tuple[commerce.Notice, ...] = ()
    """A list of `{text, categories, tags}`, shown on products and at checkout."""
    merchant: commerce.MerchantSettings = commerce.MerchantSettings()
    limits: commerce.LimitSettings = commerce.LimitSettings()
    sales: commerce.SalesSettings = commerce.SalesSettings()
    memory: agents.MemorySettings = agents.MemorySettings()
    after_sale: commerce.AfterSaleSettings = commerce.AfterSaleSettings()
    notify: NotifySettings = NotifySettings()
    spending: SpendingSettings = SpendingSettings()
    evals: agents.EvalSettings = agents.EvalSettings()
    search: commerce.SearchSettings = commerce.SearchSettings()
    server: ServerSettings = ServerSettings()
    imports: ImportSettings = ImportSettings()
    """For each file format, the answers that imports have remembered."""
    fresh: FreshSettings = FreshSettings()
    platform: PlatformSettings = PlatformSettings()
    workspace: agents.WorkspaceSettings = agents.WorkspaceSettings()
    reports: ReportSettings = ReportSettings()

    @model_validator(mode="after")
    def _fees_can_be_charged(self) -> Self:
        for amount in self.shipping.amounts:
            if Money(amount, self.currency).rounded().amount != amount:
                problem = N_("The shipping amount {amount} has more decimals than {currency} has.")
                raise ValueError(Translatable(problem, amount=amount, currency=self.currency))
        return self

    @property
    def storefront_is_elsewhere(self) -> bool:
        """Whether customers pay on a site that won't honour a change until it has been made there too."""
        if self.platform.name:
            return True
        if self.merchant.storefront:
            return self.merchant.storefront == "elsewhere"
        links = (self.product_url, self.checkout.url)
        return bool(self.origins or any("://" in link for link in links))

    @property
    def encodings(self) -> tuple[str, ...]:
        """What the shop's files may be in: Unicode, or the code page of its people's spreadsheets.

        Short text can't tell two code pages apart. The currency stands in for a language that has no locale.
        """
        if self.locale == "ko" or self.currency == "KRW":
            # Japanese often passes for CP949, but Korean makes a mess in Shift-JIS, so that wins a tie.
            return (*UNICODE, "cp932", "cp949", "cp1252")
        return (*UNICODE, "cp932" if self.currency == "JPY" else "cp1252")

    @property
    def policy_encodings(self) -> tuple[str, ...]:
        """Any shop may have policies for Korean customers, and a policy has no `--encoding`."""
        return (*self.encodings, "cp949")

    @property
    def origins(self) -> tuple[str, ...]:
        """The shop's own sites."""
        return (*filter(None, [self.url]), *self.widget.allowed_origins)

    def update_live(self, saved: "Settings") -> bool:
        """Copies from `saved` the settings that need no restart, and returns whether any differed.

        In place, as the one exception to being frozen: every part of a shop holds this same object.
        """
        live = {
            name: getattr(self, name).model_copy(update=getattr(saved, name).model_dump(include=keys))
            for name, keys in _LIVE.items()
        }
        live |= {
            "name": saved.name,
            "locale": saved.locale,
            "url": saved.url,
            "product_url": saved.product_url,
            "shipping": saved.shipping,
            "checkout": saved.checkout,
            "fresh": saved.fresh,
        }
        differed = any(value != getattr(self, name) for name, value in live.items())
        vars(self).update(live)
        return differed

    def connected_to(self, name: str) -> Self:
        return self.model_copy(update={"platform": self.platform.model_copy(update={"name": name})})

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def notices_for(self, category: str, tags: Iterable[str]) -> tuple[str, ...]:
        own = {tag.casefold() for tag in tags}
        return tuple(
            notice.text
            for notice in self.notices
            if category.casefold() in map(str.casefold, notice.categories)
            or own.intersection(map(str.casefold, notice.tags))
        )

    @classmethod
    def read(cls, folder: Path) -> Self:
        file = folder / SETTINGS_FILE
        if not file.is_file():
            raise BadInput(
                f"There is no {SETTINGS_FILE} in {folder}. Make a shop with "
                "`shopclerk init DIR --currency USD`, or name one with `shopclerk --shop DIR ...`."
            )
        try:
            return cls.parse(file.read_text("utf-8-sig"), str(file))
        except UnicodeDecodeError:
            raise BadInput(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None

    @classmethod
    def parse(cls, text: str, source: str = SETTINGS_FILE) -> Self:
        try:
            return cls.model_validate(tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise BadInput(f"{source} is not valid TOML: {error}. Text values need quotes.") from None
        except ValidationError as error:
            raise BadInput(
                "{file} needs fixing. {problems}", file=source, problems=explain_validation(error.errors())
            ) from None
