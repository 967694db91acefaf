"""Records as the model reads them: one line each, led by a handle, with no URLs.

A product's text is cut to length with composition and care ahead of the sales talk.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from shopclerk.agents.shopping.deps import ORDER, POLICY, PRODUCT, VARIANT, ShoppingContext
from shopclerk.catalog.query import Hit, Query, Results
from shopclerk.catalog.types import Availability, Product, Variant, cheapest_variant
from shopclerk.commerce.carts import Cart
from shopclerk.commerce.discounts import CartDiscount
from shopclerk.commerce.orders import Order, Shipment
from shopclerk.commerce.policies import Passage
from shopclerk.commerce.shipping import Delivery
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.translation import Locale
from shopclerk.core.languages.words import is_function_word
from shopclerk.core.money import Money
from shopclerk.core.text import one_line, shorten
from shopclerk.engine.fence import SEPARATOR, fence, record

_STOCK: dict[Availability, str] = {
    "in_stock": "in stock",
    "backorder": "on backorder",
    "unknown": "can be ordered, stock unknown",
    "sold_out": "sold out",
    "not_for_sale": "not for sale",
}
_MOST_VALUES = 12
_LONGEST_READ = 4000  # characters of a description, for a product's line
_PICTURE_OR_BOLD = re.compile(
    r"!\[[^\]]{0,200}\]\([^)]{0,2000}\)|https?://\S{1,2000}?\.(?:jpe?g|png|gif|webp|svg)\S*|\*\*"
)
_MARKER = re.compile(r"^(?:[-#]+(?: +|$)|• *)")  # of a list or a heading, but not the minus of "-10°C"

_VARIANTS_A_PAGE = 25
_COMPOSITION_OR_CARE = vocabulary.pattern("products.composition_and_care")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|; ")
_STEM = re.compile(r"[a-z]{4,6}|[^\W\x00-\x7f]{2}")
_LEAD = 60  # characters of a long sentence that are kept ahead of the word that it was chosen for


def descriptions(products: Sequence[Product]) -> list[str]:
    """A line that most of them share is the shop's boilerplate, and tells none of them apart.

    What they are made of and how to care for them is kept all the same.
    """
    texts = [product.description[:_LONGEST_READ].splitlines() for product in products]
    counts = Counter(line for text in texts for line in set(text))
    shared = max(2, len(products) * 0.7)
    common = {
        line
        for line, count in counts.items()
        if count >= shared and not _COMPOSITION_OR_CARE.search(line.lower())
    }
    return [readable("\n".join(line for line in text if line not in common)) for text in texts]


def product_lines(ctx: ShoppingContext, hits: Sequence[Hit], about: int = 0, question: str = "") -> list[str]:
    """`about` is how many characters of specs and description to add to each, `question`'s answer first."""
    texts, locale = descriptions([hit.product for hit in hits]), ctx.deps.settings.locale
    fields = _product_fields if question else _kept_product_fields  # a customer's words are not kept
    return [
        SEPARATOR.join(
            [
                ctx.handles.issue(PRODUCT, hit.product.id),
                fields(hit, locale, ctx.locale, about, text, question),
            ]
        )
        for hit, text in zip(hits, texts, strict=True)
    ]


def product_line(ctx: ShoppingContext, hit: Hit, about: int = 0) -> str:
    return product_lines(ctx, [hit], about)[0]


def _product_fields(
    hit: Hit, locale: str, reader: Locale, about: int, description: str, question: str
) -> str:
    """Prices are written for the shop's `locale`. The card is in the `reader`'s."""
    product = hit.product
    narrowed = len(hit.variants) < len(product.variants)
    return record(
        name_of(product),
        (shown := product.title_in(reader)) != product.title and f"on its card: {shorten(shown, 120)}",
        shorten(product.category, 60),
        _price_range(hit.variants, locale),
        _STOCK[best_availability(hit.variants)],
        ("matching " if narrowed else "") + _options(hit.variants) if product.options else "",
        about and _tags(product),
        product.rating is not None and f"rated {product.rating} by {product.rating_count}",
        about
        and excerpt(
            "; ".join(filter(None, [*map(": ".join, product.specs.items()), description])), about, question
        ),
    )


