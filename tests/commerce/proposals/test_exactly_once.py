"""A restock adds, so applying it twice would show."""

import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from shopclerk.commerce.proposals.steps import AlreadyDecided


def approver(staff, what, id):
    command = [sys.executable, Path(__file__).with_name("approver.py"), staff.shop.folder, what, id]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)


async def state(staff, id):
    actions = [action for action, _ in await staff.actions(id)]
    return await staff.status(id), staff.items("cap")[0][1].stock, actions


WAITING = ("pending", 10, ["proposed"])
APPLIED_ONCE = ("applied", 17, ["proposed", "approved", "applied"])


async def test_fifty_approvals_from_two_processes_apply_it_once(stored_staff):
    id = await stored_staff.restock("cap", 7)
    with ExitStack() as stack:
        both = [stack.enter_context(approver(stored_staff, "race", id)) for _ in range(2)]
        assert [process.stdout.readline() for process in both] == ["ready\n"] * 2
        for process in both:
            process.stdin.write("go\n")
        assert sum(int(process.stdout.readline()) for process in both) == 1
    assert await state(stored_staff, id) == APPLIED_ONCE


@pytest.mark.long
async def test_a_kill_at_each_step_of_applying_leaves_it_applied_once(stored_staff):
    id, deaths = await stored_staff.restock("cap", 7), 0
    with approver(stored_staff, "die", id) as process:
        while True:
            assert int(process.stdout.readline()) == -signal.SIGKILL
            deaths += 1
            if await state(stored_staff, id) != WAITING:
                break
            process.stdin.write("again\n")
    # The last one died after its commit, with no time to say so.
    assert deaths > 15 and await state(stored_staff, id) == APPLIED_ONCE
    with pytest.raises(AlreadyDecided):
        await stored_staff.approve(id)
    assert await state(stored_staff, id) == APPLIED_ONCE
