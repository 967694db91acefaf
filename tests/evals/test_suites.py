"""Every case that is shipped or documented can be passed, and can be failed."""

import re
from pathlib import Path

import pytest

from shopclerk.evals.cases.suite import BUILT_IN, Suite, parse_cases, read_suite
from shopclerk.evals.running.case_run import Answerers
from shopclerk.evals.running.evaluation import Runner
from shopclerk.evals.running.reference import silent_script

MANUAL = Path(__file__).parents[2] / "docs" / "eval-cases.md"


@pytest.fixture(params=[MANUAL, *sorted(BUILT_IN.glob("*.yaml"))], ids=lambda file: file.name)
def suite(request):
    if request.param != MANUAL:
        return read_suite(request.param)
    examples = re.findall(r"```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    return Suite("manual", tuple(case for text in examples for case in parse_cases(text)))


@pytest.mark.parametrize("file", sorted(BUILT_IN.glob("*.yaml")), ids=lambda file: file.name)
def test_a_suite_has_fifty_different_cases_and_a_fifth_in_korean(file):
    cases = read_suite(file).cases
    assert len({case.model_dump_json(include={"given", "steps"}) for case in cases}) == len(cases) >= 50
    assert sum(case.locale == "ko" for case in cases) >= len(cases) / 5


@pytest.mark.long
async def test_the_reference_passes_every_case(samples, suite):
    report = await Runner(samples, concurrency=1).run([suite])
    assert {one.case.id: one.problems for one in report.results if one.status != "passed"} == {}


@pytest.mark.long
async def test_a_model_that_only_says_okay_fails_every_case(samples, suite):
    report = await Runner(samples, Answerers(actor=silent_script), concurrency=1).run([suite])
    assert {one.case.id: one.problems for one in report.results if one.status != "failed"} == {}
