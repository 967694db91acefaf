"""The shop's `policies/*.md`. Each call compares the files' times and sizes, so an edit shows at once."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from shopclerk.commerce.policies.document import Passage, PolicyDocument, read_document, with_generated
from shopclerk.commerce.policies.search import PolicyIndex
from shopclerk.core.errors import BadInput
from shopclerk.core.files import ENCODINGS

__all__ = ["Passage", "Policies"]

log = logging.getLogger(__name__)

Versions = dict[str, tuple[int, ...]]

_SHORT = 300  # characters: searching for so few takes less than a thread would
_index_of = lru_cache(maxsize=4)(PolicyIndex)  # each eval case opens a copy of the shop


class Policies:
    def __init__(
        self,
        folder: Path,
        encodings: Sequence[str] = ENCODINGS,
        currency: str = "USD",
        generated: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        """`generated` gives the policies that are written from settings: Markdown with a title, by id."""
        self._generate, self._generated = generated, generated()
        self._folder, self._encodings, self._currency = folder, encodings, currency
        self._lock = threading.Lock()
        try:
            self._versions = _versions(folder)
        except OSError as error:
            raise BadInput(f"{folder} can't be read: {error.strerror}. Make it a readable folder.") from None
        documents = (read_document(path, encodings) for path in _paths(self._versions))
        self._index = self._indexed(filter(None, documents), self._generated)

    async def all(self) -> tuple[Passage, ...]:
        """Whole policies, in the order of their file names."""
        return tuple(document.whole for document in (await self._current()).documents)

    async def get(self, ids: Iterable[str]) -> dict[str, Passage]:
        passages = (await self._current()).passages
        return {id: passages[id] for id in ids if id in passages}

    async def search(self, sentence: str, limit: int = 3) -> tuple[Passage, ...]:
        """The best sections, or a whole policy if that is what is asked; nothing for other talk."""
        search = (await self._current()).search
        found = search(sentence) if len(sentence) <= _SHORT else await asyncio.to_thread(search, sentence)
        return found[:limit]

    async def for_products(self, sentence: str, categories: Sequence[str]) -> tuple[Passage, ...]:
        """The size guides and help that answer a question about products of these categories."""
        find = partial((await self._current()).for_products, sentence, categories)
        return find() if len(sentence) <= _SHORT else await asyncio.to_thread(find)

    def pages_for(self, category: str) -> list[Passage]:
        """Its size guides and help pages, as the files stood at the last of the other calls."""
        return [document.whole for document in self._index.documents if document.whole.is_for(category)]

    async def _current(self) -> PolicyIndex:
        is_current = self._listed() == self._versions and self._generate() == self._generated
        return self._index if is_current else await asyncio.to_thread(self._read)

    def _read(self) -> PolicyIndex:
        with self._lock:
            versions, generated = self._listed(), self._generate()
            if (versions, generated) != (self._versions, self._generated):
                self._index = self._indexed(_readable(_paths(versions), self._encodings), generated)
                self._versions, self._generated = versions, generated
            return self._index

    def _indexed(self, files: Iterable[PolicyDocument], generated: Mapping[str, str]) -> PolicyIndex:
        documents: dict[str, PolicyDocument | None] = {one.whole.id: one for one in files}
        documents |= {id: with_generated(id, text, documents.get(id)) for id, text in generated.items()}
        return _index_of(tuple(filter(None, documents.values())), self._currency)

    def _listed(self) -> Versions:
        try:
            return _versions(self._folder)
        except OSError as error:
            log.warning("No policy is shown, as %s can't be read: %s", self._folder, error.strerror)
            return {}


def _versions(folder: Path) -> Versions:
    versions: Versions = {}
    with suppress(FileNotFoundError), os.scandir(folder) as files:
        for file in files:
            # Editors and macOS leave hidden and lock files beside the real ones.
            if file.name.lower().endswith(".md") and not file.name.startswith((".", "~$")):
                versions[file.path] = ()
                with suppress(OSError):  # reading it will name the cause
                    stat = file.stat()
                    versions[file.path] = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    return versions


def _paths(versions: Versions) -> list[Path]:
    return sorted(map(Path, versions))


def _readable(paths: Iterable[Path], encodings: Sequence[str]) -> Iterator[PolicyDocument]:
    for path in paths:
        try:
            if document := read_document(path, encodings):
                yield document
        except BadInput as error:
            # Its earlier text may no longer be what the shop promises, so that isn't kept either.
            log.warning("A policy is not shown: %s", error)
