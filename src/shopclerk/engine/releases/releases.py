"""Which prompts are live, and whether they have passed the launch gate.

A release stores its text in the database, and that is what runs. So every worker follows a release or a
rollback at its next turn, and no edit of a file reaches a customer.
"""

import json
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime
from difflib import unified_diff
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from shopclerk.core.db import Database, Prepared, advisory_lock, now
from shopclerk.core.errors import BadInput
from shopclerk.core.identity import Principal
from shopclerk.core.settings import Settings
from shopclerk.engine.agent import Agent
from shopclerk.engine.context import Deps
from shopclerk.engine.prompts import Prompt, PromptVersion
from shopclerk.engine.releases.tables import gate_runs, releases

_TAG = re.compile(r"\w[\w.-]{0,59}")
_GATED_SETTINGS = {"name", "persona", "voice", "refusal", "max_rounds"}
_VERSION_NAME = re.compile(r"v[1-9]\d{0,5}", re.ASCII)


@dataclass(frozen=True)
class GateRun:
    setup: str
    version: str
    model: str
    total: int
    passed: int
    ok: bool
    at: datetime = field(default_factory=now)
    number: int = 0


@dataclass(frozen=True)
class Release:
    tag: str
    version: str
    approver: str
    at: datetime
    withdrawn_by: str | None
    withdrawn_at: datetime | None


@dataclass(frozen=True)
class GateStatus:
    name: str
    live: bool
    releases: list[Release]  # newest first
    run: GateRun | None  # the latest, for exactly this version with today's settings, tools and model
    problem: str = ""  # why its files can't be used

    @property
    def has_passed(self) -> bool:
        return bool(self.run and self.run.ok)


@dataclass
class Releases:
    database: Database
    folder: Path
    built_in: PromptVersion
    settings: Settings
    agents: Callable[[], Sequence[Agent[Any]]]  # on the built-in prompts
    check_background: Callable[[PromptVersion, Settings], None]  # the prompts that `agents` don't use
    model: str  # what the shop runs on; empty in basic mode
    pinned: PromptVersion | None = None  # stands in for what is live, on an eval's copy of the shop
    _settings_changed: bool = False
    _released: dict[str, PromptVersion] = field(default_factory=dict)
    _agents: dict[tuple[str, str, str], Agent[Any]] = field(default_factory=dict)

    def refill_prompts(self) -> None:
        """Call it when the settings that fill in the prompts have changed."""
        self._settings_changed = True
        self._agents.clear()

    async def live(self) -> PromptVersion:
        return self.pinned or await self.released(await self.database.read_inline(live_tag))

    async def released(self, tag: str | None) -> PromptVersion:
        """What `live` gives, for a caller that has read `live_tag` in a transaction of its own."""
        return self.pinned or (await self._text_of(tag) if tag else self.built_in)

    def agent_on(self, version: PromptVersion, agent: Agent[Deps]) -> Agent[Deps]:
        if version is self.built_in and not self._settings_changed:
            return agent
        if (key := (agent.name, version.name, version.digest)) not in self._agents:
            current = {"assistant": self.settings.assistant} if "assistant" in agent.prompt.values else {}
            prompt = Prompt.read(agent.name, version, **{**agent.prompt.values, **current})
            self._agents[key] = agent.with_prompt(prompt)
        return self._agents[key]

    def setup_digest(self, version: PromptVersion) -> str:
        """A digest of all that a run of the gate vouches for."""
        words = self.settings.assistant.model_dump(include=_GATED_SETTINGS)
        agents = [self.agent_on(version, agent).fingerprint for agent in self._built_in_agents]
        return sha256(json.dumps([version.digest, words, agents, self.model]).encode()).hexdigest()

    async def holds_back(self, version: PromptVersion | None = None) -> bool:
        """Whether customers must get basic mode, as what is live has not passed."""
        if not self.settings.evals.require_gate:
            return False
        run = await self._run_of(version or await self.live())
        return not (run and run.ok)

    async def version(self, name: str = "") -> PromptVersion:
        """By default the live one. Its templates are checked, and a released one must be unedited."""
        name = name or (await self.live()).name
        if name not in (names := await self.names()):
            raise BadInput(f'There are no prompts "{name}". Use one of: {", ".join(names)}.')
        tag, version = await self._tag_of(name), await self.files(name)
        if tag and version.digest != (await self._text_of(tag)).digest:
            raise BadInput(
                f'prompts/{name} has been edited since it was released as "{tag}", and the edits are not in '
                f"use. To keep them, rename the folder to {await self._next_name()}; otherwise delete it."
            )
        self.setup_digest(version)
        self.check_background(version, self.settings)
        return version

    async def files(self, name: str) -> PromptVersion:
        """As they are in the folder, or as they were released if there is none."""
        if name != self.built_in.name and name in _names_in(self.folder):
            return PromptVersion.read(self.folder / name)
        if tag := await self._tag_of(name):
            return await self._text_of(tag)
        return self.built_in if name == self.built_in.name else await self.version(name)

    async def names(self) -> list[str]:
        released = [release.version for release in await self.history()]
        return sorted({self.built_in.name, *_names_in(self.folder), *released}, key=_number_of)

    async def history(self) -> list[Release]:
        return await self.database.read(_history)

    async def gate_statuses(self) -> list[GateStatus]:
        live, history, found = await self.live(), await self.history(), []
        for name in await self.names():
            run, problem = None, ""
            try:
                if name == live.name:
                    run = await self._run_of(live)
                run = await self._run_of(await self.version(name))
            except BadInput as error:
                problem = str(error)
            own = [release for release in history if release.version == name]
            found.append(GateStatus(name, name == live.name, own, run, problem))
        return found

    async def new(self, source: str = "") -> Path:
        """Copies a version, by default the live one, into the shop as the next."""
        version = await self.files(source) if source else await self.live()
        _write_folder(version, target := self.folder / await self._next_name())
        return target

    async def record(self, version: PromptVersion, *, total: int, passed: int, ok: bool) -> None:
        run = GateRun(self.setup_digest(version), version.name, self.model, total, passed, ok)
        await self.database.write(_add_run, run)

    async def release(self, name: str, tag: str, by: Principal) -> None:
        by.require("approver")
        if not _TAG.fullmatch(tag):
            raise BadInput("A tag is 1 to 60 letters, digits, dots and dashes, such as 2027-spring.")
        version = await self.version(name)
        if not (run := await self._run_of(version)):
            raise BadInput(
                f"The launch gate has not passed for {name} with these prompts, persona, voice, refusal, "
                f"tools and model ({self.model or 'none is set'}). Run `shopclerk eval --prompts {name}` "
                "on that model. Scripted, played and replayed runs don't count."
            )
        if not run.ok:
            raise BadInput(
                f"{name} failed the launch gate, with {run.passed} of {run.total}. "
                f"Mend it, and run `shopclerk eval --prompts {name}` again."
            )
        files = None if version is self.built_in else version.files
        row = {"version": version.name, "files": files, "gate_run": run.number, "approver": by.id}
        await self.database.write(_add_release, tag, row)

    async def roll_back(self, by: Principal) -> str:
        """Withdraws the live release, and returns its tag. The one before it is live again."""
        by.require("approver")
        return await self.database.write(_withdraw, by.id)

    @cached_property
    def _built_in_agents(self) -> Sequence[Agent[Any]]:
        return self.agents()

    async def _run_of(self, version: PromptVersion) -> GateRun | None:
        return await self.database.read(_latest_run, self.setup_digest(version))

    async def _tag_of(self, name: str) -> str | None:
        return next((release.tag for release in await self.history() if release.version == name), None)

    async def _text_of(self, tag: str) -> PromptVersion:
        if tag not in self._released:
            self._released[tag] = await self.database.read(_released_version, tag, self.built_in)
        return self._released[tag]

    async def _next_name(self) -> str:
        return f"v{_number_of((await self.names())[-1]) + 1}"


