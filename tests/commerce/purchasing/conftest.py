import pytest

from shopclerk import Shop
from shopclerk.testing import ScriptedModel
from tests.support.selling import sell
from tests.support.shop import LISTINGS, write_shop
from tests.support.staff import HERE, Staff


@pytest.fixture
def toml():
    return HERE


@pytest.fixture
async def staff(tmp_path, toml):
    """Its shop sells 2 caps and 1 beanie a day, and has 10 of each."""
    async with Shop.open(write_shop(tmp_path, assistant=toml), model=ScriptedModel()) as shop:
        shop.catalog.load(LISTINGS.values())
        sell(shop, {"SKU-cap-": 2, "SKU-beanie-": 1})
        yield Staff(shop)
