"""Counts, costs, translations, new products and codes are made once, survive a sync and can be undone."""

# A Decimal does equal an int.
# mypy: disable-error-code="comparison-overlap"

import secrets
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from shopclerk.catalog.store import ListingFilter
from shopclerk.catalog.types import Listing
from shopclerk.commerce.campaigns import Campaign
from shopclerk.commerce.discounts import CodeTerms
from shopclerk.commerce.proposals import NewProduct, NewVariant
from shopclerk.core.errors import Refusal
from shopclerk.testing.contract.bench import Bench, Contract, Item


class CountContract(Contract):
    """Calls `add_product`, `sell` and `stock`."""

    async def test_a_count_lowers_stock_once_despite_a_crash_and_keeps_later_sales(
        self, bench: Bench
    ) -> None:
        item = await bench.item(stock=10)
        id = await bench.propose(bench.shop.changes.counts.count([(await bench.listed(item), 6)]))
        await bench.backstage.sell(item, 1)
        await bench.crash_approving(id)
        await bench.recover(id)
        assert (await bench.status(id), await bench.backstage.stock(item)) == ("applied", 5)
        assert (await bench.undo(id)).status == "applied"
        assert await bench.backstage.stock(item) == 9


class KeptValuesContract(Contract):
    """Calls `add_product` and `set_price`. It holds whether or not the platform has a place for them."""

    async def test_a_cost_and_a_translation_survive_a_sync_and_are_undone(self, bench: Bench) -> None:
        item, shop = await bench.item(), bench.shop
        listing, variant = await bench.listed(item)
        cost = await bench.propose(shop.changes.costs.change([((listing, variant), Decimal("41.25"))]))
        texts = [(listing, {"title": "Hervidor <azul>"})]
        words = await bench.propose(
            await shop.database.read(shop.changes.translations.translate, "es", texts)
        )

        async def held() -> tuple[list[Decimal], str]:
            await bench.sync(full=True)
            product = (await shop.catalog.products([item.product_id]))[item.product_id]
            return [one.amount for one in (await bench.listed(item))[0].costs.values()], product.title_in(
                "es"
            )

        assert [(await bench.approve(id)).remark for id in (cost, words)] == ["", ""]
        await bench.backstage.set_price(item, Decimal(110))
        assert await held() == ([Decimal("41.25")], "Hervidor <azul>")
        assert [(await bench.undo(id)).remark for id in (cost, words)] == ["", ""]
        assert await held() == ([], listing.product.title)


class NewProductContract(Contract):
    """Calls `title_on_sale`, `prices` and `stock`."""

    @pytest.mark.parametrize("sizes", [(), ("S", "M")], ids=["plain", "sizes"])
    async def test_a_draft_is_made_once_despite_a_crash_goes_on_sale_later_and_is_undone(
        self, bench: Bench, sizes: tuple[str, ...]
    ) -> None:
        shop, mark = bench.shop, secrets.token_hex(4)
        variants = tuple(
            NewVariant(
                sku=f"{mark}-{size}",
                options={"Size": size} if size else {},
                price=Decimal("19.90") + at,
                cost=Decimal(7 + at),
                stock=4 + at,
            )
            for at, size in enumerate(sizes or ("",))
        )
        words = {"title": f"Tea & Pot {mark}", "description": "Holds < a litre.", "brand": "Acme"}
        wanted = NewProduct(**words, id="", variants=variants, tags=("tea",), specs={"Lid": "Oak"}, images=())

        async def found() -> list[Listing]:
            await bench.sync(full=True)
            _, listings = await shop.database.read(shop.listings.find, ListingFilter(text=mark))
            return [listing for listing in listings if listing.status != "archived"]

        await bench.crash_approving(
            id := await bench.propose(await shop.database.read(shop.changes.products.create, [wanted]))
        )
        await bench.recover(id)
        [listing] = await found()
        product, last = listing.product, listing.product.variants[-1]
        assert (await bench.status(id), listing.status) == ("applied", "draft")
        assert {name: getattr(product, name) for name in words} == words
        assert (product.tags, product.specs) == (wanted.tags, wanted.specs)
        assert [
            (v.sku, v.options, v.price and v.price.amount, listing.costs[v.id].amount, v.stock)
            for v in product.variants
        ] == [(v.sku, v.options, v.price, v.cost, v.stock) for v in variants]
        item = Item(product.id, last.id)
        assert (await bench.backstage.title_on_sale(item), await bench.shown(item)) == (None, None)

        on_sale = await bench.propose(shop.changes.copy.set_status([listing], "active"))
        assert (await bench.approve(on_sale)).remark == ""
        assert (await bench.backstage.title_on_sale(item), await bench.quoted(item)) == (
            wanted.title,
            variants[-1].price,
        )
        with pytest.raises(Refusal, match="has changed"):
            await bench.undo(id)
        await bench.undo(on_sale)
        assert (await bench.undo(id)).status == "applied"
        assert await found() == []


class CodeContract(Contract):
    """Calls `add_product`. The connector's carts must take codes."""

    async def test_a_code_is_made_once_despite_a_crash_and_the_cart_honours_it_until_it_is_ended(
        self, bench: Bench
    ) -> None:
        shop, item, today = bench.shop, await bench.item("50"), datetime.now(UTC).date()
        code, last = f"SAVE{secrets.randbelow(10**8):08}", today + timedelta(3)
        terms = CodeTerms(
            code=code, percent=Decimal(10), minimum=Decimal(80), starts_on=today, ends_on=last, max_uses=5
        )

        async def total(units: int) -> Decimal:
            await shop.carts.change(owner := f"guest:{secrets.token_hex(4)}", {item.variant_id: units})
            try:
                return (await shop.carts.set_code(owner, code, "en")).discounted_total.amount
            except Refusal:
                return (await shop.carts.get(owner)).total.amount

        await bench.crash_approving(
            id := await bench.propose(await shop.database.read(shop.changes.codes.create, terms))
        )
        await bench.recover(id)
        assert (await bench.status(id), await total(1), await total(2)) == ("applied", 50, 90)
        campaign = Campaign(
            name="N", audience="All", copy=f"Use {code}.", budget=Decimal(0), starts_on=today, ends_on=last
        )
        assert (await shop.changes.campaigns.draft(campaign)).terms == {"platform_codes": [code]}

        await bench.approve(
            ending := await bench.propose(await shop.database.read(shop.changes.codes.end, code))
        )
        assert (await total(2), (await shop.changes.campaigns.draft(campaign)).terms) == (100, {})
        assert (await bench.undo(ending)).status == "applied"
        assert await total(2) == 90
