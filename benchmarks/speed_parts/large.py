"""A generated catalog of 200,000 products: the delay before the first model request."""

import random
from pathlib import Path
from statistics import median

from benchmarks.search_speed import listings, sentence
from benchmarks.speed_parts.client import Chat
from benchmarks.speed_parts.rig import LEARNING, Rig, p95, require, table, verdict
from benchmarks.speed_parts.script import Script
from shopclerk import Shop

_WARMING = 20


def _size(rig: Rig) -> int:
    return 20_000 if rig.quick else 200_000


def _shop(rig: Rig) -> Path:
    if not (folder := rig.folder / "large").exists():
        folder.mkdir()
        (folder / "shop.toml").write_text('name = "Large Shop"\ncurrency = "USD"\n')
        with Shop.open(folder, model="basic") as shop:
            shop.catalog.load(listings(_size(rig)))
    return folder


async def delay(rig: Rig) -> None:
    """From the client's sending a message to the model server's having read the request."""
    rng, delays = random.Random(3), []
    rig.model.play(Script())
    async with rig.serving({LEARNING: _shop(rig)}) as [server]:
        for turn in range(_WARMING + (40 if rig.quick else 200)):
            if turn % 5 == 0:
                chat = await Chat.start(server)
            began = (await chat.send(sentence(rng))).began
            [call] = [call for call in rig.model.served() if call.is_round]
            require(call.was_told_of_products, "the look-ahead found no product for a message that names one")
            delays.append(1000 * (call.arrived - began))
    del delays[:_WARMING]
    row = [
        f"{_size(rig):,}",
        f"{median(delays):.1f} ms",
        f"{p95(delays):.1f} ms, {verdict(p95(delays) < 25)}",
    ]
    table(
        "Delay before the first model request",
        ["Products", "Median", "p95"],
        [row],
        "Target: p95 under 25 ms.",
    )
