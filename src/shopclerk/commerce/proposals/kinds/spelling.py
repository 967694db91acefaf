"""Gives a typed category or brand the catalog's spelling, so that "lights" makes no second "Lights"."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from sqlalchemy import Connection, func, select

from shopclerk.catalog.store.tables import LIVE, products
from shopclerk.commerce.proposals.types import ProposedChange
from shopclerk.core.text import one_line

_STEP = " > "


def respell(connection: Connection, change: ProposedChange) -> ProposedChange:
    """The products that are changing have no say, so a whole category can still be given a capital."""
    lines = [*change.lines]
    for field in ("category", "brand"):
        if typed := {at: line for at, line in enumerate(lines) if line.field == field and line.after}:
            leaving = [line.before for line in lines if line.field == field]
            names = spellings_of(connection, field, leaving)
            for at, line in typed.items():
                lines[at] = replace(line, after=names.spell(line.after))
    return replace(change, lines=tuple(line for line in lines if line.before != line.after))


def spellings_of(connection: Connection, field: str, leaving: Collection[str] = ()) -> "Spellings":
    return Spellings(_names_in_use(connection, field, leaving), is_path=field == "category")


def _names_in_use(connection: Connection, field: str, leaving: Collection[str]) -> list[str]:
    """The commonest first."""
    name = products.c[field]
    counts = Counter(
        {row[0]: row[1] for row in connection.execute(select(name, func.count()).where(LIVE).group_by(name))}
    )
    return [name for name, _ in (counts - Counter(leaving)).most_common()]


class Spellings:
    """Each step of a path counts by itself: "camping > Stoves" goes under "Camping"."""

    def __init__(self, names: Iterable[str], *, is_path: bool) -> None:
        self._is_path, self._exact = is_path, set(names := [*names])
        self._known: dict[tuple[str, ...], str] = {}
        for name in names:
            self._learn(name)

    def spell(self, name: str) -> str:
        """A new name is remembered, so that a list which has it in two spellings gets one."""
        return name if name in self._exact else self._learn(name)

    def _learn(self, name: str) -> str:
        steps = [*filter(None, map(one_line, name.split(">") if self._is_path else [name]))]
        keys = tuple(step.casefold() for step in steps)
        return _STEP.join(self._known.setdefault(keys[: at + 1], step) for at, step in enumerate(steps))
