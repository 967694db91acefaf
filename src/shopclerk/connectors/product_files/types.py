"""What an import is asked to do, and what it reports."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from shopclerk.core.money import Money
from shopclerk.core.sheets import Remark, SkippedRow

_AMOUNT = re.compile(r"(?:^|(?<=% = ))\d+(?:\.\d+)?(?=$| - )")  # in "9.50" or "20.00 - 20% = 16.00"
MOST_LISTED = 200  # of each kind of change, and of products that have no price
# In the order that they are listed.
DifferenceKind = Literal[
    "price",
    "sale_price",
    "removed",
    "status",
    "cost",
    "compare_at",
    "stock",
    "title",
    "details",
    "supplier",
    "lead_days",
    "on_order",
    "added",
]


class ImportStep(NamedTuple):
    name: Literal["reading", "comparing", "storing", "indexing"] = "reading"
    done: int = 0
    total: int = 0  # 0 while it isn't known


ImportProgress = Callable[[ImportStep], None]


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    site: str = ""
    encoding: str = ""  # true of this one file, so it is not remembered for the next
    answers: dict[str, Any] = field(default_factory=dict)  # as a table under [imports] has them
    complete: bool = False  # they stand in place of what is remembered, and don't only add to it
    replace: bool = False
    approved: Literal["ask", "keep", "overwrite"] = "ask"  # what to do if the file lacks an approved change
    below_floor: bool = False  # the person accepts that items go below their price floor
    settings: dict[str, Any] = field(default_factory=dict)  # changes to shop.toml that go with the import
    orders: bool = False  # an upload that is to be read as orders, whose `answers` are about those
    updates_only: bool = False  # noted by the import: the file could change products, but not add any


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """An approved value that the shop has and the file doesn't."""

    proposal: str
    item: str
    field: str
    approved: str
    in_file: str | None = None  # None: the record itself would be removed
    if_kept: str | None = None  # for a promotion: the price with its discount off the file's


@dataclass(frozen=True, kw_only=True)
class FloorBreach:
    """A variant that the import would take below its price floor, promotions counted."""

    item: str
    price: str
    floor: str


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One thing that the import changes about a product or a variant."""

    kind: DifferenceKind
    item: str
    old: str = ""
    new: str = ""

    @property
    def looks_mistyped(self) -> bool:
        """A lost or added digit moves an amount about tenfold, which few real changes come near."""
        if self.kind not in ("price", "sale_price", "cost") or not (self.old and self.new):
            return False
        low, high = sorted(map(Decimal, (self.old, self.new)))
        return 0 < low * 5 <= high


@dataclass(kw_only=True)
class ImportReport:
    format: str
    updates_only: bool = False  # the file can change products, but not add any
    products: int = 0
    variants: int = 0
    visible: int = 0
    orders: int = 0  # of an upload that holds orders
    orders_total: str = "0"  # of those that are not cancelled
    absent: int = 0  # the shop's products that the file doesn't have
    skipped: list[SkippedRow] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    below_floor: list[FloorBreach] = field(default_factory=list)
    removed_variants: list[str] = field(default_factory=list)  # of products that stay
    notes: list[Remark] = field(default_factory=list)  # what the file lacks, and the like
    differences: list[Difference] = field(default_factory=list)  # the largest of each kind
    difference_counts: dict[DifferenceKind, int] = field(default_factory=dict)
    unpriced: list[tuple[str, str]] = field(default_factory=list)  # the title and page of the first few
    # Ids, which only a dry run keeps.
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)

    def with_signs(self, currency: str, locale: str) -> "ImportReport":
        """A copy for people to read. The report itself has bare amounts, as JSON output does."""

        def signed(each: Any, *names: str) -> Any:
            texts = {name: text for name in names if (text := getattr(each, name))}
            return replace(each, **{name: _AMOUNT.sub(amount, text) for name, text in texts.items()})

        def amount(match: re.Match[str]) -> str:
            return Money.of(match[0], currency).format(locale)

        conflicts = [
            signed(each, "approved", "in_file", "if_kept")
            if each.field in ("price", "promotion", "cost")
            else each
            for each in self.conflicts
        ]
        below_floor = [signed(each, "price", "floor") for each in self.below_floor]
        return replace(self, conflicts=conflicts, below_floor=below_floor)
