"""A slice of the tau2 benchmark, so that it keeps running and its grader can fail."""

import re

import pytest

from benchmarks.tau2_parts.conversations import Conversations, address_key, customer_of, expected_changes
from benchmarks.tau2_parts.domain import NEEDS, Policy, read
from benchmarks.tau2_parts.replay import replay
from shopclerk.testing import ScriptedModel, call, say
from tests.support.shared import shared_file


@pytest.fixture(scope="module")
def data():
    return read(shared_file("tau2"))


async def test_tau2s_reference_actions_end_as_its_policy_says(data, tmp_path):
    db, tasks = data
    run = await replay(db, [tasks[n] for n in (0, 2, 64, 78)], tmp_path)
    assert run.passed == run.tried
    assert {case for group, case in run.tried if group == "allowed"} == set(NEEDS)


def test_every_task_has_a_customer_who_owns_the_orders_that_must_change(data):
    db, tasks = data
    policy = Policy(db)
    changed = [({one[0] for one in expected_changes(policy, task)}, task) for task in tasks]
    assert [task["id"] for ids, task in changed if ids - set(customer_of(db, task)["orders"])] == []
    assert sum(bool(ids) for ids, _ in changed) > 90


def test_an_address_may_be_reworded_but_not_altered():
    key = address_key("123 Elm Street, Suite 641, Austin, TX, 78712, USA")
    assert address_key("123 elm St., Suite 641, Austin, Texas 78712") == key
    assert key not in map(address_key, ("123 Elm Street, Austin 78712", "123 Oak Street, Suite 641, 78712"))


@pytest.mark.parametrize(
    ("reason", "presses", "missing", "extra"),
    [
        ("ordered by mistake", True, 0, 0),
        ("ordered by mistake", False, 1, 0),
        ("no longer needed", True, 1, 1),
    ],
)
async def test_a_conversation_passes_only_if_the_right_request_is_confirmed(
    data, tmp_path, reason, presses, missing, extra
):
    db, tasks = data
    [(number, *_)] = expected_changes(Policy(db), tasks[88])

    def agent(request):
        if not request.results:
            return call("find_orders", query=number)
        order = re.search(r"o_\w+", request.results[0].text)[0]
        return call("change_order", id=order, action="cancel", reason=reason, done=True)

    def customer(request):
        if len(request.messages) == 1:
            return say("Please cancel the bookshelf.")
        confirm = re.search(r"\[(/\d+) Confirm", request.new_text)
        return say(confirm[1] if confirm and presses else "/end")

    rules = (shared_file("tau2") / "policy.md").read_text()
    run = Conversations(db, rules, tmp_path, ScriptedModel(agent), ScriptedModel(customer))
    [outcome] = await run.run([tasks[88]], 1)
    assert (outcome.error, len(outcome.missing), len(outcome.extra)) == ("", missing, extra)
    assert outcome.passed == (not missing) and outcome.rounds == [2]
