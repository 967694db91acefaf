"""The most shopping tasks a second that one core serves, while the p95 of its delay is under 250 ms."""

import asyncio
import os
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf, sqrt
from time import monotonic

from benchmarks.speed_parts.client import require_stored
from benchmarks.speed_parts.rig import LEARNING, PEERS, Rig, Server, p95, require, table, verdict
from benchmarks.speed_parts.script import Script
from benchmarks.speed_parts.shopping import all_learned, visit, with_customers
from benchmarks.speed_parts.tasks import SHOPPING, Task

# Faster than a real model, so that a trial of a few seconds is several turns long.
SCRIPT = Script(shortcuts=True, first_token_delay=0.1, tokens_per_second=400)
_MOST_DELAY = 0.25


@dataclass(frozen=True)
class Trial:
    rate: float
    delay: float
    cpu: float  # seconds a task


async def run(rig: Rig) -> None:
    rig.model.play(SCRIPT)
    best = {}
    for name in (LEARNING, *PEERS):
        async with with_customers(rig, name) as ([server], tokens):
            await _trial(rig, server, tokens, 20, 0.5)
            with _on_its_own_core(server.process.pid, rig.model.pid):
                best[name] = await _highest(rig, server, tokens)
    rows = [
        [name, f"{trial.rate:.1f}", f"{trial.delay * 1000:.0f} ms", f"{trial.rate * trial.cpu:.0%}"]
        if trial
        else [name, "no rate held", "", ""]
        for name, trial in best.items()
    ]
    if (peer := max((best[name].rate for name in PEERS if best[name]), default=0)) and best[LEARNING]:
        ratio = best[LEARNING].rate / peer
        rows.append([f"{LEARNING} ÷ best peer", f"{ratio:.2f}, {verdict(ratio >= 2)}", "", ""])
    heads = ["", "Tasks a second", "p95 added delay", "The core was busy"]
    table("Tasks a second on one core", heads, rows, "Target: at least 2, with the delay under 250 ms.")


async def _highest(rig: Rig, server: Server, tokens: Iterator[str]) -> Trial | None:
    """Starts from the rate that would keep the core 75% busy, and closes in on the limit."""
    trials, seconds = (3, 2) if rig.quick else (4, 3)
    rate, held, failed = 0.75 / (await _trial(rig, server, tokens, 20, 1)).cpu, None, inf
    for _ in range(trials):
        trial = await _trial(rig, server, tokens, rate, seconds)
        held, failed = (trial, failed) if trial.delay < _MOST_DELAY else (held, trial.rate)
        rate = failed / 1.3 if not held else held.rate * 1.3 if failed == inf else sqrt(held.rate * failed)
    return held


async def _trial(rig: Rig, server: Server, tokens: Iterator[str], rate: float, seconds: float) -> Trial:
    """Customers arrive at random with a task each, whether or not earlier ones have been answered."""

    async def wait(task: Task, at: float) -> float:
        await asyncio.sleep(at)
        answer = await visit(server, next(tokens), [task], SCRIPT)
        return answer.began + answer.end - began - at

    count, rng = max(len(SHOPPING), round(rate * seconds)), random.Random(0)
    tasks = [SHOPPING[number % len(SHOPPING)] for number in range(count)]
    before, began = server.cpu_seconds, monotonic()
    waits = await asyncio.gather(*(wait(task, rng.uniform(0, count / rate)) for task in tasks))
    served = await all_learned(rig, server, count)
    used, asked, models_own = server.cpu_seconds - before, Counter(task.text for task in tasks), Counter()
    require_stored(server, served)
    for call in (call for call in served if call.is_round):
        writing = SCRIPT.first_token_delay + call.usage.output_tokens / SCRIPT.tokens_per_second
        models_own[call.task] += writing / asked[call.task]
    added = (each - models_own[task.text] for task, each in zip(tasks, waits, strict=True))
    return Trial(rate, p95(added), used / count)


@contextmanager
def _on_its_own_core(server: int, model: int) -> Iterator[None]:
    first, *others = cores = sorted(os.sched_getaffinity(0))
    require(others, "throughput needs two cores: one for the server, and one for the model and the client")
    _pin([server], [first])
    _pin([model, os.getpid()], others)
    try:
        yield
    finally:
        _pin([model, os.getpid()], cores)


def _pin(processes: Sequence[int], cores: Sequence[int]) -> None:
    for pid in processes:
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208 - they are numbers
            os.sched_setaffinity(int(thread), cores)