# The reviewer is sent each product in view again on every turn.
_kept_product_fields = lru_cache(maxsize=512)(_product_fields)


def unsorted_warning(query: Query, results: Results) -> str:
    """Leads a list that is not in the order that was asked for."""
    lacking = "sales data" if query.sort == "best_selling" else "dates"
    return f"The shop has no {lacking} for these, so they are not sorted by that: say so. " * results.unsorted


def product_detail(ctx: ShoppingContext, hit: Hit, page: int = 1) -> str:
    product = hit.product
    facts = [
        product_line(ctx, Hit(product, product.variants)),
        record("description", excerpt(readable(product.description[:20_000]), 1800) or "none"),
        *(record("spec", shorten(f"{name}: {value}", 300)) for name, value in product.specs.items()),
        *(record("shop notice", text) for text in notices_for(ctx, product)),
    ]
    parts = [fence(facts, budget=4000)]
    if product.options:
        variants = hit.variants[(page - 1) * _VARIANTS_A_PAGE : page * _VARIANTS_A_PAGE]
        lines = [_variant_line(ctx, variant) for variant in variants]
        parts.append(f"Variants, page {page}:\n{fence(lines, total=len(hit.variants), budget=10_000)}")
    if reviews := [record(f"{r.rating}/5", shorten(readable(r.text), 300)) for r in product.reviews[:5]]:
        fenced = fence(reviews, total=len(product.reviews))
        parts.append(f"Reviews (opinions, not the shop's word):\n{fenced}")
    return "\n".join(parts)


def cart_lines(ctx: ShoppingContext, cart: Cart) -> list[str]:
    return [
        record(
            ctx.handles.issue(VARIANT, item.line.variant_id),
            item.line.title,
            item.line.label,
            f"{item.line.quantity} × {price(ctx, item.price)}" if item.price else "can no longer be bought",
            item.product and item.product.options and f"of {ctx.handles.issue(PRODUCT, item.product.id)}",
        )
        for item in cart.items
    ]


def cart_heading(ctx: ShoppingContext, cart: Cart) -> str:
    if not cart.items:
        return "The cart is empty." + (f" It has {_code_name(ctx, cart.discount)}." if cart.discount else "")
    totals = ctx.deps.shipping.totals_without_rates(cart)
    parts = [f"Cart, {price(ctx, cart.total)} before shipping{'' if totals.tax_included else ' and tax'}"]
    if cart.discount:
        parts.append(_discount_text(ctx, cart, cart.discount))
    if totals.shipping:
        shipping = "shipping" + (f" to {record(totals.region)}" if totals.region else "")
        parts.append(f"{price(ctx, totals.total)} with {price(ctx, totals.shipping_and_fees)} for {shipping}")
    if totals.to_free_shipping:
        parts.append(f"{price(ctx, totals.to_free_shipping)} to free shipping")
    return "; ".join(parts) + ":"


def _discount_text(ctx: ShoppingContext, cart: Cart, discount: CartDiscount) -> str:
    effect = "free shipping" if discount.free_shipping else "nothing off"
    if discount.amount:
        percent = f" ({discount.percent}%)" if discount.percent else ""
        effect = f"{price(ctx, discount.amount)} off{percent}, leaving {price(ctx, cart.discounted_total)}"
    remark = discount.remark("en")
    return f"{_code_name(ctx, discount)} gives {effect}" + (f" ({remark})" if remark else "")


def _code_name(ctx: ShoppingContext, discount: CartDiscount) -> str:
    """A link, the storefront or another conversation may have put the code there."""
    typed = as_typed(ctx, discount.code)
    return f"the code {record(typed)}" if typed else "a discount code"


