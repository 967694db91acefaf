"""Keeps the products that were read lately, for exactly as long as the database would give the same.

Whatever changes a product either adds to the change log, or is a promotion that starts or ends. So every
read begins by asking for the catalog's `Standing`, in the transaction in which it reads what it lacks.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from shopclerk.catalog.changes import LATEST, Mark
from shopclerk.catalog.records import Placed, Records
from shopclerk.catalog.tables import changes, promotions
from shopclerk.catalog.types import Product
from shopclerk.db.columns import now
from shopclerk.db.prepared import Prepared

_MOST_PARTS = 20_000  # of about 500 bytes each
_STANDING = Prepared(
    select(
        *(LATEST.with_only_columns(part).label(part.name) for part in changes.c["version", "stamp"]),
        select(func.min(promotions.c.reindex_at)).label("turns_at"),
    )
)


class Standing(NamedTuple):
    mark: Mark
    turned: bool  # a promotion has started or ended, and the log doesn't say so yet


def standing(connection: Connection) -> Standing:
    version, stamp, turns_at = _STANDING.first(connection, {})
    return Standing(Mark(version or 0, stamp or ""), turns_at is not None and turns_at <= now())


@dataclass(slots=True)
class _Kept:
    mark: Mark = field(default_factory=Mark)
    products: dict[str, Placed] = field(default_factory=dict)
    parts: int = 0


class Recent:
    """For read transactions only: a writer's own changes may not be in the log yet."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._kept = _Kept()

    def products(self, connection: Connection, stands: Standing, ids: Iterable[str]) -> dict[str, Product]:
        """As `Records.products` gives them."""
        kept, moment = self._valid(stands), now()
        found = {id: kept.products.get(id) for id in ids}
        lacking = [id for id, one in found.items() if not one or (one.until and one.until <= moment)]
        found |= dict.fromkeys(lacking)
        for one in self._records.placed(connection, lacking):
            found[one.product.id] = one
            if kept.parts < _MOST_PARTS:
                kept.products[one.product.id] = one
                kept.parts += _parts(one.product)
        return {id: one.product for id, one in found.items() if one}

    def _valid(self, stands: Standing) -> _Kept:
        # It is replaced and never emptied, so a thread in an older transaction can't add to a newer one.
        if stands.turned:
            return _Kept()
        kept = self._kept
        if kept.mark != stands.mark or kept.parts >= _MOST_PARTS:
            kept = self._kept = _Kept(stands.mark)
        return kept


def _parts(product: Product) -> int:
    lists = (product.variants, product.specs, product.reviews, product.images)
    return 1 + len(product.description) // 500 + sum(map(len, lists))
