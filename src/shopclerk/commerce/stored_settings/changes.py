"""Carries the stored rows over to a changed currency or time zone, or refuses the change."""

from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, bindparam, exists, select, update

from shopclerk.catalog.store import record_edit
from shopclerk.catalog.store.tables import products, promotions
from shopclerk.commerce.campaigns.tables import campaigns
from shopclerk.commerce.discounts.tables import discount_codes
from shopclerk.commerce.orders import settle_staged_imports
from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.proposals import promotion_period, read_proposals
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.stored_settings.tables import stored_settings
from shopclerk.core.batches import batches
from shopclerk.core.db import now
from shopclerk.core.errors import BadInput
from shopclerk.core.settings import Settings

_WITH_AMOUNTS = (products, orders, proposals, campaigns, discount_codes)
_MOVE_PROMOTION = (
    update(promotions)
    .where(promotions.c.variant_id == bindparam("variant"), promotions.c.id == bindparam("promotion"))
    .values(starts_at=bindparam("start"), ends_at=bindparam("end"))
    .values(reindex_at=bindparam("start"), indexed_turn=None)
)


def store_settings(connection: Connection, settings: Settings) -> None:
    stored = select(stored_settings.c.currency, stored_settings.c.time_zone)
    currency, time_zone = connection.execute(stored.with_for_update()).one()
    settle_staged_imports(connection, currency or settings.currency)  # staged under the old settings
    if currency and currency != settings.currency:
        _refuse_if_amounts(connection, currency, settings.currency)
    if time_zone != settings.time_zone:
        old = ZoneInfo(time_zone or settings.time_zone)
        _move_promotions(connection, old, settings)
        _move_orders(connection, old, settings.zone)
    connection.execute(
        update(stored_settings).values(currency=settings.currency, time_zone=settings.time_zone)
    )


def _refuse_if_amounts(connection: Connection, stored: str, wanted: str) -> None:
    if any(connection.scalar(select(exists(table.select()))) for table in _WITH_AMOUNTS):
        raise BadInput(
            f"shop.toml says {wanted}, but this shop's amounts are stored in {stored}, and are never "
            f'converted. Set currency = "{stored}" again. To sell in {wanted}, make a new shop with '
            f"`shopclerk init NEW_FOLDER --currency {wanted}` and import files that are in {wanted}."
        )


def _move_orders(connection: Connection, old: ZoneInfo, new: ZoneInfo) -> None:
    """Those whose source gave no zone keep their date and time of day. The rest are moments, and stay."""
    found = connection.execute(select(orders.c.id, orders.c.placed_at).where(orders.c.zoneless)).all()
    move = update(orders).where(orders.c.id == bindparam("order")).values(placed_at=bindparam("moved"))
    for batch in batches(found):
        connection.execute(move, [{"order": id, "moved": _same_clock(at, old, new)} for id, at in batch])


def _move_promotions(connection: Connection, old: ZoneInfo, settings: Settings) -> None:
    """An approved one runs on the days of its proposal, and one from a file by the same clock times."""
    new, moved, changed = settings.zone, [], set()
    made = read_proposals(connection, proposals.c.id.in_(select(promotions.c.id)))
    approved = {proposal.id: promotion_period(proposal, new) for proposal in made}
    for row in connection.execute(select(promotions)).all():
        if settings.platform.name and row.id not in approved:
            continue  # the platform's own sale, at the moments that it set
        start, end = _same_clock(row.starts_at, old, new), _same_clock(row.ends_at, old, new)
        start, end = approved.get(row.id, (start, end))
        if (start, end) == (row.starts_at, row.ends_at):
            continue
        if settings.platform.name and max(end, row.ends_at) > now():
            raise BadInput(
                f"time_zone can't change to {new.key} while promotion {row.id} is set on the platform, "
                "which would keep its hours. Set time_zone back, and change it once the promotion is over "
                "or undone."
            )
        moved.append({"variant": row.variant_id, "promotion": row.id, "start": start, "end": end})
        changed.add(row.product_id)
    if moved:
        connection.execute(_MOVE_PROMOTION, moved)
        record_edit(connection, sorted(changed))


def _same_clock(moment: datetime, old: ZoneInfo, new: ZoneInfo) -> datetime:
    return moment.astimezone(old).replace(tzinfo=new)
