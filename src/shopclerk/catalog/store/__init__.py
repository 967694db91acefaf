"""Products, prices and promotions in the database, and the log of changes to them."""

from .changes import (
    LogPosition,
    changed_among,
    count_changed_since,
    ids_changed_since,
    ids_missing_from_load,
    last_load,
    latest_log_position,
    record_edit,
    record_load,
    visible_product_ids,
)
from .edits import (
    Promotion,
    SalesKeep,
    add_listings,
    add_promotions,
    add_stock,
    list_prices_at,
    log_started_or_ended,
    remove_listings,
    remove_promotions,
    remove_promotions_on,
    set_products,
    set_variants,
    unfinished_promotions,
)
from .listings import LISTING_PROBLEMS, ListingFilter, ListingProblem, Listings
from .newest import newest_first
from .reader import (
    CatalogVersion,
    ProductCache,
    ProductReader,
    catalog_version,
    discounted_price,
    ids_with_url,
    percent_off,
    variants_of,
)
from .rows import ListingRowBuilder, ListingRows, RowValues, is_storable_id, storable_text
from .tables import outline
from .translations import (
    Texts,
    TranslatedText,
    current_translations,
    read_translations,
    text_digest,
    write_translations,
)
