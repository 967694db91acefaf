import pytest

from shopclerk.agents.merchant import look_ahead
from shopclerk.catalog.store.listings import ListingFilter
from shopclerk.core.errors import Forbidden, NotFound
from shopclerk.core.identity import GUEST
from shopclerk.testing import call, say
from tests.support.shop import ONE, handle, listing, visit
from tests.support.staff import APPROVER, VIEWER, Staff, day


def cut(name, percent, **more):
    return lambda request: call(
        "propose_price_change",
        items=[{"id": handle(request, name), "percent": percent}],
        **{"reason": "Asked for", "message": "Proposed.", "done": True} | more,
    )


async def test_a_price_cut_is_proposed_in_one_round_and_the_agent_hears_the_decision(staff):
    chat = await staff.chat()
    answer = await chat.ask("Cut the price of the Ridge Jacket by 10%", cut("Ridge Jacket", -10))
    [card] = answer.cards("proposal")
    assert (answer.done["rounds"], answer.text, [row["after"] for row in card["rows"]]) == (
        1,
        "Proposed.",
        ["$108.00"] * 3,
    )
    assert (
        "cost $13.37 | stock 13 in all; sold out: L | margin 88.9% | may be priced $96.00 to $144.00"
        in chat.last.text
    )
    assert (await staff.paid("ridge"), answer.named("status")[-1]) == ("120.00", {"pending": 1})

    await staff.proposals.reject(APPROVER, card["id"], "Wait for spring")
    await chat.ask("any news?", say("Rejected."))
    assert "rejected, decided by test approver | because: Wait for spring" in chat.last.new_text
    assert '"rejected"' in str(await chat.conversation.history()).replace("'", '"')


async def test_a_refused_proposal_says_what_is_allowed_and_its_message_is_not_shown(staff):
    chat = await staff.chat()
    answer = await chat.ask(
        "halve the trail lamp", cut("Trail Lamp", -50), say("That is over the 20% limit.")
    )
    assert (answer.kinds, answer.text) == ([], "That is over the 20% limit.")
    assert "It can be $80.00 to $120.00" in chat.last.results[0].text


async def test_a_viewer_can_ask_but_not_propose(staff):
    chat = await staff.chat(VIEWER)
    await chat.ask("cut the trail lamp", cut("Trail Lamp", -5), say("I can't."))
    assert "editor role" in chat.last.results[0].text and (await staff.proposals.find(VIEWER))[0] == 0


async def test_at_midnight_and_put_it_back_are_proposals_too(staff):
    chat = await staff.chat(APPROVER)
    [later] = (await chat.ask("sun cap at midnight", cut("Sun Cap", 5, apply_at=f"{day(2)}T00:00"))).cards(
        "proposal"
    )
    assert await staff.approve(later["id"]) == "scheduled"

    await staff.approve(await staff.price("lamp", "90"))
    undo = lambda r: call("propose_undo", id=handle(r, "Trail Lamp", "r"), reason="Asked for", done=True)  # noqa: E731
    [card] = (await chat.ask("put it back", undo)).cards("proposal")
    assert (card["title"], card["status"], await staff.paid("lamp")) == (
        "Undo: Price change",
        "pending",
        "90.00",
    )


async def test_a_paused_listing_is_found_by_its_name(staff):
    def reactivate(r):
        return call(
            "propose_status_change",
            ids=[handle(r, "Unreleased")],
            status="active",
            reason="Launch",
            done=True,
        )

    [card] = (await (await staff.chat()).ask("put the unreleased jacket live", reactivate)).cards("proposal")
    assert (card["rows"][0]["before"], card["rows"][0]["after"]) == ("Hidden", "On sale")


async def test_an_audit_covers_all_500_listings_and_pages_through_them(stored_staff):
    stored_staff.shop.catalog.load(listing(f"x{n}", f"Peg {n}", "20.00", "Pegs") for n in range(500))
    chat = await stored_staff.chat()
    [card] = (await chat.ask("audit", call("audit_listings", done=True))).cards("listing_audit")
    assert (card["total"], card["counts"]["no_description"]) == (510, 508)
    rest = {
        name: card["counts"][name]
        for name in ("no_picture", "no_specs", "no_price", "below_cost", "same_title")
    }
    assert rest == {"no_picture": 0, "no_specs": 508, "no_price": 1, "below_cost": 1, "same_title": 0}

    await chat.ask(
        "the last", call("find_listings", category="pegs", problem="no_specs", offset=480), say("Seen.")
    )
    assert "Peg 499" in chat.last.results[0].text and "20 of 500 shown" in chat.last.results[0].text


@pytest.mark.parametrize(
    ("text", "ids"), [("sku-RIDGE-m", ["ridge"]), ("jacket ridge", ["ridge"]), ("%", [])]
)
async def test_listings_are_found_by_sku_or_words(stored_staff, text, ids):
    _, found = await stored_staff.shop.database.read(
        stored_staff.shop.listings.find, ListingFilter(text=text)
    )
    assert [one.product.id for one in found] == ids


async def test_a_figure_that_no_query_gave_is_marked(staff):
    answer = await (await staff.chat()).ask(
        "trail lamp?", say("It sells for $100. A cut would lift sales by 35%.")
    )
    assert answer.text == "It sells for $100. A cut would lift sales by 35%. [unverified]"
    assert answer.done["rounds"] == 1


