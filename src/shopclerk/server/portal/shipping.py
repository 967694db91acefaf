"""The page that sets `[shipping]`. A save reaches every worker with no restart, and is audited."""

import asyncio
import re
from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256
from typing import Any

from babel.dates import get_day_names
from fastapi import APIRouter, Response
from pydantic import ValidationError

from shopclerk.commerce.policies import find_topics
from shopclerk.commerce.proposals import record_change
from shopclerk.commerce.shipping import SHIPPING_POLICY, holiday_country_name, shipping_copy
from shopclerk.core.errors import BadInput, Refusal
from shopclerk.core.languages.figures import find_prices
from shopclerk.core.languages.translation import N_, Translatable
from shopclerk.core.settings import WEEKDAYS, ShippingSettings
from shopclerk.core.text import shorten
from shopclerk.server.portal.context import Approver, PortalContext, PortalPage
from shopclerk.server.portal.form import FormData
from shopclerk.server.portal.setup_forms import with_setup_error

routes = APIRouter(prefix="/shipping")
PAGE = PortalPage(
    routes, "Shipping", "M12 3 4 7.5v9l8 4.5 8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9", role="approver"
)

_LABELS = {
    "methods": N_("Shipping methods"),
    "fee": N_("Fee"),
    "free_from": N_("Free from"),
    "days": N_("Days on the road"),
    "regions": N_("Regions"),
    "surcharge": N_("Surcharge"),
    "extra_days": N_("Extra days"),
    "ships_to": N_("Where we ship"),
    "item_fees": N_("Item fees"),
    "tag": N_("Tag"),
    "cut_off": N_("Cut-off"),
    "handling_days": N_("Days to pack"),
    "working_days": N_("Business days"),
    "delivery_days": N_("The carrier’s days, if they differ"),
    "public_holidays": N_("Public holidays"),
    "holidays": N_("Holidays"),
}


@routes.get("")
async def index(ctx: Approver) -> Response:
    await ctx.shop.reloader.reload()  # it may have been saved on another machine a moment ago
    terms = ctx.shop.settings.shipping
    return await ctx.render(
        "shipping.html",
        terms=terms,
        version=_version(terms),
        country=holiday_country_name(ctx.shop.settings.time_zone, ctx.locale),
        weekdays=WEEKDAYS,
        day_names=get_day_names("abbreviated", locale=ctx.locale),
        policy=(await ctx.shop.policies.get([SHIPPING_POLICY])).get(SHIPPING_POLICY),
        rivals=await _written_fees(ctx),
    )


@routes.post("")
async def save(ctx: Approver) -> Response:
    shop = ctx.shop
    await shop.reloader.reload()
    before = shop.settings.shipping
    try:
        if ctx.form.raw("version") != _version(before):
            raise Refusal(
                "Someone changed these settings while you were writing. Save again to replace them."
            )
        await asyncio.to_thread(
            shop.edits.save, {"shipping": _checked(_typed(ctx.form, shop.settings.currency))}
        )
    except (Refusal, BadInput) as error:
        return await index(with_setup_error(ctx, error))
    await shop.reloader.reload()
    if remark := "; ".join(_differences(before, shop.settings.shipping)):
        await shop.database.write(record_change, "shipping", "edited", ctx.principal, remark)
    return ctx.redirect(PAGE.url, N_("Saved. Customers see it from now on."))


def _typed(form: FormData, currency: str) -> dict[str, Any]:
    """As `shop.toml` has it. A row that is left empty is removed."""

    def amount(name: str) -> str:
        return f"{form.amount(name, currency):f}"

    def days(name: str) -> list[int]:
        fewest = form.whole(name) if form.line(name) else 0
        return [fewest, form.whole(f"{name}_most") if form.line(f"{name}_most") else fewest]

    def given(prefix: str, readers: Mapping[str, Callable[[str], Any]]) -> dict[str, Any]:
        return {key: read(prefix + key) for key, read in readers.items() if form.line(prefix + key)}

    def rows(table: str, **readers: Callable[[str], Any]) -> list[dict[str, Any]]:
        found = (given(f"{table}.{at}.", {"name": form.line, **readers}) for at in range(21))
        return [row for row in found if row]

    if not form.all("working_days"):
        raise Refusal("Choose at least one business day.")
    return {
        **given("", {"ships_to": form.line, "cut_off": form.line}),
        "handling_days": days("handling_days"),
        "working_days": form.all("working_days"),
        "delivery_days": form.all("delivery_days"),
        "public_holidays": bool(form.line("public_holidays")),
        "holidays": re.findall(r"[^\s,]+", form.text("holidays", 2000)),
        "methods": rows("methods", fee=amount, free_from=amount, days=days),
        "regions": rows("regions", surcharge=amount, extra_days=form.whole),
        "item_fees": rows("item_fees", tag=form.line, fee=amount),
    }


def _checked(typed: dict[str, Any]) -> dict[str, Any]:
    """Refuses in the form's words. Saving would name the keys of shop.toml."""
    try:
        ShippingSettings.model_validate(typed)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        problem = str(first.get("ctx", {}).get("error", ""))
        if first["type"] == "missing":
            problem = Translatable("Fill in the rest of the row, or empty it.")
        elif not isinstance(problem, Translatable):
            problem = Translatable("“{value}” is not allowed there.", value=shorten(str(first["input"]), 30))
        match first["loc"]:
            case (str(table), int(at), *_) if table in ("methods", "regions", "item_fees"):
                row = typed[table][at]
                problem = f"{shorten(str(row.get('name') or next(iter(row.values()))), 30)}: " + problem
        raise BadInput(problem) from None
    return typed


def _version(terms: ShippingSettings) -> str:
    return sha256(terms.model_dump_json().encode()).hexdigest()[:16]


def _differences(before: ShippingSettings, after: ShippingSettings) -> Iterator[str]:
    old, new = _flat(before), _flat(after)
    for key in old | new:
        if old.get(key) != new.get(key):
            yield f"{key}: {old.get(key, '–')} → {new.get(key, '–')}"


def describe_change(ctx: PortalContext, remark: str) -> str:
    """An entry of the audit trail, which names settings by their keys, in the reader's language."""
    keys = rf"(?<!\S)({'|'.join(_LABELS)})(?=: )"
    return re.sub(keys, lambda key: ctx.translate(_LABELS[key[1]]), remark)


def _flat(terms: ShippingSettings) -> dict[str, str]:
    values: dict[str, Any] = {}
    for key, value in terms.model_dump().items():
        if key in ("methods", "regions", "item_fees"):
            values[key] = tuple(row["name"] for row in value)
            values |= {f"{row['name']} {part}": row[part] for row in value for part in row if part != "name"}
        else:
            values[key] = value
    return {
        key: ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for key, value in values.items()
        if value not in (None, "", ())
    }


async def _written_fees(ctx: PortalContext) -> list[str]:
    """What the shop's own files on shipping say of money, as that may contradict the settings."""
    settings = ctx.shop.settings
    if not (copy := shipping_copy(settings).get(SHIPPING_POLICY)):
        return []
    policies = [
        one for one in await ctx.shop.policies.all() if "#shipping" in find_topics(f"{one.id} {one.title}")
    ]
    written = (line for one in policies for line in one.markdown.splitlines() if line not in copy)
    return [shorten(line, 80) for line in written if find_prices(line, settings.currency)][:3]
