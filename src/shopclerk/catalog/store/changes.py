"""The log of changes to the catalog, which every search index follows."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select

from shopclerk.catalog.store.tables import (
    EDITION,
    OLDEST_EDITION,
    VISIBLE,
    changes,
    products,
    promotions,
    state,
    translations,
)
from shopclerk.core.db import Prepared

_KEPT = 10_000  # an index that is further behind than this is rebuilt
LATEST_ENTRY = select(changes.c.version, changes.c.stamp).order_by(changes.c.version.desc()).limit(1)
_READ_LATEST = Prepared(LATEST_ENTRY)


class LogPosition(NamedTuple):
    """A place in one database's log."""

    version: int = 0
    stamp: str = ""

    def as_text(self) -> str:
        return f"{self.version}:{self.stamp}"


def record_edit(connection: Connection, product_ids: Sequence[str]) -> None:
    """Call this in the transaction that changes or deletes these products or their variants."""
    _append(connection, secrets.token_hex(8), len(product_ids), None, product_ids)


def record_load(connection: Connection, edition: int, size: int, stamp: str) -> None:
    _append(connection, stamp, size, edition, ())


def latest_log_position(connection: Connection) -> LogPosition:
    return LogPosition(*_READ_LATEST.first(connection, {}) or ())


def count_changed_since(connection: Connection, since: LogPosition) -> int | None:
    """How many products changed after `since`; None if this log never had it, or has it no longer."""
    if since.version and not _has(connection, since):
        return None
    total = select(func.sum(changes.c.size)).where(changes.c.version > since.version)
    return int(connection.scalar(total) or 0)


def ids_changed_since(
    connection: Connection, since: LogPosition, *narrowed: ColumnElement[bool]
) -> list[str] | None:
    """The ids of the products to index again; None if that is all of them."""
    if not _has(connection, since):
        return None
    entries = connection.execute(select(changes).where(changes.c.version > since.version)).all()
    ids = [id for entry in entries for id in entry.product_ids]
    if editions := [entry.edition for entry in entries if entry.edition]:
        if min(editions) <= connection.execute(select(OLDEST_EDITION)).scalar_one():
            return None
        loaded = select(products.c.id).where(products.c.edition.between(min(editions), max(editions)))
        ids += connection.scalars(loaded.where(*narrowed).order_by(products.c.position))
    return list(dict.fromkeys(ids))


def changed_among(connection: Connection, ids: Sequence[str], since: LogPosition) -> list[str]:
    """The ids among these that may have changed after `since`, in the order given."""
    changed = ids_changed_since(connection, since, products.c.id.in_(ids))
    return list(ids if changed is None else filter(set(changed).__contains__, ids))


def last_load(connection: Connection) -> LogPosition | None:
    found = connection.execute(LATEST_ENTRY.where(changes.c.edition.is_not(None))).first()
    return LogPosition(*found) if found else None


def ids_missing_from_load(connection: Connection, last: LogPosition) -> list[str]:
    """The ids to index in order to complete an index that has only the last load's products, as given."""
    kept = visible_product_ids(connection, products.c.edition < EDITION)
    discounted = connection.scalars(select(promotions.c.product_id).distinct())
    translated = connection.scalars(select(translations.c.product_id))
    return list(
        dict.fromkeys((*kept, *discounted, *translated, *(ids_changed_since(connection, last) or ())))
    )


def visible_product_ids(connection: Connection, *conditions: ColumnElement[bool]) -> list[str]:
    visible = select(products.c.id).where(VISIBLE, *conditions)
    return list(connection.scalars(visible.order_by(products.c.position)))


def _has(connection: Connection, since: LogPosition) -> bool:
    entry = (changes.c.version == since.version) & (changes.c.stamp == since.stamp)
    return connection.execute(select(changes.c.version).where(entry)).first() is not None


def _append(
    connection: Connection, stamp: str, size: int, edition: int | None, product_ids: Sequence[str]
) -> None:
    # Under this lock entries commit in the order of their numbers, so a follower can't step over one.
    connection.execute(select(state.c.id).with_for_update())
    version = latest_log_position(connection).version + 1
    entry = {"size": size, "edition": edition, "product_ids": list(product_ids)}
    connection.execute(insert(changes).values(version=version, stamp=stamp, **entry))
    connection.execute(delete(changes).where(changes.c.version <= version - _KEPT))
