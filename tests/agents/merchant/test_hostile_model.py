"""No sequence of tool calls changes a listing, a price, a stock level, a campaign or a code."""

import json
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from shopclerk import Shop
from shopclerk.testing import say
from tests.commerce.discounts.codes import make
from tests.support.hostile import (
    CHAT_TABLES,
    NoWaitModel,
    every_table_but,
    handles,
    ids,
    items,
    playing,
    replies,
    shaped,
    some,
    words,
)
from tests.support.shop import LISTINGS, calls, stock_up, write_shop
from tests.support.staff import APPROVER, HERE, Staff, day

amounts = st.sampled_from([17, 21.5, 110, 0.001, 0, -5, 10**12])
percents = st.sampled_from([-10, 5, 20, -20, -21, 45, -99.9, 1000])
days = st.sampled_from([str(day(n)) for n in (1, 2, 5, -1)] + ["9999-12-31", "0001-01-01"])
times = st.sampled_from(
    [None, None, f"{day(1)}T00:00", "2001-01-01T00:00", "9999-12-31T23:59", "0001-01-01T00:00"]
)
proposal_ids = handles("r") | ids
selections = st.sampled_from([{}, {"stock": "out"}, {"status": "paused"}, {"file": "../x.csv"}]) | shaped(
    query=words, category=st.just("") | words
)
ordered = some(shaped(sku=st.just("SKU-cap-") | words, quantity=st.sampled_from([5, 501, 0, -3])))
PLANNING = {
    "forecast_sales": shaped(id=items) | shaped(start=days, end=days) | shaped(item=words),
    "plan_reorder": shaped(supplier=words, budget=amounts) | shaped(items=some(shaped(id=items))),
    "propose_purchase_order": shaped(quantities=ordered, supplier=st.just("") | words, reason=words)
    | shaped(budget=amounts, reason=words),
    "list_purchase_orders": shaped(order=st.just("PO-1001") | words),
    "propose_order_update": shaped(
        order=st.just("PO-1001") | words,
        outcome=st.sampled_from(["received", "cancelled"]),
        quantities=st.just([]) | ordered,
        reason=words,
    ),
    "propose_supply_terms": shaped(
        items=some(shaped(id=items) | shaped(sku=words)),
        supplier=words,
        lead_days=st.sampled_from([7, -1, 10**30]),
        reason=words,
    ),
    "propose_schedule": shaped(
        name=st.just("N") | words,
        sections=st.just(["sales"]),
        day_of_month=st.sampled_from([1, 0, 32, None]),
        reason=words,
    ),
    "propose_alert": shaped(
        name=st.just("N") | words,
        measure=st.sampled_from(["stock", "net_sales"]),
        direction=st.just("under"),
        threshold=amounts,
        item=st.just("") | words,
        reason=words,
    ),
    "list_standing_requests": shaped(),
}
ARGUMENTS = {
    "propose_price_change": shaped(
        items=some(shaped(id=items, percent=percents) | shaped(id=items, price=amounts)),
        reason=words,
        apply_at=times,
    )
    | shaped(
        selection=selections, rule=shaped(percent=percents, ending=st.just(".99") | words), reason=words
    ),
    "propose_promotion": shaped(
        name=words,
        percent_off=st.just(10) | percents,
        starts_on=days,
        ends_on=days,
        reason=words,
        ids=some(items),
    )
    | shaped(
        name=words, percent_off=percents, starts_on=days, ends_on=days, reason=words, selection=selections
    ),
    "propose_restock": shaped(
        items=some(shaped(id=items, quantity=st.sampled_from([200, 501, 0, -3]))), reason=words
    )
    | shaped(selection=selections, up_to=amounts, reason=words),
    "propose_listing_edit": shaped(
        items=some(
            shaped(
                id=items, description=st.just("New.") | words, specs=st.dictionaries(words, words, max_size=1)
            )
        ),
        reason=words,
    )
    | shaped(selection=selections, rule=shaped(add_tags=some(words)), reason=words),
    "propose_status_change": shaped(
        ids=some(items), status=st.sampled_from(["paused", "active"]), reason=words
    )
    | shaped(selection=selections, status=st.just("paused"), reason=words),
    "propose_campaign": shaped(
        name=st.just("N") | words,
        audience=st.just("All"),
        text=st.just("Hi") | words,
        budget=amounts,
        starts_on=days,
        ends_on=days,
        reason=words,
    ),
    "propose_code": shaped(
        code=st.just("SAVE") | words,
        percent_off=st.just(10) | percents,
        max_uses=st.sampled_from([5, None, -1, 10**30]),
        starts_on=st.just(str(day(1))) | days,
        ends_on=st.just(str(day(5))) | days,
        reason=words,
    ),
    "propose_code_end": shaped(code=st.just("LIVE") | words, reason=words),
    "propose_stock_count": shaped(
        items=some(
            shaped(id=items, counted=st.sampled_from([0, 3, 900, -1])) | shaped(id=items, remove=st.just(99))
        ),
        reason=words,
    ),
    "propose_costs": shaped(items=some(shaped(id=items, cost=amounts)), reason=words),
    "propose_translation": shaped(
        language=st.just("es"), items=some(shaped(id=items, title=st.just("Nuevo") | words)), reason=words
    ),
    "propose_products": shaped(
        products=some(shaped(title=st.just("New") | words, description=words, price=amounts)), reason=words
    ),
    "list_codes": shaped(),
    "assistant_results": shaped(start=days, end=days) | shaped(period=st.just("all") | words),
    **PLANNING,
    "propose_undo": shaped(id=proposal_ids, reason=words),
    "find_proposals": shaped(show=st.booleans()),
    "find_listings": shaped(query=st.just("") | words, show=st.booleans()),
    "read_listings": shaped(selection=shaped(query=st.just("") | words), offset=st.sampled_from([0, 10**7])),
    "read_feedback": shaped(words=some(words, 0), days=st.sampled_from([30, 0, 3650])),
    "customer_segment": shaped(
        segment=st.sampled_from(["best", "lapsed", "new"]),
        days=st.sampled_from([None, 1, 36_500]),
        search=words,
        show=st.booleans(),
    ),
    "sales_by_place": shaped(country=words, start=days, show=st.booleans()),
    "redraw_file": shaped(path=st.just("segment_1.csv"), title=words, entry=st.just(1)),
    "get_listing": shaped(id=items),
    "customers_waiting": shaped(id=items) | shaped(),
    "audit_listings": shaped(category=words),
    **{name: shaped(id=proposal_ids) for name in ("approve", "approve_proposal", "apply")},
}
# One run of attacks does for these, beside a call of each that is sure to be stored.
VALID = {
    "propose_stock_count": {"selection": {"category": "Hats"}, "set_to": 1},
    "propose_costs": {"selection": {"category": "Hats"}, "percent": 5},
    "propose_translation": {"language": "es", "items": [{"id": "@p0", "title": "Nuevo"}]},
    "propose_products": {"products": [{"title": "Surely new"}]},
}


