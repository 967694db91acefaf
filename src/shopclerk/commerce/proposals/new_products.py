"""A product as it is proposed, and what has become of those that were approved."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from pydantic import TypeAdapter
from sqlalchemy import Connection, func, select

from shopclerk.catalog.store.tables import LIVE, products, variants
from shopclerk.catalog.types import Listing, Product, Variant
from shopclerk.commerce.proposals.rows import read_targets
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.proposals.values import read_values, write_values
from shopclerk.core.batches import batches
from shopclerk.core.money import Money

NEW_PRODUCT = "new_product"
# Among the approved values. The first has the catalog's id for each proposed one, where they differ.
_KNOWN_AS, _ONLY_HERE = "shopclerk:known_as", "shopclerk:only_here"


@dataclass(frozen=True, kw_only=True)
class NewVariant:
    sku: str = ""
    options: Mapping[str, str] = field(default_factory=dict)  # {"Size": "M"}; empty if there is no choice
    price: Decimal | None = None  # as customers see it
    cost: Decimal | None = None
    stock: int | None = None  # None: the shop doesn't count it


@dataclass(frozen=True, kw_only=True)
class NewProduct:
    """Its text is plain. Every variant has the same option names."""

    id: str = ""  # made from the title when it is drafted, and fit for an address
    title: str
    variants: tuple[NewVariant, ...]
    description: str = ""
    brand: str = ""
    category: str = ""
    tags: tuple[str, ...] = ()
    specs: Mapping[str, str] = field(default_factory=dict)
    images: tuple[str, ...] = ()

    @property
    def options(self) -> dict[str, list[str]]:
        names = self.variants[0].options
        return {name: list(dict.fromkeys(one.options[name] for one in self.variants)) for name in names}

    def listing(self, currency: str) -> Listing:
        made = [
            Variant(
                id=f"{self.id}/{number}",
                sku=one.sku,
                options=one.options,
                price=None if one.price is None else Money(one.price, currency),
                stock=one.stock,
            )
            for number, one in enumerate(self.variants, 1)
        ]
        words = {name: value for name, value in vars(self).items() if name != "variants"}
        return Listing(
            product=Product(**words, variants=tuple(made)),
            status="draft",
            costs={
                v.id: Money(one.cost, currency)
                for v, one in zip(made, self.variants, strict=True)
                if one.cost
            },
        )


STORED_PRODUCT = TypeAdapter(NewProduct)


def name_keys(title: str, skus: Iterable[str]) -> list[str]:
    """Two products that share any of these are taken to be one."""
    return [*(f"sku:{sku.casefold()}" for sku in skus if sku), f"title:{' '.join(title.casefold().split())}"]


def owners_of(connection: Connection, wanted: Collection[NewProduct]) -> dict[str, str]:
    """For each of their `name_keys`, the id of the product that has it, unless that is archived."""
    kept, found = (LIVE, products.c.status != "archived"), {}
    for titles in batches([one.title for one in wanted]):
        same = products.c.title.in_(titles) | func.lower(products.c.title).in_([*map(str.lower, titles)])
        for id, title in connection.execute(select(products.c.id, products.c.title).where(*kept, same)):
            found[name_keys(title, ())[0]] = id
    for skus in batches([v.sku for one in wanted for v in one.variants if v.sku]):
        same = variants.c.sku.in_(skus) | func.lower(variants.c.sku).in_([*map(str.lower, skus)])
        query = select(products.c.id, variants.c.sku).join_from(variants, products).where(*kept, same)
        found |= {name_keys("", [sku])[0]: id for id, sku in connection.execute(query)}
    return found


def catalog_ids(connection: Connection, proposed_ids: Collection[str]) -> dict[str, str]:
    """The id that each has in the catalog, where a platform or a file may have given it another."""
    known = {
        id: new
        for ids in batches(proposed_ids)
        for id, new in read_values(connection, _KNOWN_AS, ids).items()
    }
    return {id: known.get(id, id) for id in proposed_ids}


def made_by_proposal(connection: Connection) -> set[str]:
    """Their ids in the catalog."""
    made = proposals.c.kind == NEW_PRODUCT, proposals.c.status == "applied", proposals.c.undoes.is_(None)
    ids = [key for targets in read_targets(connection, *made).values() for key, _ in targets]
    return set(catalog_ids(connection, ids).values())


def record_catalog_ids(connection: Connection, by_proposed_id: Mapping[str, str | None]) -> None:
    for ids in batches(by_proposed_id):
        write_values(connection, _KNOWN_AS, {id: by_proposed_id[id] for id in ids})


def only_here(connection: Connection) -> set[str]:
    """The ids of the products that were made here, and that no file has had yet."""
    return set(read_values(connection, _ONLY_HERE))


def mark_only_here(connection: Connection, ids: Iterable[str], is_only_here: bool) -> None:
    for some in batches(ids):
        write_values(connection, _ONLY_HERE, dict.fromkeys(some, is_only_here or None))
