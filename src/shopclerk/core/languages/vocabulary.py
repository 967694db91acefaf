"""Looks up word lists and patterns by name, and returns those of every language together.

Each language is a folder beside this file, with a TOML file for each subject. "checks.negation" is the key
`negation` of each folder's `checks.toml`. A language may leave out any file or key. English comes first, then
the others by folder name. A subject's files are read once, when one of its names is first asked for.

A value is one of:

- a string: words or phrases, separated by commas;
- an array: regular expressions, any of which may match. In one, `${key}` stands for all that match another
  key of the subject (or `${subject.key}`), or for a part that the caller passes by that name;
- a table of such values, or of plain ones.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

from shopclerk.core.languages.patterns import deferred_pattern


def by_language(name: str) -> dict[str, Any]:
    """The value as written, by the code of each language that has one."""
    subject, *keys = name.split(".")
    found = _read(subject)
    for key in keys:
        found = {language: values[key] for language, values in found.items() if key in values}
    if not found:
        raise KeyError(f'No language has "{name}". Add it to a {subject}.toml in {Path(__file__).parent}.')
    return found


def table(name: str) -> dict[str, Any]:
    return {key: value for values in by_language(name).values() for key, value in values.items()}


def words(name: str) -> tuple[str, ...]:
    return tuple(word.strip() for text in by_language(name).values() for word in text.split(","))


def word_set(name: str) -> frozenset[str]:
    return frozenset(words(name))


def word_groups(name: str) -> dict[str, tuple[str, ...]]:
    """The words under each key of a table."""
    return {key: words(f"{name}.{key}") for key in table(name)}


def alternatives(name: str, **parts: str) -> list[str]:
    """The regular expressions one by one, with each `${key}` filled in."""

    def fill(blank: re.Match[str]) -> str:
        other = blank[1] if "." in blank[1] else f"{name.partition('.')[0]}.{blank[1]}"
        return f"(?:{parts[blank[1]]})" if blank[1] in parts else regex(other, **parts)

    return [re.sub(r"\$\{([\w.]+)\}", fill, each) for listed in by_language(name).values() for each in listed]


def regex(name: str, **parts: str) -> str:
    """One group that matches any of the regular expressions, to build a larger one from."""
    return f"(?:{'|'.join(alternatives(name, **parts))})"


@cache
def pattern(name: str, flags: int = 0, **parts: str) -> re.Pattern[str]:
    return deferred_pattern(regex(name, **parts), flags)


@cache
def _read(subject: str) -> dict[str, Any]:
    import tomllib  # here, since the sandbox's workers import this module and seldom read anything

    files = sorted(Path(__file__).parent.glob(f"*/{subject}.toml"), key=lambda f: (f.parent.name != "en", f))
    return {file.parent.name: tomllib.loads(file.read_text("utf-8")) for file in files}
