"""Correcting a fact, and forgetting it for good."""

import asyncio

import pytest
from sqlalchemy import text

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
    forgetting,
    go_quiet,
    know_of_guest,
    learn,
    remembered,
    sent,
    start_listening,
    tell,
)
from tests.support.shop import ONE, TWO, calls, handle, visit


def correcting(key, value):
    return lambda request: call("correct_fact", id=handle(request, key, "m"), value=value, done=True)


async def delete_on_the_card(person):
    return await person.press("forget", {"ids": [await fact_id(person, "shoe size")]})


async def ask_to_forget(person):
    return await person.ask("forget my size", forgetting("shoe size", message="I've forgotten 47.5."))


@pytest.mark.parametrize("forget", [delete_on_the_card, ask_to_forget])
async def test_a_forgotten_value_is_sent_to_no_model_again(stored_shop, forget):
    shop = stored_shop
    stated, noted, interrupted, neighbour = [await visit(shop, who) for who in (ONE, ONE, ONE, TWO)]
    green = finding("I love green. My shoe size is 47.5", "colour", "green", about=["boots"])
    await tell(stated, f"I love green. {SIZE_SAID}", SIZE, green, answer="Forty-seven and a half, noted.")
    await noted.ask("boots", call("recall"), call("search_products", query="clogs 47.5"), say("In 47.5?"))
    await interrupted.ask("Is 47.5 big?", fail(400))
    await tell(neighbour, "My dog is called Biscuit")
    await stated.ask("So, 47.5 it is", say("Yes."))

    answer = await forget(noted)
    assert "47.5" not in answer.text
    start_listening(shop)
    for person in (stated, noted, interrupted, await visit(shop, ONE), neighbour):
        await person.ask("boots", call("recall"), say("Here."))
        await person.ask("more boots", say("Here."))
    await learn(shop, SIZE)

    assert "47.5" not in sent(shop) and "Forty-seven" not in sent(shop)
    assert "colour | green" in sent(shop) and "Biscuit" in neighbour.last.text
    assert "47.5" not in str(await card(stated)) + str(await shop.demand.most_missed())
    assert "47.5" in (await stated.conversation.history())["entries"][0]["text"]

    await tell(stated, SIZE_SAID, SIZE)
    assert "shoe size | 47.5" in await first_request(shop, ONE, "boots")


async def test_a_job_under_way_cannot_bring_it_back(stored_shop):
    shop, customer, hold = stored_shop, await visit(stored_shop, ONE), Hold()
    await customer.ask(SIZE_SAID, say("Noted."))
    shop.models.get("memory").api.script = [finds(SIZE).but(hold=hold), fail(529)]
    await go_quiet(shop)
    running = asyncio.create_task(shop.jobs.run_due())
    await hold.reached()
    await customer.ask("forget that", call("forget", ids=[]))
    hold.release()
    await running
    assert (count(shop, "facts"), count(shop, "jobs")) == (0, 0)


async def test_a_fact_that_was_learned_while_the_model_was_asked_to_forget_it_goes_too(shop, customer):
    await tell(customer, "I love green", finding("love green", "colour", "green"))
    await customer.ask(SIZE_SAID, say("Noted."))

    async def slowly(request):
        await learn(shop, SIZE)
        return call("forget", ids=[])

    await customer.ask("forget that", slowly)
    assert await remembered(customer) == {"colour": "green"}


async def test_forgetting_what_was_just_said_withdraws_a_request_for_consent(shop, customer):
    await tell(customer, ALLERGY_SAID, ALLERGY)
    assert (await customer.ask("thanks", say("Yes."))).kinds == ["memory_consent"]
    await customer.ask("forget that", call("forget", ids=[]))
    assert count(shop, "facts") == 0


async def test_a_fact_from_an_earlier_chat_that_waits_for_consent_is_forgotten(shop, customer):
    await tell(customer, f"{SIZE_SAID} {ALLERGY_SAID}", SIZE, ALLERGY)
    answer = await (await visit(shop, ONE)).ask("forget my allergy", call("forget", ids=[]))
    assert answer.text == "That is forgotten." and answer.kinds == ["memory", "memory_receipt"]
    assert count(shop, "facts") == 1 and await remembered(customer) == {"shoe size": "47.5"}


@pytest.mark.parametrize(("on_the_card", "left"), [(False, 0), (True, 1)])
async def test_a_second_allergy_goes_with_the_first_unless_one_is_picked_on_the_card(
    customer, on_the_card, left
):
    await tell(customer, ALLERGY_SAID, ALLERGY)
    await agree(customer)
    await tell(customer, "Mustard too", finding("Mustard", "allergy", "mustard", "health"))
    ids = [await fact_id(customer, "allergy")]
    if on_the_card:
        await customer.press("forget", {"ids": ids})
    else:
        await customer.ask("forget my allergies", call("forget", ids=ids))
    assert count(customer.shop, "facts") == left


