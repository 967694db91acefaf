"""Server CPU per turn. Every side plays the same three rounds: search, present, closing text."""

import asyncio
from collections import defaultdict
from statistics import median

from benchmarks.speed_parts.client import Chat, require_stored
from benchmarks.speed_parts.model import Served
from benchmarks.speed_parts.rig import LEARNING, OURS, PEERS, Rig, Server, require, table, verdict
from benchmarks.speed_parts.script import Script
from benchmarks.speed_parts.tasks import ROUTINE

SCRIPT = Script()
_AT_ONCE = 3


async def run(rig: Rig) -> None:
    batches, history = (2, 12) if rig.quick else (3, 30)
    short, long = defaultdict(list), defaultdict(list)
    rig.model.play(SCRIPT)
    async with rig.servers(OURS, LEARNING, *PEERS) as servers:
        old = {server.name: await _start(server) for server in servers}
        for server in servers:  # this also warms them up
            await _batch(rig, server, old[server.name], range(history))
        # The sides take turns, so that a machine whose speed drifts slows them alike.
        for batch in range(batches):
            for server in servers:
                turns = range(history + 3 * batch, history + 3 * batch + 3)
                short[server.name].append(await _batch(rig, server, await _start(server), range(3)))
                long[server.name].append(await _batch(rig, server, old[server.name], turns))
    columns = [{name: median(costs) for name, costs in column.items()} for column in (short, long)]
    rows = [[name, *(f"{column[name] * 1000:.1f} ms" for column in columns)] for name in short]
    for name in (OURS, LEARNING):
        ratios = [column[name] / min(column[peer] for peer in PEERS) for column in columns]
        rows.append(
            [
                f"{name} ÷ best peer",
                *(f"{r:.2f}, {verdict(r <= 0.6)}" if name == OURS else f"{r:.2f}" for r in ratios),
            ]
        )
    heads = ["", "Turns 1 to 3", f"Turns {history + 1} to {history + 3 * batches}"]
    note = "Target: at most 0.6, with learning and review off. These are guests, of whom nothing is learned."
    table("Server CPU per turn", heads, rows, note)


async def _start(server: Server) -> list[Chat]:
    return [await Chat.start(server) for _ in range(_AT_ONCE)]


async def _batch(rig: Rig, server: Server, chats: list[Chat], turns: range) -> float:
    async def talk(first: int, chat: Chat) -> None:
        for turn in turns:
            await chat.ask(ROUTINE[(first + turn) % len(ROUTINE)], SCRIPT)

    before, count = server.cpu_seconds, len(chats) * len(turns)
    await asyncio.gather(*map(talk, range(len(chats)), chats))
    served = await all_served(rig, server)
    used = server.cpu_seconds - before
    sent = sorted(call.questions for call in served if call.is_round)
    whole = [turn + 1 for turn in turns for _ in range(3 * len(chats))]
    require(sent == whole, f"{server.name} did not send its whole history, three times a turn")
    require_stored(server, served)
    return used / count


async def all_served(rig: Rig, server: Server) -> list[Served]:
    """The model's calls, once a learning shop has done all the learning that is due."""
    async with asyncio.timeout(120):
        while server.name == LEARNING and server.queued_extractions(waiting=False):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return rig.model.served()
