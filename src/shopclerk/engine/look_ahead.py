"""Fetches what the model would have spent a round asking for, and says only what is new."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from hashlib import blake2s
from typing import TypeVar, cast

from shopclerk.engine.context import Context, Deps
from shopclerk.engine.fence import SEPARATOR, fence, fit_records

T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NoteSection:
    heading: str  # the server's words; outside text goes in `records`
    records: Sequence[str] = ()  # each from `fence.record`, starting with a handle and a name
    total: int | None = None
    budget: int = 600
    topic: str = ""  # set on a fact that lasts from turn to turn: it is repeated only when it has changed


Lookup = Callable[[Context[Deps], str], Awaitable[Sequence[NoteSection]]]


async def run_look_ahead(
    lookups: Sequence[Lookup[Deps]], ctx: Context[Deps], text: str, seconds: float
) -> list[str]:
    if not lookups:
        return []
    tasks = [asyncio.ensure_future(lookup(ctx, text)) for lookup in lookups]
    try:
        await asyncio.wait(tasks, timeout=seconds)
        found = [_sections_of(lookup, task, seconds) for lookup, task in zip(lookups, tasks, strict=True)]
    finally:
        for task in (*tasks, *ctx.shared.values()):
            task.cancel()
        ctx.shared.clear()
        ctx.at_start.clear()
    return [part for sections in found for section in sections if (part := _write(section, ctx.note_digests))]


async def shared_read(ctx: Context[Deps], name: str, read: Callable[[], Awaitable[T]]) -> T:
    """One read for all of a turn's lookups that ask for it by this name, or none if it is in `at_start`."""
    if name in ctx.at_start:
        return cast(T, ctx.at_start[name])
    if name not in ctx.shared:
        ctx.shared[name] = asyncio.ensure_future(read())
    result: T = await asyncio.shield(ctx.shared[name])  # one lookup's deadline must not cancel it for all
    return result


def _sections_of(
    lookup: Lookup[Deps], task: asyncio.Future[Sequence[NoteSection]], seconds: float
) -> Sequence[NoteSection]:
    what = lookup.__name__.replace("_", " ")
    if not task.done():
        log.warning("The look-ahead for %s took over %g s, and was left out", what, seconds)
    elif error := task.exception():
        log.warning("The look-ahead for %s failed", what, exc_info=error)
    else:
        return task.result()
    return [NoteSection(f"Could not look up {what}; use a tool if you need it.")]


def _write(section: NoteSection, digests: dict[str, str]) -> str:
    lines = [section.heading, *section.records]
    if section.topic and not _has_changed(section.topic, "\n".join(lines), digests):
        return ""
    if not section.records:
        return section.heading
    records = fit_records(section.records, section.budget)
    if not section.topic:
        records = [_abridge(line, digests) for line in records]
    return f"{section.heading}\n{fence(records, total=section.total or len(section.records))}"


def _abridge(line: str, digests: dict[str, str]) -> str:
    handle, *rest = line.split(SEPARATOR)
    abridged = SEPARATOR.join([handle, *rest[:1], "as in an earlier note"])
    return line if _has_changed(handle, line, digests) else abridged


def _has_changed(key: str, text: str, digests: dict[str, str]) -> bool:
    before, digests[key] = digests.get(key), blake2s(text.encode(), digest_size=6).hexdigest()
    return before != digests[key]
