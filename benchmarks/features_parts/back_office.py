"""What staff do without the agent: proposals, files, the portal's pages and the operator's commands."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from features_parts.bench import OWNER, Bench, Case

from shopclerk.agents.attachments.uploads import upload_file
from shopclerk.catalog.query import Query
from shopclerk.catalog.store.listings import ListingFilter
from shopclerk.chat.conversation import Conversation
from shopclerk.commerce.proposals.types import Proposal
from shopclerk.commerce.usage.report import usage_report

PRODUCT, VARIANT = "spark-stove", "spark-stove-standard"
BULK = 25
SHEET = b"sku,cost\n" + b"".join(b"S%07d,8.10\n" % n for n in range(5000))
PAGES = [
    *("/", "/?period=last_90_days&metric=margin", "/chat", "/proposals", "/listings", "/listings?q=stove"),
    *("/listings?category=Tents", "/listings?problem=no_cost", "/listings?audit=1", f"/listings/{PRODUCT}"),
    *("/stock", "/stock?view=slow", "/campaigns", "/conversations", "/tickets", "/reports", "/audit"),
    *("/setup", "/setup/products", "/setup/policies", "/setup/assistant", "/setup/site", "/setup/changes"),
    *("/prompts", "/usage", "/staff", "/account", "/audit?q=stove", "/promotions", "/codes"),
    *("/results", "/reorder", "/reorder/suppliers", "/reorder/orders", "/schedules", "/segments"),
]


def back_office(bench: Bench) -> Iterator[Case]:
    for page in PAGES:
        yield Case(f"`{page}`", "portal", partial(bench.http, "GET", f"/portal{page}"))
    for part in (proposals, files, operations):
        yield from part(bench)


def proposals(bench: Bench) -> Iterator[Case]:
    shop = bench.shop

    async def propose() -> Proposal:
        items = await shop.database.read(shop.listings.of_variants, [VARIANT])
        return await shop.proposals.propose(OWNER, shop.changes.stock.restock([(items[VARIANT], 1)]), "Low.")

    async def approve(proposal: Proposal) -> Proposal:
        return await shop.proposals.approve(OWNER, proposal.id)

    async def approved() -> Proposal:
        return await approve(await propose())

    async def undo(proposal: Proposal) -> None:
        await approve(await shop.proposals.undo(OWNER, proposal.id))

    form = {"item": VARIANT, f"units:{VARIANT}": 1}
    yield Case("Propose", "library", propose)
    yield Case("Propose", "portal", partial(bench.submit, "/stock", **form))
    yield Case("List proposals", "library", partial(shop.proposals.find, OWNER))
    yield Case("List proposals", "CLI", partial(bench.command, "proposals", "list"))
    yield Case("Review", "portal", lambda p: bench.http("GET", f"/portal/proposals/{p.id}"), propose)
    yield Case("Approve", "library", approve, propose)
    yield Case("Approve", "portal", lambda p: bench.submit(f"/proposals/{p.id}/approve"), propose)
    yield Case("Approve", "CLI", lambda p: bench.command("proposals", "approve", p.id, "--yes"), propose)
    yield Case("Undo and approve", "library", undo, approved)
    yield Case(
        "Undo and approve", "CLI", lambda p: bench.command("proposals", "undo", p.id, "--yes"), approved
    )
    yield Case(
        "Search after an approval", "library", lambda _: shop.catalog.search(Query(text="stove")), approved
    )
    for page in ("/", "/listings", "/stock"):
        name = f"`{page}` after an approval"
        yield Case(name, "portal", lambda _, page=page: bench.http("GET", f"/portal{page}"), approved)


def files(bench: Bench) -> Iterator[Case]:
    start = partial(bench.start, OWNER)

    async def uploaded(content: bytes = SHEET) -> Conversation[Any]:
        await upload_file(conversation := await start(), "sheet.csv", content)
        return conversation

    async def restock_sheet() -> Conversation[Any]:
        _, found = await bench.shop.database.read(bench.shop.listings.find, ListingFilter(), BULK)
        skus = [listing.product.variants[0].sku for listing in found]
        return await uploaded(("sku,units\n" + "".join(f"{sku},1\n" for sku in skus)).encode())

    path = "sheet.csv"
    bulk = [("propose_restock", {"selection": {"file": path, "column": "units"}, "reason": "Low."})]
    upload = {"method": "POST", "path": "/files?name=sheet.csv", "content": SHEET}
    download = {"method": "GET", "path": f"/files/{path}?format=xlsx"}
    yield Case("Upload 5,000 rows", "library", lambda chat: upload_file(chat, "sheet.csv", SHEET), start)
    yield Case("Upload 5,000 rows", "HTTP", partial(bench.within, **upload), start)
    yield Case("Download them as XLSX", "HTTP", partial(bench.within, **download), uploaded)
    name = f"Propose {BULK} rows of a file"
    yield Case(name, "library", partial(bench.turn, text="Restock these", calls=bulk), restock_sheet)
    yield Case(name, "HTTP", partial(bench.http_turn, text="Restock these", calls=bulk), restock_sheet)


def operations(bench: Bench) -> Iterator[Case]:
    async def back_up() -> None:
        with TemporaryDirectory() as scratch:
            await bench.command("backup", Path(scratch, "backup.zip"))

    shop = bench.shop
    yield Case("Metrics", "CLI", partial(bench.command, "metrics"))
    yield Case("Results", "CLI", partial(bench.command, "results"))
    yield Case("Audit trail", "library", partial(shop.proposals.audit_trail, OWNER))
    yield Case("Audit trail", "CLI", partial(bench.command, "proposals", "trail"))
    yield Case("Usage report", "library", partial(usage_report, shop.usage, 30))
    yield Case("Usage report", "CLI", partial(bench.command, "usage"))
    yield Case("Digest", "library", partial(shop.digest.run, OWNER))
    yield Case("Digest", "CLI", partial(bench.command, "digest"))
    yield Case("Readiness", "HTTP", partial(bench.http, "GET", "/readyz"))
    yield Case("Doctor, with no model", "CLI", partial(bench.command, "--model", "basic", "doctor"))
    yield Case("Backup", "CLI", back_up)