@pytest.mark.parametrize(
    ("message", "deleted"),
    [(SIZE_SAID, True), ("I take a forty-seven and a half", False), ("Is 47.5 cm long?", False)],
)
async def test_forgotten_is_said_only_if_a_fact_that_was_said_again_is_deleted(
    shop, customer, message, deleted
):
    await tell(customer, SIZE_SAID, SIZE)
    later = await visit(shop, ONE)
    await later.ask(message, say("Noted."))
    answer = await later.ask("forget that", call("forget", ids=[]))
    assert ("forgotten" in (answer.text + answer.html).lower()) is deleted
    assert [row["value"] for row in answer.cards("memory")[0]["facts"]] == ([] if deleted else ["47.5"])


async def test_forgetting_what_was_just_said_takes_that_message_whole_and_no_earlier_one(customer):
    words = ["blue", "wool", "acme", "loose", "plaid", "tea", "golf"]
    for verb in ("like", "hate"):
        found = [finding(f"{verb} {word}", f"{verb}s {word}", word) for word in words]
        await tell(customer, " ".join(f"I {verb} {word}." for word in words), *found)
    await customer.ask("forget that", call("forget", ids=[]))
    assert set(await remembered(customer)) == {f"likes {word}" for word in words}


async def test_a_fact_that_is_extracted_while_forgetting_waits_for_confirmation_goes_too(open_shop):
    customer = await visit(open_shop(assistant="confirm_drafts = true"), ONE)
    await tell(customer, "I love green", finding("love green", "colour", "green"))
    await customer.ask(SIZE_SAID, say("Noted."))
    customer.shop.models.get("memory").api.script = [fail(529)]
    [asked] = (await customer.ask("forget that", call("forget", ids=[]))).cards("memory_receipt")
    await learn(customer.shop, SIZE)
    assert len(await remembered(customer)) == 2
    await customer.press(*asked["confirm"].values())
    assert await remembered(customer) == {"colour": "green"}


async def test_a_correction_from_a_sentence_about_health_waits_for_consent(customer):
    await tell(customer, "I drink cola", finding("drink cola", "drink", "cola"))
    answer = await customer.ask("I have diabetes so now it's water", correcting("drink", "water"))
    assert answer.kinds == ["memory_consent"] and await remembered(customer) == {"drink": "cola"}


async def test_a_turn_under_way_in_another_chat_sends_and_stores_nothing_more(stored_shop):
    shop, hold = stored_shop, Hold()
    one, other = await visit(shop, ONE), await visit(shop, ONE)
    await tell(one, SIZE_SAID, SIZE)
    turn = asyncio.create_task(other.ask(f"boots. {SIZE_SAID}", call("recall").but(hold=hold)))
    await hold.reached()
    await delete_on_the_card(one)
    start_listening(shop)
    hold.release()
    assert "set our earlier messages aside" in (await turn).named("notice")[0]["text"]
    await tell(other, "boots", SIZE)
    assert "47.5" not in sent(shop) and "earlier messages are gone" in other.last.text


async def test_a_failed_call_beside_forget_does_not_send_the_value_round_again(customer):
    await tell(customer, SIZE_SAID, SIZE)

    def clumsily(request):
        return calls(("forget", {"ids": [handle(request, "shoe size", "m")]}), ("get_product", {"id": "x"}))

    assert (await customer.ask("forget my size", clumsily)).done["rounds"] == 1
    assert await remembered(customer) == {}


async def test_the_conversation_stores_nothing_from_the_memory_cards(shop, customer):
    await tell(customer, SIZE_SAID, SIZE)
    other = await visit(shop, ONE)
    shown = await other.press("show_memory", client_id="again")
    assert (await other.press("show_memory", client_id="again")).html == shown.html and "47.5" in shown.html
    await delete_on_the_card(other)
    with shop.database.reading() as connection:
        query = text("SELECT * FROM entries WHERE conversation_id = :id")
        assert "47.5" not in str(connection.execute(query, {"id": other.conversation.id}).all())
    assert "Nothing is remembered" in str(await other.conversation.history())


async def test_forgetting_and_correcting_can_be_undone(shop, customer):
    await tell(customer, SIZE_SAID, SIZE)
    corrected = await customer.ask("It's 48 really", correcting("shoe size", "48"))
    assert "shoe size | 48" in await first_request(shop, ONE, "boots")
    await customer.press(*corrected.cards("memory_receipt")[0]["undo"].values())
    forgotten = await delete_on_the_card(customer)
    assert await remembered(customer) == {}
    await customer.press(*forgotten.cards("memory_receipt")[0]["undo"].values())
    assert "shoe size | 47.5" in await first_request(shop, ONE, "boots")


