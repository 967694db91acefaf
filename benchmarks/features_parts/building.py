"""Builds the shops that are timed: the sample shop, with generated products and a year of orders added."""

import gc
import random
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from search_speed import BRANDS, COLORS, KINDS, SIZES, words

from shopclerk import Shop
from shopclerk.catalog.types import Listing, Product, Variant
from shopclerk.commerce.orders.types import Order, OrderLine
from shopclerk.core.batches import batches
from shopclerk.core.money import Money
from shopclerk.evals.sample.shop import create_sample_shop


class Size(NamedTuple):
    products: int
    lines: int


SHOPS = {"small": Size(0, 0), "large": Size(50_000, 135_000)}
KOREAN = ("방수 등산화", "경량 텐트", "겨울 침낭", "캠핑 의자", "등산 배낭")
# As in UCI Online Retail: about 25 lines an order, 135 lines for each item sold, and 6 orders a customer.
_LINES_AN_ORDER, _LINES_AN_ITEM, _ORDERS_A_CUSTOMER = 25, 135, 6
_PRICES = [Money.of(dollars, "USD") for dollars in range(5, 500)]
_COSTS = [Money.of(dollars // 2, "USD") for dollars in range(5, 500)]


def listing(n: int, rng: random.Random) -> Listing:
    """One variant and twelve words of description. One title in twenty is partly Korean."""
    kind, price = rng.choice(KINDS), n % len(_PRICES)
    options = {"Size": rng.choice(SIZES), "Color": rng.choice(COLORS)}
    variant = Variant(id=f"v{n:07}", sku=f"S{n:07}", options=options, price=_PRICES[price], stock=n % 300)
    title = f"{words(rng, 3)} {kind if n % 20 else rng.choice(KOREAN)}"
    about = {"description": words(rng, 12), "brand": rng.choice(BRANDS), "category": kind}
    product = Product(id=f"p{n:07}", title=title, variants=(variant,), **about)
    return Listing(product=product, costs={variant.id: _COSTS[price]})


def orders(size: Size) -> Iterator[Order]:
    rng, count, nothing = random.Random(4), size.lines // _LINES_AN_ORDER, Money.of(0, "USD")
    lines = [
        OrderLine(
            title=f"Item {n}",
            quantity=1 + n % 3,
            price=_PRICES[n % len(_PRICES)],
            sku=f"S{n:07}",
            product_id=f"p{n:07}",
            variant_id=f"v{n:07}",
        )
        for n in rng.sample(range(size.products), size.lines // _LINES_AN_ITEM)
    ]
    weights = list(accumulate(1 / rank for rank in range(30, 30 + len(lines))))
    start = datetime.now(UTC) - timedelta(days=365)
    for n in range(count):
        chosen = tuple(rng.choices(lines, cum_weights=weights, k=_LINES_AN_ORDER))
        customer = f"buyer{rng.randrange(count // _ORDERS_A_CUSTOMER)}"
        yield Order(
            id=f"g{n:07}",
            number=f"#G{n}",
            placed_at=start + timedelta(days=365) * n / count,
            status="delivered",
            lines=chosen,
            total=Money(sum(line.price.amount * line.quantity for line in chosen), "USD"),
            **dict.fromkeys(("discount", "shipping", "tax", "refunded"), nothing),
            customer_id=customer,
            email=f"{customer}@example.com",
        )


def add_products(shop: Shop, size: Size) -> None:
    rng = random.Random(1)
    shop.catalog.load(listing(n, rng) for n in range(size.products))


def add_orders(shop: Shop, size: Size) -> None:
    for batch in batches(orders(size), 200):
        shop.orders.load(batch)
    shop.sales.ledger.catch_up()


def _cost(add: Callable[[Shop, Size], None], folder: Path, size: Size) -> str:
    gc.set_threshold(100_000)
    started = time.perf_counter()
    with Shop.open(folder, model="basic") as shop:
        add(shop, size)
    used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    cpu, peak = sum(u.ru_utime + u.ru_stime for u in used), sum(u.ru_maxrss for u in used) >> 10
    return f"{add.__name__}: {time.perf_counter() - started:.0f} s, {cpu:.0f} s of CPU, {peak:,} MB at most"


def build(folder: Path, size: Size) -> None:
    """A folder whose build was cut short is built again, over itself."""
    if (built := folder / "built").exists():
        return
    create_sample_shop(folder, "en")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:  # so that each has its own peak
        for add in (add_products, add_orders) if size.products else ():
            print(processes.submit(_cost, add, folder, size).result(), flush=True)
    built.touch()
