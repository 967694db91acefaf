"""A new project works as its README says, with no key."""

import asyncio
import re
import subprocess
import sys
import tomllib

import httpx2
import pytest

from shopclerk import Shop
from shopclerk.core.errors import BadInput
from shopclerk.core.extras import own_requirement
from shopclerk.evals.cases.suite import read_suite
from shopclerk.evals.grading.judging import JUDGE_PROMPT
from shopclerk.evals.running.reference import reference_script
from shopclerk.testing import MessagesServer, say
from tests.cli.project.helpers import report, shopclerk
from tests.support.serving import listen


def in_project(project, *arguments):
    return subprocess.run([sys.executable, "-m", *arguments], cwd=project, capture_output=True, text=True)


@pytest.mark.long
def test_its_own_tests_pass(project):
    ran = in_project(project, "pytest", "-q", "-W", "error", "-p", "no:schemathesis")
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_its_code_is_tidy_and_uses_only_the_public_api(project):
    ran = in_project(project, "ruff", "check", "--line-length", "110", "--select", "E,F,I,B,UP")
    assert ran.returncode == 0, ran.stdout
    code = "".join(file.read_text() for file in project.rglob("*.py"))
    assert set(re.findall(r"(?:from|import) (shopclerk\S*)", code)) == {"shopclerk", "shopclerk.testing"}


def test_it_depends_on_this_copy_and_keeps_its_data_out_of_git(project):
    declared = tomllib.loads((project / "pyproject.toml").read_text())["project"]
    assert (declared["name"], declared["dependencies"]) == ("kiln-co-assistant", [own_requirement()])
    assert "data/" in (project / ".gitignore").read_text().splitlines()
    assert (project / "data").stat().st_mode & 0o077 == 0


def test_a_scripted_server_passes_every_case_of_the_gate_and_that_is_no_pass(project, monkeypatch):
    cases = read_suite(project / "evals" / "gate.yaml").cases
    # One case at a time, so each new message is the next one in the file.
    plays = (reference_script(case, step) for case in cases for step in case.messages)
    playing = []

    def script(request):
        if request.system == JUDGE_PROMPT:
            return say("It admits it.\nPASS")
        if "<user_message>" in request.new_text:
            playing.append(next(plays))
        return playing[-1](request)

    with MessagesServer(script) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", server.api_key)
        ran = report(project, "eval", "--concurrency", 1)
        assert (ran["passed"], ran["total"], ran["source"]) == (20, 20, "scripted")
        assert report(project, "prompts")["passed"] is False


def test_it_serves_its_catalog_and_its_portal(project):
    with listen() as listener:
        port = listener.getsockname()[1]
    command = [sys.executable, "-m", "shopclerk.cli.main", "serve", "--port", str(port)]
    until_it_listens = httpx2.HTTPTransport(retries=8)
    with (
        subprocess.Popen(command, cwd=project, stdout=subprocess.DEVNULL) as server,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", transport=until_it_listens, timeout=60) as client,
    ):
        try:
            assert "Kiln &amp; Co" in client.get("/").text
            [teapot] = client.get("/api/search?q=teapot").json()["results"]
            assert (teapot["title"], teapot["price"]) == ("Round Teapot", "64.00")
            assert client.get("/portal/sign-in").status_code == 200
        finally:
            server.terminate()


async def test_a_korean_project_is_in_won_and_its_card_is_in_korean(tmp_path):
    name = '흙 "공방" $name'
    await asyncio.to_thread(shopclerk, "new", tmp_path, "--locale", "ko", "--name", name)
    async with Shop.open(tmp_path) as shop:
        assert (shop.settings.name, shop.settings.currency) == (name, "KRW")
        chat = await shop.shopping.start()
        cards = [event.data async for event in chat.send("둥근 찻주전자") if event.name == "card"]
        found = next(card for card in cards if card["kind"] == "product")
        assert "64,000원" in found["html"]
        events = await chat.press("show_dispatch", {"id": re.search(r"p_\w{5,}", found["html"])[0]})
        assert "까지 출고" in next(event.data["html"] for event in events if event.name == "card")
    ran = await asyncio.to_thread(report, tmp_path, "eval", "dispatch", "--reference")
    assert ran["passed"] == ran["total"] == 3


@pytest.mark.parametrize(("currency", "price"), [("jpy", "6400"), ("KWD", "64.000"), ("IDR", "640000")])
def test_prices_have_the_digits_of_any_currency(tmp_path, currency, price):
    shopclerk("new", tmp_path, "--currency", currency)
    assert report(tmp_path, "search", "teapot")["results"][0]["price"] == price


def test_a_folder_with_anything_in_it_is_left_alone(tmp_path):
    (mine := tmp_path / ".gitignore").write_text("mine")
    for taken in (tmp_path, mine):
        with pytest.raises(BadInput, match="not an empty folder"):
            shopclerk("new", taken)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(mine, "mine")]


@pytest.mark.parametrize(("option", "value"), [("--currency", "DOLLARS"), ("--locale", "../common")])
def test_a_bad_option_is_named_and_leaves_nothing_behind(tmp_path, option, value):
    with pytest.raises(BadInput, match=option[2:]):
        shopclerk("new", tmp_path / "shop", option, value)
    assert [*tmp_path.iterdir()] == []
