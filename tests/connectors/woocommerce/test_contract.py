import pytest

from shopclerk.testing import contract


class TestWooCommerce(
    contract.SyncContract,
    contract.StorefrontCartContract,
    contract.OrderContract,
    contract.PriceContract,
    contract.StockContract,
    contract.ListingContract,
    contract.PromotionContract,
    contract.KeptValuesContract,
    contract.NewProductContract,
):
    @pytest.fixture
    def backstage(self, store):
        return store


@pytest.mark.long
class TestWooCommerceAtLength(contract.CountContract, contract.CodeContract):
    @pytest.fixture
    def backstage(self, store):
        return store
