"""A listing's title and description in another language, stored beside the original.

Protected sentences are never translated. The server carries them over word for word, and a translation may
state no such terms of its own.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from babel import Locale as BabelLocale
from sqlalchemy import Connection

from shopclerk.catalog.store import Texts, TranslatedText, read_translations, text_digest, write_translations
from shopclerk.catalog.types import Listing
from shopclerk.commerce.proposals.kinds.common import ChangeRules, check_each, reindex
from shopclerk.commerce.proposals.kinds.listings import (
    LISTING_FIELDS,
    protected_text,
    require_unchanged,
    tidy_value,
)
from shopclerk.commerce.proposals.types import ChangeLine, DisplayRow, Kind, Proposal, ProposedChange
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import LOCALES, N_, Locale, translate
from shopclerk.core.text import one_line, shorten

TRANSLATION = "translation"
TRANSLATED_FIELDS = ("title", "description")
_PREFIX = "translation:"  # of a line's field, before a name like "ko:title"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class TranslationRules(ChangeRules):
    def translate(
        self, connection: Connection, language: str, texts: Iterable[tuple[Listing, Mapping[str, str]]]
    ) -> ProposedChange:
        """Each mapping has some of `TRANSLATED_FIELDS`, where "" removes that translation."""
        texts = list(texts)
        return self.against(
            read_translations(connection, (one.product.id for one, _ in texts)), language, texts
        )

    def against(
        self, stored: Mapping[str, Texts], language: str, texts: Iterable[tuple[Listing, Mapping[str, str]]]
    ) -> ProposedChange:
        """`translate`, given what `read_translations` returned."""
        if language not in LOCALES:
            raise Refusal("Customers are served in these languages: {codes}.", codes=", ".join(LOCALES))
        lines = [
            ChangeLine(
                key=listing.product.id,
                field=f"{_PREFIX}{language}:{field}",
                before=stored.get(listing.product.id, {}).get(f"{language}:{field}"),
                after=self._text(listing, field, text),
                title=listing.product.title,
                facts={"product": listing.product.id, "original": getattr(listing.product, field)},
            )
            for listing, values in texts
            for field, text in values.items()
        ]
        return ProposedChange(TRANSLATION, tuple(line for line in lines if line.before != line.after))

    def kinds(self) -> list[Kind]:
        return [
            Kind(
                name=TRANSLATION,
                title=N_("Translation"),
                undoable=True,
                by_line=True,
                stale=self._stale,
                check=self._check,
                apply=_apply,
                row=self._row,
            )
        ]

    def _text(self, listing: Listing, field: str, text: str) -> TranslatedText | None:
        if not one_line(text):
            return None
        if not (original := getattr(listing.product, field)):
            raise Refusal("{item} has no description to translate.", item=listing.product.title)
        text = tidy_value(field, text)
        if field == "description":
            kept = self._protected(field, text)
            text = "\n".join([text, *(one for one in self._protected(field, original) if one not in kept)])
        return {"text": text, "of": text_digest(original)}

    def _protected(self, field: str, text: str) -> dict[str, str]:
        """A title is one sentence, so in it only the protected words must stay."""
        found = protected_text(field, text, self.settings.currency)
        return {words: words for words in found.values()} if field == "title" else found

    def _stale(self, connection: Connection, proposal: Proposal) -> list[ChangeLine]:
        ids = {line.key for line in proposal.lines}
        live, stored = self.listings.get(connection, ids), read_translations(connection, ids)

        def is_current(line: ChangeLine) -> bool:
            if line.key not in live or stored.get(line.key, {}).get(_name(line)) != line.before:
                return False
            original = getattr(live[line.key].product, translated_field(line.field)[1])
            return bool(proposal.undoes or not line.after or line.after["of"] == text_digest(original))

        return [line for line in proposal.lines if not is_current(line)]

    def _check(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        hint = (
            "Leave such sentences out of a description: the server adds the original's. Keep them in a title."
        )

        def check(line: ChangeLine) -> None:
            if line.after:
                field, texts = translated_field(line.field)[1], (line.facts["original"], line.after["text"])
                require_unchanged(*(self._protected(field, text) for text in texts), hint=hint)

        check_each(proposal, check)

    def _row(self, proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
        language, field = translated_field(line.field)
        before, after = (one["text"] if one else "–" for one in (line.before, line.after))
        original, effects = line.facts["original"], []
        if line.after and (new := _numbers(after) - _numbers(original)):
            effects.append(translate(locale, "Figures not in the original: {figures}", figures=_listed(new)))
        if field == "description":
            effects.append(translate(locale, "Original: {text}", text=shorten(one_line(original), 2000)))
        what = f"{translate(locale, LISTING_FIELDS[field])} · {language_name(language, locale)}"
        return DisplayRow(what, before, after, " · ".join(effects))


def translated_field(field: str) -> tuple[str, str]:
    """The language, and "title" or "description", that a line's or an edit's field stands for."""
    _, language, name = field.split(":")
    return language, name


def language_name(language: str, locale: Locale) -> str:
    return str(BabelLocale(locale).languages[language])


def _name(line: ChangeLine) -> str:
    return line.field.removeprefix(_PREFIX)


def _numbers(text: str) -> set[str]:
    """Languages differ in their decimal and thousands marks."""
    return {number.replace(",", ".") for number in _NUMBER.findall(text)}


def _listed(numbers: set[str]) -> str:
    return ", ".join(sorted(numbers)[:5])


def _apply(connection: Connection, proposal: Proposal) -> None:
    stored = read_translations(connection, (line.key for line in proposal.lines))
    for line in proposal.lines:
        texts = stored.setdefault(line.key, {})
        texts.pop(_name(line), None)
        if line.after:
            texts[_name(line)] = line.after
    write_translations(connection, stored)
    reindex(connection, proposal)
