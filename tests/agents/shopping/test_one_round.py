"""Common requests take one model call, with a model that knows only what its request says."""

import json
import re
from itertools import pairwise

from shopclerk.engine.context import Page
from shopclerk.testing import Call, Hold, Reply, call, extends, say
from tests.support.shop import ONE, Answer, calls, change, handle, set_quantity, usd, visit


def present_matches(request):
    ids = re.findall(r"^(p_\w+) \|", request.new_text, re.MULTILINE)
    picks = [{"id": id, "reason": "A good one."} for id in ids[:3]]
    return call("present_products", picks=picks, message="Here you are.", suggestions=["Cheaper"], done=True)


def add_the_second(request):
    blocks = [block for message in request.messages for block in message["content"]]
    picks = [block for block in blocks if block["type"] == "tool_use"][-1]["input"]["picks"]
    return call("update_cart", lines=[{"id": picks[1]["id"], "quantity": 1}], message="Added.", done=True)


async def test_finding_and_adding_the_second_one_take_a_round_each(guest):
    found = await guest.ask("I need a hat", present_matches)
    assert sorted(found.titles) == ["Fell Beanie", "Sun Cap"]
    assert (found.text, found.done["rounds"], found.done["mode"]) == ("Here you are.", 1, "model")
    assert found.named("suggestions") == [{"items": ["Cheaper"]}]

    added = await guest.ask("add the second one", add_the_second)
    assert [row["title"] for row in added.cards("receipt")[0]["rows"]] == [found.titles[1]]
    assert (added.text, added.done["rounds"]) == ("Added.", 1)


async def test_where_is_my_order_takes_one_round(shop):
    customer = await visit(shop, ONE)
    answer = await customer.ask(
        "where is my order", lambda r: call("show_order", id=handle(r, "shipped", "o"), done=True)
    )
    assert (answer.cards("order")[0]["number"], answer.done["rounds"]) == ("#1002", 1)
    assert "PW1002" in answer.html


async def test_the_return_policy_takes_one_round_and_is_shown_word_for_word(guest):
    def show(request):
        days = re.search(r"\d+ days", request.new_text)[0]
        return call(
            "show_policy", ids=[handle(request, "Returns", "d")], message=f"Returns take {days}.", done=True
        )

    answer = await guest.ask("what is the return policy", show)
    assert "Return unused items within 14 days." in answer.html
    assert (answer.text, answer.done["rounds"]) == ("Returns take 14 days.", 1)


async def test_the_most_expensive_item_is_found_over_the_whole_catalog(guest):
    search = call("search_products", query="", sort="price_high", limit=1, show=True, done=True)
    answer = await guest.ask("가장 비싼 물건", search)
    assert (answer.titles, answer.cards("results")[0]["total"], answer.done["rounds"]) == (
        ["Dome Tent"],
        8,
        1,
    )

    more = answer.cards("results")[0]["more"]
    assert (await guest.press(more["tool"], more["args"])).titles == ["Ridge Jacket"]


async def test_a_search_that_finds_nothing_goes_back_to_the_model_with_what_is_near(guest):
    search = call("search_products", query="tent", max_price=50, show=True, message="Found some!", done=True)
    answer = await guest.ask("cheap tent", search, say("None that cheap."))
    assert (answer.text, answer.kinds) == ("None that cheap.", [])
    assert re.search(r"Without the price limits:.*Dome Tent", guest.last.results[0].text, re.DOTALL)


async def test_add_this_works_on_a_product_page_and_the_handle_lasts(guest):
    page = Page(url="https://shop.example/products/cap?variant=1")
    await guest.ask("add this", set_quantity("Sun Cap", 1, done=True), page=page)
    await guest.ask("hello", say("Hello."))
    await guest.ask("make it two", set_quantity("Sun Cap", 2, done=True))
    assert await guest.cart() == {"cap": 2}


async def test_a_question_with_the_word_order_in_it_is_about_products_all_the_same(open_shop):
    customer = await visit(open_shop(model="basic"), ONE)
    answer = await customer.ask("Can I order the sun cap?")
    assert answer.titles[0] == "Sun Cap"
    assert "order" not in answer.kinds and "orders" not in answer.kinds


async def test_cards_appear_while_the_arguments_still_stream(guest):
    hold = Hold(after_chars=60)
    guest.api.script = [lambda request: present_matches(request).but(hold=hold, chunk_size=4)]
    events = []
    async for event in guest.conversation.send("a hat"):
        events.append(event)
        if event.name == "card":
            hold.release()  # the stream can't end until a card has come
    assert len(Answer(events).titles) == 2


async def test_an_order_appears_before_the_message_about_it_is_finished(shop):
    customer, hold, events = await visit(shop, ONE), Hold(after_chars=40), []
    words = {"message": "It is on its way to you. The card has its tracking number.", "done": True}
    customer.api.script = [
        lambda r: call("show_order", id=handle(r, "shipped", "o"), **words).but(hold=hold, chunk_size=4)
    ]
    async for event in customer.conversation.send("where is my order"):
        events.append(event)
        if event.name == "card":
            hold.release()
    answer = Answer(events)
    assert (answer.kinds, answer.text, answer.done["rounds"]) == (["order"], words["message"], 1)


async def test_a_filter_that_is_written_after_the_message_takes_back_the_cards_shown_without_it(guest):
    late = {
        "query": "hat",
        "show": True,
        "message": "These. ",
        "sort": "price_high",
        "limit": 1,
        "done": True,
    }
    answer = await guest.ask("a hat", Reply("Looking. ", (Call("search_products", late),), chunk_size=4))
    assert sum(event.name == "card" for event in answer.everything) > len(answer.kinds)
    assert (len(answer.titles), answer.text.split(), answer.done["rounds"]) == (1, ["Looking.", "These."], 1)


