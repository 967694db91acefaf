"""Stored, exact writes that wait for a person: a customer confirms, staff approve."""

from .card import ProposalCard, proposal_card
from .deps import ChangeDrafts, ProposalDeps
from .exports import campaigns_csv, change_list_csv, left_out_csv, to_upload_csv, translations_csv
from .kinds.campaigns import CAMPAIGN
from .kinds.common import LimitBreach, ListedVariant, amount_text, check_each, margin_text
from .kinds.costs import COST_CHANGE, keep_costs, restore_kept_costs, with_kept_costs
from .kinds.discount_codes import DISCOUNT_CODE, code_terms
from .kinds.listings import LISTING_EDIT, LISTING_FIELDS, STATUS_CHANGE, is_same_value, listing_value
from .kinds.price_limits import PriceBounds, PriceLimits
from .kinds.price_rule import PriceRule
from .kinds.prices import PRICE_CHANGE, PROMOTION, promotion_period
from .kinds.products import proposed_product
from .kinds.stock import RESTOCK, STOCK_COUNT, restock_has_arrived
from .kinds.translations import TRANSLATED_FIELDS, TRANSLATION, language_name, translated_field
from .lists import DraftEntry, ItemList, ListEntry, ListOutcome, propose_list
from .new_products import (
    NEW_PRODUCT,
    NewProduct,
    NewVariant,
    catalog_ids,
    mark_only_here,
    name_keys,
    only_here,
    record_catalog_ids,
)
from .ports import NO_PLACE, BackOffice, DiscountCodes, Edit, NewProducts, PromotionTerms, Write
from .precheck import LONG
from .promotions import count_promotions, period_text, promotions_on, read_promotions
from .remarks import remark_text
from .rows import actor_name, move_proposal, owner_key, read_proposals
from .service import PLATFORM_UNREACHABLE, Proposals
from .steps import COUNTED, AlreadyDecided, StaleProposal
from .trail import read_excerpts, record_change
from .types import (
    APPROVED,
    LEFT_OUT_COLUMNS,
    OPEN_STATUSES,
    AuditEntry,
    ChangeLine,
    DisplayRow,
    Kind,
    LeftOut,
    Phase,
    Proposal,
    ProposalReview,
    ProposalStatus,
    ProposedChange,
    RemoteApply,
    Total,
    WriteAttempt,
)
from .values import Value, decode_value, encode_value, read_values, value_row, write_values