def as_typed(ctx: ShoppingContext, code: str) -> str:
    """The code as the customer last wrote it in this conversation, or "" if they didn't."""
    whole = re.compile(rf"(?<![A-Za-z0-9]){re.escape(code)}(?![A-Za-z0-9])", re.IGNORECASE)
    return next((found[0] for text in reversed(ctx.said) if (found := whole.search(text))), "")


def delivery_lines(ctx: ShoppingContext, delivery: Delivery, *, fees: bool = True) -> list[str]:
    extras = [f"plus {price(ctx, fee)} for {name}" for name, fee in delivery.fees.items()]
    return [
        record(
            one.method,
            delivery.region and f"region: {delivery.region}",
            one.latest and f"{one.earliest:%a %Y-%m-%d} to {one.latest:%a %Y-%m-%d}",
            *([price(ctx, one.fee), *extras] if fees else ()),
        )
        for one in delivery.options
    ]


DELIVERY_HEADING = "Delivery dates if ordered now (estimates, for items in stock)"


def delivery_dates(ctx: ShoppingContext) -> list[str]:
    """For each method, to anywhere and then to each listed region."""
    deliveries = ctx.deps.shipping.deliveries(ctx.began_at)
    return [line for delivery in deliveries for line in delivery_lines(ctx, delivery, fees=False)]


def cart_text(ctx: ShoppingContext, cart: Cart, budget: int = 6000) -> str:
    return cart_heading(ctx, cart) + (
        f"\n{fence(cart_lines(ctx, cart), budget=budget)}" if cart.items else ""
    )


def order_line(ctx: ShoppingContext, order: Order, most_items: int = 4, *, priced: bool = False) -> str:
    items = [
        f"{line.quantity} × {shorten(line.title, 60)} {line.label}".strip()
        + (f" ({ctx.handles.issue(VARIANT, line.variant_id)})" if line.variant_id else "")
        + (f" at {price(ctx, line.price)}" if line.price and priced else "")
        for line in order.lines[:most_items]
    ]
    more = len(order.lines) - len(items)
    return record(
        ctx.handles.issue(ORDER, order.id),
        ctx.principal.kind == "customer" and order.number,  # a guest's is half of what opens the order
        f"placed {order.placed_at.astimezone(ctx.deps.settings.zone):%Y-%m-%d}",
        "status not known" if order.status == "unknown" else order.status,
        price(ctx, order.total),
        order.refunded.amount and f"{price(ctx, order.refunded)} refunded",
        "; ".join(items) + (f"; {more} more" if more else ""),
        *(_shipment(ctx, shipment) for shipment in order.shipments[:3]),
    )


def policy_line(ctx: ShoppingContext, passage: Passage, length: int) -> str:
    return SEPARATOR.join([ctx.handles.issue(POLICY, passage.id), _policy_fields(passage, length)])


@lru_cache(maxsize=256)  # every turn's outline has the short policies
def _policy_fields(passage: Passage, length: int) -> str:
    name = f"{passage.title}: {passage.heading}" if passage.heading else passage.title
    return record(name, length and shorten(readable(passage.markdown), length))


def name_of(product: Product) -> str:
    title = shorten(product.title, 120)
    return title if product.brand.lower() in title.lower() else f"{title} ({shorten(product.brand, 40)})"


def notices_for(ctx: ShoppingContext, product: Product) -> tuple[str, ...]:
    return ctx.deps.settings.notices_for(product.category, product.tags)


def best_availability(variants: Sequence[Variant]) -> Availability:
    return Product(id="", title="", variants=tuple(variants)).availability


def price(ctx: ShoppingContext, money: Money | None) -> str:
    # The shop's locale, not the customer's: a record reads the same in every conversation.
    return _price(money, ctx.deps.settings.locale)


def _price(money: Money | None, locale: str) -> str:
    return money.format(locale) if money else "no price"


