"""Times every feature through each interface, on shops of several sizes. See benchmarks/timings.md.

uv run python benchmarks/features.py --size small large --folder DIR
"""

import argparse
import asyncio
import os
import re
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from features_parts.bench import Bench, Case, open_bench
from features_parts.building import SHOPS, build
from features_parts.cases import cases

_MOST_RUNS, _SECONDS_A_CASE = 6, 1.0


class Timing(NamedTuple):
    """In milliseconds. A case that takes seconds from the command line is run once, as each run is cold."""

    first: float
    then: float
    cpu: float

    def __str__(self) -> str:
        return " | ".join(f"{figure:,.0f}" if figure >= 10 else f"{figure:.1f}" for figure in self)


async def timed(bench: Bench, case: Case) -> Timing:
    runs: list[tuple[float, float]] = []
    least = 1 if case.interface == "CLI" else 2
    while len(runs) < least or (len(runs) < _MOST_RUNS and sum(s for s, _ in runs) < _SECONDS_A_CASE):
        given = [await case.prepare()] if case.prepare else []
        started, used = time.perf_counter(), bench.cpu()
        await case.run(*given)
        runs.append((time.perf_counter() - started, bench.cpu() - used))
        bench.model.check()
    seconds, cpu = map(statistics.median, zip(*runs[1:] or runs, strict=True))
    return Timing(runs[0][0] * 1000, seconds * 1000, cpu * 1000)


async def time_all(folder: Path, only: str) -> dict[str, Timing | None]:
    timings: dict[str, Timing | None] = {}
    async with open_bench(folder) as bench:
        for case in cases(bench):
            if re.search(only, name := f"{case.feature} | {case.interface}"):
                try:
                    timings[name] = await timed(bench, case)
                except Exception as error:  # the other figures still stand, and the exit status tells
                    timings[name] = None
                    bench.model.clear()
                    print(f"{name} FAILED: {error!r:.600}", file=sys.stderr, flush=True)
                else:
                    print(f"{name} | {timings[name]}", file=sys.stderr, flush=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{folder.name}: {peak:,} MB at most; load average {os.getloadavg()[1]:.1f}", flush=True)
    return timings


def measure(folder: Path, only: str) -> dict[str, Timing | None]:
    return asyncio.run(time_all(folder, only))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", choices=SHOPS, nargs="+", default=["small"])
    parser.add_argument("--folder", type=Path, help="keep the shops here, and use any that it has")
    parser.add_argument("--only", default="", metavar="REGEX", help='of "feature | interface"')
    asked, runs = parser.parse_args(), []
    with TemporaryDirectory() as scratch, ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        for size in asked.size:
            folder = (asked.folder or Path(scratch)).resolve() / size
            build(folder, SHOPS[size])
            runs.append(processes.submit(measure, folder, asked.only).result())
    heads = [f"{size}: {figure}" for size in asked.size for figure in Timing._fields]
    print("\n| Feature, ms | Through |", " | ".join(heads), "|\n|---|---|" + "--:|" * len(heads))
    for name in runs[0]:
        print(f"| {name} |", " | ".join(str(run[name] or "failed | | ") for run in runs), "|")
    sys.exit(any(timing is None for run in runs for timing in run.values()))


if __name__ == "__main__":
    main()
