"""The contract, for the built-in store, its files, the made-up platform and the docs page's connector."""

import asyncio
import re
import secrets
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from sqlalchemy import delete

from shopclerk.catalog.store.changes import record_edit
from shopclerk.catalog.store.edits import set_variants
from shopclerk.catalog.store.tables import products
from shopclerk.commerce.orders.rows import read_order
from shopclerk.connectors import Listing, Order, OrderLine, Product, Variant
from shopclerk.connectors.product_files.imports import ProductImports, WouldOverwrite
from shopclerk.connectors.product_files.types import ImportOptions
from shopclerk.core.errors import BadInput
from shopclerk.core.identity import Principal
from shopclerk.testing import contract
from tests.connectors.toy_connector import connect, usd
from tests.support.staff import APPROVER

PAGE = Path(__file__).parents[2] / "docs" / "writing-connectors.md"
[DOCS_CONNECTOR] = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)


class Changes(
    contract.PriceContract, contract.StockContract, contract.ListingContract, contract.PromotionContract
):
    pass


class TestBuiltInStore(contract.CatalogContract, contract.CartContract, contract.OrderContract, Changes):
    @pytest.fixture
    def connector(self):
        return None

    @pytest.fixture
    def backstage(self, contract_shop):
        return BuiltIn(contract_shop)


class TestFiles(contract.CatalogContract):
    """`SyncContract` drives a connector's source, which a file isn't. These are its rules, put to a file."""

    @pytest.fixture
    def connector(self):
        return None

    @pytest.fixture
    def backstage(self, contract_shop):
        return Sheet(contract_shop)

    async def test_a_file_that_is_cut_off_deletes_nothing(self, bench):
        items, sheet = [await bench.item(), await bench.item()], bench.backstage
        with pytest.raises(BadInput, match="cut off"):
            await sheet.upload(sheet.text()[:-12])
        assert [await bench.quoted(item) for item in items] == [100, 100]

    async def test_a_file_that_leaves_a_product_out_deletes_it_only_when_told_to(self, bench):
        _, item = await bench.item(), await bench.item()
        del bench.backstage.rows[item.product_id]
        await bench.backstage.upload(replace=False)
        assert await bench.quoted(item) == 100

    async def test_an_old_file_does_not_overwrite_a_newer_approved_price(self, bench):
        item = await bench.item()
        change = bench.shop.changes.prices.change([(await bench.listed(item), Decimal(90))])
        await bench.approve(await bench.propose(change))
        with pytest.raises(WouldOverwrite):
            await bench.backstage.upload()
        assert await bench.quoted(item) == 90


class TestToy(contract.SyncContract, contract.StorefrontCartContract, contract.OrderContract, Changes):
    @pytest.fixture
    def connector(self, toy):
        return connect(toy.setup)

    @pytest.fixture
    def backstage(self, toy):
        return toy


class TestDocsPage(contract.SyncContract, contract.PriceContract):
    @pytest.fixture
    async def connector(self, toy):
        exec(DOCS_CONNECTOR, module := {})
        await module["PLUGIN"].check(toy.setup)
        return module["PLUGIN"].open(toy.setup)

    @pytest.fixture
    def backstage(self, toy):
        return toy


def test_the_docs_page_connector_is_under_sixty_lines():
    assert len(DOCS_CONNECTOR.splitlines()) < 60


class Sheet:
    """An owner who keeps the catalog in a file, and imports it after each change."""

    def __init__(self, shop):
        self.shop, self.rows = shop, {}

    async def add_product(self, title, price, stock):
        id = secrets.token_hex(4).join("pp")
        self.rows[id] = {"title": title, "price": price, "stock": stock}
        await self.upload()
        return contract.Item(id, id)

    async def set_price(self, item, price):
        self.rows[item.product_id]["price"] = price
        await self.upload()

    async def sell(self, item, units):
        self.rows[item.product_id]["stock"] -= units
        await self.upload()

    async def delete(self, item):
        del self.rows[item.product_id]
        await self.upload()

    def text(self):
        lines = ("{},{title},{price},{stock}\n".format(id, **row) for id, row in self.rows.items())
        return "ID,Name,Price,Stock\n" + "".join(lines)

    async def upload(self, text="", replace=True):
        (file := self.shop.folder / "products.csv").write_text(text or self.text())
        opened = ProductImports(self.shop.folder, self.shop.desk).open(file, ImportOptions(replace=replace))
        await asyncio.to_thread(opened.run, APPROVER, lambda step: None)


class BuiltIn:
    def __init__(self, shop):
        self.shop = shop

    async def add_product(self, title, price, stock):
        id = secrets.token_hex(4)
        variant = Variant(id=f"{id}/1", price=usd(price), stock=stock)
        self.shop.catalog.load([Listing(product=Product(id=id, title=title, variants=(variant,)))])
        return contract.Item(id, variant.id)

    async def set_price(self, item, price):
        self._set(item, price=price)

    async def sell(self, item, units):
        self._set(item, stock=await self.stock(item) - units)

    async def delete(self, item):
        with self.shop.database.writing() as connection:
            connection.execute(delete(products).where(products.c.id == item.product_id))
            record_edit(connection, [item.product_id])

    async def prices(self, item):
        return {"USD": self._variant(item).price.amount}

    async def stock(self, item):
        return self._variant(item).stock

    async def title_on_sale(self, item):
        product = (await self.shop.catalog.products([item.product_id])).get(item.product_id)
        return product and product.title

    async def cart(self, id, checkout_url):
        cart = await self.shop.checkout.read(checkout_url.rpartition("/")[2])
        return {item.line.variant_id: (item.line.quantity, item.price.amount) for item in cart.items}

    async def place_order(self, item):
        id, price = secrets.token_hex(4), self._variant(item).price
        customer = Principal.customer(f"buyer-{id}", email=f"{id}@example.test")
        order = Order(
            id=id,
            number=f"#{id}",
            placed_at=datetime.now(UTC),
            status="processing",
            lines=(OrderLine(title="Kettle", quantity=1, price=price, **vars(item)),),
            total=price,
            customer_id=customer.id,
            email=customer.email,
            **dict.fromkeys(("discount", "shipping", "tax", "refunded"), usd(0)),
        )
        self.shop.orders.load([order])
        return id, customer

    async def ship(self, order_id):
        self.shop.orders.load(
            [replace(await self.shop.database.read(read_order, order_id, "USD"), status="shipped")]
        )

    async def is_cancelled(self, order_id):
        return (await self.shop.database.read(read_order, order_id, "USD")).status == "cancelled"

    def _variant(self, item):
        with self.shop.database.reading() as connection:
            return self.shop.listings.of_variants(connection, [item.variant_id])[item.variant_id][1]

    def _set(self, item, **values):
        with self.shop.database.writing() as connection:
            for column, value in values.items():
                set_variants(connection, column, [(item.product_id, item.variant_id, value)])
            record_edit(connection, [item.product_id])
