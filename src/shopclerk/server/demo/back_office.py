"""The sample shop's fictional staff, and some proposals for them to decide on."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal

from shopclerk.catalog.types import Listing
from shopclerk.commerce.campaigns import Campaign
from shopclerk.commerce.proposals import ProposedChange
from shopclerk.core.errors import Refusal
from shopclerk.core.identity import Principal
from shopclerk.evals.sample import localized, read_sample_data
from shopclerk.server.demo.holdout import add_fictional_holdout
from shopclerk.shop import Shop


async def open_back_office(shop: Shop) -> str:
    """Gives the owner's sign-in link. Proposals are made only while there are none, or all have expired."""
    owner, buyer = _words(shop, "owner"), _words(shop, "buyer")
    for name, role in ((owner, "approver"), (buyer, "editor")):
        with suppress(Refusal):  # from an earlier start
            await shop.staff.add(name, role)
    asker = Principal.staff(buyer, "editor")
    _, latest = await shop.proposals.find(asker)
    if all(review.proposal.status == "expired" for review in latest):
        await _propose(shop, asker)
    await add_fictional_holdout(shop)
    return await shop.staff.link(owner)


async def _propose(shop: Shop, asker: Principal) -> None:
    changes, today = shop.changes, datetime.now(shop.settings.zone).date()
    days = today + timedelta(3), today + timedelta(13)
    campaign = Campaign(
        name=_words(shop, "campaign_name"),
        audience=_words(shop, "campaign_audience"),
        copy=_words(shop, "campaign_copy"),
        budget=Decimal(_words(shop, "campaign_budget")),
        starts_on=days[0],
        ends_on=days[1],
    )
    sale, prices = _words(shop, "sale_name"), changes.prices
    drafts: dict[str, Callable[[Listing], ProposedChange]] = {
        "glow-lantern": lambda _: changes.campaigns.launch(campaign),
        "solstice-bell-tent": lambda it: prices.promotion(it.with_variants, Decimal(15), sale, *days),
        "beam-900-headlamp": lambda it: changes.copy.edit([(it, {"description": _words(shop, "new_copy")})]),
        "homestead-6-tent": lambda it: changes.stock.restock((item, 12) for item in it.with_variants),
        "ridge-3-tent": lambda it: prices.change(
            (i, prices.moved_by(i, Decimal(-10))) for i in it.with_variants
        ),
    }
    for id, listing in (await shop.database.read(shop.listings.get, drafts)).items():
        with suppress(Refusal):  # the sample's limits and catalog are its user's to change
            await shop.proposals.propose(asker, drafts[id](listing), _words(shop, id))


def _words(shop: Shop, key: str) -> str:
    return localized(read_sample_data("back_office.toml")[key], shop.settings.locale)
