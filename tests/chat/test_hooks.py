"""No table can hold a person's data without a hook that answers for it."""

from importlib import import_module
from pathlib import Path

import shopclerk
from shopclerk.core.db.columns import metadata

# Some tables are declared in modules that opening a shop doesn't import.
PACKAGE = Path(shopclerk.__file__).parent
for path in PACKAGE.rglob("tables.py"):
    import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))

CHATS_OWN = {"conversations", "entries", "handles", "answers"}
# A new table goes in a hook's `tables`, or else here, under the reason why it needs none.
NEED_NO_HOOK = {
    "the catalog and its changes": "approved_values campaigns catalog_changes catalog_state price_history "
    "catalog_outline products promotions translations upload_parts uploads variants",
    "the search guide, whose phrases a model wrote or staff chose, and which names nobody": "guide_notes",
    "the shop's own terms and where it reads them": "discount_codes policy_drafts requested_reads "
    "scheduled_reads widget_sites",
    "the shop's dealings with its suppliers": "purchase_lines purchase_orders supply_terms",
    "reports and alerts that staff asked for, which end with their owner's account": "standing_requests",
    "sums over everyone": "imported_days item_sales llm_days llm_warnings sales_days sales_items sales_state",
    "a holdout's terms and its sums over everyone": "holdouts",
    "the program's own state": "folder_edits gate_runs leases mirrored order_imports schedules signing_keys "
    "stored_settings syncs write_checks",
    "keyed hashes that lapse by themselves": "attempts llm_accounts rate_limits",
    "encrypted answers to staff's forms, which lapse by themselves": "form_submissions",
    "keyed hashes that keep an erasure in force": "erased_customers erasure_key",
    "a cost stays, and loses its conversation": "llm_usage",
    "staff accounts, which `staff remove` deletes": "staff staff_attempts staff_chats staff_passes",
    "the shop's record of its staff's work": "audit llm_switches releases report_attachments reports",
}


def test_every_table_has_a_hook_or_a_reason_to_need_none(open_shop):
    hooked = {table.name for hook in open_shop().retention.hooks for table in hook.tables}
    assert set(metadata.tables) - CHATS_OWN - set(" ".join(NEED_NO_HOOK.values()).split()) == hooked


def test_a_table_that_names_a_conversation_lets_go_of_it_when_it_is_deleted():
    loose = {
        table.name
        for table in metadata.tables.values()
        if "conversation_id" in table.c
        and not any(key.ondelete for key in table.c.conversation_id.foreign_keys)
    }
    assert loose == {"proposals"}  # a request outlives its conversation, and its hook erases it
