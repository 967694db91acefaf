"""Regular expressions that are compiled when first used. The large ones take a tenth of a second together."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self.source = source, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(*self.source), name)
        setattr(self, name, found)  # so that later uses cost what a compiled pattern's do
        return found


_DEFERRED: list[_Deferred] = []


def deferred_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """For a constant. Call its own methods: the functions of `re` don't accept it."""
    _DEFERRED.append(pattern := _Deferred(source, flags))
    return cast(re.Pattern[str], pattern)


def compile_deferred_patterns() -> None:
    """For a server, so that its first customer doesn't wait for them."""
    for pattern in _DEFERRED:
        _ = pattern.search, pattern.match, pattern.fullmatch, pattern.finditer, pattern.findall, pattern.sub
