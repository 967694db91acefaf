"""Writes docs/settings.md from the settings' models: `python scripts/settings_page.py`.

A setting is described by the docstring under its field, and a table by the docstring of its class.
"""

import ast
import inspect
import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from shopclerk.core.settings import Settings
from shopclerk.core.settings.section import Section

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
OPENING = """\
<!-- Written by scripts/settings_page.py. Edit the models in src/shopclerk/core/settings/. -->
# Settings

They are in `shop.toml`, in the shop's folder. `--shop DIR` before a command names that folder, as does
`SHOPCLERK_SHOP`. Restart `serve` after an edit, except for what the portal can change too. Defaults are in
brackets."""


def descriptions(model: type[Section]) -> dict[str, str]:
    """Read here and not by pydantic, which would parse the source at every start."""
    found = {}
    for owner in (one for one in model.__mro__ if issubclass(one, Section)):
        for field, after in pairwise(ast.parse(inspect.getsource(owner)).body[0].body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                found[field.target.id] = " ".join(after.value.value.split())
    return found


def table_of(annotation: Any) -> type[Section] | None:
    """The model of a setting that is one table, which may be optional."""
    options = get_args(annotation) if type(None) in get_args(annotation) else [annotation]
    return next((one for one in options if inspect.isclass(one) and issubclass(one, Section)), None)


def default_of(field: FieldInfo) -> str:
    if field.is_required():
        return " (required)"
    value = field.default
    if field.default_factory or value in (None, "", ()) or isinstance(value, Section):
        return ""
    return f" (`{value if isinstance(value, Decimal) else json.dumps(value, separators=(',', ':'))}`)"


def sections(model: type[Section], path: str = "") -> Iterator[str]:
    """A table that is described where it is used has no section of its own."""
    described, lines, tables = descriptions(model), [], []
    for name, field in model.model_fields.items():
        if name in described:
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            listed = f" One of {', '.join(f'`{one}`' for one in choices)}." if choices else ""
            lines.append(f"- `{name}`{default_of(field)}: {described[name]}{listed}")
        elif table := table_of(field.annotation):
            tables.append((table, f"{path}.{name}".lstrip(".")))
        else:
            raise ValueError(f"{model.__name__}.{name} needs a docstring under it.")
    if path:
        yield f"## [{path}]"
    if path and model.__doc__:
        yield " ".join(model.__doc__.split())
    yield "\n".join(lines)
    for table, name in tables:
        yield from sections(table, name)


def page() -> str:
    return "\n\n".join([OPENING, *filter(None, sections(Settings))]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
