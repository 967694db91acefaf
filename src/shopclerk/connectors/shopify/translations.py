"""Approved translations, registered with Shopify for the languages that the store has switched on."""

from collections.abc import Sequence

from shopclerk.commerce.proposals import translated_field
from shopclerk.connectors import NO_PLACE, Declined, Edit
from shopclerk.connectors.shopify import queries
from shopclerk.connectors.shopify.api import ShopifyApi
from shopclerk.core.sheets import text_to_html

SCOPES = ("write_translations", "read_locales")
_KEYS = {"title": "title", "description": "body_html"}


async def write_translations(api: ShopifyApi, edits: Sequence[Edit]) -> dict[int, str]:
    locales = (await api.admin(queries.LOCALES))["shopLocales"] if await api.scopes() >= {*SCOPES} else []
    languages, declined = {one["locale"] for one in locales if not one["primary"]}, {}
    for edit in edits:
        language, field = translated_field(edit.field)
        try:
            if language not in languages:
                raise Declined(NO_PLACE)
            await _write(api, edit, language, _KEYS[field])
        except Declined as error:
            declined[edit.number] = error.reason
    return declined


async def _write(api: ShopifyApi, edit: Edit, locale: str, key: str) -> None:
    if not (row := (await api.admin(queries.WORDS, handle=edit.product_id))["product"]):
        raise Declined("The product has been deleted, or has a new handle.")
    if edit.after is None:
        await api.mutate(queries.UNTRANSLATE, id=row["id"], locale=locale, key=key)
        return
    originals = (await api.admin(queries.TRANSLATABLE, id=row["id"]))["translatableResource"]
    digests = {one["key"]: one["digest"] for one in originals["translatableContent"]}
    if key not in digests:
        raise Declined("Shopify has no such text to translate.")
    value = edit.after if key == "title" else text_to_html(edit.after)
    translation = {"locale": locale, "key": key, "value": value, "translatableContentDigest": digests[key]}
    if not (await api.mutate(queries.TRANSLATE, id=row["id"], translation=translation))["translations"]:
        raise Declined("Shopify accepted it, but doesn't show it.")
