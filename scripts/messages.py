"""Updates each catalog with the messages in the source: `python scripts/messages.py`.

It adds new messages for you to translate, and drops those that nothing uses. Korean has every message.
Spanish and Japanese have those that customers can be shown.
"""

import ast
import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po
from jinja2.ext import babel_extract

import shopclerk
from shopclerk.core.languages.translation import SHOP_LOCALES, Locale, messages_file

SOURCE = Path(shopclerk.__file__).parent
LANGUAGES = {"ko": "Korean", "es": "Spanish", "ja": "Japanese"}
# Spanish takes its plural where English does, which `translations` relies on.
ONE_FORM, PLURALS = "nplurals=1; plural=0;", {"es": "nplurals=2; plural=(n != 1);"}
HEADER = r"""# {language} for {readers}. Translated by an AI model, and not reviewed by a native speaker.
# Write only the msgstr lines: scripts/messages.py writes the rest.
msgid ""
msgstr ""
"Language: {locale}\n"
"Plural-Forms: {plurals}\n"
"Content-Type: text/plain; charset=utf-8\n"

"""
# How the places start whose messages are shown only in the shop's or the portal's language. After a colon
# comes a top-level name in that file. A message that is used anywhere else is for customers too.
SHOP_LANGUAGE_ONLY = (
    "agents/attachments/tables.py",
    "agents/attachments/unpacking.py",
    "agents/attachments/uploads.py",
    "agents/column_suggestions.py",
    "agents/guide/",
    "agents/memory/extractor.py",
    "agents/merchant/",
    "agents/sandbox/",
    "agents/workspace/",
    "chat/archive.py",
    "commerce/holdout/",
    "commerce/orders/versions.py",
    "commerce/policies/document.py:read_tie",
    "commerce/policies/drafts.py",
    "commerce/proposals/card.py",
    "commerce/proposals/kinds/",
    "commerce/proposals/lists.py",
    "commerce/proposals/promotions.py",
    "commerce/proposals/remarks.py",
    "commerce/proposals/steps.py:_announce",
    "commerce/proposals/types.py",
    "commerce/purchasing/",
    "commerce/reports/",
    "commerce/requests/notices.py",
    "commerce/requests/wording.py:details",
    "commerce/requests/wording.py:row",
    "commerce/requests/wording.py:settlement",
    "commerce/requests/wording.py:summary",
    "commerce/requests/wording.py:task",
    "commerce/sales/",
    "commerce/segments.py",
    "commerce/shipping/copy.py",  # a policy, and so in the language of the others
    "commerce/standing/",
    "connectors/mirror/back_office.py",
    "connectors/order_files/",
    "connectors/product_files/",
    "connectors/site/",
    "connectors/woocommerce/check.py",
    "core/files.py",
    "core/settings/",
    "core/sheets/",
    "core/staff/",
    "engine/spending/spending.py",
    "evals/",
    "server/api/merchant.py",
    "server/demo/",
    "server/portal/",
    "server/static/portal/",
    "server/templates/preview.html",
)
# Calls whose first or second argument is a message.
MARKERS = {"_", "N_", "Translatable", "translate", "Refusal", "BadCell", "PortalPage"}
MARKERS_IF_GIVEN_VALUES = {"BadInput", "BadRow"}

MessageId = str | tuple[str, str]  # the English, or its singular and plural


class Use(NamedTuple):
    id: MessageId
    place: str  # a path in the source, and for Python a colon and the top-level name


def find_uses(source: Path = SOURCE) -> list[Use]:
    found = list(_in_python(source))
    for file in (*source.rglob("*.html"), *source.rglob("templates/*.txt")):
        keywords = {"_": None, "ngettext": (1, 2)}
        messages = extract_from_file(babel_extract, file, keywords, options={"silent": "false"})
        found += [Use(id, file.relative_to(source).as_posix()) for _, id, *_ in messages]
    # The widget's come last and win, as the portal's chat is sent both.
    for file in sorted(source.rglob("*.js"), key=lambda file: file.parent.name != "portal"):
        messages = extract_from_file("javascript", file, {"t": None}, options={"parse_template_string": True})
        found += [Use(id, file.relative_to(source).as_posix()) for _, id, *_ in messages]
    return found


