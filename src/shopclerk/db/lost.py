"""Tells a shop that has lost its SQLite file from a new one, so that no empty database takes its place."""

from pathlib import Path

from shopclerk.db.schema import SQLITE_FILE
from shopclerk.errors import BadInput

# Each is written only once there is a database.
_TRACES = ("data/customer.key", "data/edits.json", "data/index")


def refuse_lost_database(folder: Path, url: str) -> None:
    # In this order, as another process may be making a new shop's database right now.
    was_used = not url and any((folder / name).exists() for name in _TRACES)
    file = folder / SQLITE_FILE
    if was_used and not (file.exists() and file.stat().st_size):
        raise BadInput(
            f"This shop's database, {file}, is missing or empty. Put it back, or run "
            "`shopclerk restore BACKUP NEW_FOLDER`. If the shop is on PostgreSQL, set database_url in "
            f"shop.toml. To start again with no data, rename {file.parent}, which may hold backups."
        )