async def test_a_correction_needs_the_users_words_and_holds_no_secret(customer):
    await tell(customer, SIZE_SAID, SIZE)
    await customer.ask("It's a bit more than that", correcting("shoe size", "48"), say("What is it?"))
    assert customer.last.results[0].is_error
    id = await fact_id(customer, "shoe size")
    for value, cause in (("4111 1111 1111 1111", "never remembered"), (" ", "missing")):
        [error] = (await customer.press("correct_fact", {"id": id, "value": value})).named("error")
        assert cause in error["message"]
    assert await remembered(customer) == {"shoe size": "47.5"}


async def test_a_health_fact_stands_until_its_correction_is_agreed_to(customer):
    await tell(customer, ALLERGY_SAID, ALLERGY)
    await agree(customer)
    answer = await customer.ask("It's mustard, in fact", correcting("allergy", "mustard"))
    assert answer.kinds == ["memory_consent"] and await remembered(customer) == {"allergy": "sesame"}
    await agree(customer)
    assert [row["value"] for row in (await card(customer))["facts"]] == ["mustard"]


async def test_a_shop_can_make_forgetting_and_correcting_wait_for_confirmation(open_shop):
    customer = await visit(open_shop(assistant="confirm_drafts = true"), ONE)
    await tell(customer, SIZE_SAID, SIZE)
    await customer.ask("It's 48 really", correcting("shoe size", "48"))
    [asked] = (await ask_to_forget(customer)).cards("memory_receipt")
    assert await remembered(customer) == {"shoe size": "47.5"}
    await customer.press(*asked["confirm"].values())
    assert count(customer.shop, "facts") == 0


async def test_a_facts_handle_is_of_no_use_to_anyone_else(shop, customer):
    await tell(customer, SIZE_SAID, SIZE)
    id = await fact_id(customer, "shoe size")
    for stranger in (await visit(shop), await visit(shop, TWO)):
        assert (await stranger.press("forget", {"ids": [id]})).named("error")
    assert await remembered(customer) == {"shoe size": "47.5"}


def undo_of(answer):
    return answer.cards("memory_receipt")[0]["undo"].values()


@pytest.mark.parametrize(
    ("first", "then", "left"),
    [
        ("correct", "tell", {"shoe size": "49"}),
        ("forget", "tell", {"shoe size": "49"}),
        ("correct", "forget", {}),
    ],
)
async def test_an_old_undo_leaves_a_later_change_alone(customer, first, then, left):
    steps = {
        "correct": lambda: customer.ask("It's 48 really", correcting("shoe size", "48")),
        "forget": lambda: delete_on_the_card(customer),
        "tell": lambda: tell(customer, "I take 49", finding("take 49", "shoe size", "49", "size")),
    }
    await tell(customer, SIZE_SAID, SIZE)
    undo = undo_of(await steps[first]())
    await steps[then]()
    [error] = (await customer.press(*undo)).named("error")
    assert "has changed since" in error["message"] and await remembered(customer) == left


async def test_a_guests_undo_does_not_overwrite_the_accounts_fact(shop, customer):
    await tell(customer, "I take 49", finding("take 49", "shoe size", "49", "size"))
    guest = await visit(shop)
    await know_of_guest(guest, SIZE)
    undo = undo_of(await delete_on_the_card(guest))
    guest.conversation = await shop.shopping.renew(guest.conversation.id, guest.conversation.token, ONE)
    assert (await guest.press(*undo)).named("error")
    assert await remembered(customer) == {"shoe size": "49"}


async def test_forgetting_one_fact_leaves_another_that_was_still_queued(stored_shop):
    shop, customer = stored_shop, await visit(stored_shop, ONE)
    await tell(customer, SIZE_SAID, SIZE)
    id = await fact_id(customer, "shoe size")
    await customer.ask("I love green", say("Green, in 47.5."))
    await customer.ask("My feet are huge", say("Yes."))
    await customer.press("forget", {"ids": [id]})
    start_listening(shop)
    await learn(
        shop, finding("love green", "colour", "green"), finding("feet are huge", "feet", "huge", "size")
    )
    assert await remembered(customer) == {"colour": "green"}
    assert "47.5" not in sent(shop)


async def test_a_search_buttons_sentence_reaches_no_model_after_forgetting_and_is_erased(shop, customer):
    await tell(customer, SIZE_SAID, SIZE)
    args = {"query": "boots for my 47.5 feet", "as_said": True, "show": True}
    [results] = (await customer.press("search_products", args)).cards("results")
    button = results["sorts"]["price_low"]
    assert "47.5" in str(button)
    await delete_on_the_card(customer)
    start_listening(shop)
    assert (await customer.press(*button.values())).cards("results")
    await customer.ask("the first one", say("Yes."))
    await learn(shop)
    assert "Scree Boot" in sent(shop) and "47.5" not in sent(shop)
    await shop.retention.erase(ONE)
    assert count(shop, "entries") == 0
