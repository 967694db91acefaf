"""Listings' words in other languages.

Each text records which original it translates, and customers get it only while that is still the original.
So a warning that is added to a description is never hidden behind an older translation.
"""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import TypedDict

from sqlalchemy import Connection, delete, select

from shopclerk.catalog.store import tables
from shopclerk.catalog.types import Translation
from shopclerk.core.batches import batches

_rows = tables.translations


class TranslatedText(TypedDict):
    text: str
    of: str  # the `text_digest` of its original


Texts = dict[str, TranslatedText]  # by language and field, as in "ko:title"


def text_digest(original: str) -> str:
    """The same however a platform or a file reflows the text."""
    return sha256(" ".join(original.split()).encode()).hexdigest()[:16]


def current_translations(texts: Texts, title: str, description: str) -> dict[str, Translation]:
    digests = {"title": text_digest(title), "description": text_digest(description)}
    found: dict[str, dict[str, str]] = {}
    for name, one in texts.items():
        language, field = name.split(":")
        if one["of"] == digests[field]:
            found.setdefault(language, {})[field] = one["text"]
    return {language: Translation(**fields) for language, fields in found.items()}


def read_translations(connection: Connection, product_ids: Iterable[str] | None = None) -> dict[str, Texts]:
    """By product id, outdated ones too."""
    if product_ids is None:
        return dict(connection.execute(select(_rows)).all())
    queries = (select(_rows).where(_rows.c.product_id.in_(ids)) for ids in batches(set(product_ids)))
    return {id: texts for query in queries for id, texts in connection.execute(query)}


def write_translations(connection: Connection, by_product: Mapping[str, Texts]) -> None:
    """Replaces all that each of these products has. The caller logs the edit."""
    for ids in batches(by_product):
        connection.execute(delete(_rows).where(_rows.c.product_id.in_(ids)))
    if rows := [{"product_id": id, "texts": texts} for id, texts in by_product.items() if texts]:
        connection.execute(_rows.insert(), rows)
