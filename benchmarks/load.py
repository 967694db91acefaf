"""The load and fault run: real `shopclerk serve` processes on loopback, and a scripted model over HTTP.

    python benchmarks/load.py [streams] [faults] [cap] [--scale 0.1] [--sabotage]

It exits with 1 if a check fails. benchmarks/load.md gives the method.
"""

import asyncio
import os
import signal
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from benchmarks.load_parts import cap, faults, streams
from benchmarks.load_parts.rig import Run

PARTS = {"streams": streams.run, "faults": faults.run, "cap": cap.run}


def main() -> None:
    parser = ArgumentParser(description="The load and fault run.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of conversations")
    parser.add_argument("--ramp", type=float, default=10, help="seconds over which the streams begin")
    parser.add_argument("--sabotage", action="store_true", help="breaks each part, to show its checks fail")
    options = parser.parse_args()
    if set(options.parts) - set(PARTS) or options.scale <= 0:
        parser.error(f"the parts are {', '.join(PARTS)}, and the scale is above 0")
    if not 0 <= options.ramp <= 40:
        parser.error("the ramp is 0 to 40 seconds, as an answer must outlast it within the limit of tokens")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped too
    for name in [
        name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "SHOPCLERK_", "OTEL_"))
    ]:
        del os.environ[name]
    failures = 0
    for name in options.parts or PARTS:
        print(f"\n{name} ({os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f})", flush=True)
        with tempfile.TemporaryDirectory(prefix="load-") as folder:
            run = Run(Path(folder), options.scale, options.ramp, options.sabotage)
            try:
                asyncio.run(PARTS[name](run))
            finally:
                run.show_logs()
            failures += run.failures
    sys.exit(f"\n{failures} checks failed." if failures else 0)


if __name__ == "__main__":
    main()
