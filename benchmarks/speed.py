"""shopclerk's speed and cost against its targets, as Markdown. benchmarks/README.md gives the method.

    python benchmarks/speed.py [PART ...] [--quick]

A missed target is printed as such. It exits with 1 only if a side did not do the job.
"""

import asyncio
import os
import platform
import re
import signal
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from time import monotonic

sys.path.append(str(Path(__file__).parents[1]))

from benchmarks.speed_parts import cpu, large, shopping, starting, throughput, waits, widget
from benchmarks.speed_parts.model import model_server
from benchmarks.speed_parts.rig import Rig

PARTS = {
    "cpu": cpu.run,
    "tasks": shopping.cpu,
    "throughput": throughput.run,
    "waits": waits.times,
    "cost": waits.cost,
    "delay": large.delay,
    "start": starting.run,
    "widget": widget.run,
}
_NOT_OURS = ("ANTHROPIC_", "OPENAI_", "SHOPCLERK_", "OTEL_", "LANGSMITH_", "LANGCHAIN_", "LOGFIRE_", "AGNO_")


def main() -> None:
    parser = ArgumentParser(description="Speed and cost, against their targets.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="fewer turns and 20,000 products: rough figures")
    parser.add_argument("--peers", type=Path, metavar="DIR", help="keep the peers' environment there")
    options = parser.parse_args()
    if set(options.parts) - set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped too
    for name in [name for name in os.environ if name.startswith((*_NOT_OURS, "PYTHONDONTWRITEBYTECODE"))]:
        del os.environ[name]
    print(_hardware() + " A quick run." * options.quick, end="\n\n", flush=True)
    with tempfile.TemporaryDirectory(prefix="speed-") as scratch, model_server() as model:
        rig = Rig(Path(scratch), model, options.quick, (options.peers or Path(scratch, "peers")).absolute())
        for name in options.parts or PARTS:
            began = monotonic()
            asyncio.run(PARTS[name](rig))
            print(f"{name} took {monotonic() - began:.0f} s", file=sys.stderr)


def _hardware() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} cores of {named[1] if named else platform.machine()}, "
        f"Python {platform.python_version()}, load average {os.getloadavg()[0]:.1f} at the start."
    )


if __name__ == "__main__":
    main()