def wanted(uses: list[Use], locale: Locale) -> dict[MessageId, str]:
    """The messages that this language needs, with "widget" or "portal" if their scripts use it."""
    return {
        id: ("portal" if "portal/" in place else "widget") if place.endswith(".js") else ""
        for id, place in uses
        if locale in SHOP_LOCALES or not place.startswith(SHOP_LANGUAGE_ONLY)
    }


def _in_python(source: Path) -> Iterator[Use]:
    """Babel's extractor wants a message in a fixed place, and `translate` takes it first or second."""
    nodes = [
        (node, f"{file.relative_to(source).as_posix()}:{_name(statement)}")
        for file in source.rglob("*.py")
        for statement in ast.parse(file.read_bytes()).body
        for node in ast.walk(statement)
        if isinstance(node, ast.ClassDef | ast.Call)
    ]
    classes = [node for node, _ in nodes if isinstance(node, ast.ClassDef)]
    markers = _with_subclasses(MARKERS, classes)
    if_given_values = _with_subclasses(MARKERS_IF_GIVEN_VALUES, classes)
    for call, place in (each for each in nodes if isinstance(each[0], ast.Call)):
        name = getattr(call.func, "id", getattr(call.func, "attr", ""))
        if name == "ngettext" and (forms := [text for each in call.args for text in _literals(each)]):
            yield Use((forms[0], forms[1]), place)
        elif name in markers or (name in if_given_values and call.keywords):
            yield from (Use(id, place) for id in next(filter(None, map(_literals, call.args[:2])), []))


def _name(statement: ast.stmt) -> str:
    is_constant = isinstance(statement, ast.Assign)
    return ast.unparse(statement.targets[0]) if is_constant else getattr(statement, "name", "")


def _with_subclasses(names: set[str], classes: list[ast.ClassDef]) -> set[str]:
    """Adds those that take a template as their base does, having no constructor of their own."""
    heirs = {
        each.name
        for each in classes
        if names.intersection(map(ast.unparse, each.bases))
        and not any(getattr(member, "name", "") == "__init__" for member in each.body)
    }
    return names if heirs <= names else _with_subclasses(names | heirs, classes)


def _literals(node: ast.expr) -> list[str]:
    if isinstance(node, ast.IfExp):
        return _literals(node.body) + _literals(node.orelse)
    text = node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
    return [text] if re.sub(r"{\w+}", "", text) else []  # placeholders alone need no translation


def read(locale: Locale) -> Catalog:
    with messages_file(locale).open("rb") as file:
        return read_po(file, abort_invalid=True)


def updated(locale: Locale, uses: list[Use]) -> str:
    """The catalog's text. It is sorted, and has no dates or places, so only a change of words changes it."""
    old, new = read(locale), Catalog(locale=locale)
    new.mime_headers = [("Plural-Forms", PLURALS.get(locale, ONE_FORM))]
    for id, user in wanted(uses, locale).items():
        known = old.get(id)
        new.add(id, known.string if known else "", auto_comments=[user] if user else []).flags.clear()
    write_po(text := BytesIO(), new, width=0, omit_header=True, sort_output=True)
    readers = "the interface" if locale in SHOP_LOCALES else "what customers see"
    header = HEADER.format(
        language=LANGUAGES[locale], readers=readers, locale=locale, plurals=new.plural_forms
    )
    return header + text.getvalue().decode().rstrip() + "\n"


def untranslated(catalog: Catalog) -> list[MessageId]:
    return [each.id for each in catalog if not (all(each.string) if each.pluralizable else each.string)]


if __name__ == "__main__":
    uses = find_uses()
    for locale, language in LANGUAGES.items():
        messages_file(locale).write_text(updated(locale, uses), "utf-8", newline="\n")
        for id in untranslated(read(locale)):
            print(f"Needs {language} in {messages_file(locale)}: {id}")
