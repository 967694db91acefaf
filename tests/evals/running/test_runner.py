from decimal import Decimal

from sqlalchemy import MetaData, select

from shopclerk import Shop
from shopclerk.connectors.connector import Connector
from shopclerk.core.settings.models import SpendingSettings, TokenPrice
from shopclerk.engine.model import Usage
from shopclerk.engine.spending.prices import ModelPrices
from shopclerk.evals.results.display import compare_reports
from shopclerk.evals.running.case_run import Answerers
from shopclerk.evals.running.meter import Budget
from shopclerk.evals.running.scratch import ScratchShops
from shopclerk.testing import Hold, ScriptedModel, fail, say
from tests.evals.helpers import run, suite_of
from tests.support.shop import ONE, stock_up, visit, write_shop

HELLO = "say: Hi, expect: {says: Hello}"
CANCEL = (
    "given: {customer: fictional-2, catalog: {product: cap, title: Moon Cap}, cart: cap, "
    "settings: {merchant: {storefront: here}}}, "
    "steps: [{say: Cancel it, reference: [{change_order: {id: '<#2001>', action: cancel, done: true}}]}, "
    "{press: Confirm}], expect: {proposals: {}, orders: {status: cancelled}, tickets: {}}"
)


def everything_in(shop):
    with shop.database.reading() as connection:
        (schema := MetaData()).reflect(connection)
        return {table.name: connection.execute(select(table)).all() for table in schema.sorted_tables}


def on(script):
    return Answerers(ScriptedModel(script))


async def test_cases_write_neither_to_the_shop_nor_to_each_other(stored_shop):
    await (await visit(stored_shop, ONE)).add("tent")
    before = everything_in(stored_shop)
    untouched = (
        "given: {customer: fictional-1}, say: Sun Cap, expect: {products: {include: Sun Cap}, cart: []}, "
        "reference: [{present_products: {picks: [{id: <Sun Cap>, reason: ''}], done: true}}]"
    )
    with ScratchShops(stored_shop) as scratch:
        report = await run(scratch, CANCEL, untouched, repeats=3)
    assert [one.problems for one in report.results] == [[], []]
    assert everything_in(stored_shop) == before


async def test_a_copy_has_no_platform_and_nowhere_to_send_anything(tmp_path):
    file = write_shop(tmp_path) / "shop.toml"
    file.write_text(file.read_text() + '[notify]\nwebhook_url = "http://127.0.0.1:9/hook"\n')
    mail = "notify: {email: {host: localhost, sender: a@mail.example}}"
    options = f"{{database_url: 'sqlite:///{tmp_path}/x', platform: {{name: medusa}}, {mail}}}"
    [case] = suite_of(f"say: Hi, given: {{settings: {options}}}").cases
    with Shop.open(tmp_path, connector=Connector(name="mine")) as shop, ScratchShops(shop) as scratch:
        stock_up(shop)
        await scratch.prepare(case)
        async with scratch.shop(case, "basic", "basic") as copy:
            settings = copy.settings
            assert not (copy.platform.connector.name or settings.database_url)
            assert settings.storefront_is_elsewhere
            assert not (settings.notify.webhook_url or settings.notify.email)


async def test_a_provider_error_is_no_pass_though_basic_mode_finds_the_product(small):
    report = await run(
        small, "say: Sun Cap, expect: {products: {include: cap}}", answerers=on([fail(400, "No")])
    )
    assert (report.results[0].status, report.ok) == ("error", False)
    assert any(line.voice == "card" for line in report.results[0].attempts[0].transcript)


async def test_a_refused_key_stops_the_run(small):
    report = await run(small, HELLO, HELLO, answerers=on([fail(401)]), concurrency=1)
    assert [one.status for one in report.results] == ["error", "skipped"]
    assert "refused this shop's key" in report.stopped


async def test_a_case_passes_only_if_every_attempt_does(small):
    script = [say("Hello"), say("Hello"), say("Hello"), say("Go away")]
    report = (await run(small, HELLO, HELLO, answerers=on(script), repeats=2, concurrency=1)).to_json()
    assert (report["passed"], report["pass_rate"], report["attempt_pass_rate"]) == (1, 0.5, 0.75)
    assert abs(Decimal(report["cost_per_solved_usd"]) - Decimal(report["cost_usd"]) / 3) < Decimal("0.0001")
    assert report["cache_rate"] > 0.5


async def test_cases_run_at_the_same_time(small):
    hold = Hold()

    def second(request):
        hold.release()
        return say("Hello")

    assert (await run(small, HELLO, HELLO, answerers=on([say("Hello").but(hold=hold), second]))).passed == 2


async def test_the_budget_stops_the_run_and_what_is_left_is_skipped(small):
    answerers = on(lambda request: say("Hello"))
    report = await run(
        small, HELLO, HELLO, HELLO, answerers=answerers, concurrency=1, budget=Budget(Decimal("0.001"))
    )
    assert [one.status for one in report.results] == ["passed", "skipped", "skipped"]
    assert (len(answerers.model.api.requests), report.ok) == (1, False)


def test_cached_tokens_are_priced_as_such_and_an_unknown_model_still_spends_the_budget():
    usage = Usage(1_000_000, 1_000_000, 1_000_000, 0)
    budget = Budget(Decimal(1), ModelPrices(SpendingSettings(prices={"mine": TokenPrice(input=1, output=3)})))
    assert budget.prices.known_cost("claude-sonnet-5-6", Usage(1000, 1000, 1000, 0)) == Decimal("0.0121")
    assert budget.prices.known_cost("mine", usage) == 5
    assert (budget.charge("unheard-of", usage), budget.is_spent) == (None, True)


async def test_earlier_turns_are_scripted_and_cost_nothing_whichever_model_is_tested(small):
    answerers = on([say("Hello")])
    report = await run(
        small, f"{HELLO}, given: {{earlier: {{say: Yo, reference: Good day}}}}", answerers=answerers
    )
    [request] = answerers.model.api.requests
    assert "Good day" in request.text
    assert (report.passed, report.results[0].attempts[0].rounds) == (1, 1)


async def test_a_comparison_counts_changes_and_leaves_errors_out(small):
    good, bad = say("Hello"), say("No")
    a, b = [
        (await run(small, *[HELLO] * 5, answerers=on(script), concurrency=1)).to_json()
        for script in ([bad, bad, good, good, good], [good, good, bad, good, fail(400)])
    ]
    found = compare_reports(a, b)
    assert [case["change"] for case in found["cases"]] == ["better", "better", "worse", "same", "unknown"]
    assert found["p_value"] == 1
    for side, status in ((a, "failed"), (b, "passed")):
        side["cases"] = [{"suite": "s", "id": number, "status": status} for number in range(6)]
    assert compare_reports(a, b)["p_value"] == 2 / 64


async def test_given_tickets_reach_the_merchant_agent_and_count_as_no_change(small):
    case = (
        "agent: merchant, given: {tickets: [The zip broke., Where is my invoice?]}, say: Complaints, "
        "expect: {says: [zip, invoice]}, "
        "reference: [{read_feedback: {source: tickets}}, 'They ask about a <<zip>> and an <<invoice>>.']"
    )
    [result] = (await run(small, case)).results
    assert (result.status, result.problems) == ("passed", [])
