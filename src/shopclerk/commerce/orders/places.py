"""One name for a country, however an order's source writes it: "GB", "UK" and "United Kingdom" are one."""

from functools import cache, lru_cache

from babel import Locale as BabelLocale

from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.words import plain_terms


@lru_cache(maxsize=2048)
def country_name(written: str, locale: str = "en") -> str:
    """What is no country's code or name, such as "Channel Islands", stays as it is written."""
    code = _codes().get(_key(written))
    return str(BabelLocale(locale).territories[code]) if code else written.strip()


def region_name(written: str) -> str:
    """A code, such as "ca" or "US-CA", becomes "CA". A name stays as it is."""
    text = written.strip()
    code = text[3:] if text[2:3] == "-" else text
    return code.upper() if len(code) <= 3 else text


@cache
def _codes() -> dict[str, str]:
    codes: dict[str, str] = {}
    for language in vocabulary.by_language("order_sheets.countries"):
        for code, name in BabelLocale(language).territories.items():
            if code.isalpha() and code != "ZZ":
                codes |= {_key(code): code, _key(name): code}
    others = vocabulary.word_groups("order_sheets.countries")
    return codes | {_key(name): code for code, names in others.items() for name in names}


def _key(name: str) -> str:
    return "".join(term for term in plain_terms(name) if term not in ("and", "the"))
