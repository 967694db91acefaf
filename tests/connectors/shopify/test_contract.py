import pytest

from shopclerk.testing import contract


class TestShopify(
    contract.SyncContract,
    contract.StorefrontCartContract,
    contract.OrderContract,
    contract.PriceContract,
    contract.StockContract,
    contract.ListingContract,
    contract.PromotionContract,
    contract.CountContract,
    contract.CodeContract,
):
    @pytest.fixture
    def backstage(self, store):
        return store


@pytest.mark.long
class TestShopifyAtLength(contract.NewProductContract, contract.KeptValuesContract):
    @pytest.fixture
    def backstage(self, store):
        return store
