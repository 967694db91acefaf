"""Makes the sample shop in a folder. Doing it again only brings the invented orders up to the present."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, Field, ValidationError
from sqlalchemy import func, select

from shopclerk.commerce.discounts import CodeTerms, read_code, save_code
from shopclerk.commerce.orders import read_orders
from shopclerk.commerce.orders.tables import orders
from shopclerk.core.errors import BadInput
from shopclerk.core.files import replace_text
from shopclerk.core.languages.translation import Locale
from shopclerk.core.machines import GUIDE_FILE
from shopclerk.core.settings import SETTINGS_FILE
from shopclerk.evals.sample.history import BUYER, FRESH_FOR, LONGEST_ORDER_LIFE, OrderHistory
from shopclerk.evals.sample.orders import SAMPLE_CODE
from shopclerk.evals.sample.products import CURRENCIES, SAMPLE_DATA, sample_listings
from shopclerk.shop import Shop

_MARKER = "sample.json"


class _Marker(BaseModel):
    """Marks a folder as the sample's, and holds what its orders are dated from."""

    locale: Locale
    visits: list[AwareDatetime] = Field(min_length=1)


def create_sample_shop(folder: Path, locale: Locale, *, now: datetime | None = None) -> None:
    now = (now or datetime.now(UTC)).astimezone(UTC).replace(microsecond=0)
    try:
        marker = _mark(folder, locale, now)
        if not (folder / SETTINGS_FILE).exists():
            _copy_files(folder, locale)
    except OSError as error:
        raise BadInput(f"{folder} can't be written: {error.strerror}. Choose another folder.") from None
    with Shop.open(folder, lazy=True) as shop:
        if shop.settings.currency != CURRENCIES[locale]:
            raise BadInput(
                f"The sample is priced in {CURRENCIES[locale]}. "
                f"Set currency back in {folder / SETTINGS_FILE}."
            )
        # Orders are loaded last, all or none, so having any means that the shop was finished.
        newest = _newest_order(shop)
        if newest is None:
            shop.catalog.load(sample_listings(locale))
        _add_code(shop, now)
        _top_up(shop, OrderHistory(locale, marker.visits), newest, now)


def _add_code(shop: Shop, now: datetime) -> None:
    today = now.astimezone(shop.settings.zone).date()
    terms = CodeTerms(code=SAMPLE_CODE, percent=Decimal(10), starts_on=today, ends_on=today + timedelta(730))
    with shop.database.writing() as connection:
        if not read_code(connection, SAMPLE_CODE):
            save_code(connection, terms)


def _mark(folder: Path, locale: Locale, now: datetime) -> _Marker:
    file = folder / _MARKER
    if file.exists():
        try:
            marker = _Marker.model_validate_json(file.read_bytes())
        except ValidationError:
            raise BadInput(f"{file} is damaged. Choose another folder for the sample shop.") from None
    elif (folder / SETTINGS_FILE).exists():
        raise BadInput(f"{folder} holds a shop that is not the sample. Choose another folder for the sample.")
    else:
        marker = _Marker(locale=locale, visits=[now])
    if marker.locale != locale:
        raise BadInput(
            f'{folder} holds the "{marker.locale}" sample shop. Choose another folder for "{locale}".'
        )
    if now - marker.visits[-1] >= FRESH_FOR:
        marker.visits.append(now)
    _write(file, marker.model_dump_json())
    return marker


def _copy_files(folder: Path, locale: Locale) -> None:
    source = SAMPLE_DATA / locale
    # The settings go last, as their presence means that the rest was copied.
    for file in [*source.glob("policies/*.md"), source / GUIDE_FILE, source / SETTINGS_FILE]:
        target = folder / file.relative_to(source)
        if not target.exists():
            _write(target, file.read_text("utf-8"))


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_text(file, text)


def _newest_order(shop: Shop) -> datetime | None:
    with shop.database.reading() as connection:
        newest = select(func.max(orders.c.placed_at)).where(orders.c.customer_id.startswith(BUYER))
        moment: datetime | None = connection.scalar(newest)
        return moment


def _top_up(shop: Shop, history: OrderHistory, newest: datetime | None, now: datetime) -> None:
    """Adds the orders placed since, and moves earlier ones along, except any that someone has changed."""
    since = newest - LONGEST_ORDER_LIFE if newest else None
    invented = history.invented_orders(since, now)
    lives = {one.order.id: states for one in invented if (states := one.until(now))}
    with shop.database.reading() as connection:
        known = select(orders).where(orders.c.id.in_(lives if newest else ()))
        stored = {order.id: order for order in read_orders(connection, known, shop.settings.currency)}
    shop.orders.load(
        states[-1] for id, states in lives.items() if id not in stored or stored[id] in states[:-1]
    )