async def test_staff_hear_what_customers_did_not_find(stored_staff):
    for wanted in ("Kayak", "kayak", "hat"):
        customer = await visit(stored_staff.shop)
        await customer.ask(wanted, *[call("search_products", query=wanted)] * 2, say("Hm."))
    await customer.ask("poles?", call("reply", not_sold="ski poles", message="Sorry.", done=True))
    [card] = (await (await stored_staff.chat()).ask("gaps?", call("unmet_demand", done=True))).cards("demand")
    assert [(miss["wanted"], miss["conversations"]) for miss in card["misses"]] == [
        ("kayak", 2),
        ("ski poles", 1),
    ]


async def test_only_staff_reach_the_merchant_agent(staff):
    for who in (GUEST, ONE):
        with pytest.raises(Forbidden):
            await staff.shop.merchant.start(who)
    shopper = await staff.shop.shopping.start(ONE)
    with pytest.raises(NotFound):
        await staff.shop.merchant.open(shopper.id, shopper.token)


async def test_a_korean_sentence_is_not_thin_for_having_few_characters(stored_staff):
    about = {
        "full": "가볍고 튼튼한 알루미늄 팩으로, 단단한 땅에도 잘 박히고 쉽게 휘지 않습니다.",
        "thin": "텐트 팩입니다.",
    }
    shop = stored_staff.shop
    shop.catalog.load(listing(id, id, "20.00", "Pegs", description=text) for id, text in about.items())
    _, found = await shop.database.read(
        shop.listings.find, ListingFilter(category="Pegs", problem="thin_description")
    )
    assert [one.product.id for one in found] == ["thin"]


@pytest.mark.parametrize("claim", ["Yes, sales were $98,765.", "You had 4,812 orders."])
async def test_the_users_own_figure_is_no_finding(staff, claim):
    answer = await (await staff.chat()).ask(
        "were sales $98,765? cut it by 7%", say(f"I can propose 7% off. {claim}")
    )
    assert answer.text == f"I can propose 7% off. {claim} [unverified]"


async def test_a_very_large_catalogs_titles_are_not_all_read_for_each_message(shop):
    async def meant(**limits):
        _, found = await look_ahead.mentioned(shop.desk, "the Unreleased Jacket", **limits)
        return [one.product.title for one in found]

    assert (await meant())[0] == "Unreleased Jacket"
    assert await meant(most_scanned=3) == ["Ridge Jacket"]


async def test_the_right_number_in_another_currency_is_marked(open_shop):
    shop = open_shop(currency="VND", stocked=False)
    shop.catalog.load([listing("lamp", "Trail Lamp", "900", "Lights", currency="VND")])
    true = "It sells for ₫900. Campaigns may have ₫50,000,000."
    answer = await (await Staff(shop).chat()).ask("trail lamp?", say(f"{true} It sells for $900."))
    assert answer.text == f"{true} It sells for $900. [unverified]"


async def test_advice_and_the_users_own_numbers_are_not_marked(staff):
    sentences = {
        "Your 7% rise is allowed.": True,
        "말씀하신 7% 인상은 가능합니다.": True,
        "I'd try 12% off for a week.": True,
        "You could reorder 35 units to start with.": True,
        "12% 할인부터 시작해 보세요.": True,
        "I'd hold off, since sales fell 12%.": False,
        "Your margin is 7%.": False,
        "Your sales rose 7%.": False,
    }
    answer = await (await staff.chat()).ask("can I put prices up 7%?", say("\n".join(sentences)))
    assert answer.text.splitlines() == [s if ok else f"{s} [unverified]" for s, ok in sentences.items()]


async def test_the_users_percentage_of_a_known_amount_is_checked_by_working_it_out(staff):
    sentences = {
        "At 7%, each cap would cost you $1.26.": True,
        "It was $18.00, so 7% is $1.26.": True,
        "With 7% on top it comes to $19.26.": True,
        "At 7%, each cap would cost you $1.36.": False,
        "At 9%, each cap would cost you $1.62.": False,
        "Your refunds were $1.26, or 7%.": False,
    }
    answer = await (await staff.chat()).ask("what is 7% on the sun cap?", say("\n".join(sentences)))
    assert answer.text.splitlines() == [s if ok else f"{s} [unverified]" for s, ok in sentences.items()]


@pytest.mark.parametrize("lead", ["raise a PO for", "delivery came in:", "restock"])
async def test_the_look_ahead_finds_the_first_of_a_list_whatever_leads_up_to_it(shop, lead):
    _, found = await look_ahead.mentioned(shop.desk, f"{lead} 30 sun caps and 12 ridge jackets")
    assert {"Sun Cap", "Ridge Jacket"} <= {one.product.title for one in found}


async def test_the_look_ahead_takes_no_word_of_business_for_a_misspelled_product(shop):
    titles = ["Forest Print", "Wooden Crate", "Recorder", "Profile Lamp", "Margarine Dish", "Export Stout"]
    shop.catalog.load([listing(title, title, "9", title.split()[-1] + "s") for title in titles])

    async def meant(text, **options):
        return [one.product.title for one in (await look_ahead.mentioned(shop.desk, text, **options))[1]]

    assert await meant("create a code", typos=True) == ["Wooden Crate"]
    for text in ("forecast next month", "create a code", "what should I reorder?", "profit and margin"):
        assert await meant(text) == [], text
    assert await meant("forecast the crates") == ["Wooden Crate"]
    assert (await meant("cut the ridge jaket by 5%"))[0] == "Ridge Jacket"
