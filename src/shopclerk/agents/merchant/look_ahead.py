"""What the merchant agent is told before it asks."""

import re

from shopclerk.agents.merchant.deps import PRODUCT, MerchantContext, MerchantDeps
from shopclerk.agents.merchant.records import listing_lines, proposal_line
from shopclerk.catalog.changed_note import CHANGED_PRODUCTS_HEADING, changed_products
from shopclerk.catalog.types import Listing
from shopclerk.commerce.proposals import ProposalReview
from shopclerk.core.languages import vocabulary
from shopclerk.engine.fence import counts_record
from shopclerk.engine.look_ahead import NoteSection

_MOST_SCANNED = 250_000  # listings. Reading more titles than this holds a turn up by over a tenth of a second
_VIEWER_MAY = (
    "can ask questions, but can't propose changes. Wherever a skill or your instructions say to propose, "
    "call no propose_ tool: say what you would propose, and that an editor can ask for it"
)
_AND = vocabulary.pattern("requests.and", re.I)
_BEFORE_AN_ITEM = re.compile(f"[,:;]|{vocabulary.regex('requests.before_a_list')}", re.I)


async def shop(ctx: MerchantContext, text: str) -> list[NoteSection]:
    counts = await ctx.deps.catalog.counts(allow_stale=True)
    is_editor = ctx.principal.has_role("editor")
    may = "can propose changes" if is_editor else _VIEWER_MAY
    categories = [counts_record("categories", counts.categories, 30)]
    return [
        NoteSection(f"This member of staff has the {ctx.principal.role} role and {may}.", topic="role"),
        NoteSection(f"{counts.total} products are active:", categories, topic="catalog"),
    ]


async def mail(ctx: MerchantContext, text: str) -> list[NoteSection]:
    if ctx.deps.reports.recipients:
        return []
    return [NoteSection("No e-mail is set up: send_report only files a report in the portal.", topic="mail")]


async def proposals(ctx: MerchantContext, text: str) -> list[NoteSection]:
    """This is how the agent hears of a decision: the lines change, so they are said again."""
    own = await _own_proposals(ctx)
    total, latest = await ctx.deps.proposals.find(ctx.principal, limit=3)

    count, missed = await ctx.deps.proposals.find(ctx.principal, missed=True, limit=3)
    lapsed = [proposal_line(ctx, review, 1) for review in missed]
    ours = [proposal_line(ctx, review) for review in own]
    others = [proposal_line(ctx, review, 1) for review in latest if review not in own]
    sections = [
        NoteSection(
            "Approved, but then not made. Staff may not know:", lapsed, count, 1000, "missed proposals"
        ),
        NoteSection(
            "This conversation's proposals, as they stand now:", ours, budget=2500, topic="own proposals"
        ),
        NoteSection("The shop's latest other proposals:", others, total - len(own), 800, "proposals"),
    ]
    return [section for section in sections if section.records]


async def listings(ctx: MerchantContext, text: str) -> list[NoteSection]:
    total, found = await mentioned(ctx.deps, text)
    lines = await listing_lines(ctx, found)
    heading = "Listings that the message may mean (a guess; else use find_listings):"
    return [NoteSection(heading, lines, total, budget=1800)] if lines else []


async def decisions(ctx: MerchantContext, text: str) -> list[NoteSection]:
    """Decisions made while this turn runs. Earlier ones are in the turn note."""
    if not ctx.read:
        return []
    own = [review for review in await _own_proposals(ctx) if review.proposal.updated_at > ctx.began_at]
    lines = [proposal_line(ctx, review) for review in own if review.proposal.status != "pending"]
    heading = "Decided while you were working:"
    return [NoteSection(heading, lines, budget=1200, topic="decided")] if lines else []


async def changes(ctx: MerchantContext, text: str) -> list[NoteSection]:
    if not (ids := await changed_products(ctx.deps.catalog, ctx, PRODUCT)):
        return []
    found = await ctx.deps.database.read(ctx.deps.listings.get, ids)
    lines = await listing_lines(ctx, list(found.values()))
    return [NoteSection(CHANGED_PRODUCTS_HEADING, lines, budget=1200)] if lines else []


async def _own_proposals(ctx: MerchantContext) -> list[ProposalReview]:
    """This conversation's proposals and, in a fork, all of its ancestors', so that none is made again."""
    own: list[ProposalReview] = []
    for id in (ctx.conversation_id, *ctx.ancestors):
        own += (await ctx.deps.proposals.find(ctx.principal, conversation_id=id, limit=8))[1]
    return own


async def mentioned(
    deps: MerchantDeps, text: str, limit: int = 6, most_scanned: int = _MOST_SCANNED, *, typos: bool = False
) -> tuple[int, list[Listing]]:
    """A listing whose whole title is in the message comes first, even a paused one, if there is time.

    Staff write mostly of the business, so by default no word is taken for a slip: "create" is not a crate.
    """
    reading = await deps.catalog.read(text, limit, allow_stale=True, literal=True, typos=typos)
    ids = [hit.product.id for hit in reading.results.hits] if reading.on_topic else []
    if ids and len(listed := _AND.split(text)) > 1:
        # Search reads a shopper's sentence, where what follows "for" is a use. For staff it begins the list.
        first = _BEFORE_AN_ITEM.split(listed[0].rstrip(", "))[-1]
        own = await deps.catalog.read(first, limit, allow_stale=True, literal=True, typos=typos)
        missed = [hit.product.id for hit in own.results.hits] if own.on_topic else []
        ids = ids if {*missed} & {*ids} else [*missed[: limit // 2], *ids]
    scans = (await deps.catalog.counts(allow_stale=True)).total <= most_scanned
    named = await deps.database.read(deps.listings.named_in, text, limit) if scans else []
    found = await deps.database.read(deps.listings.get, [*named, *ids])
    return max(reading.results.total if ids else 0, len(found)), list(found.values())[:limit]


LOOKUPS = (shop, mail, proposals, listings)
WATCH = (decisions, changes)
