"""Rule 2: only handles reach a backend, and a handle means something in one conversation only."""

import re
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from hashlib import blake2s
from typing import Any

from pydantic import GetCoreSchemaHandler, ValidationInfo
from pydantic_core import core_schema

_ALPHABET = "abcdefghijkmnpqrstuvwxyz23456789"  # none that are easily confused
_LETTERS = _ALPHABET.encode() * 8  # one for each value of a byte
_SHORTEST, _SHARED_LENGTH = 5, 8
# Also after a line break in JSON, and before a Korean particle.
HANDLE = re.compile(r"(?:(?<!\w)|(?<=\\n))[a-z]_[a-z0-9]{5,}", re.ASCII)


class ResolvedHandle:
    """The base of every type that a tool gets in place of a handle that the model gave."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class RecordRef(ResolvedHandle):
    """The record behind a handle."""

    kind: str  # the handle's letter
    key: str


class Handles:
    def __init__(self, salt: str, issued: Mapping[str, RecordRef] | None = None) -> None:
        self._salt = salt.encode()
        self._refs = dict(issued or {})  # least recently used first
        self._handles = {ref: handle for handle, ref in self._refs.items()}
        self.unsaved: dict[str, RecordRef] = {}

    def issue(self, kind: str, key: str) -> str:
        ref = RecordRef(kind, key)
        if handle := self._handles.get(ref):
            self.resolve(handle)
        else:
            handle = self._handles[ref] = self._name(ref)
            self._refs[handle] = self.unsaved[handle] = ref
        return handle

    def share(self, kind: str, key: str) -> None:
        """Gives a record that anyone may see the same handle in every conversation that shares it."""
        ref = RecordRef(kind, key)
        handle = self._handles[ref] = f"{kind}_{_letters(ref, salt=b'')[:_SHARED_LENGTH]}"
        if handle not in self._refs:
            self._refs[handle] = self.unsaved[handle] = ref

    def resolve(self, handle: str) -> RecordRef | None:
        if (ref := self._refs.pop(handle, None)) is not None:
            self._refs[handle] = ref
        return ref

    @property
    def issued(self) -> Mapping[str, RecordRef]:
        return self._refs

    def copy(self) -> "Handles":
        """One whose new handles and uses leave this as it is."""
        other = copy(self)
        other._refs, other._handles, other.unsaved = dict(self._refs), dict(self._handles), {}
        return other

    def learn(self, other: "Handles") -> None:
        """Adds the handles that a button has issued since these were read."""
        self._refs = {name: ref for name, ref in other._refs.items() if name not in self._refs} | self._refs
        self._handles = other._handles | self._handles

    def recent(self, kind: str, limit: int) -> list[str]:
        """The keys of the records of this kind that were last used."""
        return [ref.key for ref in reversed(self._refs.values()) if ref.kind == kind][:limit]

    def _name(self, ref: RecordRef) -> str:
        # A hash and not random, so that a turn and a button, even on two workers, name a record alike.
        letters = _letters(ref, self._salt)
        names = (f"{ref.kind}_{letters[:length]}" for length in range(_SHORTEST, len(letters)))
        return next(name for name in names if name not in self._refs)


def _letters(ref: RecordRef, salt: bytes) -> str:
    return blake2s(f"{ref.kind}:{ref.key}".encode(), key=salt).digest().translate(_LETTERS).decode()


@dataclass(frozen=True)
class HandleArgument:
    """Marks a tool argument that the model gives as a handle, and the tool gets as a `RecordRef`."""

    kinds: str
    hint: str  # how to get one
    key_prefix: str = ""  # tells apart two types of record that have the same letter

    def __get_pydantic_core_schema__(
        self, _type: Any, _handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        return core_schema.with_info_after_validator_function(self._resolve, core_schema.str_schema())

    def _resolve(self, handle: str, info: ValidationInfo[Handles]) -> RecordRef:
        ref = info.context.resolve(handle)
        if ref is None or ref.kind not in self.kinds or not ref.key.startswith(self.key_prefix):
            wanted = " or ".join(f"{kind}_" for kind in self.kinds)
            raise ValueError(f"not a {wanted} handle from this conversation. {self.hint}".strip())
        return ref
