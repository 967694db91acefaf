"""Keeps `guide.toml`: gives it to search, follows changes to it, and saves changes for every machine."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import Connection

from shopclerk.agents.guide.entries import (
    Entries,
    GuideSection,
    Phrases,
    entries_of,
    name_key,
    phrase_list,
    with_entries,
)
from shopclerk.agents.guide.notes import EntryNote, NoteKey, note_key, read_notes, save_notes
from shopclerk.catalog.catalog import Catalog
from shopclerk.catalog.guide import LONGEST_GUIDE_PHRASE, MOST_GUIDE_PHRASES, Guide
from shopclerk.core.db import Database
from shopclerk.core.errors import BadInput, Refusal
from shopclerk.core.identity import Principal
from shopclerk.core.jobs import lease
from shopclerk.core.machines import GUIDE_FILE, FolderEdits
from shopclerk.core.text import one_line, shorten

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredGuide:
    text: str | None  # None if there is no file
    entries: Entries
    notes: Mapping[NoteKey, EntryNote]


@dataclass
class GuideStore:
    database: Database
    edits: FolderEdits
    catalog: Catalog
    _loaded: object = None  # the state of the file that search has
    _shared: object = None  # and of the one that other machines have

    def entries(self) -> Entries:
        """As the file has them now. It blocks, and raises `BadInput` if the file can't be used."""
        return entries_of(self._read())

    def load(self) -> None:
        """Gives search the file, if it has changed. A faulty one is logged, and search goes on as it was."""
        if (state := self._file_state()) == self._loaded:
            return
        self._loaded = state
        try:
            self.catalog.use_guide(self._read())
        except BadInput as error:
            log.error("The search guide was not loaded. %s", error)

    async def follow(self) -> None:
        """Loads a changed file, and passes an edit that was made by hand on to the other machines."""
        if (state := self._file_state()) != self._shared:
            await asyncio.to_thread(self.load)
            with suppress(BadInput):  # `load` has logged it
                await asyncio.to_thread(self._share)
            self._shared = state

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[StoredGuide]:
        """The newest guide, which no other worker changes until the block ends."""
        async with lease(self.database, "guide file", wait=30):
            await asyncio.to_thread(self._share)
            text = await asyncio.to_thread(self.edits.read, GUIDE_FILE)
            entries = await asyncio.to_thread(lambda: entries_of(Guide.from_toml(text or "")))
            yield StoredGuide(text, entries, await self.database.read(read_notes))

    async def save(
        self, before: StoredGuide, section: GuideSection, changes: Mapping[str, Phrases | None]
    ) -> None:
        """Call it inside `locked`. None deletes an entry."""

        def save() -> None:
            if (text := with_entries(before.text or "", section, changes)) != before.text:
                Guide.from_toml(text)  # never save a file that search would refuse
                self.edits.save({GUIDE_FILE: text})
                self.load()

        await asyncio.to_thread(save)

    async def edit(
        self,
        by: Principal,
        section: GuideSection,
        name: str,
        add: Iterable[str] = (),
        remove: Iterable[str] = (),
    ) -> None:
        """Adds and removes phrases, so that others' changes meanwhile stay. The entry may be new."""
        by.require("editor")
        if not (name := one_line(name)):
            raise Refusal("Give the entry a name.")
        added = phrase_list(add)
        if long := next((phrase for phrase in added if len(phrase) > LONGEST_GUIDE_PHRASE), None):
            raise Refusal(
                "“{value}” is over {limit} characters.", value=shorten(long, 30), limit=LONGEST_GUIDE_PHRASE
            )
        async with self.locked() as stored:
            entry = stored.entries[section].get(name_key(name))
            phrases = phrase_list([*phrase_list(entry.phrases if entry else (), without=remove), *added])
            if added and len(phrases) > MOST_GUIDE_PHRASES:
                raise Refusal("An entry has at most {limit} phrases.", limit=MOST_GUIDE_PHRASES)
            if added or not entry or phrases != entry.phrases:
                await self._save_edit(stored, by, section, name, phrases, added)

    async def delete(self, by: Principal, section: GuideSection, name: str) -> None:
        """The model will not write this entry again."""
        by.require("editor")
        async with self.locked() as stored:
            if name_key(name) in stored.entries[section]:
                await self._save_edit(stored, by, section, name, None)

    async def _save_edit(
        self,
        stored: StoredGuide,
        by: Principal,
        section: GuideSection,
        name: str,
        phrases: Phrases | None,
        added: Phrases = (),
    ) -> None:
        entry, key = stored.entries[section].get(name_key(name)), note_key(section, name)
        note = stored.notes.get(key) or EntryNote(name=name, due=entry is None)
        if note.saved is None:
            note = note.model_copy(update={"saved": entry.phrases if entry else ()})
        # What the owner types is theirs from then on, though the model wrote it first.
        note = note.model_copy(update={"written": phrase_list(note.written, without=added)})
        # The phrases may be customers' words, which the audit trail must not hold.
        action, remark = "deleted" if phrases is None else "edited", entry.name if entry else name

        def record(connection: Connection) -> None:
            # Every search loads this module, and needs nothing of proposals.
            from shopclerk.commerce.proposals import record_change

            save_notes(connection, {key: note})
            record_change(connection, "guide", action, by, remark)

        await self.save(stored, section, {name: phrases})
        await self.database.write(record)

    def _read(self) -> Guide:
        return Guide.from_toml(self.edits.read(GUIDE_FILE) or "")

    def _share(self) -> None:
        self.edits.catch_up()
        self._read()  # a faulty file goes no further than its own machine
        self.edits.share(GUIDE_FILE)

    def _file_state(self) -> tuple[int, ...]:
        try:
            stat = (self.edits.folder / GUIDE_FILE).stat()
        except OSError:
            return ()
        return stat.st_ino, stat.st_mtime_ns, stat.st_size
