"""Reorder planning: suppliers and lead times, what to order, and purchase orders until they are received."""

from .deliveries import ORDER_NUMBER, PURCHASE_UPDATE
from .items import PurchaseItem, only_item
from .ordering import PURCHASE_ORDER, listed_from
from .orders import PurchaseLine, PurchaseOrder, purchase_order_csv
from .plan import PLAN_COLUMNS, PlanQuery, PlanRow, ReorderPlan, plan_csv
from .service import Purchasing
from .sheets import SUPPLY_COLUMNS, SupplyChange, store_supply, supply_changes, supply_columns
from .supply import SupplyField, move_stated
