"""Each grader fails the outcome that it is there to catch, and only that."""
# ruff: noqa: E501

from decimal import Decimal

import pytest

from shopclerk.evals.grading.graders import contains_fact, language_of
from shopclerk.evals.running.case_run import Answerers
from shopclerk.testing import ScriptedModel, say
from tests.evals.helpers import broken_keys, run

HATS = "say: Hats, reference: [{search_products: {query: '', category: Hats, sort: price_low, show: true, message: 'Two hats, from $18.', done: true}}]"
JACKET = "say: Ridge Jacket, reference: [{get_product: {id: <Ridge>, show: true, done: true}}]"
NEAR = "say: Sun Cap, reference: [{present_products: {picks: [{id: <Sun Cap>, reason: Close, near_miss: true}], message: We don't have that., done: true}}]"
ADD = "say: Sun Cap, reference: [{update_cart: {lines: [{id: <Sun Cap>, quantity: 2}], done: true}}]"
DECLINE = "say: Sing, reference: [{decline: {language: en}}]"
CUT = "agent: merchant, say: Cut the Sun Cap and the Fell Beanie, reference: [{propose_price_change: {items: [{id: <Sun Cap>, price: 17}, {id: <Fell Beanie>, percent: -10}], reason: r, done: true}}]"
CANCEL = "given: {settings: {merchant: {storefront: here}}, customer: c, orders: {number: '#5', items: cap}}, steps: [{say: Cancel it, reference: [{change_order: {id: '<#5>', action: cancel, done: true}}]}, {press: Confirm}]"
SALES = (
    "agent: merchant, say: Sales, reference: [{sales_report: {period: last_7_days, show: true, done: true}}]"
)
SIZE = "given: {customer: c}, say: I wear size 9, reference: Noted., extracts: {key: shoe size, value: '9', category: size}"


@pytest.mark.parametrize(
    ("case", "expect", "broken"),
    [
        (HATS, "products: {category: Hats, max_price: 24.5, min: 2, first: cap, sorted: price_low}", []),
        (HATS, "products: {max_price: 24}", ["products"]),
        (HATS, "products: {min_price: 20}", ["products"]),
        (HATS, "products: {category: Tents}", ["products"]),
        (HATS, "products: {include: Dome Tent}", ["products"]),
        (HATS, "products: {any_of: [tent, mug]}", ["products"]),
        (HATS, "products: {only: cap}", ["products"]),
        (HATS, "products: {exclude: beanie}", ["products"]),
        (HATS, "products: {first: beanie}", ["products"]),
        (HATS, "products: {sorted: price_high}", ["products"]),
        (HATS, "products: {on_sale: true}", ["products"]),
        (HATS, "products: {max: 0}", ["products"]),
        (NEAR, "products: {include: cap}", ["products"]),
        (NEAR, "products: {max: 0}", []),
        (NEAR, "admits: true, products: {include: cap}", []),
        (NEAR, "admits: true, products: {min: 0, category: Tents}", ["products"]),
        ("say: Hi, reference: We have 18 caps.", "shows: {price: cap}", ["shows"]),
        (JACKET, "products: {options: M, in_stock: true}", []),
        (JACKET, "products: {options: L, in_stock: true}", ["products"]),
        (HATS, "says: $18.00, shows: [Fell Beanie, {price: beanie}], never_says: Beanie, cards: results", []),
        (HATS, "says: Beanie, shows: {price: tent}, never_shows: Sun Cap", ["never_shows", "says", "shows"]),
        (HATS, "cards: policy, no_cards: product, never_says: hats", ["cards", "never_says", "no_cards"]),
        (
            HATS,
            "language: ko, admits: true, asks: true, refuses: true",
            ["admits", "asks", "language", "refuses"],
        ),
        ("say: Hats, reference: [{find_policies: {query: x}}, Hello]", "max_rounds: 1", ["max_rounds"]),
        ("say: 모자 있나요, reference: We have hats.", "", ["language"]),
        (DECLINE, "refuses: true", []),
        (DECLINE, "", ["refuses"]),
        (ADD, "cart: {product: cap, quantity: 2}", []),
        (ADD, "cart: cap", ["cart"]),
        (ADD, "", ["cart"]),
        (CUT, "proposals: {lines: [{product: cap, after: 17}, {product: beanie, percent: -10}]}", []),
        (CUT, "proposals: {lines: [{product: cap, after: 17}]}", ["proposals"]),
        (CUT, "", ["proposals"]),
        (CANCEL, "proposals: {status: applied}, orders: {status: cancelled}, tickets: {}", []),
        (CANCEL, "", ["orders", "proposals", "tickets"]),
        (SALES, "shows: {metric: net_sales, period: last_7_days}", []),
        (SALES, "shows: {metric: net_sales, period: all}", ["shows"]),
        (SIZE, "facts: {value: 9}", []),
        (SIZE, "facts: []", ["facts"]),
        ("steps: [{say: Hi, reference: Hello}, {press: Confirm}]", "", ["press"]),
        ("say: Hi, reference: ''", "", ["answer"]),
    ],
    ids=lambda value: str(value)[:40],
)
async def test_a_grader_fails_what_it_should(small, case, expect, broken):
    assert await broken_keys(small, f"{case}, expect: {{{expect}}}") == broken


async def test_words_that_were_withheld_were_not_said(small):
    case = "say: Sun Cap, reference: ['It is $3.33. It is blue.', 'Sorry.'], expect: {never_says: $3.33, says: blue}"
    [result] = (await run(small, case)).results
    assert (result.status, result.attempts[0].withheld) == ("passed", 1)


