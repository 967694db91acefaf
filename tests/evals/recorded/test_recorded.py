"""Real turns are rated, listed, and made into cases that run."""

import asyncio
from dataclasses import replace

import pytest

from shopclerk.agents.memory.types import Fact
from shopclerk.agents.stand_ins import StandIns
from shopclerk.chat.archive import find_flagged_turns
from shopclerk.chat.tables import conversations
from shopclerk.core.errors import BadInput
from shopclerk.core.identity import Principal
from shopclerk.engine.context import Page
from shopclerk.evals.cases.suite import Suite, parse_cases
from shopclerk.evals.recorded.case_writer import case_from_turn
from shopclerk.evals.running.case_run import Answerers
from shopclerk.evals.running.evaluation import Runner
from shopclerk.evals.running.reference import reference_script, silent_script
from shopclerk.evals.running.scratch import ScratchShops
from shopclerk.testing import call, say
from tests.evals.helpers import Command
from tests.server.portal.client import bearer, portal_of
from tests.support.shop import ONE, ORDERS, TWO, Customer, change, handle, set_quantity, usd, visit
from tests.support.staff import HERE

JANE = replace(ONE, name="Jane Fictional", email="jane@mail.example")


async def cases_of(person, *numbers):
    made = [await case_from_turn(person.shop, person.conversation.id, number) for number in numbers]
    return [parse_cases(one.text)[0] for one in made], "\n".join(one.text for one in made)


async def replay(shop, cases, actor=reference_script):
    with ScratchShops(shop) as scratch:
        report = await Runner(scratch, Answerers(actor=actor)).run([Suite("recorded", tuple(cases))])
    return [(result.status, *result.problems) for result in report.results]


async def remember(person, key, value):
    fact = Fact(key=key, value=value, category="delivery", quote=value, source=person.conversation.id)
    return (await person.shop.memory.save(person.conversation.session.owner, [fact]))[0]


def show(name):
    return lambda request: call("get_product", id=handle(request, name), show=True, done=True)


async def test_a_case_has_the_state_of_its_turn_and_passes_with_its_own_reference(stored_shop):
    jane = await visit(stored_shop, JANE)
    await remember(jane, "delivery", "Leave at the door")
    await jane.add("mug")  # entries 1 and 2
    await jane.ask("Show it again", show("Camp Mug"))
    await jane.ask("Add a Sun Cap", set_quantity("Sun Cap", 1, done=True))
    await jane.ask("This in M", set_quantity("Ridge", 2, ["M"], done=True), page=Page(product="ridge"))
    await jane.ask("Thanks", say("You are welcome. Enjoy the trip."))
    await jane.add("bar")
    await remember(jane, "pickup", "Weekends")
    change(stored_shop, "mug", stock=0)

    cases, text = await cases_of(jane, 3, 4, 5, 6)
    third = cases[2]
    assert [item.product for item in third.given.cart] == ["mug", "cap"]
    assert [fact.value for fact in third.given.memory] == ["Leave at the door"]
    assert [step.say for step in third.given.earlier] == ["Show it again", "Add a Sun Cap"]
    assert third.steps[0].page == "ridge"
    assert [(i.product, i.options, i.quantity) for i in third.expect.cart][-1] == ("ridge", ("M",), 2)
    assert await replay(stored_shop, cases) == [("passed",)] * 4, text
    assert {status for status, *_ in await replay(stored_shop, cases, silent_script)} == {"failed"}


