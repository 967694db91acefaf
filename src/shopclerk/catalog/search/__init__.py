"""Runs a `Query` on the index."""

from .budgets import find_budget
from .equivalents import categories_for
from .filters import passes_filters, product_filters, variant_filters
from .orderings import OrderingNeeded, Orderings
from .pages import with_passing_variant
from .qualifiers import for_other_audiences, implied_audience, is_audience, is_color, is_qualifier
from .search import Search, excluding, find_exclusion, with_related
from .text import (
    DENIAL_ENDINGS,
    DENIALS,
    SearchWords,
    TermSequence,
    Word,
    group_tokens,
    look_up_word,
    parse_search_text,
)
