"""Products that were made by proposal, as an import sees them. It must neither lose one nor add it again."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Connection

from shopclerk.catalog.store import (
    Listings,
    read_translations,
    record_edit,
    remove_listings,
    write_translations,
)
from shopclerk.catalog.types import Listing
from shopclerk.commerce.proposals import mark_only_here, name_keys, only_here, record_catalog_ids


class MadeHere:
    """For one pass over one file."""

    def __init__(self) -> None:
        self.listings: dict[str, Listing] = {}  # those that no file has had yet
        self._by_name: dict[str, Listing] = {}
        self._replaced: dict[str, str] = {}  # the file's id for each that it has under another
        self.renamed: dict[str, str] = {}  # the same for their variants

    def read(self, connection: Connection, listings: Listings) -> None:
        self.listings = listings.get(connection, sorted(only_here(connection)))
        self._by_name = {key: one for one in self.listings.values() for key in _keys(one)}

    def adopt(self, new: Listing, *, file_has_status: bool) -> Listing:
        """The file's new product, with what it lacks of the one here that it stands for, if there is one."""
        own = (
            next((self._by_name[key] for key in _keys(new) if key in self._by_name), None)
            if self._by_name
            else None
        )
        if not own or own.product.id in self._replaced:
            return new
        ours, theirs = _keys(own)[:-1], _keys(new)[:-1]
        if ours and theirs and set(ours).isdisjoint(theirs):  # the same title, but other SKUs
            return new
        self._replaced[own.product.id] = new.product.id
        ids = {(v.sku or v.label): v.id for v in own.product.variants}
        same = {old: v.id for v in new.product.variants if (old := ids.get(v.sku) or ids.get(v.label))}
        self.renamed |= same
        kept = {id: own.costs[old] for old, id in same.items() if old in own.costs}
        return replace(new, costs={**kept, **new.costs}, status=new.status if file_has_status else own.status)

    def missing_from(self, in_file: Collection[str]) -> list[Listing]:
        return [one for id, one in self.listings.items() if id not in in_file and id not in self._replaced]

    def settle(self, connection: Connection, in_file: Collection[str], *, updates_only: bool) -> None:
        """Call it once the file's products are live. Those that it has are the file's from now on."""
        replaced = {old: new for old, new in self._replaced.items() if old not in in_file}
        if replaced:
            texts = read_translations(connection, replaced)
            write_translations(
                connection, {id: {} for id in texts} | {replaced[id]: texts[id] for id in texts}
            )
            record_catalog_ids(connection, dict(replaced))
            remove_listings(connection, list(replaced))
            record_edit(connection, list(replaced.values()))
        same_id = [id for id in self.listings if id in in_file and not updates_only]
        mark_only_here(connection, [*replaced, *same_id], False)


def _keys(listing: Listing) -> list[str]:
    """Its title's comes last."""
    return name_keys(listing.product.title, (variant.sku for variant in listing.product.variants))