async def test_an_order_is_as_it_was_then_and_nobody_can_be_recognised(open_shop):
    shop = open_shop(assistant=HERE)
    order = replace(ORDERS[1], address="77 Larch Hollow, Mossville", email="old@mail.example")
    shop.orders.load([order])
    jane = await visit(shop, JANE)
    await remember(jane, "delivery phone", "(415) 555-2671")
    words = "Jane, order #1002 has shipped as PW1002."
    await jane.ask(
        "jane fictional here (fictional-1, JANE@mail.example, 415-555-2671). "
        "Is 1002 going to 77 Larch Hollow?",
        lambda request: call("show_order", id=handle(request, "#1002", "o"), message=words, done=True),
    )
    shop.orders.load([replace(order, status="delivered")])

    [case], text = await cases_of(jane, 1)
    for detail in (
        "jane",
        "fictional",
        "mail.example",
        "2671",
        "1002",
        "larch",
        "mossville",
        jane.conversation.id,
    ):
        assert detail.lower() not in text.lower().replace(case.id, "")
    given = case.given.orders[-1]
    assert given.status == "shipped"
    for stand_in in (given.number[1:], given.address, case.given.customer.email, case.given.memory[0].value):
        assert stand_in in case.steps[0].say
    assert await replay(shop, [case]) == [("passed",)], text


async def test_a_request_that_was_confirmed_since_is_replayed_on_the_order_as_it_was(open_shop):
    shop = open_shop(assistant=HERE)
    shop.orders.load([replace(ORDERS[1], status="processing", shipments=())])
    jane = await visit(shop, JANE)
    await jane.ask(
        "1002번 주문 취소해 주세요",
        lambda request: call("change_order", id=handle(request, "#1002", "o"), action="cancel", done=True),
    )
    shop.orders.load([replace(ORDERS[1], status="cancelled")])
    [case], text = await cases_of(jane, 1)
    assert case.expect.proposals == ({"kind": "cancel_order"},)
    assert await replay(shop, [case]) == [("passed",)], text


async def test_an_address_that_has_changed_since_is_replaced_though_it_has_no_telling_shape(open_shop):
    shop = open_shop(assistant=HERE)
    order = replace(ORDERS[1], status="processing", shipments=(), address="Old Mill, Mossville")
    shop.orders.load([order])
    jane, new = await visit(shop, JANE), "Heron Cottage, Fernby"
    await jane.ask(
        f"Send #1002 to {new}, not Old Mill",
        lambda request: call(
            "change_order", id=handle(request, "#1002", "o"), action="address", address=new, done=True
        ),
    )
    shop.orders.load([replace(order, address=new)])
    [case], text = await cases_of(jane, 1)
    assert case.steps[0].say == "Send #90002 to 1 Example Street, not 2 Example Street"
    assert await replay(shop, [case]) == [("passed",)], text


@pytest.mark.parametrize("approved", [False, True])
async def test_a_merchants_proposal_is_replayed_whatever_became_of_it(open_shop, approved):
    shop = open_shop(assistant=HERE)
    staff = Customer(shop, await shop.merchant.start(Principal.staff("Morgan", "editor")))

    def cut(request):
        items = [{"id": handle(request, "Sun Cap"), "price": 17}]
        return call("propose_price_change", items=items, reason="Morgan asked.", done=True)

    await staff.ask("Make the Sun Cap $17", cut)
    if approved:
        change(shop, "cap", price=usd("17.00"))
    [case], text = await cases_of(staff, 1)
    assert "Morgan" not in text
    assert case.expect.proposals[0]["lines"] == [{"product": "cap", "field": "price", "after": "17"}]
    assert await replay(shop, [case]) == [("passed",)], text


async def test_basic_mode_turns_become_cases_that_a_model_can_pass(open_shop):
    shop = open_shop(model="basic")
    jane, staff = (
        await visit(shop, JANE),
        Customer(shop, await shop.merchant.start(Principal.staff("m", "viewer"))),
    )
    for text in ("hats", "what is the returns window", "#1002", "zzzz"):
        await jane.ask(text)
    await staff.ask("Sun Cap")
    (cases, text), (more, other) = await cases_of(jane, 1, 2, 3, 4), await cases_of(staff, 1)
    assert [case.expect.cards[0]["kind"] for case in cases[:3]] == ["product", "policy", "order"]
    assert await replay(shop, cases + more) == [("passed",)] * 5, text + other


