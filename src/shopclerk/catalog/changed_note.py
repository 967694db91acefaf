"""Finds which of the products that a model has read have changed since, for the turn note."""

from typing import Any

from shopclerk.catalog.catalog import Catalog
from shopclerk.engine.context import Context

CHANGED_PRODUCTS_HEADING = "These may have changed since you read them. As they are now:"
_WATCHED, _MOST_REPORTED = 40, 5


async def changed_products(catalog: Catalog, ctx: Context[Any], kind: str) -> list[str]:
    """`kind` is the letter of products' handles."""
    read, before = ctx.handles.recent(kind, _WATCHED), ctx.note_digests.get("catalog version")
    version = ctx.at_start.get("catalog version") or await catalog.version()
    changed = await catalog.changed(read, before) if read and before and before != version else []
    ctx.note_digests["catalog version"] = version
    return changed[:_MOST_REPORTED]
