"""The retail tasks of tau2-bench (Sierra Research, MIT), as conversations with the shopping agent.

    python benchmarks/tau2.py FOLDER                            all 114, with the key in ANTHROPIC_API_KEY
    python benchmarks/tau2.py FOLDER --sample 20 --manual DIR   played through DIR/agent and DIR/customer
    python benchmarks/tau2.py FOLDER --replay                   the reference actions alone, with no model

The folder has that domain's db.json, tasks.json and policy.md. benchmarks/quality.md says how this differs
from the official set-up.
"""

import argparse
import asyncio
import json
import random
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from benchmarks.tau2_parts.conversations import Conversations, conversations_report
from benchmarks.tau2_parts.domain import Json, read
from benchmarks.tau2_parts.replay import replay, replay_report
from shopclerk.engine.providers import choose_model
from shopclerk.testing import ScriptedModel, manual


async def converse(options: argparse.Namespace, db: Json, tasks: list[Json], folder: Path) -> bool:
    if options.manual:
        agent, customer = (ScriptedModel(manual(options.manual / who)) for who in ("agent", "customer"))
    elif customer := choose_model(options.customer or options.model):
        agent = options.model
    else:
        sys.exit("No model is set. Set ANTHROPIC_API_KEY, or use --model, --manual or --replay.")
    try:
        run = Conversations(db, (options.data / "policy.md").read_text("utf-8"), folder, agent, customer)
        outcomes = await run.run(tasks, options.concurrency)
    finally:
        await customer.close()
    print(*conversations_report(outcomes), sep="\n")
    if options.manual:
        print("Both sides were played through manual mode. This is no hosted model's score.")
    if options.json:
        options.json.write_text(json.dumps([*map(asdict, outcomes)], indent=1))
    return not any(one.error for one in outcomes)


async def replay_tasks(db: Json, tasks: list[Json], folder: Path) -> bool:
    run = await replay(db, tasks, folder)
    print(*replay_report(run, tasks), sep="\n")
    return run.passed == run.tried


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="", help="the agent's, as PROVIDER:NAME")
    parser.add_argument("--customer", default="", help="the customer's model; by default the agent's")
    parser.add_argument("--manual", type=Path, help="a folder through which both sides are played")
    parser.add_argument("--replay", action="store_true")
    parser.add_argument("--sample", type=int, help="this many tasks, drawn by --seed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--concurrency", type=int, default=4)
    parser.add_argument("--json", type=Path, help="a file for each task's outcome and transcript")
    options = parser.parse_args()
    db, tasks = read(options.data)
    if options.sample:
        tasks = [
            tasks[n] for n in sorted(random.Random(options.seed).sample(range(len(tasks)), options.sample))
        ]
    with tempfile.TemporaryDirectory() as name:
        work = (
            replay_tasks(db, tasks, Path(name))
            if options.replay
            else converse(options, db, tasks, Path(name))
        )
        sys.exit(not asyncio.run(work))


if __name__ == "__main__":
    main()
