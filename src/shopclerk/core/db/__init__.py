"""Transactions, column types and migrations, for SQLite and PostgreSQL alike."""

from .bulk import insert_tuples, pause_for_writers
from .columns import (
    AMOUNT_DIGITS,
    LARGEST_AMOUNT,
    Amount,
    ByteLength,
    Caseless,
    InJsonList,
    Moment,
    metadata,
    millionths,
    now,
)
from .copying import copy_database, write_snapshot
from .database import Database, advisory_lock, has_moved, insert, upsert
from .outages import MOVED_TO_POSTGRESQL
from .prepared import Prepared
from .schema import SQLITE_FILE, cannot_open_error, open_existing_database, open_shop_database
from .scrubbing import scrub
