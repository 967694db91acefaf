"""What the model knows of the shop before any message: the catalog's outline, and the short policies whole.

It is the same text for every customer, so it is read from the prompt cache.
"""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2s

from shopclerk.agents.shopping.deps import POLICY, ShoppingContext
from shopclerk.agents.shopping.records import policy_line
from shopclerk.catalog.outline import CatalogOutline, CategoryOutline
from shopclerk.commerce.policies import Passage
from shopclerk.core.money import Money
from shopclerk.core.text import shorten
from shopclerk.engine.fence import fence, fit_records, record

# In characters.
_CATEGORIES_BUDGET, _BRANDS_BUDGET, _POLICIES_BUDGET, _TITLES_BUDGET = 4500, 700, 5000, 1000
_LONGEST_WHOLE_POLICY = 2500


async def shop_outline(ctx: ShoppingContext) -> str:
    seconds, read = ctx.deps.settings.assistant.look_ahead_seconds / 2, ctx.at_start
    catalog = await ctx.deps.outlines.current(seconds, read.get("outline"), read.get("catalog version"))
    parts = [
        *(catalog_parts(ctx, catalog) if catalog else ()),
        *_policies(ctx, await ctx.deps.policies.all()),
    ]
    return "<shop_outline>\n" + "\n".join(parts) + "\n</shop_outline>"


def whole_in_outline(policies: Sequence[Passage]) -> set[str]:
    """The ids of the policies that the outline gives in full: the shortest, as many as fit.

    Size guides and help pages wait for a question, so that they crowd out none of the shop's terms.
    """
    ids, room = set(), _POLICIES_BUDGET
    for policy in sorted(
        (one for one in policies if one.kind == "policy"), key=lambda policy: len(policy.markdown)
    ):
        room -= len(policy.markdown) + len(policy.title)
        if room >= 0 and len(policy.markdown) <= _LONGEST_WHOLE_POLICY:
            ids.add(policy.id)
    return ids


def catalog_parts(ctx: ShoppingContext, outline: CatalogOutline) -> tuple[str, ...]:
    return _catalog_parts(outline, ctx.deps.settings.currency, ctx.deps.settings.locale)


@lru_cache(maxsize=8)  # every turn needs it before the model is asked, and it seldom changes
def _catalog_parts(outline: CatalogOutline, currency: str, locale: str) -> tuple[str, ...]:
    def price_range(category: CategoryOutline) -> str:
        return " to ".join(Money(amount, currency).format(locale) for amount in category.prices)

    if not outline.whole.count:
        return ("The catalog has no products.",)
    parts = [record(f"The catalog has {outline.whole.count} products", price_range(outline.whole))]
    if outline.categories:
        lines = [record(shorten(c.name, 100), c.count, price_range(c)) for c in outline.categories]
        listed = sorted(fit_records(lines, _CATEGORIES_BUDGET))
        parts += [
            "Categories, with products and the prices of what is in stock:",
            fence(listed, total=outline.category_count),
        ]
    brands = fit_records([f"{shorten(name, 40)} ({count})" for name, count in outline.brands], _BRANDS_BUDGET)
    more = outline.brand_count - len(brands)
    facts = {
        "brands": ", ".join(brands) + (f" and {more} more" if more else ""),
        "options": ", ".join(shorten(name, 30) for name in outline.options),
        "example titles": "; ".join(shorten(title, 60) for title in outline.examples),
    }
    lines = [record(name, text) for name, text in facts.items() if text]
    return (*parts, fence(lines)) if lines else tuple(parts)


def _policies(ctx: ShoppingContext, policies: Sequence[Passage]) -> list[str]:
    if not policies:
        return ["The shop has written no policies."]
    for policy in policies:
        ctx.handles.share(POLICY, policy.id)
    ids = whole_in_outline(policies)
    whole = [policy_line(ctx, one, 2 * _LONGEST_WHOLE_POLICY) for one in policies if one.id in ids]
    parts = ["Policies, in full:", fence(whole, budget=4 * _POLICIES_BUDGET)] if whole else []
    if long := [policy for policy in policies if policy.id not in ids]:
        # The revision makes an edit to one of these change the outline, which open conversations are told of.
        revision = blake2s(repr(long).encode(), digest_size=3).hexdigest()
        titles = fence([shorten(policy_line(ctx, policy, 0), 200) for policy in long], budget=_TITLES_BUDGET)
        parts += [f"Policies too long to give here (revision {revision}); find_policies reads them:", titles]
    return parts
