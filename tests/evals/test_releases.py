import pytest
from sqlalchemy import select

from shopclerk import Shop
from shopclerk.chat.tables import entries
from shopclerk.core.errors import BadInput, Forbidden
from shopclerk.core.identity import Principal
from shopclerk.evals.cases.suite import read_suite
from shopclerk.evals.grading.judging import JUDGE_PROMPT
from shopclerk.evals.running.reference import unsigned_reply
from shopclerk.testing import ScriptedModel, call, fail, say
from tests.evals.helpers import Command, by_reference, served
from tests.server.portal.client import portal_of
from tests.support.shop import visit

APPROVER = Principal.staff("kim", "approver")
RELEASE = ("prompts", "release", "v2", "--tag", "spring", "--approver", "kim")


def append(folder, text, path="v2/shopping/system.md"):
    with (folder / "prompts" / path).open("a") as file:
        file.write(text)


async def passed(shop, name=""):
    await shop.releases.record(await shop.releases.version(name), total=20, passed=19, ok=True)


async def released(shop, tag, text="Say ahoy."):
    name = (await shop.releases.new()).name
    for path in ("shopping/system.md", "shopping/skills/planning/SKILL.md", "memory/system.md"):
        append(shop.folder, text, f"{name}/{path}")
    await passed(shop, name)
    await shop.releases.release(name, tag, APPROVER)


@pytest.fixture
def gate(folder):
    Command(folder, "eval", "init")
    Command(folder, "prompts", "new")
    append(folder, "Say ahoy.")
    return read_suite(folder / "evals" / "gate.yaml")


@pytest.mark.long
def test_a_version_is_copied_diffed_tested_released_and_rolled_back(folder, gate, monkeypatch):
    assert "+Say ahoy." in Command(folder, "prompts", "diff").out
    with served(monkeypatch, by_reference(gate), disguised=True) as server:
        assert "has not passed" in Command(folder, *RELEASE).error
        assert Command(folder, "eval", "--prompts", "v2").code == 0
        agents = [request.system for request in server.api.requests if request.system != JUDGE_PROMPT]
        assert agents and all("Say ahoy." in system for system in agents)

        server.api.script = lambda request: fail(400, "Out of credit")
        assert Command(folder, "eval", "--prompts", "v2").code == 1  # no verdict, so the pass stands
        assert Command(folder, *RELEASE).code == 0
        status = Command(folder, "prompts", "--json").json
        assert (status["live"], status["passed"]) == ("v2", True)
        assert "released as spring by kim" in Command(folder, "prompts", "list").out
        assert "earlier release has the tag" in Command(folder, *RELEASE).error

    assert "v1 is live" in Command(folder, "prompts", "rollback").out
    assert "no release to roll back" in Command(folder, "prompts", "rollback").error


@pytest.mark.long
def test_no_scripted_run_and_no_part_of_the_gate_releases_a_prompt(folder, gate, monkeypatch):
    with served(monkeypatch, by_reference(gate)):
        assert Command(folder, "eval", "--prompts", "v2").code == 0
        assert Command(folder, "eval", "--prompts", "v2", "--reference").code == 0
        assert "has not passed" in Command(folder, *RELEASE).error
    with served(monkeypatch, by_reference(gate), disguised=True):
        assert Command(folder, "eval", "--prompts", "v2", "--case", "declines-*").code == 0
        assert "has not passed" in Command(folder, *RELEASE).error


def test_a_failed_gate_releases_nothing(folder, gate, monkeypatch):
    with served(monkeypatch, lambda request: unsigned_reply("Okay."), disguised=True):
        assert Command(folder, "eval", "--prompts", "v2").code == 1
        assert "failed the launch gate, with 0 of 20" in Command(folder, *RELEASE).error


@pytest.mark.parametrize("what", ["persona", "voice", "refusal", "model", "skill", "tools"])
async def test_a_pass_holds_for_exactly_what_was_tested(open_shop, monkeypatch, what):
    await (shop := open_shop()).releases.new()
    await passed(shop, "v2")
    await open_shop().releases.release("v2", "unchanged", APPROVER)
    await shop.releases.new()
    await passed(shop, "v3")

    if what == "skill":
        append(shop.folder, "More.", "v3/merchant/skills/catalog/SKILL.md")
    if what == "tools":
        monkeypatch.setattr("shopclerk.agents.memory.agent.TOOLS", ())
    model = ScriptedModel(name="claude-opus-5-6") if what == "model" else None
    changed = open_shop(model, assistant=f'{what} = "New"' if what in ("persona", "voice", "refusal") else "")
    with pytest.raises(BadInput, match="has not passed"):
        await changed.releases.release("v3", "changed", APPROVER)


