"""The look-ahead's pictures and a pick's draft hold the place of the cards, which then move nothing."""

import pytest
from playwright.async_api import expect

from shopclerk.testing import Hold, call, say
from tests.support.browser import PHONE
from tests.support.shop import handle

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_pictures_give_way_to_the_pick_where_they_stand_or_to_words(store, visit):
    def pick(request):
        picks = [{"id": handle(request, "Enamel Mug"), "reason": "It is what you asked for."}]
        return call("present_products", picks=picks, done=True).but(hold=first)

    first, second, visitor = Hold(after_chars=1), Hold(after_chars=1), await visit(PHONE)
    store.replies += [say("Hello. " * 150), pick, say("It is enamel.").but(hold=second)]
    await visitor.open(store.page())
    await visitor.say("Hello")  # a log that is long enough to scroll
    await visitor.settled()
    await visitor.say("enamel mug")
    before = await visitor.log.locator(".glimpse .picture").bounding_box()
    first.release()
    await visitor.settled()
    assert await visitor.card("product").locator(".picture").bounding_box() == pytest.approx(before, abs=1)
    await expect(visitor.log.locator(".preview")).to_have_count(0)

    await visitor.open(store.page())
    await visitor.button("New chat", visitor.panel).click()
    await expect(visitor.messages).to_have_count(0)
    await visitor.say("enamel mug")
    await expect(visitor.log.locator(".glimpse")).to_be_visible()
    second.release()
    await visitor.settled()
    await expect(visitor.log.locator(".preview, .shelf")).to_have_count(0)
