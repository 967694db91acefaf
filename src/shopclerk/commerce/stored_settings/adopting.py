"""Compares shop.toml with the currency and time zone that the database's rows were stored in."""

from sqlalchemy import select

from shopclerk.commerce.stored_settings.tables import stored_settings
from shopclerk.core.db import Database
from shopclerk.core.settings import Settings


def adopt_settings(database: Database, settings: Settings) -> None:
    """Refuses another currency once amounts are stored. In another time zone, stored days stay the same."""
    with database.reading() as connection:
        stored = connection.execute(select(*stored_settings.c["currency", "time_zone"])).one()
    if tuple(stored) != (settings.currency, settings.time_zone):
        # It imports most of commerce, and every command passes through here.
        from shopclerk.commerce.stored_settings.changes import store_settings

        with database.writing() as connection:
            store_settings(connection, settings)