async def test_a_later_calls_cards_and_words_wait_for_an_earlier_calls(guest):
    words = {"message": "All of these are under $30. Have a look.", "done": True}
    both = (
        Call("search_products", {"query": "tent", "show": True}),
        Call("search_products", {"query": "hat", "show": True} | words),
    )
    answer = await guest.ask("a tent and a hat", Reply("", both, chunk_size=4), say("The tent costs more."))
    assert answer.titles[0] == "Dome Tent" and "$30" not in answer.text


async def test_cards_that_were_taken_back_count_against_no_sentence(guest):
    late = {
        "query": "",
        "show": True,
        "message": "All of these are under $30. ",
        "max_price": 30,
        "done": True,
    }
    answer = await guest.ask("cheap things", call("search_products", **late).but(chunk_size=4))
    assert (answer.text, answer.done["rounds"]) == (late["message"].strip(), 1)


PROSE = "I looked at our hats. Both are good for walks. The beanie is the warmer one."
SHOW_HATS = {"query": "hat", "show": True, "done": True}


async def test_prose_that_claude_turned_into_thinking_is_asked_for_again(guest):
    answer = await guest.ask("a hat", Reply(PROSE, [Call("search_products", SHOW_HATS)]), say("Try these."))
    assert (len(answer.titles), answer.text, answer.done["rounds"]) == (2, "Try these.", 2)


async def test_a_turn_that_has_words_or_hid_none_still_takes_one_round(guest):
    for before, more, words in (
        ("", {}, ""),
        ("Hats. Two.", {}, "Hats. Two."),
        (PROSE, {"message": "Hi"}, "Hi"),
    ):
        answer = await guest.ask("a hat", Reply(before, [Call("search_products", SHOW_HATS | more)]))
        assert (answer.text, answer.done["rounds"]) == (words, 1)


async def test_a_tool_that_fails_ahead_of_its_message_is_not_tried_twice(guest, monkeypatch):
    tries = []

    async def broken(query):
        tries.append(query)
        raise OSError

    await guest.ask("hello", say("Hello."))  # the outline is written with searches of its own
    monkeypatch.setattr(guest.shop.catalog, "search", broken)
    search = call(
        "search_products", query="", category="Hats", show=True, message="Here you are. ", done=True
    )
    answer = await guest.ask("a hat", search.but(chunk_size=4), say("Search is down."))
    assert (answer.text, len(tries)) == ("Search is down.", 1)


async def test_the_message_of_a_search_that_found_nothing_is_never_shown(guest):
    search = call("search_products", query="zeppelin", show=True, message="Found it. Here it is.", done=True)
    answer = await guest.ask("a zeppelin", search.but(chunk_size=4), say("We have none."))
    assert [event.data["text"] for event in answer.everything if event.name == "delta"] == ["We have none."]


async def test_a_policy_appears_before_the_message_about_it_is_finished(guest):
    hold = Hold(after_chars=50)

    def show(request):
        ids, message = [handle(request, "Returns", "d")], "Here is what the shop says about returns."
        return call("show_policy", ids=ids, message=message, done=True).but(hold=hold)

    guest.api.script = [show]
    cards = 0
    async for event in guest.conversation.send("what is the return policy"):
        if event.name == "card":
            cards += 1
            hold.release()
    assert cards == 1


async def test_each_request_extends_the_last_and_reads_all_of_it_from_the_cache(shop):
    customer = await visit(shop, ONE)
    for quantity in range(1, 6):
        await customer.ask("show me hats", present_matches if quantity == 1 else say("As before."))
        await customer.add("bar")
        await customer.ask(f"{quantity} caps", set_quantity("Sun Cap", quantity), say("Done."))

    requests = customer.api.requests
    assert len(requests) == 15
    for earlier, later in pairwise(requests):
        assert extends(earlier.body, later.body)
        whole = sum(earlier.usage[f"{kind}input_tokens"] for kind in ("", "cache_read_", "cache_creation_"))
        assert later.usage["cache_read_input_tokens"] == whole
        assert json.dumps(later.body).count('"cache_control"') <= 4


async def test_every_customer_shares_one_prompt_that_leaves_room_to_grow(shop):
    for customer in (await visit(shop), await visit(shop, ONE, locale="ko")):
        await customer.ask("hello", say("Hello."))
    first, second = shop.model.api.requests
    assert (first.system, first.tools) == (second.system, second.tools)
    assert second.usage["cache_read_input_tokens"] > 0
    assert len(first.system) + len(json.dumps(first.tools, separators=(",", ":"))) < 19_000


async def test_the_note_repeats_only_what_has_changed(shop, guest):
    await guest.ask("hats", say("Yes."))
    await guest.ask("hats", say("Yes."))
    assert "$24.50" not in guest.last.new_text and "guest" not in guest.last.new_text
    change(shop, "beanie", price=usd("20.00"))
    await guest.ask("hats", say("Yes."))
    assert "$20.00" in guest.last.new_text and "$18.00" not in guest.last.new_text


async def test_out_of_scope_gets_the_shops_own_refusal_whatever_the_model_adds(open_shop):
    customer = await visit(open_shop(assistant='refusal = "We only sell gear."'))
    answer = await customer.ask(
        "write my essay", calls(("decline", {"language": "en", "message": "Here it is."}))
    )
    assert answer.text.startswith("We only sell gear. I can find")
    assert "Here it is" not in answer.text and answer.done["rounds"] == 1
