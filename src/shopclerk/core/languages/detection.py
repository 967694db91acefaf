"""Tells which language a customer writes in, only when a message leaves no doubt."""

import re

from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.translation import LOCALES, SHOP_LOCALES, Locale

# These name things, in whatever language: quoted text, addresses, and codes such as EL-204.
_NAMES = re.compile(r"""["“«「『][^"”»」』]{1,200}["”»」』]|(?<![!-~])[!-~]*[\d@/_][!-~]*""")
_FEWEST_MARKS = 2


def written_in(text: str) -> Locale | None:
    """The language with two or more marks in the text, and over twice as many as any other."""
    text = _NAMES.sub(" ", text)
    scores = {locale: _count_marks(locale, text) for locale in LOCALES.values()}
    best, second, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
    return best if scores[best] >= _FEWEST_MARKS and scores[best] > 2 * scores[second] else None


def followed(current: Locale, text: str, shop: Locale) -> Locale:
    """A conversation's language after this message.

    A Korean shop's titles are pasted in both English and Korean, so between those two its page decides.
    """
    written = written_in(text) or current
    return current if shop == "ko" and {written, current} <= set(SHOP_LOCALES) else written


def _count_marks(locale: Locale, text: str) -> int:
    """A mark that is repeated counts once."""
    marks = vocabulary.by_language("detection.marks")[locale]
    return sum(len({found[0].lower() for found in re.finditer(mark, text)}) for mark in marks)
