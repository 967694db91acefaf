"""How long short commands take, and `demo` to serve its first page on a later start."""

import os
import resource
import subprocess
from pathlib import Path
from statistics import median
from time import monotonic

import aiohttp
import psutil

from benchmarks.speed_parts.rig import SHOPCLERK, Rig, free_port, ready, require, stop, table, verdict

_COMMANDS = (
    *("model status", "staff list", "token --customer ann", "usage", "search tent", "metrics --json"),
    *("proposals list", "memory list --customer ann", "prompts list", "--model basic chat --once tent"),
)


async def run(rig: Rig) -> None:
    repeats = 3 if rig.quick else 5
    await _demo(rig, dict(os.environ))
    runs = {
        "`shopclerk --help`": (0.3, [_command("--help") for _ in range(repeats)]),
        **{
            f"`{command}`": (0.7, [_command("--shop", rig.sample, *command.split()) for _ in range(repeats)])
            for command in _COMMANDS
        },
        "`demo`, no key": (2, [await _demo(rig, dict(os.environ)) for _ in range(repeats)]),
        "`demo`, with a key": (2, [await _demo(rig, rig.variables) for _ in range(repeats)]),
    }
    rows = []
    for name, (target, times) in runs.items():
        elapsed, cpu = map(median, zip(*times, strict=True))
        rows.append([name, f"{cpu:.2f} s", f"{elapsed:.2f} s", f"{target} s, {verdict(elapsed <= target)}"])
    table("Starting", ["", "CPU", "Elapsed", "Target"], rows)


def _command(*arguments: str | Path) -> tuple[float, float]:
    began, before = monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    require(subprocess.check_output([*SHOPCLERK, *arguments]), f"{arguments} printed nothing")
    return monotonic() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


async def _demo(rig: Rig, variables: dict[str, str]) -> tuple[float, float]:
    port, began = free_port(), monotonic()
    command = [*SHOPCLERK, "demo", "--port", str(port), "--folder", rig.folder / "demo"]
    process = psutil.Popen(command, env=variables, stdout=subprocess.DEVNULL)
    try:
        async with aiohttp.ClientSession(raise_for_status=True) as http:
            await ready(process, http, f"http://127.0.0.1:{port}", "/")
        return monotonic() - began, sum(process.cpu_times()[:2])
    finally:
        stop(process)