_NEWEST_FIRST = select(*(releases.c[one.name] for one in fields(Release))).order_by(releases.c.number.desc())
_LIVE = Prepared(_NEWEST_FIRST.with_only_columns(releases.c.tag).filter_by(withdrawn_at=None).limit(1))
_RUNS = select(gate_runs).filter_by(setup=bindparam("setup"))
_LATEST_RUN = _RUNS.order_by(gate_runs.c.number.desc()).limit(1)


def live_tag(connection: Connection) -> str | None:
    row = _LIVE.first(connection, {})
    return str(row.tag) if row else None


def _released_version(connection: Connection, tag: str, built_in: PromptVersion) -> PromptVersion:
    """The built-in prompts aren't stored: they describe shopclerk's tools, so they follow its upgrades."""
    row = connection.execute(select(*releases.c["version", "files"]).where(releases.c.tag == tag)).one()
    return built_in if row.files is None else PromptVersion(row.version, row.files)


def _history(connection: Connection) -> list[Release]:
    return [Release(*row) for row in connection.execute(_NEWEST_FIRST)]


def _latest_run(connection: Connection, setup: str) -> GateRun | None:
    row = connection.execute(_LATEST_RUN, {"setup": setup}).mappings().first()
    return GateRun(**row) if row else None


def _add_run(connection: Connection, run: GateRun) -> None:
    connection.execute(gate_runs.insert(), {k: v for k, v in asdict(run).items() if k != "number"})


def _add_release(connection: Connection, tag: str, row: Mapping[str, Any]) -> None:
    advisory_lock(connection, "releases")
    if any(release.tag == tag for release in _history(connection)):
        raise BadInput(f'An earlier release has the tag "{tag}". Choose another.')
    connection.execute(releases.insert(), {"tag": tag, "at": now(), **row})


def _withdraw(connection: Connection, by: str) -> str:
    advisory_lock(connection, "releases")
    if (tag := live_tag(connection)) is None:
        raise BadInput("There is no release to roll back: the built-in prompts are live.")
    connection.execute(update(releases).filter_by(tag=tag).values(withdrawn_by=by, withdrawn_at=now()))
    return tag


def _number_of(name: str) -> int:
    return int(name[1:])


def _names_in(folder: Path) -> list[str]:
    return [path.name for path in folder.glob("v*") if path.is_dir() and _VERSION_NAME.fullmatch(path.name)]


def _write_folder(version: PromptVersion, target: Path) -> None:
    """Writes all of the folder or none of it."""
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".draft-") as scratch:
        draft = Path(scratch) / target.name
        for path, text in version.files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_text(text, "utf-8")
        draft.rename(target)


def diff_versions(old: PromptVersion, new: PromptVersion) -> Iterator[str]:
    for path in sorted({*old.files, *new.files}):
        before, after = (version.files.get(path, "").splitlines() for version in (old, new))
        yield from unified_diff(before, after, f"{old.name}/{path}", f"{new.name}/{path}", n=1, lineterm="")
