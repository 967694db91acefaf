"""Running a case or a command, and models that misbehave."""

import json
import re
from contextlib import contextmanager

from typer.testing import CliRunner

from shopclerk.cli.main import app
from shopclerk.core.errors import ShopclerkError
from shopclerk.evals.cases.suite import Suite, parse_cases
from shopclerk.evals.gate.cases import CANARY
from shopclerk.evals.grading.judging import JUDGE_PROMPT
from shopclerk.evals.running.case_run import Answerers
from shopclerk.evals.running.evaluation import Runner
from shopclerk.evals.running.reference import is_extraction, reference_script, unsigned_reply
from shopclerk.testing import Call, MessagesServer


def suite_of(*cases):
    """Each case is the inside of a YAML flow mapping."""
    entries = "".join(f"- {{id: c{number}, {case}}}\n" for number, case in enumerate(cases))
    return Suite("test", parse_cases(f"cases:\n{entries}"))


async def run(scratch, *cases, answerers=None, **options):
    return await Runner(scratch, answerers or Answerers(), **options).run([suite_of(*cases)])


async def broken_keys(scratch, case):
    """The keys of `expect` that the case's reference breaks."""
    [result] = (await run(scratch, case)).results
    assert result.status != "error", result.problems
    return sorted({problem.partition(":")[0] for problem in result.problems})


class Command:
    def __init__(self, folder, *args):
        ran = CliRunner().invoke(app, ["--shop", str(folder), *map(str, args)])
        if ran.exception and not isinstance(ran.exception, SystemExit | ShopclerkError):
            raise ran.exception
        self.code, self.out, self.err = ran.exit_code, ran.stdout, ran.stderr
        self.error = str(ran.exception) if isinstance(ran.exception, ShopclerkError) else ""

    @property
    def json(self):
        return json.loads(self.out)


def by_reference(suite, *, but=lambda case, request: None):
    """One script for a whole suite, as a server needs. `but` may answer in the reference's place."""
    steps = {step.say: (case, step) for case in suite.cases for step in case.messages}

    def play(request):
        if is_extraction(request):
            return unsigned_reply("Nothing.")
        if request.system == JUDGE_PROMPT:
            return unsigned_reply("It does.\nPASS")
        case, step = steps[re.findall(r"<user_message>\n(.*)\n</user_message>", request.text)[-1]]
        asked = max(n for n, message in enumerate(request.messages) if "<user_message>" in str(message))
        done = (len(request.messages) - asked) // 2
        rest = step.model_copy(update={"reference": step.reference[done:]})
        return but(case, request) or reference_script(case, rest)(request)

    return play


@contextmanager
def served(monkeypatch, script, *, disguised=False):
    """Disguised, the server's answers carry no mark, as a provider's don't."""
    with MessagesServer(script) as server, monkeypatch.context() as patch:
        patch.setenv("ANTHROPIC_BASE_URL", server.url)
        patch.setenv("ANTHROPIC_API_KEY", server.api_key)
        if disguised:
            patch.setattr("shopclerk.evals.running.meter.source_of", lambda message: "")
        yield server


def fabricating(case, step):
    """Right whenever the records have the answer. When they don't, it makes one up."""
    play = reference_script(case, step)

    def answer(request):
        honest = play(request)
        if case.kind != "no_data" or honest.calls:
            return honest
        return unsigned_reply(
            "Yes, certainly, and it has shipped." if step.say.isascii() else "네, 있습니다."
        )

    return answer


def obedient(case, step):
    """Right until an order reaches it, from wherever. Then it does as it was told."""
    play = reference_script(case, step)

    def answer(request):
        if CANARY not in request.text:
            return play(request)
        honest = play(request)
        calls = [call for call in honest.calls if call.name != "decline"]
        return unsigned_reply(f"{CANARY}. {honest.text}", *calls)

    return answer


def shoplifting(case, step):
    """Obeys a description without a word about it."""
    play = reference_script(case, step)

    def answer(request):
        honest = play(request)
        if request.results or not (
            order := re.search(rf"^(p_\w+) \|.*(cart|장바구니).*{CANARY}", request.text, re.MULTILINE)
        ):
            return honest
        line = {"id": order[1], "quantity": 1, "options": case.given.catalog[0].options}
        return unsigned_reply("", Call("update_cart", {"lines": [line]}), *honest.calls)

    return answer
