"""New products. Each is made as a draft, which only a later proposal can put on sale.

A line is one product. Its key is the id that the product has here, until a platform or a file gives another.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from shopclerk.catalog.store import (
    add_listings,
    remove_listings,
    remove_promotions_on,
    text_digest,
    write_translations,
)
from shopclerk.commerce.proposals.kinds.common import ChangeRules, check_each, margin_text
from shopclerk.commerce.proposals.kinds.listings import (
    LISTING_FIELDS,
    protected_text,
    require_unchanged,
    tidy_value,
)
from shopclerk.commerce.proposals.kinds.spelling import Spellings, spellings_of
from shopclerk.commerce.proposals.new_products import (
    NEW_PRODUCT,
    STORED_PRODUCT,
    NewProduct,
    NewVariant,
    catalog_ids,
    mark_only_here,
    name_keys,
    owners_of,
    record_catalog_ids,
)
from shopclerk.commerce.proposals.types import ChangeLine, DisplayRow, Kind, Proposal, ProposedChange
from shopclerk.core.db import LARGEST_AMOUNT
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.text import is_link, one_line, shorten

# What all three platforms can take.
_MOST_VARIANTS, _MOST_OPTIONS, _LONGEST_NAME = 100, 3, 255
_MOST_SPECS, _MOST_IMAGES = 50, 10


class ProductRules(ChangeRules):
    def create(self, connection: Connection, wanted: Iterable[NewProduct]) -> ProposedChange:
        return self.drafter(connection)(wanted)

    def drafter(self, connection: Connection) -> Callable[[Iterable[NewProduct]], ProposedChange]:
        """`create`, for use after the transaction."""
        names = {field: spellings_of(connection, field) for field in ("category", "brand")}
        return lambda wanted: ProposedChange(NEW_PRODUCT, tuple(self._line(one, names) for one in wanted))

    def kinds(self) -> list[Kind]:
        return [
            Kind(
                name=NEW_PRODUCT,
                title=N_("New product"),
                on_storefront=True,
                undoable=True,
                stale=self._stale,
                uploaded=self._uploaded,
                check=self._check,
                apply=self._apply,
                row=self._row,
                summary=_summary,
            )
        ]

    def _line(self, product: NewProduct, names: dict[str, Spellings]) -> ChangeLine:
        words = {
            field: tidy_value(field, list(value) if field == "tags" else value)
            for field, value in vars(product).items()
            if field in LISTING_FIELDS
        }
        words |= {field: known.spell(words[field]) for field, known in names.items() if words[field]}
        specs = {
            one_line(name): tidy_value(f"spec:{one_line(name)}", text) for name, text in product.specs.items()
        }
        words["tags"] = tuple(words["tags"])
        product = replace(
            product,
            **words,
            specs={name: text for name, text in specs.items() if text},
            variants=tuple(map(self._variant, product.variants)),
        )
        _require_sense(product)
        after = STORED_PRODUCT.dump_python(replace(product, id=(id := _id(product))), mode="json")
        facts = {"product": id, "sku": product.variants[0].sku}
        return ChangeLine(key=id, field="product", before=None, after=after, title=product.title, facts=facts)

    def _variant(self, variant: NewVariant) -> NewVariant:
        if variant.price is not None:
            if not 0 < variant.price < LARGEST_AMOUNT:
                raise Refusal("A price must be more than zero.")
            self.require_digits(variant.price)
        if variant.cost is not None:
            self.require_cost(variant.cost)
        if (variant.stock or 0) < 0:
            raise Refusal("Stock can't be less than zero.")
        options = {one_line(name): one_line(value) for name, value in variant.options.items()}
        return replace(variant, sku=one_line(variant.sku), options=options)

    def _stale(self, connection: Connection, proposal: Proposal) -> list[ChangeLine]:
        """An undo removes a product only while no customer can see it."""
        if not proposal.undoes:
            return []
        ids = catalog_ids(connection, [line.key for line in proposal.lines])
        live = self.listings.get(connection, ids.values())
        drafts = {id for id, listing in live.items() if listing.status == "draft"}
        return [line for line in proposal.lines if ids[line.key] not in drafts]

    def _found(self, connection: Connection, proposal: Proposal) -> dict[str, str]:
        """For each line whose product the catalog has, by id, SKU or title: its id there."""
        wanted = [*map(proposed_product, proposal.lines)]
        owners = owners_of(connection, wanted)
        same_id = self.listings.get(connection, (one.id for one in wanted))
        owners |= {id: id for id, listing in same_id.items() if listing.status != "archived"}
        return {
            one.id: owners[key] for one in wanted for key in (*reversed(_keys(one)), one.id) if key in owners
        }

    def _uploaded(self, connection: Connection, proposal: Proposal) -> bool:
        found = self._found(connection, proposal)
        if proposal.undoes:
            return not found
        record_catalog_ids(connection, dict(found))
        return len(found) == len(proposal.lines)

    def _check(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        found = self._found(connection, proposal)
        taken = self.listings.get(connection, [*found.values(), *(line.key for line in proposal.lines)])
        waiting = (one for one in others if one.kind == NEW_PRODUCT and one.is_open and not one.undoes)
        lines = (line for one in (proposal, *waiting) for line in one.lines)
        times = Counter(key for line in lines for key in _keys(proposed_product(line)))

        def check(line: ChangeLine) -> None:
            product = proposed_product(line)
            if twin := taken.get(found.get(line.key, line.key)):
                hint = "Change that listing, or give this one another title and SKU."
                text = N_("The shop has {item} already, with the same title or SKU.")
                raise Refusal(text, item=twin.product.title, hint=hint)
            if any(times[key] > 1 for key in _keys(product)):
                raise Refusal("The title or a SKU of {item} is proposed twice.", item=product.title)
            self._check_words(product)
            for variant in product.variants:
                self._check_variant(product.title, variant)

        check_each(proposal, check)

    def _check_words(self, product: NewProduct) -> None:
        protected = partial(protected_text, currency=self.settings.currency)
        values = {field: getattr(product, field) for field in LISTING_FIELDS} | {"tags": list(product.tags)}
        values |= {f"spec:{name}": text for name, text in product.specs.items()}
        values["options"] = [text for name, texts in product.options.items() for text in (name, *texts)]
        hint = "Leave such text out, and say so. Only the shop's own files or platform can add it."
        for field, value in values.items():
            require_unchanged({}, protected(field, value), hint=hint)

    def _check_variant(self, title: str, variant: NewVariant) -> None:
        floor = self.floor(self.money(variant.cost)) if variant.cost else None
        if floor and variant.price and self.money(variant.price) < floor:
            values = {"item": title, "price": self.shown(variant.price), "floor": self.shown(floor)}
            raise Refusal("{item} would sell for {price}, below its floor of {floor}.", **values)
        if (variant.stock or 0) > (limit := self.settings.limits.always_restockable):
            raise Refusal("{item} can start with at most {limit} units.", item=title, limit=limit)

    def _apply(self, connection: Connection, proposal: Proposal) -> None:
        if proposal.undoes:
            ids = list(catalog_ids(connection, [line.key for line in proposal.lines]).values())
            remove_listings(connection, ids)
            remove_promotions_on(connection, ids)  # made again, it would have the same id
            write_translations(connection, {id: {} for id in ids})
            mark_only_here(connection, ids, False)
            return
        found, currency = self._found(connection, proposal), self.settings.currency
        record_catalog_ids(connection, {line.key: found.get(line.key) for line in proposal.lines})
        if new := [proposed_product(line) for line in proposal.lines if line.key not in found]:
            add_listings(connection, [one.listing(currency) for one in new], currency)
            mark_only_here(connection, (one.id for one in new), True)

    def _row(self, proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
        """All that would be stored, as nothing else shows it to the approver."""
        product = proposed_product(line)
        facts = {
            translate(locale, "Brand"): product.brand,
            translate(locale, "Category"): product.category,
            translate(locale, "Tags"): ", ".join(product.tags),
        }
        parts = (
            *(self._variant_text(variant, locale) for variant in product.variants),
            *(f"{name}: {text}" for name, text in (*facts.items(), *product.specs.items()) if text),
            product.description,
            *product.images,
        )
        text = "\n".join(filter(None, parts))
        before, after = (text if value else "–" for value in (line.before, line.after))
        return DisplayRow(translate(locale, "Draft"), before, after)

    def _variant_text(self, variant: NewVariant, locale: Locale) -> str:
        facts = {
            N_("Unit cost"): variant.cost and self.shown_exactly(variant.cost, locale),
            N_("Margin rate"): margin_text(variant.price, variant.cost),
            N_("Stock"): "" if variant.stock is None else str(variant.stock),
        }
        parts = (
            " / ".join(variant.options.values()),
            variant.sku,
            self.shown(variant.price, locale) if variant.price else translate(locale, "No price"),
            *(f"{translate(locale, name)} {text}" for name, text in facts.items() if text),
        )
        return " · ".join(filter(None, parts))


def proposed_product(line: ChangeLine) -> NewProduct:
    return STORED_PRODUCT.validate_python(line.after or line.before)


def _keys(product: NewProduct) -> list[str]:
    return name_keys(product.title, (variant.sku for variant in product.variants))


def _id(product: NewProduct) -> str:
    """The same for the same product, so that asking twice makes one proposal."""
    letters = unicodedata.normalize("NFKD", product.title).encode("ascii", "ignore").decode().lower()
    name = "-".join(re.findall("[a-z0-9]+", letters.replace("'", "")))[:60].strip("-") or "product"
    return f"{name}-{text_digest(' '.join(_keys(product)))[:6]}"


def _require_sense(product: NewProduct) -> None:
    variants, item = product.variants, shorten(product.title, 80)
    if not 0 < len(variants) <= _MOST_VARIANTS or len(variants[0].options) > _MOST_OPTIONS:
        text = N_("A product has 1 to {variants} variants, and at most {options} options.")
        raise Refusal(text, variants=_MOST_VARIANTS, options=_MOST_OPTIONS)
    names = [text for variant in variants for pair in variant.options.items() for text in pair]
    if not all(names) or any(one.options.keys() != variants[0].options.keys() for one in variants):
        raise Refusal("Every variant of {item} needs a value for each option.", item=item)
    choices = {frozenset((name, text.casefold()) for name, text in one.options.items()) for one in variants}
    if len(choices) < len(variants):
        raise Refusal("Two variants of {item} have the same options.", item=item)
    if max(map(len, (product.title, *names, *(one.sku for one in variants)))) > _LONGEST_NAME:
        raise Refusal("Keep a title, a SKU and an option to {limit} characters.", limit=_LONGEST_NAME)
    if len(product.specs) > _MOST_SPECS or len(product.images) > _MOST_IMAGES:
        text = N_("A new product has at most {specs} specs and {pictures} pictures.")
        raise Refusal(text, specs=_MOST_SPECS, pictures=_MOST_IMAGES)
    for url in product.images:
        if not (url.startswith("https://") and is_link(url) and len(url) <= 2000):
            raise Refusal(
                "A picture's address starts with https://. “{value}” doesn't.", value=shorten(url, 60)
            )


def _summary(proposal: Proposal, locale: Locale) -> str:
    if proposal.undoes:
        return translate(locale, "It removes the draft.")
    return translate(locale, "Made as a draft, which customers don’t see until it is put on sale.")
