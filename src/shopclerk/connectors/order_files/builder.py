"""Makes an order of its rows. One row that can't be read leaves out the order, never just a line of it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from shopclerk.commerce.orders import Order, OrderLine, different_days, unformatted_number
from shopclerk.connectors.order_files.columns import is_rate, rate_levels, read_rate, sum_levels
from shopclerk.connectors.order_files.rows import SUMS, Cells, OrderFileRow, OrderRows, row_of
from shopclerk.connectors.order_files.totals import LineMoney, OrderTotals, Sums
from shopclerk.core.db import AMOUNT_DIGITS
from shopclerk.core.errors import BadInput
from shopclerk.core.languages import vocabulary
from shopclerk.core.money import Money
from shopclerk.core.settings import StatusMeaning
from shopclerk.core.sheets import (
    BadCell,
    BadRow,
    DateReader,
    FileRow,
    RowReader,
    header_key,
    header_zone,
    read_count,
)
from shopclerk.core.text import shorten

_TAKEN_BACK = ("cancelled", "returned", "refunded")
_ADDRESS = ("street", "city", "province", "zip")
_CONSENT = {
    header_key(word): answer == "yes"
    for answer, words in vocabulary.word_groups("order_sheets.marketing").items()
    for word in words
}
_THOUSANDS_OR_DECIMALS = re.compile(r"\D*\d{1,3}[.,]\d{3}\D*")
_LONGEST_TEXT = 300
_ZERO = Decimal(0)


class _LineFields(NamedTuple):
    line: OrderLine
    money: LineMoney


class _OrderFields(NamedTuple):
    row: FileRow
    placed_at: datetime | None
    state: StatusMeaning | None
    sums: Mapping[str, Decimal]  # by field
    rates: Mapping[str, Decimal]  # of "discount" and "tax"


_Lines = list[_LineFields]
_Rests = list[_OrderFields]  # what each of those lines' rows says about the whole order


def duplicate_number(id: str, place: str, other_place: str, why: str) -> BadInput:
    return BadInput(
        f"Row {place} and row {other_place} both have the order number {shorten(id, 40)}, but {why}. "
        "Give one of the orders another number."
    )


class OrderBuilder:
    def __init__(
        self,
        rows: OrderRows,
        reader: RowReader,
        dates: DateReader,
        statuses: Mapping[str, StatusMeaning],
        totals: OrderTotals,
    ) -> None:
        self._rows, self._reader, self._dates = rows, reader, dates
        self._statuses, self._totals = statuses, totals
        self._levels, self._rate_levels = sum_levels(rows, reader), rate_levels(rows, reader.headers)
        self._currency = reader.amounts.currency
        self._line: Callable[[Cells], _LineFields] = cache(self._read_line)
        self._rest: Callable[[Cells], _OrderFields] = cache(self._read_rest)

    def order(self, id: str, entries: Sequence[OrderFileRow]) -> Order | None:
        lines, rests, readable = [], [], True
        for entry in entries:
            try:
                lines.append(self._line(entry.line))
                rests.append(self._rest(entry.rest))
            except BadRow as error:
                readable = False
                self._leave_out(id, entry, error)
        if not readable:
            return None
        self._refuse_two_orders(id, entries, lines, rests)
        try:
            return self._order(id, lines, rests)
        except BadRow as error:
            self._leave_out(id, entries[0], error)
            return None

    def _leave_out(self, id: str, entry: OrderFileRow, error: BadRow) -> None:
        self._rows.skip(entry, f"{error} Order {shorten(id, 40)} was left out.")

    def _refuse_two_orders(
        self, id: str, entries: Sequence[OrderFileRow], lines: _Lines, rests: _Rests
    ) -> None:
        if all(rest is rests[0] for rest in rests):
            return

        def refuse(one: int, other: int, why: str) -> BadInput:
            return duplicate_number(id, self._rows.place(entries[one]), self._rows.place(entries[other]), why)

        for field in ("customer", "email"):
            names = [
                unformatted_number(rest.row.code(field))
                if field == "customer"
                else rest.row.text(field).lower()
                for rest in rests
            ]
            if len(given := list(dict.fromkeys(filter(None, names)))) > 1:
                raise refuse(names.index(given[0]), names.index(given[1]), "different customers")
        # A return may be booked under its order's number on a later day.
        sold = [
            (rest.placed_at, at)
            for at, rest in enumerate(rests)
            if rest.placed_at and lines[at].line.quantity > 0
        ]
        if sold and (why := different_days(min(sold)[0], max(sold)[0], self._dates.zone)):
            raise refuse(min(sold)[1], max(sold)[1], why)

    def _order(self, id: str, lines: _Lines, rests: _Rests) -> Order:
        placed_at = min((rest.placed_at for rest in rests if rest.placed_at), default=None)
        if placed_at is None:
            raise BadRow(f"{self._reader.headers['date']} is blank.")
        state = _state(rests)
        sums = self._sums(lines, rests)
        items = self._with_own_sums(lines, rests, sums)
        if state in ("returned", "refunded"):
            sums["refunded"] = sums["refunded"] or max(sums["total"], _ZERO)
        elif state != "cancelled" and not sums["refunded"]:
            # Lines that alone were taken back are booked as a shop would book them: again, in reverse.
            back = [at for at, r in enumerate(rests) if r.state in _TAKEN_BACK and items[at].quantity > 0]
            for at in back:
                items[at] = lines[at].line
                items.append(replace(items[at], quantity=-items[at].quantity))
            if back:
                sums = self._without(back, lines, rests, sums)
        if sums["total"] < 0 and all(item.quantity < 0 for item in items):
            state = "returned"

        def text(field: str) -> str:
            if field not in self._reader.headers:
                return ""
            return next((r.row.text(field) for r in rests if field in r.row.cells), "").lstrip("'")

        address = [*map(text, _ADDRESS)]
        if any(address[1:]):  # an address in one cell is whole
            address.append(text("country"))
        place = text("country"), text("region") or text("province")
        country, region = place if any(place) else (text("billing_country"), text("billing_region"))
        money: dict[str, Any] = {name: Money(amount, self._currency) for name, amount in sums.items()}
        return Order(
            id=id,
            number=unformatted_number(text("order")),
            placed_at=placed_at,
            status="unknown" if state is None or state == "refunded" or state == "sold" else state,
            lines=tuple(items),
            customer_id=unformatted_number(text("customer")),
            email=text("email"),
            zoneless=placed_at.tzinfo is self._dates.zone,
            address=", ".join(filter(None, address)),
            country=shorten(country, _LONGEST_TEXT),
            region=shorten(region, _LONGEST_TEXT),
            customer_name=shorten(text("name"), _LONGEST_TEXT),
            accepts_marketing=_CONSENT.get(header_key(text("marketing"))),
            **money,
        )

    def _sums(self, lines: _Lines, rests: _Rests, only: Sequence[int] | None = None) -> Sums:
        """The sums of all lines, or of `only` these. A sum that belongs to the order counts in full."""
        own = rests if only is None else [rests[at] for at in only]
        sums = dict.fromkeys(SUMS, _ZERO)
        for name, level in self._levels.items():
            parts = [r.sums[level.field] for r in (own if level.by_line else rests) if level.field in r.sums]
            sums[name] = sum(parts if level.by_line else parts[:1], _ZERO)
        sums["discount"], sums["refunded"] = abs(sums["discount"]), abs(sums["refunded"])
        sums["tax"] += rests[0].sums.get("duties", 0)
        rates = {}
        for name, level in self._rate_levels.items():
            first = next((rest.rates[name] for rest in rests if name in rest.rates), _ZERO)
            each = [rest.rates.get(name, _ZERO) if level.by_line else first for rest in own]
            if any(each) and not sums[name]:
                rates[name] = each
            elif any(each) and not level.field.endswith("_rate"):
                raise BadRow(f"{self._reader.headers[level.field]} has both amounts and percentages.")
        chosen = lines if only is None else [lines[at] for at in only]
        return self._totals.of([line.money for line in chosen], sums, rates)

    def _with_own_sums(self, lines: _Lines, rests: _Rests, sums: Sums) -> list[OrderLine]:
        """The lines, each with the discount and refund that the file gives for it alone."""
        if len(lines) == 1 or not (sums["discount"] or sums["refunded"]):
            return [line.line for line in lines]
        discounted = sums["discount"] and self._totals.is_before_discount([li.money for li in lines], sums)

        def each(amount: Decimal, quantity: int) -> Money | None:
            if not (amount and quantity):
                return None
            return Money(round(abs(amount / quantity), AMOUNT_DIGITS), self._currency)

        return [
            replace(
                line,
                discount=each(self._own_discount(money, rest), line.quantity) if discounted else None,
                refunded=each(self._own("refunded", rest), line.quantity),
            )
            for (line, money), rest in zip(lines, rests, strict=True)
        ]

    def _own(self, name: str, rest: _OrderFields) -> Decimal:
        level = self._levels.get(name)
        return rest.sums.get(level.field if level and level.by_line else f"line_{name}", _ZERO)

    def _own_discount(self, money: LineMoney, rest: _OrderFields) -> Decimal:
        if "discount" in rest.rates and self._rate_levels["discount"].by_line:
            return (money.listed or _ZERO) * rest.rates["discount"]
        if "discount" in self._levels or "discount" in self._rate_levels:
            return self._own("discount", rest)
        return max((money.listed or _ZERO) - (money.charged or _ZERO), _ZERO)

    def _without(self, back: Sequence[int], lines: _Lines, rests: _Rests, sums: Sums) -> Sums:
        """The sums once these lines are given back, with their own discount and tax."""
        if all(line.money.order_total is None for line in lines):
            kept = self._sums(lines, rests, sorted(set(range(len(lines))) - set(back)))
            total = kept["total"] - kept["shipping"] + sums["shipping"]
            return kept | {"total": total, "shipping": sums["shipping"]}
        return sums | {"total": sums["total"] - sum(lines[at].money.charged or _ZERO for at in back)}

    def _read_line(self, cells: Cells) -> _LineFields:
        row = row_of(self._rows.line_fields, cells)
        quantity, price = self._reader.cell(row, "quantity", self._quantity), self._amount(row, "price")
        if quantity is None:
            raise BadRow(f"{self._reader.headers['quantity']} is blank.")
        level = self._levels.get("total")
        total = self._amount(row, level.field) if level else None
        by_line = level and level.by_line
        charged, order_total = (total, None) if by_line else (self._amount(row, "line_total"), total)
        if charged and (charged < 0) != (quantity < 0) and (price is None or price > 0):
            quantity, charged = -abs(quantity), -abs(charged)  # either sign marks a return
        elif price and quantity < 0:
            price = abs(price)
        money = LineMoney(quantity, None if price is None else price * quantity, charged, order_total)
        if price is None and charged is not None and quantity:
            price = round(charged / quantity, AMOUNT_DIGITS)
        texts = {field: shorten(row.text(field), _LONGEST_TEXT) for field in ("title", "sku", "label")}
        line = OrderLine(
            title=texts["title"] or texts["sku"],
            sku=texts["sku"].removeprefix("'"),
            label=texts["label"],
            quantity=quantity,
            price=None if price is None else Money(price, self._currency),
        )
        return _LineFields(line, money)

    def _read_rest(self, cells: Cells) -> _OrderFields:
        row = row_of(self._rows.rest_fields, cells)
        self._reader.cell(row, "currency", self._check_currency)
        clock = row.cells.get("time", "")
        headers = self._reader.headers
        zone = header_zone(headers.get("time", "")) or header_zone(headers["date"])
        placed_at = self._reader.cell(
            row, "date", lambda day: self._dates.read(day if ":" in day else f"{day} {clock}", zone)
        )
        fields = (*(each.field for each in self._levels.values()), "duties", "line_discount", "line_refunded")
        rated = {
            name: level.field
            for name, level in self._rate_levels.items()
            if level.field.endswith("_rate") or is_rate(row.text(level.field))
        }
        rates = {
            n: rate for n, f in rated.items() if (rate := self._reader.cell(row, f, read_rate)) is not None
        }
        sums = {
            field: amount
            for field in fields
            if field not in rated.values() and (amount := self._amount(row, field)) is not None
        }
        state, payment = (self._statuses.get(row.cells.get(field, "")) for field in ("status", "payment"))
        if re.search("[1-9]", row.text("cancelled")) or payment == "cancelled":
            state = "cancelled"
        elif payment in _TAKEN_BACK and state not in _TAKEN_BACK:
            state = payment
        elif payment and not state:
            state = "sold"
        return _OrderFields(row, placed_at, state, sums, rates)

    def _quantity(self, cell: str) -> int:
        """The file's amounts show whether "1.250" has a decimal point."""
        if not _THOUSANDS_OR_DECIMALS.fullmatch(cell):
            return read_count(cell)
        amount = self._reader.amounts.read(cell).amount
        if amount != int(amount):
            raise BadCell(
                '{header} "{value}" has decimals, as this file writes them. If it means {whole}, write that.',
                whole=f"{amount * 1000:.0f}",
            )
        return int(amount)

    def _amount(self, row: FileRow, field: str) -> Decimal | None:
        money = self._reader.cell(row, field, self._reader.amounts.read)
        return money.amount if money else None

    def _check_currency(self, cell: str) -> None:
        if cell.upper() != self._currency:
            raise BadCell(
                '{header} "{value}" is not this shop\'s, which is {currency}.', currency=self._currency
            )


def _state(rests: Sequence[_OrderFields]) -> StatusMeaning | None:
    """An order is taken back only if every row that has a status says so."""
    states = [rest.state for rest in rests if rest.state or "status" in rest.row.cells] or [None]
    return next((state for state in states if state not in _TAKEN_BACK), states[0])
