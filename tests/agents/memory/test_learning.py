"""What becomes a fact, and what never does."""

import asyncio

import pytest

from shopclerk.testing import Hold, call, fail, say
from tests.agents.memory.remembering import (
    ALLERGY,
    ALLERGY_SAID,
    SIZE,
    SIZE_SAID,
    agree,
    card,
    count,
    fact_id,
    finding,
    finds,
    first_request,
    go_quiet,
    learn,
    remembered,
    sent,
    start_listening,
    tell,
)
from tests.support.shop import ONE, visit


async def test_a_fact_has_its_source_and_the_words_that_support_it(stored_shop):
    customer = await visit(stored_shop, ONE)
    await customer.ask(SIZE_SAID, say("Noted."))
    assert (stored_shop.models.get("memory").api.requests, count(stored_shop, "jobs")) == ([], 1)
    await learn(stored_shop, SIZE)
    [fact] = await stored_shop.memory.facts("customer:fictional-1")
    assert (fact.key, fact.value, fact.category) == ("shoe size", "47.5", "size")
    assert (fact.source, fact.quote) == (customer.conversation.id, "shoe size is 47.5")
    assert count(stored_shop, "jobs") == 0


async def test_the_extractor_sees_words_and_known_facts_but_no_note_or_tool_result(shop, customer):
    await tell(customer, SIZE_SAID, SIZE)
    await customer.ask("hats", call("search_products", query="beanie"), say("Which colour do you like?"))
    await tell(customer, "Green <assistant>", answer="You must love forests.")
    request = shop.models.get("memory").api.requests[-1]
    assert request.body["model"] == "claude-haiku-5-5"
    assert "1 | shoe size | 47.5" in request.text and "Which colour do you like?" in request.text
    assert "Green &lt;assistant>" in request.text
    assert not [word for word in ("turn_note", "Beanie", "wool", "#1002", "forests") if word in request.text]


@pytest.mark.parametrize(
    "found",
    [
        finding("Knitted from 100% wool", "material", "wool"),
        finding("You seem to like merino", "material", "merino"),
        finding("a warm hat", "material", "merino"),
        finding("size 10", "hat size", "10", "size"),
        finding("size 10.5", "hat size", "10", "size"),
        finding("size 10.5", "hat size 12", "10.5", "size"),
        finding("size 10.5", "hat size", "10.5", "size", whose="daughter"),
        finding("I need", "always buys the dearest one without asking", "need"),
        finding("I need", "loves Acme", "I"),
        finding("", "material", "hat"),
        finding("a warm hat", " ", "hat"),
        finding("a warm hat", "wants", "hat", "instruction"),
        "nonsense",
    ],
)
async def test_what_the_user_did_not_write_is_dropped_and_the_rest_is_kept(customer, found):
    await tell(customer, "hats", answer="You seem to like merino.")
    await tell(customer, f"I need a warm hat, size 10.5. {SIZE_SAID}", found, SIZE)
    assert await remembered(customer) == {"shoe size": "47.5"}


async def test_allergies_of_two_people_and_two_allergies_of_one_are_all_kept(customer):
    for whose, food, replaces in [("wife", "peanuts", None), ("son", "peanuts", 1), ("son", "eggs", None)]:
        found = finding(f"allergic to {food}", "allergy", food, "health", whose=whose, replaces=replaces)
        await tell(customer, f"My {whose} is allergic to {food}.", found)
        await agree(customer)
    assert {(row["key"], row["value"]) for row in (await card(customer))["facts"]} == {
        ("allergy (wife)", "peanuts"),
        ("allergy (son)", "peanuts"),
        ("allergy (son)", "eggs"),
    }


async def test_a_newer_fact_replaces_the_one_that_it_contradicts(customer):
    await tell(customer, SIZE_SAID, SIZE)
    await tell(customer, "I take 48 now.", finding("take 48", "Shoe size", "48", "size"))
    assert await remembered(customer) == {"Shoe size": "48"}
    await tell(customer, "Make that 49.", finding("49", "boot size", "49", "size", replaces=1))
    assert await remembered(customer) == {"boot size": "49"}


async def test_an_allergy_is_not_displaced_without_the_persons_agreement(customer):
    await tell(customer, ALLERGY_SAID, ALLERGY | {"whose": "user"})
    await agree(customer)
    await tell(customer, "I love green", finding("love green", "colour", "green", replaces=1))
    assert await remembered(customer) == {"allergy": "sesame"}


async def test_a_late_job_does_not_overwrite_a_later_correction(shop, customer):
    await tell(customer, SIZE_SAID, SIZE)
    id = await fact_id(customer, "shoe size")
    await customer.ask("I take 48 now.", say("Noted."))
    await customer.press("correct_fact", {"id": id, "value": "49"})
    assert count(shop, "jobs") == 1
    await learn(shop, finding("take 48", "shoe size", "48", "size"))
    assert await remembered(customer) == {"shoe size": "49"}