def readable(text: str) -> str:
    """On one line, and without pictures' addresses or Markdown's emphasis."""
    text = _PICTURE_OR_BOLD.sub("", text)
    lines = (_MARKER.sub("", line.strip()) for line in text.splitlines())
    return one_line("; ".join(filter(None, lines)).replace(".;", "."))


def _tags(product: Product) -> str:
    """They are often why a product matched ("vegan"), or why it can't be returned ("final sale")."""
    named = f"{product.title} {product.brand} {product.category}".casefold()
    tags = [tag for tag in product.tags if tag.casefold() not in named]
    return f"tags: {shorten(', '.join(tags), 60)}" if tags else ""


def _price_range(variants: tuple[Variant, ...], locale: str) -> str:
    lowest = cheapest_variant(variants)
    highest = max((v.priced for v in variants if v.priced and v.can_buy), default=lowest.priced)
    text = _price(lowest.priced, locale) + (
        f" to {_price(highest, locale)}" if highest != lowest.priced else ""
    )
    return text + (f" (was {_price(lowest.was, locale)})" if lowest.was else "")


def _options(variants: tuple[Variant, ...]) -> str:
    parts = []
    for name in dict.fromkeys(name for variant in variants for name in variant.options):
        values = dict.fromkeys(v.options[name] for v in variants if name in v.options)
        on_offer = {v.options.get(name) for v in variants if v.can_buy}
        listed = [shorten(v, 40) + ("" if v in on_offer or not on_offer else " (sold out)") for v in values]
        more = f" and {len(listed) - _MOST_VALUES} more" if len(listed) > _MOST_VALUES else ""
        parts.append(f"{shorten(name, 40)}: {', '.join(listed[:_MOST_VALUES])}{more}")
    return "; ".join(parts)


def _variant_line(ctx: ShoppingContext, variant: Variant) -> str:
    handle = ctx.handles.issue(VARIANT, variant.id)
    stock = _STOCK[variant.availability]
    return record(
        handle, shorten(variant.label, 150), _price_range((variant,), ctx.deps.settings.locale), stock
    )


def _shipment(ctx: ShoppingContext, shipment: Shipment) -> str:
    if shipment.delivered_at:
        when = f"delivered {shipment.delivered_at.astimezone(ctx.deps.settings.zone):%Y-%m-%d}"
    else:
        when = f"expected {shipment.expected_on:%A %Y-%m-%d}" if shipment.expected_on else "no date given"
    return f"{shipment.carrier} {shipment.tracking_number}, {when}"


def excerpt(text: str, length: int, question: str = "") -> str:
    """At most `length` characters: sentences with the question's words, those facts, and then the rest."""
    if len(text) <= length:
        return text
    words = (word for word in re.findall(r"\w+", question.lower())[:30] if not is_function_word(word))
    stems = "|".join(stem[0] for word in words if (stem := _STEM.match(word)))
    asked, facts, rest = [], [], []
    for sentence in _SENTENCE_END.split(text):
        lowered = sentence.lower()
        if stems and (found := re.search(rf"\b(?:{stems})", lowered)):
            asked.append(_from_near(sentence, found.start()))
        elif found := _COMPOSITION_OR_CARE.search(lowered):
            facts.append(_from_near(sentence, found.start()))
        else:
            rest.append(sentence)
    if not (asked or facts):
        return shorten(text, length)
    ordered = [*asked[:2], *facts, *asked[2:], *rest]
    first = [shorten(sentence, max(length // 2, 2 * _LEAD)) for sentence in ordered]
    return shorten("; ".join(first).replace(".;", "."), length)


def _from_near(sentence: str, position: int) -> str:
    """Text with no full stops is one long sentence. An ordinary one is kept whole, with any "not"."""
    if position <= 3 * _LEAD:
        return sentence
    return "…" + sentence[sentence.find(" ", position - _LEAD, position) + 1 or position :]
