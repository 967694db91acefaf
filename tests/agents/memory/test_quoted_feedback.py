from shopclerk.core.jobs.tables import jobs
from shopclerk.testing import call, say
from tests.support.shop import ONE
from tests.support.staff import Staff


async def test_an_erased_customers_words_leave_the_answers_that_wait_for_the_extractor(shop, customer):
    async def waiting():
        return str(await shop.database.read(lambda connection: connection.execute(jobs.select()).all()))

    await customer.ask("The zip broke.", say("Sorry."))
    chat = await Staff(shop).chat()
    await chat.ask("complaints?", call("read_feedback"), say("One says that the zip broke."))
    await chat.ask("I like short reports", say("Noted."))
    assert "One says" in await waiting()
    await shop.erase(ONE)
    assert "zip" not in await waiting() and "I like short reports" in await waiting()
