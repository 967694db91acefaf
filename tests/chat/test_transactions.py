"""A turn reads its state in one transaction and writes it in one. These are all the others that it runs."""

from functools import partial

import pytest

from shopclerk import Shop
from shopclerk.core.db import Database
from shopclerk.testing import ScriptedModel, call, say
from tests.agents.memory.remembering import extractor
from tests.support.shop import ONE, handle, stock_up, visit, write_shop

MODEL_CALL = ["Spending._hold", "settle_call"]
CATALOG = "Catalog.items"
# Whether a fact waits for consent, and the cart for the status line, are read last: a click may change them.
END = ["Memory.current", "read_cart", "Turn._write"]


@pytest.fixture
def transactions(monkeypatch):
    """The functions that are run as a transaction, in order."""
    names = []

    def record(run, database, work, *args, **options):
        names.append(work.__qualname__.partition(".<locals>")[0])
        return run(database, work, *args, **options)

    for method in ("read", "read_inline", "write", "write_inline"):
        recorded = partial(record, getattr(Database, method))
        monkeypatch.setattr(Database, method, lambda *args, run=recorded, **options: run(*args, **options))
    return names


async def test_a_guests_turn_in_words(guest, transactions):
    await guest.ask("hello", say("Hello."))
    transactions.clear()
    await guest.ask("thank you", say("You are welcome."))
    assert transactions == ["start_turn", "Catalog._if_current", *MODEL_CALL, *END]


async def test_a_customers_turn_with_a_card_a_review_and_learning(tmp_path, transactions):
    def show(request):
        picks = [{"id": handle(request, "Beanie"), "reason": "Warm."}]
        return call("present_products", picks=picks, message="This one.", done=True)

    reviewer = ScriptedModel(lambda request: call("report_findings", findings=[]))
    models = {"model": ScriptedModel(), "memory_model": extractor(), "review_model": reviewer}
    async with Shop.open(write_shop(tmp_path), **models) as shop:
        stock_up(shop)
        customer = await visit(shop, ONE)
        await customer.ask("hello", say("Hello."))
        transactions.clear()
        assert (await customer.ask("a beanie", show)).kinds == ["product"]
        look_ahead = ["OrderService.latest_and_mentioned", "Catalog._if_current"]
        # The card is drafted and then filled as it streams. Its handles are stored before it can be pressed.
        answer = ["Spending._hold", CATALOG, CATALOG, "save_handles", "settle_call", CATALOG]
        evidence = [CATALOG, "read_cart", "OrderService._get"]
        assert transactions == ["start_turn", *look_ahead, *answer, *evidence, *MODEL_CALL, *END]
