"""What a person waits for, and what the model costs, beside the usual loop: search, present, closing text."""

import asyncio
from decimal import Decimal
from statistics import median

from benchmarks.speed_parts.client import Answer, Chat, require_stored
from benchmarks.speed_parts.cpu import all_served
from benchmarks.speed_parts.model import Served
from benchmarks.speed_parts.rig import LEARNING, OURS, PEERS, Rig, Server, require, table, verdict
from benchmarks.speed_parts.script import Script
from benchmarks.speed_parts.shopping import all_learned, visit
from benchmarks.speed_parts.tasks import MERCHANT, SHOPPING, Task
from shopclerk import Shop
from shopclerk.core.identity import Principal
from shopclerk.core.settings.models import SpendingSettings
from shopclerk.engine.spending.prices import ModelPrices
from shopclerk.evals.sample.orders import sample_customers

USUAL = "pydantic-ai"
TASKS = (*SHOPPING, *MERCHANT)
_APART = 0.7  # seconds between tasks, so that they overlap only while the model is writing


async def times(rig: Rig) -> None:
    for tokens in (150,) if rig.quick else (150, 600):
        script = Script(shortcuts=True, tokens=tokens, first_token_delay=0.8, tokens_per_second=70)
        async with rig.servers(LEARNING, USUAL) as servers:
            ours, usual = [await _answers(rig, server, script) for server in servers]
        require(all(answer.rounds == 3 for answer in usual), "the usual loop did not take three rounds")
        _print_times(tokens, list(zip(ours, usual, strict=True)))


def _print_times(tokens: int, pairs: list[tuple[Answer, Answer]]) -> None:
    rows = [
        [
            task.text,
            a.rounds,
            f"{a.pictures * 1000:.0f}" if a.pictures else "",
            *_compared(a.first_card, b.first_card),
            f"{a.first_live / b.first_live:.2f}",
            *_compared(a.end, b.end),
        ]
        for task, (a, b) in zip(TASKS, pairs, strict=True)
    ]
    cards, live, ends = (
        [getattr(a, moment) / getattr(b, moment) for a, b in pairs]
        for moment in ("first_card", "first_live", "end")
    )
    rows.append(
        ["Median", "", "", "", f"{median(cards):.3f}", f"{median(live):.2f}", "", f"{median(ends):.2f}"]
    )
    pictures = [a.pictures for a, _ in pairs if a.pictures]
    require(pictures, "no task had pictures from the look-ahead")
    heads = ["Task", "Rounds", "Pictures, ms", "First card or draft, s (usual)", "Ratio", "With live buttons"]
    table(
        f"Waiting, with a simulated model and answers of {tokens} tokens",
        [*heads, "End, s (usual)", "Ratio"],
        rows,
        f"Targets for the first card or draft: a median of 0.5 or less, {verdict(median(cards) <= 0.5)}; "
        f"none above 1, {verdict(max(cards) <= 1)} ({max(cards):.3f}). "
        f"It comes in half the time for {sum(ratio <= 0.5 for ratio in cards)} of {len(cards)} tasks. "
        f"Target for the pictures' event: under 150 ms, {verdict(max(pictures) < 0.15)}.",
    )


def _compared(ours: float, usual: float) -> list[str]:
    return [f"{ours:.2f} ({usual:.2f})", f"{ours / usual:.2f}"]


async def _answers(rig: Rig, server: Server, script: Script) -> list[Answer]:
    async def ask(task: Task, script: Script, after: float = 0) -> Answer:
        await asyncio.sleep(after)
        return await (await Chat.start(server, task.agent, tokens[task.agent])).ask(task, script)

    tokens = await _tokens(server)
    rig.model.play(Script())
    for task in TASKS:
        if not task.values:  # a proposal is made once
            await ask(task, Script())
    await all_served(rig, server)
    rig.model.play(script)
    answers = await asyncio.gather(*(ask(task, script, n * _APART) for n, task in enumerate(TASKS)))
    require_stored(server, await all_served(rig, server))
    return answers


async def cost(rig: Rig) -> None:
    dollars, rows, prices = {}, [], ModelPrices(SpendingSettings())
    async with rig.servers(OURS, LEARNING, *PEERS) as servers:
        for server in servers:
            runs = [await _ten_turns(rig, server, Script(shortcuts=True, tokens=n)) for n in (150, 600)]
            dollars[server.name] = [
                sum((prices.cost(call.model, call.usage) for call in served), Decimal()) for served in runs
            ]
            used = [call.usage for call in runs[0] if call.is_round]
            read = sum(usage.cache_read_tokens for usage in used)
            share = read / (read + sum(usage.input_tokens + usage.cache_write_tokens for usage in used))
            require(share > 0.7, f"{server.name} read only {share:.0%} of its input from the cache")
            rows.append(
                [server.name, len(runs[0]), f"{share:.0%}", *(f"${d:.4f}" for d in dollars[server.name])]
            )
    for name in (OURS, LEARNING):
        ratios = [dollars[name][n] / min(dollars[peer][n] for peer in PEERS) for n in range(2)]
        rows.append([f"{name} ÷ best peer", "", "", *(f"{r:.2f}, {verdict(r < 1)}" for r in ratios)])
    heads = ["", "Model calls", "Input read from the cache", "150-token answers", "600-token answers"]
    table("Model cost of ten turns", heads, rows, "Target: below 1.")


async def _ten_turns(rig: Rig, server: Server, script: Script) -> list[Served]:
    """Another customer has just chatted, so the system prompt and the tools are in the cache."""
    rig.model.play(script)
    await (await Chat.start(server)).send("hello")
    await all_served(rig, server)
    await visit(server, (await _tokens(server))["shopping"], SHOPPING, script)
    served = await all_learned(rig, server, 1)
    require(max(call.questions for call in served) == len(SHOPPING), f"{server.name} dropped history")
    return served


async def _tokens(server: Server) -> dict[str, str]:
    async with Shop.open(server.folder, model="basic") as shop:
        staff = shop.staff.token(Principal.staff("Benchmark", "editor"))
        return {"shopping": shop.customer_token(sample_customers("en")["alex"].principal), "merchant": staff}
