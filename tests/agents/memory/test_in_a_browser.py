"""A customer's facts, from the widget."""

import asyncio
import json
from contextlib import ExitStack

import pytest
from playwright.async_api import expect

from shopclerk import Shop
from shopclerk.engine.providers.claude import Claude
from shopclerk.evals.running.reference import is_extraction
from shopclerk.server.app import create_app
from shopclerk.testing import MessagesServer, say
from tests.agents.memory.remembering import (
    ALLERGY,
    ALLERGY_SAID,
    SHOES,
    SIZE,
    SIZE_SAID,
    count,
    finds,
    forgetting,
    go_quiet,
)
from tests.server.widget.store import SETTINGS, Store
from tests.server.widget.visitor import Visitor
from tests.support.browser import DESKTOP
from tests.support.serving import serving
from tests.support.shop import LISTINGS


@pytest.fixture
def store(tmp_path):
    """Its extractor comes up with the size and the allergy, whatever it is sent."""
    store = Store()
    store.signed_in, store.extractions = "fictional-1", []

    def extract(request):
        if is_extraction(request):  # the same model writes the guide
            store.extractions.append(request)
        return finds(SIZE, ALLERGY)

    with ExitStack() as stack:

        def model(script):
            api = stack.enter_context(MessagesServer(script))
            return Claude.connect(api_key=api.api_key, base_url=api.url)

        store.site = stack.enter_context(serving(store.site_app()))
        (tmp_path / "shop.toml").write_text(SETTINGS.format(site=store.site))
        shop = Shop.open(tmp_path, model=model(store.play), memory_model=model(extract))
        store.shop = stack.enter_context(shop)
        shop.catalog.load([*LISTINGS.values(), *SHOES])
        store.assistant = stack.enter_context(serving(create_app(shop)))
        yield store


@pytest.fixture
async def visitor(chromium, store):
    async with chromium() as browser:
        visitor = Visitor(await browser.new_page(**DESKTOP, reduced_motion="reduce"))
        await visitor.open(store.page(token_url=f"{store.site}/token"))
        yield visitor


async def chat(store, visitor, message, reply=None, new=False):
    """Returns the request that the message led to, once the server has run the turn's job."""
    if new:
        await visitor.button("New chat", visitor.panel).click()
        await expect(visitor.messages).to_have_count(0)
    store.replies.append(reply or say(f"Answer {len(store.requests)}."))
    said = await visitor.messages.count()
    await visitor.say(message)
    await expect(visitor.messages).to_have_count(said + 1)
    await visitor.settled()
    await go_quiet(store.shop)
    async with asyncio.timeout(30):
        while count(store.shop, "jobs"):  # noqa: ASYNC110 - the server is in another thread
            await asyncio.sleep(0.05)
    return store.requests[-1].text


async def test_a_shoe_size_comes_back_for_shoes_not_for_a_tent_and_is_forgotten_for_good(store, visitor):
    await chat(store, visitor, SIZE_SAID)
    assert "shoe size | 47.5" in await chat(store, visitor, "I need shoes", new=True)
    assert "47.5" not in await chat(store, visitor, "I need a tent", new=True)
    await chat(store, visitor, "forget my size", forgetting("shoe size"))
    await expect(visitor.card("memory-receipt")).to_contain_text("Forgotten")

    store.requests.clear()
    store.extractions.clear()
    await chat(store, visitor, "I need shoes")
    await chat(store, visitor, "I need shoes", new=True)
    assert (len(store.requests), len(store.extractions)) == (2, 2)
    assert "47.5" not in json.dumps([request.body for request in store.requests + store.extractions])
    await visitor.button("Memory", visitor.panel).click()
    await expect(visitor.card("memory")).to_contain_text("Nothing is remembered about you")


async def test_a_customer_agrees_to_corrects_and_deletes_facts_on_the_card(store, visitor):
    await chat(store, visitor, f"{SIZE_SAID} {ALLERGY_SAID}")
    await visitor.page.reload()
    await visitor.card("memory-consent").get_by_label("Remember: allergy", exact=True).click()
    card = visitor.log.locator(".card.memory:visible")
    await expect(card.locator(".fact-value")).to_have_text(["sesame", "47.5"])
    await expect(visitor.card("memory-consent")).to_be_hidden()

    await card.get_by_label("Correct this: shoe size").click()
    await card.get_by_role("textbox", name="shoe size").fill("<b>48</b>")
    await visitor.button("Save", card).click()
    await expect(card.locator(".fact-value")).to_have_text(["<b>48</b>", "sesame"])
    await visitor.button("Forget: allergy", card).click()
    await expect(card.locator(".fact-value")).to_have_text(["<b>48</b>"])
    await visitor.button("Undo").click()
    await expect(card.locator(".fact-value")).to_have_text(["sesame", "<b>48</b>"])
    assert len(store.requests) == 1
