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
    contract.KeptValuesContract,
    contract.NewProductContract,
    contract.CodeContract,
):
    @pytest.fixture
    def backstage(self, store):
        return store
