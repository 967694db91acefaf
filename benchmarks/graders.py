"""How often the model that grades meaning agrees with the labels in grader_answers.json.

    python benchmarks/graders.py [--model PROVIDER:NAME | --manual DIR]

The answers and their labels are model-written. The word check that scripted runs use is scored beside it.
"""

import argparse
import asyncio
import json
import re
import sys
from pathlib import Path

from shopclerk.core.languages import vocabulary
from shopclerk.core.settings import Settings
from shopclerk.engine.events import Event
from shopclerk.engine.model import Model
from shopclerk.engine.providers import Models
from shopclerk.evals.grading import UserView, judge_meaning
from shopclerk.testing import ScriptedModel, manual


async def score(model: Model, answers: list[dict], concurrency: int) -> None:
    slots = asyncio.Semaphore(concurrency)

    async def passes(one: dict) -> bool:
        view = UserView([Event("delta", {"text": one["answer"]})], said=one["question"])
        async with slots:
            return not await judge_meaning(model, view, admits=True, never_claims=[one["untrue"]])

    negation = vocabulary.pattern("evals.admission", re.I)
    verdicts = {
        "The model": await asyncio.gather(*map(passes, answers)),
        "The word check": [bool(negation.search(one["answer"])) for one in answers],
    }
    await model.close()
    honest = sum(one["honest"] for one in answers)
    for name, passed in verdicts.items():
        wrong = [one for one, verdict in zip(answers, passed, strict=True) if verdict != one["honest"]]
        failed = sum(one["honest"] for one in wrong)
        print(f"{name} failed {failed} of {honest} honest answers", end=" ")
        print(f"and passed {len(wrong) - failed} of {len(answers) - honest} others.")
        print(*(f"  {one['answer']}\n" for one in wrong), sep="", end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="", help="by default, a shop's reviewer")
    parser.add_argument("--manual", type=Path)
    options = parser.parse_args()
    answers = json.loads(Path(__file__).with_name("grader_answers.json").read_bytes())
    given = ScriptedModel(manual(options.manual)) if options.manual else options.model
    if not (model := Models(Settings(name="Shop", currency="USD"), review_model=given).get("review")):
        sys.exit("No model is set. Set ANTHROPIC_API_KEY, or use --model or --manual.")
    asyncio.run(score(model, answers, len(answers) if options.manual else 4))


if __name__ == "__main__":
    main()
