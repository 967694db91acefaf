import pytest

from shopclerk.connectors.medusa import connect
from shopclerk.testing import contract


class TestMedusa(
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
    def connector(self, medusa):
        return connect(medusa.setup)

    @pytest.fixture
    def backstage(self, medusa):
        return medusa
