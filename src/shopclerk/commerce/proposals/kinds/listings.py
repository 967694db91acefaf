"""Edits to a listing's words and attributes, and pausing or reactivating it.

Currency, tax and fees have no field in any proposal (rule 5). `protected_text` keeps them, with legal text
and price terms, from being changed through a listing's words.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

from sqlalchemy import Connection

from shopclerk.catalog.store import set_products
from shopclerk.catalog.types import Listing
from shopclerk.commerce.proposals.kinds.common import ChangeRules, check_each, reindex
from shopclerk.commerce.proposals.kinds.spelling import respell
from shopclerk.commerce.proposals.new_products import made_by_proposal
from shopclerk.commerce.proposals.types import ChangeLine, DisplayRow, Kind, Proposal, ProposedChange
from shopclerk.core.errors import Refusal
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.figures import find_figures, split_sentences
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.text import clean, one_line, shorten
from shopclerk.engine.checks import allergen_claim, clause_around, has

LISTING_EDIT, STATUS_CHANGE = "listing_edit", "status_change"
LISTING_FIELDS = {
    "title": N_("Title"),
    "description": N_("Description"),
    "brand": N_("Brand"),
    "category": N_("Category"),
    "tags": N_("Tags"),
}
STATUSES = {"active": N_("On sale"), "draft": N_("Hidden"), "archived": N_("Archived")}
_LONGEST = {"description": 20_000}
_LONGEST_OTHER = 500
_TERMS = vocabulary.pattern("policies.protected_terms", re.I)


class ListingRules(ChangeRules):
    def edit(self, edits: Iterable[tuple[Listing, Mapping[str, Any]]]) -> ProposedChange:
        """Each mapping has new values for `FIELDS` or for "spec:NAME", where "" removes the spec."""
        lines = [
            _line(listing, _own_field(listing, field), tidy_value(field, value))
            for listing, values in edits
            for field, value in values.items()
        ]
        return ProposedChange(LISTING_EDIT, tuple(line for line in lines if line.before != line.after))

    def edit_with_tags(
        self, listing: Listing, values: Mapping[str, Any], add: Sequence[str], remove: Sequence[str]
    ) -> ProposedChange:
        """Other tags stay. Tags match in any case."""
        if add or remove:
            gone = {tag.casefold() for tag in remove}
            kept = [tag for tag in values.get("tags", listing.product.tags) if tag.casefold() not in gone]
            held = {tag.casefold() for tag in kept}
            values = {**values, "tags": kept + [tag for tag in add if tag.casefold() not in held]}
        return self.edit([(listing, values)])

    def set_status(self, listings: Iterable[Listing], status: Literal["active", "paused"]) -> ProposedChange:
        wanted = "active" if status == "active" else "draft"
        changing = [one for one in listings if (one.status == "active") != (status == "active")]
        return ProposedChange(STATUS_CHANGE, tuple(_line(listing, "status", wanted) for listing in changing))

    def set_status_of(
        self, listing: Listing, status: Literal["active", "paused"], is_whole: bool
    ) -> ProposedChange:
        """For an item of a list, which may have chosen only some of the product's variants."""
        if status == "paused" and not is_whole:
            raise Refusal("Only some of its variants are in the list, and pausing hides them all.")
        return self.set_status([listing], status)

    def kinds(self) -> list[Kind]:
        titles = {LISTING_EDIT: N_("Listing edit"), STATUS_CHANGE: N_("Put on sale or pause")}
        return [
            Kind(
                name=name,
                title=title,
                on_storefront=True,
                undoable=True,
                tidy=respell,
                by_line=True,
                stale=lambda c, p: self._differing(c, p, "before"),
                uploaded=lambda c, p: not self._differing(c, p, "after"),
                check=self._check,
                apply=self._apply,
                row=_row,
            )
            for name, title in titles.items()
        ]

    def _differing(self, connection: Connection, proposal: Proposal, side: str) -> list[ChangeLine]:
        live = self.listings.get(connection, (line.key for line in proposal.lines))
        return [
            line
            for line in proposal.lines
            if line.key not in live
            or not is_same_value(listing_value(live[line.key], line.field), getattr(line, side))
        ]

    def _check(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        hint = "Keep such text word for word and add none. Only the shop's own files can change it."
        live = self.listings.get(connection, (line.key for line in proposal.lines))
        new = {(line.key, line.field): line.after for line in proposal.lines}
        launched = {key for (key, field), value in new.items() if (field, value) == ("status", "active")}
        # Any other product may have a price on the storefront that its file left out.
        launched &= (
            made_by_proposal(connection) if launched and self.settings.storefront_is_elsewhere else set()
        )

        def check(line: ChangeLine) -> None:
            protected = partial(protected_text, line.field, currency=self.settings.currency)
            require_unchanged(protected(line.before), protected(line.after), hint=hint)
            product = live[line.key].product
            unpriced = (variant for variant in product.variants if variant.for_sale and not variant.priced)
            if line.key in launched and any(unpriced):
                raise Refusal(
                    "Give {item} a price first, or the storefront may sell it for nothing.",
                    item=product.title,
                )
            notices = self.settings.notices_for(
                new.get((line.key, "category"), product.category), new.get((line.key, "tags"), product.tags)
            )
            if notices != self.settings.notices_for(product.category, product.tags):
                raise Refusal(
                    "That would change which fee or safety notices {item} shows.", item=product.title
                )

        check_each(proposal, check)

    def _apply(self, connection: Connection, proposal: Proposal) -> None:
        set_products(connection, [(line.key, line.field, line.after) for line in proposal.lines])
        reindex(connection, proposal)


def _own_field(listing: Listing, field: str) -> str:
    """A spec that the listing has under the same name in another case is that spec."""
    own = [f"spec:{name}" for name in listing.product.specs]
    return field if field in own else next((one for one in own if one.casefold() == field.casefold()), field)


def _line(listing: Listing, field: str, after: Any) -> ChangeLine:
    product = listing.product
    return ChangeLine(
        key=product.id,
        field=field,
        before=listing_value(listing, field),
        after=after,
        title=product.title,
        facts={"product": product.id},
    )


def listing_value(listing: Listing, field: str) -> Any:
    if field.startswith("spec:"):
        return listing.product.specs.get(field.removeprefix("spec:"))
    if field == "tags":
        return list(listing.product.tags)
    return listing.status if field == "status" else getattr(listing.product, field)


def is_same_value(one: Any, other: Any) -> bool:
    """A platform may reflow text and sort tags."""
    if isinstance(one, list) and isinstance(other, list):
        return sorted(one) == sorted(other)
    return one.split() == other.split() if isinstance(one, str) and isinstance(other, str) else one == other


def tidy_value(field: str, value: Any) -> Any:
    is_spec = field.startswith("spec:") and 5 < len(field) <= 80 and field == one_line(field)
    if field not in LISTING_FIELDS and not is_spec:
        raise Refusal("{field} is not a field that can be proposed.", field=shorten(field, 40))
    if len(str(value)) > (limit := _LONGEST.get(field, _LONGEST_OTHER)):
        name = LISTING_FIELDS.get(field, field.removeprefix("spec:"))
        raise Refusal("Keep {field} to {limit} characters.", field=name, limit=limit)
    if field == "tags":
        return list(dict.fromkeys(filter(None, map(one_line, value))))
    value = clean(value).strip() if field == "description" else one_line(value)
    if field == "title" and not value:
        raise Refusal("A listing needs a title.")
    return value or None if is_spec else value


def _row(proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
    values = line.before, line.after
    if line.field == "status":
        return DisplayRow(translate(locale, "Status"), *(translate(locale, STATUSES[v]) for v in values))
    label = LISTING_FIELDS.get(line.field)
    what = translate(locale, label) if label else line.field.removeprefix("spec:")
    return DisplayRow(what, *((", ".join(v) if isinstance(v, list) else v) or "–" for v in values))


def protected_text(field: str, value: Any, currency: str) -> dict[str, str]:
    """The sentences, tags or spec in a value that state such terms, each with the words that do.

    An edit must leave them as they are.
    """
    if value is None:
        return {}
    if field.startswith("spec:"):
        pieces = [f"{field.removeprefix('spec:')}: {value}"]
    else:
        pieces = value if isinstance(value, list) else split_sentences(value)
    return {text: words for text in map(one_line, pieces) if (words := _protected_words(text, currency))}


def require_unchanged(before: Mapping[str, str], after: Mapping[str, str], *, hint: str) -> None:
    """Given the `protected_text` of two values."""
    if touched := sorted(after.keys() - before.keys()) or sorted(before.keys() - after.keys()):
        raise Refusal(
            'Prices, fees, tax and legal text are protected, and this changes "{words}" in "{text}".',
            words=shorten({**before, **after}[touched[0]], 80),
            text=shorten(touched[0], 200),
            hint=hint,
        )


def _protected_words(text: str, currency: str) -> str:
    if found := _TERMS.search(text) or allergen_claim(text):
        return found[0].strip()
    for figure in find_figures(text, currency):
        clause = " ".join(clause_around(text, figure.start, figure.end))
        if figure.kind == "price" or (figure.kind == "period" and has(clause, "promise")):
            return text[figure.start : figure.end]
    return ""
