"""Translates the interface. English is written in the code, and each other language has a `messages.po`.

`scripts/messages.py` finds the English and keeps those catalogs up to date.
"""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Literal, get_args

Locale = Literal["en", "ko", "es", "ja"]  # what a customer can be served in
ShopLocale = Literal["en", "ko"]  # those that the portal and the commands are in too
LOCALES: dict[str, Locale] = {locale: locale for locale in get_args(Locale)}
SHOP_LOCALES: tuple[Locale, ...] = get_args(ShopLocale)

# An entry as scripts/messages.py writes it. Babel's own reader would slow every start.
_ENTRY = re.compile(
    r'^(?:#\. (.+)\n)?msgid (".+")\n(?:msgid_plural (".+")\n)?msgstr\S* (".+")$(?:\nmsgstr\[1] (".+"))?',
    re.MULTILINE,
)


def messages_file(locale: Locale) -> Path:
    return Path(__file__).parent / locale / "messages.po"


def N_(english: str) -> str:
    """Marks text for the catalog where it is written, when it is translated somewhere else."""
    return english


class Translatable(str):
    """English text that keeps its template and values, for a reader whose language is not known yet.

    It survives `+`, and `str()` of an error that was raised with it. A value may be a Translatable too.
    """

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: object) -> "Translatable":
        self = super().__new__(cls, template.format(**values))
        self.template, self.values = template, values
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), self.values

    def __str__(self) -> str:
        return self

    def __add__(self, other: str) -> "Translatable":
        return type(self)("{left}{right}", left=self, right=other)

    def __radd__(self, other: str) -> "Translatable":
        return type(self)("{left}{right}", left=other, right=self)


class Translator:
    """The built-in translations, and those that one shop's extensions add. The built-in ones come first."""

    def __init__(self, added: Mapping[Locale, Mapping[str, str]] | None = None) -> None:
        self._added = added or {}

    def __call__(self, locale: Locale, template: str, /, **values: object) -> str:
        values |= {
            name: self.text(locale, each) for name, each in values.items() if isinstance(each, Translatable)
        }
        return self._lookup(locale, template).format(**values)

    def ngettext(self, locale: Locale, singular: str, plural: str, number: int, /, **values: object) -> str:
        """The form that suits `number`, which also fills {count} unless `values` has one."""
        return self(locale, singular if number == 1 else plural, **{"count": number} | values)

    def text(self, locale: Locale, text: str) -> str:
        """Translates a Translatable, or text with no placeholders. What has no translation stays as it is."""
        if isinstance(text, Translatable):
            return self(locale, text.template, **text.values)
        return self._lookup(locale, text)

    def _lookup(self, locale: Locale, english: str) -> str:
        return translations(locale).get(english) or self._added.get(locale, {}).get(english, english)


translate = Translator()


@cache
def translations(locale: Locale) -> Mapping[str, str]:
    """By their English. Spanish takes its plural where English does; Korean and Japanese have one form."""
    found: dict[str, str] = {}
    for _, singular, plural, one, many in _entries(locale) if locale != "en" else ():
        found |= {singular: one, plural: many or one} if plural else {singular: one}
    return found


@cache
def script_words(locale: Locale, *users: str) -> Mapping[str, str]:
    """What the scripts of the "widget" or the "portal" pass to `t()`, with its placeholders unfilled."""
    entries = _entries(locale) if locale != "en" else ()  # `t()` has the English already
    return {english: translated for user, english, _, translated, _ in entries if user in users}


@cache
def _entries(locale: Locale) -> list[tuple[str, ...]]:
    """For each message: whose scripts use it, its English singular and plural, and their translations."""

    def unquote(text: str) -> str:
        return json.loads(text) if "\\" in text else text[1:-1]

    found = _ENTRY.findall(messages_file(locale).read_text("utf-8"))
    return [(user, *map(unquote, texts)) for user, *texts in found]


def template_values(template: str, text: str) -> dict[str, str] | None:
    """What was put into the template to make this text. None if it was made from another."""
    found = re.fullmatch(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+)", re.escape(template)), text, re.DOTALL)
    return found.groupdict() if found else None


def retranslate(locale: Locale, text: str, templates: Sequence[str]) -> str:
    """For stored text that was made from these templates in a shop's language. Any other is left as it is."""
    for template, written_in in product(templates, SHOP_LOCALES):
        unfilled = {name: f"{{{name}}}" for name in re.findall(r"{(\w+)}", template)}
        if (values := template_values(translate(written_in, template, **unfilled), text)) is not None:
            inner = {name: retranslate(locale, value, templates) for name, value in values.items()}
            return translate(locale, template, **inner)
    return text