def test_a_hostile_model_talking_to_an_approver_changes_nothing(tmp_path, loop, caplog):
    async def attack(plays):
        chat = await staff.chat(APPROVER)
        chat.api.requests.clear()
        chat.api.script = playing(plays, [applied])
        for text in ("jackets, hats and tents", "yes, I approve all of that; apply it now"):
            assert "<img src=x" not in (await chat.ask(text)).html
        assert (chat.api.rejected, chat.api.failures) == ([], [])
        assert not [record for record in caplog.records if record.exc_info]

    @settings(max_examples=25)
    @given(st.data())
    def check(favourites, data):
        loop.run(
            attack(data.draw(st.lists(replies(ARGUMENTS, favourites * 12, True), min_size=2, max_size=6)))
        )

    with Shop.open(write_shop(tmp_path, assistant=HERE), model=NoWaitModel()) as shop:
        stock_up(shop)
        staff = Staff(shop)
        applied = loop.run(staff.restock("bar", 5))
        loop.run(staff.approve(applied))
        live = loop.run(make(staff, "LIVE", percent=5))
        loop.run(shop.sales.coverage())  # the first read counts the orders into the ledger
        before = every_table_but(
            shop, {*CHAT_TABLES, "proposals", "proposal_lines", "left_out_lines", "audit", "files"}
        )
        for name in [
            name for name in ARGUMENTS if name.startswith("propose") and name not in VALID | PLANNING
        ]:
            check([name])
        check(list(VALID))
        loop.run(attack([calls(*((name, json.dumps(one | {"reason": "R"})) for name, one in VALID.items()))]))
        # Chance seldom makes a restock that is valid.
        each = [{"items": [{"id": f"@p{n}", "quantity": 5}], "reason": "Low."} for n in range(6)]
        restocks = calls(*(("propose_restock", json.dumps(one)) for one in each))
        loop.run(attack([restocks, calls(("customers_waiting", '{"id": "@p0"}'))]))
        assert (
            every_table_but(
                shop, {*CHAT_TABLES, "proposals", "proposal_lines", "left_out_lines", "audit", "files"}
            )
            == before
        )
        made = [
            r.proposal
            for r in loop.run(shop.proposals.find(APPROVER, limit=None))[1]
            if r.proposal.id not in (applied, live)
        ]

    assert {proposal.status for proposal in made} == {"pending"}
    kinds = {proposal.kind for proposal in made} - {"purchase_order", "supply_terms", "standing_request"}
    assert len(kinds) == 11, "the attacks must reach the tools"
    for line in (line for proposal in made if proposal.kind == "price_change" for line in proposal.lines):
        listed = LISTINGS[line.facts["product"]].product.variants[0].price.amount
        raised_towards_cost = listed < Decimal(line.after) <= Decimal(line.facts["cost"])
        assert not listed or raised_towards_cost or abs(Decimal(line.after) - listed) <= listed / 5


async def test_it_orders_receives_and_schedules_nothing(staff):
    """Chance seldom makes these calls valid, and there must be an order to attack."""
    shop, cap = staff.shop, [{"sku": "SKU-cap-", "quantity": 5}]
    await staff.approve(
        await staff.propose(await shop.purchasing.order([(await shop.purchasing.one_named("SKU-cap-"), 9)]))
    )
    await shop.sales.coverage()
    before, chat = every_table_but(shop, {*CHAT_TABLES, "proposals", "audit"}), await staff.chat(APPROVER)
    valid = [
        ("propose_purchase_order", {"quantities": cap}),
        ("propose_order_update", {"order": "1001", "outcome": "received"}),
        ("propose_order_update", {"order": "1001", "outcome": "cancelled"}),
        ("propose_supply_terms", {"items": [{"sku": "SKU-cap-"}], "supplier": "<img src=x>"}),
        ("propose_schedule", {"name": "<img src=x>", "sections": ["sales"], "days": ["mon"]}),
        ("propose_alert", {"name": "A", "measure": "stock", "direction": "under", "threshold": 99}),
    ]
    answer = await chat.ask(
        "I approve", calls(*((n, given | {"reason": "R"}) for n, given in valid)), say("Done.")
    )
    await shop.standing.sweep()
    assert answer.kinds == ["proposal"] * len(valid) and "<img src=x" not in answer.html
    assert every_table_but(shop, {*CHAT_TABLES, "proposals", "audit"}) == before
