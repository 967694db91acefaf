"""Edits to a product's words and status, as the fields to write. A posted list replaces the old one."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from shopclerk.connectors import Declined, Edit
from shopclerk.connectors.site import plain_line, plain_text
from shopclerk.connectors.woocommerce.api import REST, Json, WooApi, meta_value
from shopclerk.connectors.woocommerce.products import MEASURES
from shopclerk.core.sheets import text_to_html

_TEXTS = ("short_description", "description")
_KEPT_MARK = "_shopclerk_formatted_description"  # a meta key: JSON with each part's text and HTML
_FORMATTED = re.compile(r"<(?!/?p>)|\[")
_EMBEDDED = re.compile(r"<(?:iframe|script|style|form|embed|svg)\b", re.IGNORECASE)  # the API strips these


@dataclass(frozen=True)
class ListingEdits:
    api: WooApi
    row: Json

    async def fields(self, edits: Sequence[Edit]) -> tuple[Json, dict[int, str]]:
        """Also the reason for each edit that can't be made, by number."""
        body: Json = {}
        declined = {}
        for edit in edits:
            try:
                body |= await self._field(edit, self.row | body)
            except Declined as error:
                declined[edit.number] = error.reason
        return body, declined

    async def _field(self, edit: Edit, row: Json) -> Json:
        match edit.field.partition(":"):
            case ("status", _, _):
                return _status(row, edit.after)
            case ("title", _, _):
                return {"name": _html(edit.after)}
            case ("description", _, _):
                unrendered = {"context": "edit", "_fields": ",".join(_TEXTS)}
                return _description(
                    row, await self.api.get(f"{REST}/products/{row['id']}", unrendered), edit.after
                )
            case ("brand", _, _):  # it ignores an empty list, and drops an id that is no brand's
                return {
                    "brands": [await find_term(self.api, "brands", edit.after) if edit.after else {"id": 0}]
                }
            case ("category", _, _) if len(row["categories"]) > 1:
                raise Declined("It is in several categories. Change them in WooCommerce.")
            case ("category", _, _):
                return {
                    "categories": [await find_term(self.api, "categories", edit.after)] if edit.after else []
                }
            case ("tags", _, _):
                others = [plain_line(one["name"]) for one in self.row["categories"][1:]]
                if lost := [name for name in others if name not in edit.after]:
                    raise Declined(f'"{lost[0]}" is one of its categories. Change them in WooCommerce.')
                return {
                    "tags": [
                        await find_term(self.api, "tags", name) for name in edit.after if name not in others
                    ]
                }
            case ("spec", _, name):
                return _spec(row, name, edit.after)
        raise Declined("WooCommerce has no such field.")


async def find_term(api: WooApi, kind: str, name: str) -> Json:
    """A tag or a brand is made if it is new. A category is in the shop's menus, so it must exist."""
    route = f"{REST}/products/{kind}"
    found = await api.all(route, {"search": _html(name), "_fields": "id,name"})
    named = [term for term in found if plain_line(term["name"]) == name]
    if kind == "categories" and len(named) != 1:
        raise Declined(f'WooCommerce has no single category named "{name}".')
    return {"id": (named[0] if named else await api.call("POST", route, {"name": _html(name)}))["id"]}


def _html(text: str) -> str:
    return escape(text, quote=False)


def _status(row: Json, status: str) -> Json:
    if status != "active":
        return {"status": "draft"}
    if row.get("post_password"):
        raise Declined("It has a password. Remove that in WooCommerce.")
    is_hidden = row["catalog_visibility"] == "hidden"
    return {"status": "publish"} | ({"catalog_visibility": "visible"} if is_hidden else {})


def _description(row: Json, written: Json, text: str) -> Json:
    """A part that stays the same is left alone. A formatted one that is replaced is kept for an undo."""
    held = {name: plain_text(row[name]) for name in _TEXTS}
    kept = json.loads(meta_value(row, _KEPT_MARK) or "{}")
    body: Json = {}
    for name, new in _parts(text, held, {name: one["text"] for name, one in kept.items()}).items():
        if new == held[name]:
            continue
        if _EMBEDDED.search(written[name]):
            raise Declined(
                "It has embedded content, which an undo couldn't restore. Change it in WooCommerce."
            )
        is_undo = name in kept and kept[name]["text"].split() == new.split()
        # WordPress would run a word in square brackets as a shortcode.
        body[name] = kept[name]["html"] if is_undo else text_to_html(new).replace("[", "&#91;")
        if _FORMATTED.search(written[name]):
            kept[name] = {"text": held[name], "html": written[name]}
            body["meta_data"] = [{"key": _KEPT_MARK, "value": json.dumps(kept)}]
    return body


def _parts(text: str, *known: Mapping[str, str]) -> dict[str, str]:
    """Ours is the short description and then the long. It is cut where it has either as we know it."""
    lines = text.splitlines()
    count = len(known[0]["short_description"].splitlines())
    for short, long in ([one.get(name, "").splitlines() for name in _TEXTS] for one in known):
        if long and count and lines[-len(long) :] == long:
            count = len(lines) - len(long)
        elif short and lines[: len(short)] == short:
            count = len(short)
    return {"short_description": "\n".join(lines[:count]), "description": "\n".join(lines[count:])}


def _spec(row: Json, name: str, value: str | None) -> Json:
    held = next((one for one in row["attributes"] if plain_line(one["name"]) == name), None)
    if not held and name in MEASURES:
        raise Declined("Shipping rates depend on it. Change it in WooCommerce.")
    if held and (held["variation"] or not held["visible"]):
        raise Declined("That attribute is hidden, or its variations use it. Change it in WooCommerce.")
    if re.search(r"[|<>]", name + (value or "")):
        raise Declined("WooCommerce can't hold |, < or > in an attribute.")
    attributes = [one for one in row["attributes"] if one is not held]
    if value:
        new = held or {
            "id": 0,
            "name": name,
            "position": len(attributes),
            "visible": True,
            "variation": False,
        }
        attributes.append(new | {"options": value.split(", ")})
    return {"attributes": sorted(attributes, key=lambda one: one["position"])}