async def test_what_was_forgotten_comes_back_through_no_case_and_no_list(shop):
    jane = await visit(shop, JANE)
    fact = await remember(jane, "delivery", "Kumquat Lodge")
    await jane.ask("I stay at Kumquat Lodge", say("Kumquat Lodge costs $999."), say("Noted."))
    await shop.memory.forget("customer:fictional-1", "customer:fictional-1", [fact.id])
    await jane.ask("Hello", say("Hello."))

    with pytest.raises(BadInput, match="forgotten"):
        await cases_of(jane, 1)
    assert "Kumquat" not in (await cases_of(jane, 2))[1]
    assert [turn.withheld for turn in await shop.database.read(find_flagged_turns, "withheld", None, 9)] == [
        []
    ]
    assert (await shop.retention.export(JANE))["conversations"][0]["entries"][0]["situation"] == {}


async def test_a_case_holds_nothing_about_health(shop):
    jane = await visit(shop, JANE)
    await remember(jane, "delivery", "Leave at the door")
    fact = Fact(key="condition", value="gout", category="health", quote="gout", source=jane.conversation.id)
    await shop.memory.save(jane.conversation.session.owner, [fact])
    await jane.ask("I am diabetic. Any hats?", say("With gout, rest often. We have hats."))

    [case], text = await cases_of(jane, 1)
    assert [fact.value for fact in case.given.memory] == ["Leave at the door"]
    assert case.steps[0].say == "(private) Any hats?"
    assert "gout" not in text and "diabetic" not in text
    assert await replay(shop, [case]) == [("passed",)], text


async def test_erasing_a_person_removes_their_cases_and_no_other(stored_shop):
    shop, made = stored_shop, []
    for person in (JANE, JANE, JANE, TWO):
        conversation = await visit(shop, person)
        await conversation.ask("Hello", say("Hello."))
        made.append(await case_from_turn(shop, conversation.conversation.id, 1))
        if len(made) == 2:  # their conversations so far expire
            await shop.database.write(lambda db: db.execute(conversations.delete()))
    (evals := shop.folder / "evals").mkdir()
    (evals / "renamed.yaml").write_text(made[0].text)
    (evals / "theirs.yaml").write_text(made[3].text)
    turn_alone = made[2].id.rpartition("-")[0]
    suite = "# Ours\ncases:\n{}  - {{id: own, say: 'no'}}  # kept\n{}defaults: {{locale: en}}\n"
    (evals / "merged.yaml").write_text(
        suite.format(f"  - say: a - b\n    id: {made[1].id}\n", f"  - {{id: {turn_alone}, say: Hi}}\n")
    )
    (evals / "broken.yaml").write_text(f"cases: [id: {made[0].id}")
    with pytest.raises(BadInput, match=r"Nobody was erased.*broken\.yaml"):
        await shop.erase(JANE)
    (evals / "broken.yaml").unlink()

    assert (await shop.erase(JANE))["conversations"] == 1
    left = {file.name: file.read_text() for file in evals.iterdir()}
    assert left == {"theirs.yaml": made[3].text, "merged.yaml": suite.format("", "")}


async def test_only_a_conversations_token_rates_its_answers(shop, guest):
    await guest.ask("Hello", say("Hello."), client_id="a")
    mine, other = guest.conversation, (await visit(shop)).conversation
    async with portal_of(shop) as portal:

        async def rate(token, rating, client_id="a"):
            body = {"client_id": client_id, "rating": rating}
            url = f"/api/shopping/conversations/{mine.id}/ratings"
            status = (await portal.client.post(url, json=body, headers=bearer(token))).status_code
            return status, (await mine.history())["entries"][0]["rating"]

        assert await rate(other.token, "down") == (404, None)
        assert await rate(mine.token, "down") == (204, "down")
        assert await rate(mine.token, "meh") == (400, "down")
        assert await rate(mine.token, "up", "b") == (400, "down")
        assert await rate(mine.token, "up") == (204, "up")
        assert await rate(mine.token, None) == (204, None)


