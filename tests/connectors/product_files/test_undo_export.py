import pytest

from tests.connectors.product_files.test_imports import SHOPIFY, Owner
from tests.support.staff import APPROVER

TEES = SHOPIFY.partition("cap,Cap")[0]


async def test_the_undo_of_an_uploaded_price_is_exported_though_the_last_import_has_that_price(open_shop):
    owner = Owner(open_shop(assistant='[merchant]\nstorefront = "elsewhere"'))
    await owner.load(TEES)
    await owner.approve(id := await owner.price("tee", "22.00"))
    await owner.proposals.mark_uploaded(APPROVER, id)
    assert await owner.undo(id) == "to_upload"
    [content] = owner.exported().values()
    assert content.count(b"20.00") == 2 and b"22.00" not in content

    await owner.proposals.mark_uploaded(APPROVER, (await owner.proposals.undo(APPROVER, id)).id)
    assert await owner.status(id) == "undone" and not owner.exported()


@pytest.mark.parametrize("price", ["20.00", "23.00"])
async def test_a_file_that_has_the_waiting_change_is_not_asked_about_the_one_before(open_shop, price):
    owner = Owner(open_shop(assistant='[merchant]\nstorefront = "elsewhere"'))
    await owner.load(TEES)
    await owner.approve(id := await owner.price("tee", "22.00"))
    await owner.proposals.mark_uploaded(APPROVER, id)
    next = (
        (await owner.proposals.undo(APPROVER, id)).id if price == "20.00" else await owner.price("tee", price)
    )
    await owner.approve(next)
    assert (await owner.load(TEES.replace("20.00", "21.00"), dry_run=True)).conflicts
    await owner.load(TEES.replace("20.00", price))
    assert (await owner.status(next), owner.list_prices("tee")) == ("applied", [price, price])
