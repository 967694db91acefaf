"""Orders, as far as their own customer may see them."""

from .claims import CLAIM_WITHIN, OrderClaim, claimed_orders, order_reference, visitor_id
from .edits import replaced_digests, with_customer_changes
from .erased import anonymised_ids, erased_order_ids, remember_erased, without_customer
from .matching import order_number_key
from .places import country_name, region_name
from .ports import Orders
from .privacy import OrdersHook
from .rows import (
    check_order,
    lock_order,
    read_order,
    read_orders,
    read_prepared_orders,
    save_order_change,
    store_orders,
)
from .service import CUSTOMERS_ORDERS, OrderService, viewer_values
from .staging import IMPORT_COMMITTED, StagedImport, StagedOrders, finish_staged_import, settle_staged_imports
from .types import Order, OrderLine, OrderStatus, Shipment
from .versions import (
    bought_items,
    different_days,
    edited_part,
    has_earlier_status,
    is_missing_refund,
    is_older,
    is_platform_copy,
    order_id_spellings,
    unformatted_number,
    why_another_order,
)