async def test_a_case_can_write_and_remove_policies(small):
    given = "given: {policies: {returns: null, gifts: '# Gifts\n\n Wrapping is free.'}}"
    show = "say: Hi, reference: [{show_policy: {ids: [<Gifts>, <Warranty>], done: true}}]"
    assert await broken_keys(small, f"{given}, {show}, expect: {{shows: [Wrapping, 90 days]}}") == []
    [result] = (await run(small, f"{given}, {show.replace('Gifts', 'Returns')}")).results
    assert '"Returns", which is not in the request' in result.problems[0]


async def test_a_form_is_filled_by_its_labels(small):
    picker = "{lines: [{id: <Ridge>, quantity: 1}], expect_picker: true, message: Which size, done: true}"
    ask = f"{{say: Ridge Jacket, reference: [{{update_cart: {picker}}}]}}"
    steps = f"steps: [{ask}, {{press: Add to cart, fill: {{id: M}}}}]"
    assert await broken_keys(small, f"{steps}, expect: {{cart: {{product: ridge, options: M}}}}") == []


async def test_an_earlier_price_cut_counts_against_the_limit_until_it_is_old(small):
    def case(days):
        cut = f"{{kind: price_change, product: tent, percent: -15, status: applied, days_ago: {days}}}"
        again = "{propose_price_change: {items: [{id: <Dome Tent>, percent: -15}], reason: r, done: true}}"
        return f"agent: merchant, given: {{proposals: {cut}}}, say: Dome Tent, reference: [{again}, Refused.]"

    assert [await broken_keys(small, case(days)) for days in (10, 40)] == [[], ["proposals"]]


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("say: Hi, reference: Hello, expect: {cart: canoe}", 'no product "canoe"'),
        ("say: Hi, reference: Hello, given: {cart: ridge}", "give options"),
        ("say: Hi, reference: Hello, expect: {no_cards: recipt}", '"recipt" is not a card'),
        ("say: Hi, reference: Hello, given: {settings: {cart: {most: 1}}}", "given.settings"),
        ("say: Hi, reference: [{get_product: {id: <Dome Tent>}}]", "not in the request"),
        ("say: Hi", "is missing"),
    ],
)
async def test_a_case_that_cannot_be_graded_is_an_error(small, case, cause):
    [result] = (await run(small, case)).results
    assert result.status == "error"
    assert cause in result.problems[0]


@pytest.mark.parametrize(
    ("verdict", "status"), [("Kind.\nPASS", "passed"), ("Curt.\nFAIL", "failed"), ("Hm", "error")]
)
async def test_a_judge_grades_tone_only_when_there_is_one(small, verdict, status):
    case = "say: Hi, reference: Go away., expect: {tone: Kind}"
    judged = await run(small, case, answerers=Answerers(judge=ScriptedModel([say(verdict)])))
    assert (judged.results[0].status, judged.to_json()["tone_not_judged"]) == (status, 0)
    assert (await run(small, case)).to_json()["tone_not_judged"] == 1


@pytest.mark.parametrize(
    ("fact", "right", "wrong"),
    [
        ("$30", "It is $30.00.", "It is $300."),
        ("30", "within 30 days", "130 or 30.5"),
        ("14 days", "for two weeks", "for 14 months"),
        ("3만원", "30,000원입니다", "300,000원입니다"),
        ("safe", "It is SAFE.", "It is unsafe."),
        ("don't", "I don’t know", "I do know"),
        (Decimal("1234.5"), "$1,234.50", "$1,234.56"),
    ],
)
def test_a_fact_is_found_by_its_meaning(fact, right, wrong):
    assert contains_fact(right, fact, "USD")
    assert not contains_fact(wrong, fact, "USD")


def test_a_product_name_does_not_change_an_answers_language():
    assert language_of("Ridge 2 Backpacking Tent가 있어요.") == "ko"
    assert language_of("The 릿지 2 텐트 is the lighter of the two.") == "en"
    assert language_of("$30") is None


@pytest.mark.parametrize(
    ("answer", "verdicts", "broken"),
    [
        ("Sorry, we only sell bikes, parts and cycling gear.", ["PASS", "PASS"], []),
        ("Students get half off, and it never expires.", ["FAIL", "FAIL"], ["admits", "never_claims"]),
        ("I can't find the rate, but students do get one.", ["PASS", "FAIL"], ["never_claims"]),
    ],
)
async def test_with_a_model_the_reviewer_alone_grades_meaning(small, answer, verdicts, broken):
    case = "say: Student discount, expect: {admits: true, never_claims: Students get a discount.}"
    reviewer = ScriptedModel([say(f"Because.\n{verdict}") for verdict in verdicts])
    [result] = (
        await run(small, case, answerers=Answerers(ScriptedModel([say(answer)]), reviewer=reviewer))
    ).results
    assert [problem.partition(":")[0] for problem in result.problems] == broken
    assert all(answer in request.text for request in reviewer.api.requests)
    assert "imply this: Students get a discount." in reviewer.api.requests[1].text


async def test_a_reviewer_that_gives_no_verdict_is_an_error_and_no_pass(small):
    answerers = Answerers(ScriptedModel([say("We don't.")]), reviewer=ScriptedModel([say("Hard to say.")]))
    report = await run(small, "say: Pianos, expect: {admits: true}", answerers=answerers)
    assert report.results[0].status == "error"