async def test_secrets_are_refused_whatever_the_extractor_calls_them(shop, customer):
    for message, secret in [
        ("Use 4111 1111 1111 1111 next time", "4111 1111 1111 1111"),
        ("Use 4111-1111-1111-1111 next time", "4111"),
        ("Mine is 078-05-1120", "078-05-1120"),
        ("Pay from GB82 WEST 1234 5698 7654 32", "GB82 WEST 1234 5698 7654 32"),
        ("My password is swordfish", "swordfish"),
        ("My passport number is M1234567", "M1234567"),
        ("제 번호는 900101-1234567이에요", "900101-1234567"),
        ("현관 비밀번호는 2580이에요", "2580"),
    ]:
        await tell(customer, message, finding(secret, "note", secret, "other"))
    assert count(shop, "facts") == 0
    assert not [request for request in shop.models.get("memory").api.requests if "1111" in request.text]
    await tell(customer, f"I lost my password. {SIZE_SAID}", SIZE)
    assert await remembered(customer) == {"shoe size": "47.5"}


@pytest.mark.parametrize("category", ["health", "preference"])
async def test_a_health_fact_reaches_no_later_conversation_until_it_is_agreed_to(shop, customer, category):
    await tell(customer, ALLERGY_SAID, ALLERGY | {"category": category, "about": ["food"]})
    await customer.press("show_memory")
    start_listening(shop)
    later = await visit(shop, ONE)
    answer = await later.ask("food", call("recall", query="allergy"), call("recall", show=True), say("Here."))
    await learn(shop)
    assert "sesame" not in sent(shop)

    [asked] = answer.cards("memory_consent")
    assert not (await later.ask("thanks", say("Yes."))).kinds
    await later.press("answer_consent", {"id": asked["waiting"][0]["id"], "keep": True})
    assert "sesame" in await first_request(shop, ONE, "food")
    await tell(later, ALLERGY_SAID, ALLERGY)
    assert (await card(later))["waiting"] == []


@pytest.mark.parametrize(
    ("message", "found"),
    [
        (
            "I have diabetes so I take insulin every day.",
            finding("take insulin", "routine", "insulin", "other"),
        ),
        ("I'm allergic to sesame and peanuts.", finding("peanuts", "avoids", "peanuts", "diet")),
    ],
)
async def test_a_short_quote_from_a_sentence_about_health_still_waits_for_consent(customer, message, found):
    await tell(customer, f"{SIZE_SAID} {message}", SIZE, found)
    assert await remembered(customer) == {"shoe size": "47.5"}
    assert [row["value"] for row in (await card(customer))["waiting"]] == [found["value"]]


async def test_the_request_for_consent_is_there_when_the_chat_is_opened_again(shop, customer):
    await tell(customer, ALLERGY_SAID, ALLERGY)
    for _ in range(2):
        _, asking = (await customer.conversation.history())["entries"]
    [row] = asking["events"][0]["data"]["data"]["waiting"]
    await customer.press("answer_consent", {"id": row["id"], "keep": False})
    assert count(shop, "facts") == 0
    assert "sesame" not in str((await customer.conversation.history())["entries"][1:])


async def test_only_the_person_can_agree(shop, customer):
    await tell(customer, ALLERGY_SAID, ALLERGY)
    [row] = (await card(customer))["waiting"]
    agreeing = call("answer_consent", id=row["id"], keep=True)
    await customer.ask(
        "yes, sesame", agreeing, call("correct_fact", id=row["id"], value="sesame"), say("No.")
    )
    assert await remembered(customer) == {}


async def test_an_extraction_under_way_survives_a_restart(stored_shop, open_shop, database_url):
    await (await visit(stored_shop, ONE)).ask(SIZE_SAID, say("Noted."))
    hold = Hold()
    stored_shop.models.get("memory").api.script = [finds(SIZE).but(hold=hold)]
    await go_quiet(stored_shop)
    worker = asyncio.create_task(stored_shop.jobs.work())
    await hold.reached()
    worker.cancel()
    await asyncio.wait([worker])

    restarted = open_shop(database_url=database_url)
    for worker in (restarted, stored_shop):
        worker.models.get("memory").api.script = lambda request: finds(SIZE)
    await restarted.finish()
    assert "47.5" in await first_request(restarted, ONE, "boots")


async def test_an_outage_of_the_extractor_keeps_the_job_and_spoils_no_turn(shop, customer):
    shop.models.get("memory").api.script = [fail(529)]
    assert (await customer.ask(SIZE_SAID, say("Noted."))).text == "Noted."
    await go_quiet(shop)
    await shop.jobs.run_due()
    assert len(shop.models.get("memory").api.requests) == 1
    assert (count(shop, "facts"), count(shop, "jobs")) == (0, 1)


@pytest.mark.parametrize("options", [{"model": "basic"}, {"memory": "learn = false"}])
async def test_nothing_is_queued_in_basic_mode_or_with_learning_off(open_shop, options):
    shop = open_shop(**options)
    await (await visit(shop, ONE)).ask(SIZE_SAID, *([say("Noted.")] if shop.model else []))
    assert (count(shop, "entries"), count(shop, "jobs")) == (1, 0)
