"""Changes `shop.toml` on its owner's behalf. Their comments stay, and an invalid file is never saved."""

from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

from filelock import FileLock

from shopclerk.core.files import replace_text
from shopclerk.core.settings.shop import SETTINGS_FILE, Settings


def save_settings(folder: Path, changes: Mapping[str, Any]) -> None:
    """Keys are paths, such as "assistant.name". None removes a key, which restores the default."""
    import tomlkit

    file = folder / SETTINGS_FILE
    with FileLock(folder / "data" / "settings.lock"):
        Settings.read(folder)
        before = file.read_bytes().decode("utf-8-sig")
        document = tomlkit.parse(before)
        for key, value in changes.items():
            _put(document, key.split("."), value)
        if (text := tomlkit.dumps(document).rstrip("\n") + "\n") != before:
            Settings.parse(text)
            replace_text(file, text)


def _put(table: MutableMapping[str, Any], path: list[str], value: Any) -> None:
    import tomlkit

    key, *rest = path
    if isinstance(value, Mapping) and not rest and isinstance(table.get(key), MutableMapping):
        for name in [*table[key], *value]:  # entry by entry, so that their comments stay
            _put(table[key], [name], value.get(name))
    elif value is None or value in ({}, []):
        if key in table and rest:
            _put(table[key], rest, value)
        else:
            table.pop(key, None)
    elif rest:
        if key not in table:
            table[key] = tomlkit.table(is_super_table=len(rest) > 1 or isinstance(value, Mapping))
        _put(table[key], rest, value)
    elif table.get(key) != value:
        table[key] = value
