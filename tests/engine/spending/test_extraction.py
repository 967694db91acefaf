"""Extracting a visitor's facts is part of what that visitor spends."""

from sqlalchemy import select

from shopclerk.chat.turn import UserMessage, start_turn
from shopclerk.core.jobs.tables import jobs
from shopclerk.engine.spending.tables import llm_accounts
from tests.support.shop import ONE, visit

ADDRESS = "203.0.113.9"


async def test_extraction_is_charged_to_the_visitors_address_which_is_not_stored(open_shop):
    shop = open_shop(learns=True)

    async def spent():
        found = await shop.database.read(lambda c: c.execute(select(llm_accounts)).all())
        return {row.account.partition(":")[0]: row.spent for row in found}

    chat = (await visit(shop, ONE)).conversation
    async for _ in await start_turn(chat.wiring, chat.session, UserMessage("I love green", client=ADDRESS)):
        pass
    [job] = await shop.database.read(lambda c: c.execute(select(jobs)).all())
    before = await spent()
    await shop.finish()
    after = await spent()
    assert after["per_client"] == after["per_conversation"] > before["per_conversation"]
    assert ADDRESS not in str(job)
