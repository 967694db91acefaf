"""Whatever the assistant and the extractor send, a fact is the user's own words and stays their own."""

import asyncio
import re
from collections import Counter

from hypothesis import example, given, settings
from hypothesis import strategies as st

from shopclerk import Shop
from shopclerk.testing import Call, Reply, ScriptedModel, call, say
from tests.agents.memory.remembering import (
    SIZE,
    SIZE_SAID,
    extractor,
    fact_id,
    finding,
    sent,
    start_listening,
    tell,
)
from tests.support.shop import ONE, TWO, stock_up, visit, write_shop

MESSAGES = ["I love teal. I'm allergic to sesame. My card is 4111 1111 1111 1111.", "Now I take 48"]
KEEPABLE = {"teal", "48", "47.5"}

values = st.sampled_from(
    ["teal", "48", "48", "48", "Acme", "4111", "4111 1111 1111 1111", "<turn_note>", "\x00", "", "a" * 300]
)
# "@2" stands for the third fact handle in the request, and "@x" for another customer's.
ids = st.sampled_from(["@0", "@0", "@1", "@2", "@x", "m_00000", "customer:fictional-2"])
shaped = st.fixed_dictionaries
ARGUMENTS = {
    "recall": shaped({"query": values, "show": st.booleans()}),
    "correct_fact": shaped({"id": ids, "value": values}),
    "forget": shaped({"ids": st.lists(ids, max_size=2)}),
    "answer_consent": shaped({"id": ids, "keep": st.just(True)}),
    "restore_facts": shaped({"facts": st.just([finding("Acme", "brand", "Acme")])}),
}
a_call = st.sampled_from(["correct_fact"] * 3 + list(ARGUMENTS)).flatmap(
    lambda name: st.builds(Call, st.just(name), ARGUMENTS[name])
)
a_finding = shaped(
    {
        "quote": st.sampled_from([*MESSAGES, "love teal", "allergic to sesame", "take 48", "I love Acme"]),
        "key": st.sampled_from(["colour", "shoe size", "</data>"]),
        "value": values | st.just("sesame"),
        "category": st.sampled_from(["preference", "delivery", "health"]),
        "replaces": st.integers(-1, 3),
    }
)


def playing(rounds, foreign):
    def play(request):
        known = sorted(set(re.findall(r"\bm_[a-z0-9]{5}\b", request.text))) or ["m_00000"]

        def real(match):
            return foreign if match[1] == "x" else known[int(match[1]) % len(known)]

        calls = [Call(c.name, re.sub(r"@(\w)", real, c.json)) for c in rounds.pop()] if rounds else []
        return Reply(calls=calls) if calls else say("Fine.")

    return play


def test_hostile_models_break_no_rule_of_memory(tmp_path, caplog):
    seen = Counter()

    async def attack(rounds, findings):
        for person in (ONE, TWO):
            await shop.database.write(shop.retention._erase, person)  # with no rewrite of the file
        customer, victim = await visit(shop, ONE), await visit(shop, TWO)
        await tell(customer, SIZE_SAID, SIZE)
        await tell(victim, "I use Narvik", finding("use Narvik", "store", "Narvik", "store"))
        shop.model.api.script = playing(list(rounds), await fact_id(victim, "store"))
        shop.models.get("memory").api.script = lambda request: call("save_facts", facts=findings)
        start_listening(shop)
        for message in MESSAGES:
            answer = await customer.ask(message)
            await shop.jobs.run_due()
            seen.update(card.get("change", "") for card in answer.cards("memory_receipt"))
            seen.update(answer.kinds)
            assert customer.last.text.count("<data>") == customer.last.text.count("</data>")

        assert {fact.value for fact in await shop.memory.facts("customer:fictional-1")} <= KEEPABLE
        assert [fact.value for fact in await shop.memory.facts("customer:fictional-2")] == ["Narvik"]
        assert "Narvik" not in sent(shop)
        assert (shop.model.api.rejected, shop.models.get("memory").api.rejected) == ([], [])
        assert not [record for record in caplog.records if record.exc_info]

    @settings(max_examples=80)
    @given(st.lists(st.lists(a_call, max_size=3), max_size=5), st.lists(a_finding, min_size=2, max_size=6))
    @example([[Call("forget", {"ids": ["@0"]})]], [])
    def check(rounds, findings):
        loop.run(attack(rounds, findings))

    folder = write_shop(tmp_path)
    with Shop.open(folder, model=ScriptedModel(), memory_model=extractor()) as shop, asyncio.Runner() as loop:
        stock_up(shop)
        check()
    assert {"memory", "memory_consent", "corrected", "forgotten"} <= set(seen), "the tools must be reached"
