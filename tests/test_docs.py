"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from typer.testing import CliRunner

from scripts import settings_page
from shopclerk import Shop
from shopclerk.catalog.guide import Guide
from shopclerk.cli.main import app
from shopclerk.core.settings import Settings
from shopclerk.testing import call, say
from tests.support.commands import is_command
from tests.support.shop import Customer, stock_up, write_shop

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES = [*MANUAL, ROOT / "CONTRIBUTING.md", *sorted((ROOT / "benchmarks").glob("*.md"))]
# What the manual has its reader create.
IN_A_SHOP = ("data/", "myshop/", "clerk/", "clerk.py", "acme.py", "templates/seats.html", "skills/merchant/")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_program_in_the_python_page_finds_a_hat(tmp_path):
    with Shop.open(write_shop(tmp_path / "myshop")) as shop:
        stock_up(shop)
    program = blocks(ROOT / "docs" / "python.md", "python")[0]
    ran = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "Fell Beanie" in ran.stdout


def test_a_token_minted_as_the_manual_says_signs_a_customer_in(tmp_path):
    names = {}
    exec(blocks(ROOT / "docs" / "site.md", "python")[0], names)
    with Shop.open(write_shop(tmp_path)) as shop:
        token = names["customer_token"]((tmp_path / "data" / "customer.key").read_text(), "c42")
        assert shop.verify_customer(token).id == "c42"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_settings_are_valid_and_links_resolve(page):
    for settings in blocks(page, "toml"):
        if settings.startswith("[categories]"):
            assert Guide.from_toml(settings).categories
        else:
            Settings.parse('name = "Shop"\ncurrency = "USD"\n' + settings)
    for link, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / link if link else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{link}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_that_is_shown_exists_with_its_options(page):
    shell = "\n".join(blocks(page, "sh")).replace("\\\n", " ")
    lines = re.findall(r"(?:^|&& |run |\$\()(shopclerk [a-z-][^|&>)\n]*)", shell, re.MULTILINE)
    lines += re.findall(r"`(shopclerk [a-z-][^`\n]*)`", page.read_text())
    assert [line for line in lines if not is_command(re.sub(r"[][]", "", line))] == []


@pytest.mark.parametrize(("page", "found"), [("quickstart.md", "$18.00"), ("quickstart.ko.md", "18,000원")])
def test_the_quickstart_makes_a_shop_that_takes_its_sheet(page, found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs" / page
    Path("products.csv").write_text(blocks(page, "csv")[0])
    init, serve = "".join(blocks(page, "sh")).splitlines()
    lines = [init, *(serve.replace("serve", then) for then in ("import products products.csv", "search A1"))]
    ran = [CliRunner().invoke(app, shlex.split(line)[1:]) for line in lines]
    assert [one.exit_code for one in ran] == [0] * 3 and serve.endswith(" serve")
    assert found in ran[2].stdout and "39" not in ran[2].stdout


def test_the_safety_page_names_modules_and_tests_that_exist():
    rows = re.findall(r"^\|.*\|(.*)\|(.*)\|$", (ROOT / "docs" / "safety.md").read_text(), re.MULTILINE)
    named = [
        (folder, name)
        for row in rows
        for folder, cell in zip(("src/shopclerk", "tests"), row, strict=True)
        for name in re.findall(r"`([\w/]+(?:\.py|/))`", cell)
    ]
    assert len(named) > 20
    assert [name for folder, name in named if not any((ROOT / folder).rglob(name.rstrip("/")))] == []


def missing_paths(text):
    """A path may leave out its leading folders, as `engine/loop.py` does."""
    named = re.findall(
        r"(?<![\w/.~>}-])((?:[\w-]+/)*[\w-]+\.(?:py|js|po|html|css)\b|(?:[\w-]+/)+(?=`))", text
    )
    named += re.findall(r"(?<![\w/])(scripts/[\w.-]*\w)", text)
    return sorted({name for name in named if f"/{name}\n" not in tree() and not name.startswith(IN_A_SHOP)})


@cache
def tree():
    """Each file and folder on a line. A folder that is left with only its `__pycache__` is gone."""
    folders = ("src", "tests", "scripts", "benchmarks", "examples", "deploy", "plugin")
    files = [
        path.relative_to(ROOT) for name in folders for path in (ROOT / name).rglob("*") if path.is_file()
    ]
    files = [path for path in files if not {"__pycache__", "node_modules"} & {*path.parts}]
    lines = {f"/{up.as_posix()}/\n" for path in files for up in path.parents}
    return "".join(lines | {f"/{path.as_posix()}\n" for path in files})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_source_path_that_is_named_exists(page):
    assert missing_paths(page.read_text()) == []


def test_a_stale_path_is_noticed():
    text = "`engine/loop.py`, `engine/round.py`, `chat/`, `web/`, scripts/pin and `scripts/gone`"
    assert missing_paths(text) == ["engine/round.py", "scripts/gone", "web/"]


async def test_the_tool_in_the_code_page_counts_the_cart(open_shop):
    names = {}
    exec(blocks(ROOT / "CONTRIBUTING.md", "python")[0], names)
    shop = open_shop()
    conversation = await shop.shopping.start()
    agent = conversation.wiring.agent
    wiring = replace(conversation.wiring, agent=replace(agent, tools=(*agent.tools, names["count_cart"])))
    chat = Customer(shop, replace(conversation, wiring=wiring))
    await chat.ask("How full is my cart?", call("count_cart"), say("It is empty."))
    assert chat.last.results[0].text == "Items in the cart: 0"


def test_the_readme_lists_every_page():
    readme = MANUAL[0].read_text()
    assert [page.name for page in MANUAL[1:] if f"docs/{page.name}" not in readme] == []


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in MANUAL) < 30_000


def test_the_settings_page_is_what_the_models_say():
    assert settings_page.PAGE.read_text() == settings_page.page(), "run scripts/settings_page.py"


def test_the_changelogs_links_resolve():
    test_settings_are_valid_and_links_resolve(ROOT / "CHANGELOG.md")