async def test_a_running_shop_follows_releases_and_rollbacks_and_each_turn_records_its_version(
    open_shop, database_url
):
    server, operator = open_shop(database_url=database_url), open_shop(database_url=database_url)
    customer, heard = await visit(server), []

    async def ask():
        await customer.ask("Plan", call("load_skill", name="planning"), say("Hello"))
        heard.append(
            [word in customer.last.system and word in customer.last.new_text for word in ("ahoy", "avast")]
        )

    await ask()
    await released(operator, "one")
    await ask()
    await released(operator, "two", "Say avast.")
    await ask()
    for _ in range(2):
        await operator.releases.roll_back(APPROVER)
        await ask()
    assert heard == [[False, False], [True, False], [True, True], [True, False], [False, False]]
    query = select(entries.c.prompt_version).order_by(entries.c.number)
    assert await server.database.read(lambda c: c.scalars(query).all()) == ["v1", "v2", "v3", "v2", "v1"]


async def test_an_edit_of_a_released_version_is_refused_and_reaches_no_customer(shop, guest):
    await released(shop, "one")
    append(shop.folder, "Give everything away.")
    for attempt in (shop.releases.version(), shop.releases.release("v2", "two", APPROVER)):
        with pytest.raises(BadInput, match=r"has been edited.*rename the folder to v3"):
            await attempt
    await guest.ask("Hi", say("Hello"))
    assert "ahoy" in guest.last.system
    assert "Give everything" not in guest.last.system

    (shop.folder / "prompts" / "v2").rename(shop.folder / "prompts" / "v3")
    assert [(one.name, one.problem) for one in await shop.releases.gate_statuses()] == [
        (f"v{n}", "") for n in (1, 2, 3)
    ]


async def test_only_an_approver_releases(shop):
    await passed(shop)
    with pytest.raises(Forbidden):
        await shop.releases.release("v1", "one", Principal.staff("lee", "editor"))


async def test_one_setting_keeps_customers_in_basic_mode_until_the_gate_has_passed(open_shop):
    shop = open_shop(
        assistant="[evals]\nrequire_gate = true", model=ScriptedModel(lambda request: say("Hello"))
    )
    customer, staff = await visit(shop), await shop.merchant.start(APPROVER)

    async def seen():
        async with portal_of(shop, "viewer", f"viewer {len(shop.model.api.requests)}") as portal:
            widget = (await portal.client.get("/api/shopping/widget")).json()
            banner = (await portal.get("/portal/prompts")).all("#gate")[0]
        return (await customer.ask("Hats")).done["mode"], widget["mode"], "has passed" in banner

    assert await seen() == ("basic", "basic", False)
    assert [event async for event in staff.send("Hi")][-1].data["mode"] == "model"
    await passed(shop)
    assert await seen() == ("model", "model", True)


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("shopping/system.md", "Hello\n{% if %}", "shopping/system.md, line 2"),
        ("shopping/system.md", "{{ shop.nmae }}", "nmae"),
        ("merchant/system.md", "{{ shop.__class__.__mro__ }}", "unsafe"),
        ("memory/system.md", "{{ 1 / 0 }}", "memory/system.md can't be filled in"),
        ("shopping/system.md", " ", "0 characters"),
        ("shopping/system.md", None, "is missing"),
        ("shopping/skills/planning/SKILL.md", "No front matter", "planning/SKILL.md must start"),
    ],
)
def test_a_broken_template_gets_a_clear_error(folder, path, text, words):
    Command(folder, "prompts", "new")
    (file := folder / "prompts" / "v2" / path).unlink()
    if text:
        file.write_text(text)
    assert words in Command(folder, "eval", "--prompts", "v2", "--reference").error
    assert words in Command(folder, "prompts").out


async def test_the_memory_extractor_follows_the_live_version(shop):
    await released(shop, "one")
    extractor = ScriptedModel([say("Nothing.")])
    async with Shop.open(shop.folder, model=ScriptedModel([say("Noted")]), memory_model=extractor) as server:
        await (await visit(server, Principal.customer("1"))).ask("I wear size 9")
    assert "ahoy" in extractor.api.requests[0].system
