"""Server CPU for the ten shopping tasks, each side taking the rounds that it needs.

Every customer is signed in and has orders. shopclerk reviews each answer and learns from each conversation.
"""

import asyncio
import shutil
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import cycle
from statistics import median

from benchmarks.speed_parts.client import Answer, Chat, require_stored
from benchmarks.speed_parts.cpu import all_served
from benchmarks.speed_parts.model import Served
from benchmarks.speed_parts.rig import LEARNING, PEERS, Rig, Server, require, table, verdict
from benchmarks.speed_parts.script import Script
from benchmarks.speed_parts.tasks import SHOPPING, Task
from shopclerk import Shop
from shopclerk.core.identity import Principal
from shopclerk.evals.sample.orders import sample_customers

SCRIPT = Script(shortcuts=True)
_CUSTOMERS = 200  # so that nobody is in two conversations at once
_AT_ONCE = 3
_SHAPES = {"A conversation each": [[task] for task in SHOPPING], "One conversation": [SHOPPING]}


async def cpu(rig: Rig) -> None:
    used, calls = defaultdict(lambda: defaultdict(list)), {}
    rig.model.play(SCRIPT)
    async with with_customers(rig, LEARNING, *PEERS) as (servers, tokens):
        for server in servers:
            await _batch(rig, server, tokens, [SHOPPING], 1)
        for _ in range(1 if rig.quick else 3):
            for shape, conversations in _SHAPES.items():
                for server in servers:  # in turns, so that a machine whose speed drifts slows them alike
                    seconds, calls[server.name] = await _batch(rig, server, tokens, conversations, _AT_ONCE)
                    used[shape][server.name].append(seconds)
    columns = [{name: median(each) for name, each in column.items()} for column in used.values()]
    rows = [[name, calls[name], *(f"{column[name] * 1000:.0f} ms" for column in columns)] for name in calls]
    ratios = [column[LEARNING] / min(column[peer] for peer in PEERS) for column in columns]
    rows.append([f"{LEARNING} ÷ best peer", "", *(f"{r:.2f}, {verdict(r <= 0.5)}" for r in ratios)])
    table("Server CPU for the ten shopping tasks", ["", "Rounds", *_SHAPES], rows, "Target: at most 0.5.")


async def _batch(
    rig: Rig, server: Server, tokens: Iterator[str], conversations: Sequence[Sequence[Task]], at_once: int
) -> tuple[float, int]:
    """The CPU seconds and the rounds of the ten tasks."""

    async def one_after_another() -> None:
        for tasks in conversations:
            await visit(server, next(tokens), tasks, SCRIPT)

    before = server.cpu_seconds
    await asyncio.gather(*(one_after_another() for _ in range(at_once)))
    served = await all_learned(rig, server, at_once * len(conversations))
    seconds, rounds = server.cpu_seconds - before, [call for call in served if call.is_round]
    whole = max(call.questions for call in rounds) == len(conversations[0])
    require(whole, f"{server.name} did not send its whole history")
    require_stored(server, served)
    return seconds / at_once, len(rounds) // at_once


async def visit(server: Server, token: str, tasks: Sequence[Task], script: Script) -> Answer:
    """One conversation, and its last answer. Another is then started, so that learning waits no longer."""
    chat = await Chat.start(server, token=token)
    answers = [await chat.ask(task, script) for task in tasks]
    if server.name == LEARNING:
        await Chat.start(server, token=token)
    return answers[-1]


async def all_learned(rig: Rig, server: Server, conversations: int) -> list[Served]:
    """The model's calls for these visits. None of a learning shop's work is left for later."""
    served = await all_served(rig, server)
    if server.name == LEARNING:
        read = sum(not call.is_round for call in served)
        require(read >= conversations, f"only {read} of {conversations} conversations were learned from")
        require(not server.queued_extractions(), "some learning is still to be done")
    return served


@asynccontextmanager
async def with_customers(rig: Rig, *names: str) -> AsyncIterator[tuple[list[Server], Iterator[str]]]:
    """Servers of the sample shop with more customers, each with a copy of Alex's orders, and their tokens."""
    people = [Principal.customer(f"copy-{number}") for number in range(_CUSTOMERS)]
    is_new = not (folder := rig.folder / "customers").exists()
    if is_new:
        shutil.copytree(rig.sample, folder)
    async with Shop.open(folder, model="basic") as shop:
        tokens = [*map(shop.customer_token, people)]
        if is_new:
            own = (await shop.orders.find(sample_customers("en")["alex"].principal, limit=100)).orders
            shop.orders.load(
                replace(order, id=f"{order.id}-{person.id}", customer_id=person.id)
                for person in people
                for order in own
            )
    async with rig.servers(*names, shop=folder) as servers:
        yield servers, cycle(tokens)
