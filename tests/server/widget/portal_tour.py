"""Takes an approver through every page of the portal, for axe and the screenshots.

Each stop yields its name. The tour changes the shop, so a shop can be toured once.
"""

import re
from decimal import Decimal

from playwright.async_api import expect

from shopclerk.commerce.reports.service import Draft
from shopclerk.core.identity import Principal
from shopclerk.server.demo.back_office import open_back_office
from shopclerk.server.portal.portal import PAGES
from shopclerk.testing import call, say
from tests.support.shop import calls

PATHS = (
    *(page.url.removeprefix("/portal/") for page in PAGES),
    "chat/earlier",
    *("reorder/orders", "reorder/suppliers", "reorder/forecast"),
    *(
        f"listings/ridge-3-tent?draft={draft}"
        for draft in ("price", "promotion", "restock", "edit", "status")
    ),
    *(
        f"setup/{step}"
        for step in ("assistant", "checkout", "orders", "site", "policies", "policies/returns", "changes")
    ),
    *("proposals?view=decided", "proposals?view=to_upload", "stock?view=slow", "rankings", "missing"),
)
SQL = "SELECT sku, title, price, round(price * 1.05, 2) AS new_price FROM listings ORDER BY sku LIMIT 21"
CARDS = calls(
    ("sales_report", {"show": True}),
    ("rank_sales", {"show": True, "limit": 3}),
    ("stock_report", {"view": "out", "show": True, "limit": 3}),
    ("find_listings", {"query": "lantern", "show": True}),
    ("audit_listings", {}),
    ("unmet_demand", {}),
    ("forecast_sales", {}),
    ("plan_reorder", {}),
    ("assistant_results", {}),
)
FILES = calls(
    ("present_table", {"path": "new.csv", "title": "New prices"}),
    ("present_chart", {"path": "new.csv", "title": "New prices", "label": "sku", "value": "new_price"}),
    ("propose_price_change", {"selection": {"file": "new.csv", "column": "new_price"}, "reason": "Costs"}),
    ("send_report", {"subject": "New prices", "body": "Attached.", "says_not_mailed": True}),
)
PRODUCTS = "sku,title,price,stock\nA-1,Tin Cup,9,4\nA-2,Tin Plate,12,0\nA-3,,many,1\n"


async def tour(page, sample):
    for part in (_signing_in, _chatting, _reading, _importing, _alerts):
        async for name in part(page, sample):
            yield name


def _csv(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


async def _signing_in(page, sample):
    await page.goto(f"{sample.url}/portal/")
    yield "sign-in"
    await page.goto(f"{sample.url}/portal/sign-in/{await open_back_office(sample.shop)}")
    yield "sign-in-link"
    await page.locator(".primary").click()
    await page.wait_for_url(f"{sample.url}/portal/")


async def _chatting(page, sample):
    await page.goto(f"{sample.url}/portal/chat")
    await page.locator(".composer").wait_for()
    yield "chat-empty"
    sample.model.api.script = [
        CARDS,
        call("query", sql=SQL, path="new.csv"),
        FILES,
        say("It is **drafted**."),
    ]
    await page.locator("#attach").set_input_files(_csv("costs.csv", "sku,cost\nA-1,4\n"))
    await page.get_by_role("textbox").fill(sample.say("How are we doing?", "요즘 어때요?"))
    await page.keyboard.press("Enter")
    await expect(page.locator(".answer")).to_contain_text("drafted", timeout=90_000)
    await page.locator("#show-files").click()
    await page.locator("#files li").first.wait_for()
    yield "chat-files"
    await page.keyboard.press("Escape")
    await page.locator("#memory").click()
    await page.locator(".card.memory").wait_for()
    await page.locator(".entry > .edit").click()
    size, extra = page.viewport_size, await page.locator(".log").evaluate("log => log.scrollHeight")
    await page.set_viewport_size(size | {"height": size["height"] + extra})
    yield "chat-cards"
    await page.set_viewport_size(size)


async def _reading(page, sample):
    plain = {re.sub(r"\W", "-", path) or "dashboard": path for path in PATHS if path != "chat"}
    for name, path in (plain | await _decide(sample.shop) | await _hear_from_a_customer(sample)).items():
        response = await page.goto(f"{sample.url}/portal/{path}")
        assert response.status == (404 if name == "missing" else 200), path
        yield name


async def _decide(shop):
    """Approves a campaign, outdates a price change and files a report. Gives their pages."""
    owner = Principal.staff((await shop.staff.members())[-1].name, "approver")
    _, (bulk, *reviews) = await shop.proposals.find(owner)
    ids = {review.proposal.kind: review.proposal.id for review in reviews} | {"bulk": bulk.proposal.id}
    await shop.proposals.approve(owner, ids["campaign"])
    [tent] = (await shop.database.read(shop.listings.get, ["ridge-3-tent"])).values()
    prices, item = shop.changes.prices, (tent, tent.product.variants[0])
    rival = await shop.proposals.propose(
        owner, prices.change([(item, prices.moved_by(item, Decimal(5)))]), ""
    )
    await shop.proposals.approve(owner, rival.id)
    body, files = "## Stock\n\n- Two tents are running low.", {"stock.csv": b"sku\nA-1\n"}
    draft = Draft(
        occasion="tour", origin="chat", asker=owner.name, subject="This week", body=body, files=files
    )
    pages = {f"review-{kind}": f"proposals/{id}" for kind, id in ids.items()}
    return pages | {"report": f"reports/{(await shop.reports.send(draft)).id}"}


async def _hear_from_a_customer(sample):
    conversation, bent = await sample.shop.shopping.start(), sample.say("A pole is bent.", "폴대가 휘었어요.")
    sample.model.api.script = lambda _: say(sample.say("I am sorry to hear that.", "불편을 드려 죄송합니다."))
    async for _ in conversation.send(bent):
        pass
    await conversation.press("browse")
    events = await conversation.press("open_ticket", {"text": bent})
    [id] = [event.data["data"]["id"] for event in events if event.name == "card"]
    await conversation.press("confirm_request", {"id": id, "contact": "fictional@example.com"})
    return {"conversation": f"conversations/{conversation.id}", "ticket": "tickets/1"}


async def _importing(page, sample):
    await page.goto(f"{sample.url}/portal/setup/products")
    yield "setup-products"
    await page.locator("[type=file]").set_input_files(_csv("products.csv", PRODUCTS))
    await page.locator("#file button").click()
    await page.wait_for_url("**/setup/files/*")
    yield "setup-draft"
    await page.locator("[name=then][value=check]").click()
    await page.locator(".tallies").wait_for()
    yield "setup-report"


async def _alerts(page, sample):
    await sample.switch(off=True)
    await page.goto(f"{sample.url}/portal/chat")
    await page.locator(".answer").wait_for()
    yield "chat-basic-mode"
    await page.goto(f"{sample.url}/portal/listings/ridge-2-tent?draft=edit")
    await page.locator("main .button.primary").click()
    await page.get_by_role("alert").wait_for()
    yield "refused-form"
    await page.goto(f"{sample.url}/portal/staff")
    await page.locator(".danger[popovertarget]").first.click()
    yield "staff-remove"
    await page.keyboard.press("Escape")
    if await page.locator(".bar").is_visible():
        await page.locator(".bar button").click()
        yield "menu"
    await sample.switch(off=False)
