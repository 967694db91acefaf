"""Approved new products, made on the platform as drafts. The catalog gets each by reading it back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from shopclerk.catalog.store import remove_listings
from shopclerk.catalog.types import Listing
from shopclerk.commerce.proposals import (
    Kind,
    NewProduct,
    NewProducts,
    Proposal,
    RemoteApply,
    WriteAttempt,
    catalog_ids,
    keep_costs,
    proposed_product,
    record_catalog_ids,
    restore_kept_costs,
)
from shopclerk.connectors.mirror.mirror import Mirror
from shopclerk.core.errors import Declined, Unavailable
from shopclerk.core.money import Money


@dataclass(frozen=True)
class PlatformProducts:
    port: NewProducts
    mirror: Mirror

    def adapt(self, kind: Kind) -> Kind:
        remote = RemoteApply(refresh=self._refresh, intend=lambda connection, proposal: [], send=self._send)
        return replace(kind, apply=lambda connection, proposal: None, remote=remote)

    async def _refresh(self, proposal: Proposal) -> None:
        """So that an undo can't take away what has been put on sale there."""
        if proposal.undoes:
            ids = await self.mirror.database.read(catalog_ids, [line.key for line in proposal.lines])
            await self.mirror.refresh(ids.values())

    async def _send(self, attempt: WriteAttempt) -> Mapping[int, str]:
        proposal, declined = attempt.proposal, {}
        for number, line in zip(proposal.numbers, proposal.lines, strict=True):
            try:
                if proposal.undoes:
                    await self._discard(line.key)
                else:
                    await self._create(proposed_product(line), proposal.id)
            except Declined as error:
                declined[number] = error.reason
        return declined

    async def _create(self, product: NewProduct, key: str) -> None:
        id = await self.port.create(product, key)
        if not (found := (await self.mirror.refresh([id])).items):
            raise Unavailable("the platform doesn't list the new product yet")
        if found[0].status == "active":  # by a plugin's doing, say
            await self.port.discard(id)
            await self.mirror.refresh([id])
            raise Declined("The platform put it on sale at once, so it was taken away again.")
        await self.mirror.database.write(self._record, product, found[0])

    def _record(self, connection: Connection, product: NewProduct, made: Listing) -> None:
        record_catalog_ids(connection, {product.id: made.product.id})
        currency = self.mirror.currency
        costs = {frozenset(one.options.values()): one.cost for one in product.variants}
        lacking = {
            variant.id: Money(cost, currency).exact()
            for variant in made.product.variants
            if variant.id not in made.costs and (cost := costs.get(frozenset(variant.options.values())))
        }
        keep_costs(connection, lacking)
        restore_kept_costs(connection, [made.product.id], currency)

    async def _discard(self, proposed_id: str) -> None:
        [id] = (await self.mirror.database.read(catalog_ids, [proposed_id])).values()
        await self.port.discard(id)
        if not (left := (await self.mirror.refresh([id])).items):
            await self.mirror.database.write(remove_listings, [id])
        elif left[0].status != "archived":
            raise Declined("The platform accepted it, but still has the product.")