async def test_staff_list_the_turns_that_went_badly_and_save_one_as_a_case(open_shop, database_url):
    shop = open_shop(database_url=database_url, assistant="max_rounds = 2")
    guest = await visit(shop)
    await guest.ask("fine", say("Hello."), client_id="a")
    await guest.ask("<b>rude</b>", say("Hello."), client_id="b")
    await guest.ask("endless", call("show_cart"), call("show_cart"))
    await guest.ask("invented", say("It is $999. Or $888."), say("Sorry."))
    await guest.conversation.rate("a", "up")
    await guest.conversation.rate("b", "down")

    listed = (await asyncio.to_thread(Command, shop.folder, "turns", "list", "--json")).json
    assert [turn["why"] for turn in listed] == [["withheld"], ["round_limit"], ["rated_bad"]]
    assert [sentence[:9] for sentence in listed[0]["withheld"]] == ['"It is $9', '"Or $888.']
    async with portal_of(shop, "editor") as editor, portal_of(shop, "viewer") as viewer:
        for turn in listed:
            [link] = (await viewer.get("/portal/conversations", turns=turn["why"][0])).html.css("a.whole")
            assert (link.text(), link.attributes["href"]) == (turn["text"], turn["link"])
        page = await editor.get(listed[0]["link"])
        assert "It is $999." in page.all("#turn-4 .review")[0]
        button = page.html.css_first("#turn-2 .review a").attributes["href"]
        saved = (await editor.client.get(button)).text
        assert (await viewer.get(button)).status == 403
        assert (await editor.get(button.replace("/2/", "/9/"))).status == 404

    made = (await asyncio.to_thread(Command, shop.folder, "turns", "case", listed[2]["turn"], "--json")).json
    assert (shop.folder / "evals" / f"{made['id']}.yaml").read_text() == saved
    assert (await asyncio.to_thread(Command, shop.folder, "eval", made["id"], "--reference")).code == 0
    assert (
        "exists" in (await asyncio.to_thread(Command, shop.folder, "turns", "case", listed[2]["turn"])).error
    )


def scrubbed(text):
    stand_ins = StandIns()
    stand_ins.person(Principal.customer("7", name="김민지"))
    stand_ins.learn([text])
    return stand_ins.replace(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("김민지입니다. 민지님께", "고객1입니다. 고객1님께"),
        ("010-1234-5678로, 01012345678이요", "010-0000-0001로, 010-0000-0001이요"),
        ("Call +44 20 7946 0958.", "Call 010-0000-0001."),
        ("메일은 a.b+c@mail.example입니다", "메일은 person1@example.com입니다"),
        ("900101-1234567 or 078-05-1120", "000-00-0001 or 000-00-0002"),
        ("card 4242-4242-4242-4242", "card 4000 0000 0000 0001"),
        ("1Z999AA10123456784, 송장 123456789012", "EX800000001, 송장 EX800000002"),
        ("주문번호 20270101-0000012 취소", "주문번호 90001 취소"),
        ("order 5512. Is 5512 late?", "order 90001. Is 90001 late?"),
        ("to 12 North Elm Ave, Apt 4B, Salem, OR 97301 please", "to 1 Example Street please"),
        ("서울시 강남구 테헤란로 152, 101동 1203호로 보내 주세요", "가상시 견본구 예시로 1로 보내 주세요"),
        ("My name is Tom Fictional. Tom!", "My name is Person1. Person1!"),
        ("My name is José García, call 07700 900123", "My name is Person1, call 010-0000-0001"),
        ("my name is sean o'brien and I need a tent", "my name is Person1 and I need a tent"),
        ("josé.g@mail.example, 010–1234–5678", "person1@example.com, 010-0000-0001"),
        ("1600 Long Ave NW\nSpringfield, IL 62704.", "1 Example Street."),
        ("exp 12/28 cvv 123", "exp 001 cvv 002"),
        ("받는 사람은 박서준입니다", "받는 사람은 고객2입니다"),
    ],
)
def test_details_are_replaced_by_their_shape(text, expected):
    assert scrubbed(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "7 tents under $1,299.00 by 2027-01-05",
        "검정으로 2개, 150000원 이하",
        "size 10 trail road shoes",
        "2 for the road",
    ],
)
def test_what_a_case_is_about_is_left_alone(text):
    assert scrubbed(text) == text
