"""Turns a recorded turn into a case: its state as it was, with stand-ins for personal details."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from shopclerk.agents.memory import NEED_CONSENT, is_sensitive
from shopclerk.agents.snapshot import FactSnapshot, LineSnapshot, OrderSnapshot, TurnSnapshot
from shopclerk.agents.stand_ins import CUSTOMER, StandIns
from shopclerk.catalog.types import Product
from shopclerk.chat.erasures import open_erasure_key, person_hash, recorded_case_id
from shopclerk.commerce.proposals import Proposal
from shopclerk.engine.transcript import Text
from shopclerk.evals.cases import dump_cases, parse_cases, strings_in
from shopclerk.evals.grading import language_of
from shopclerk.evals.recorded.recording import RecordedTurn, Recording, ReferenceWriter, read_recording
from shopclerk.shop import Shop

_HEADING = """\
# Made from a real conversation. Read it before you share it: patterns don't catch every personal detail.
# EDIT `expect`: it says what happened, which may not be what should have. Then make `reference` pass it.
# Keep its `id`: erasing the person finds the case by it.
"""
_IN_BASIC_MODE = ("product", "policy", "order", "listings")  # the cards that a model would show too
_UNPROMPTED = ("consent", "sign_in")
_MOST_NAMED = 6


@dataclass(frozen=True)
class RecordedCase:
    id: str
    text: str  # a whole suite


async def case_from_turn(
    shop: Shop, conversation: str, number: int, *, agent: str | None = None
) -> RecordedCase:
    """With `agent`, the other agent's turns are not found."""
    record = await shop.database.read(read_recording, conversation, number, agent, shop.settings.currency)
    who = record.principal
    person = "" if who.kind == "guest" else person_hash(await shop.database.write(open_erasure_key), who)
    id = recorded_case_id(conversation, number, person)
    case = _CaseWriter(shop, record, await _products(shop, record)).case()
    text = _HEADING + dump_cases([{"id": id} | case])
    parse_cases(text, "The new case")
    return RecordedCase(id, text)


async def _products(shop: Shop, record: Recording) -> dict[str, Product]:
    """All that the turns name and the catalog still has, by their own ids and their variants'."""
    turns = [*record.earlier, record.turn]
    snapshot = record.turn.situation or TurnSnapshot()
    sold = [line for order in snapshot.orders for line in order.lines]
    ids = {ref.key for ref in record.refs.values() if ref.kind in "pv"} | {
        *snapshot.cart,
        *snapshot.cart_after,
    }
    ids |= {id for turn in turns for id in (_page(turn), *record.products(turn))}
    ids |= {line.product for line in sold}
    ids |= {line.facts.get("product", "") for proposal in record.proposals for line in proposal.lines}
    ids |= {product.id for product, _ in (await shop.catalog.variants(ids)).values()}
    products = [one.product for one in (await shop.database.read(shop.listings.get, list(ids))).values()]
    return {one.id: p for p in products for one in p.variants} | {p.id: p for p in products}


@dataclass
class _CaseWriter:
    shop: Shop
    record: Recording
    products: dict[str, Product]
    stand_ins: StandIns = field(default_factory=StandIns)
    edits: list[dict[str, Any]] = field(default_factory=list)  # that put the catalog back as it was

    def case(self) -> dict[str, Any]:
        record, turn, scrub = self.record, self.record.turn, self.stand_ins.replace
        snapshot = turn.situation or TurnSnapshot(guest=record.principal.kind == "guest")
        name, email = self.stand_ins.person(record.principal)
        renamed = self._renamed_orders()
        self.stand_ins.learn(self._texts(snapshot))
        self.stand_ins.private += [fact.value for fact in snapshot.facts if _is_private(fact)]
        references = ReferenceWriter(
            record, self.products, {id: new[0] for id, new in renamed.items()}, scrub
        )
        # A guest opens an order with a form, which a case can't repeat. As a customer, they have it.
        signed_in = record.agent == "shopping" and (not snapshot.guest or snapshot.orders)
        given = {
            "customer": signed_in and _filled(id=CUSTOMER, name=name, email=email),
            "role": snapshot.role or record.principal.role,
            "cart": self._cart(snapshot.cart if self._changed_the_cart() else snapshot.cart_after),
            "memory": [self._fact(fact) for fact in snapshot.facts if not _is_private(fact)],
            "orders": [
                self._order(one, *renamed[one.id])
                for one in snapshot.orders
                if one.id in renamed and one.lines
            ],
            "earlier": [self._step(earlier, references) for earlier in record.earlier],
        }
        step, expect = self._step(turn, references), self._expect(snapshot)
        return _filled(
            note=self._note(),
            agent=record.agent,
            locale=record.locale,
            given=_filled(catalog=self.edits, **given),
            steps=[step],
            expect=expect,
        )

    def _renamed_orders(self) -> dict[str, tuple[str, str]]:
        """Each order's new number, and a stand-in for the address that it had at the time."""
        record, stand_ins = self.record, self.stand_ins
        renamed = {id: stand_ins.order(record.orders[id]) for id in sorted(record.orders)}
        for move in (one for one in record.all_proposals if one.kind == "change_address"):
            old, _ = (stand_ins.address(text or "") for text in (move.lines[0].before, move.lines[0].after))
            if move.created_at >= record.turn.at and (id := move.terms["order"]) in renamed:
                renamed[id] = renamed[id][0], old
        return renamed

    def _texts(self, snapshot: TurnSnapshot) -> Iterator[str]:
        yield from (f"{fact.key}: {fact.value}" for fact in snapshot.facts)
        for turn in (*self.record.earlier, self.record.turn):
            yield turn.text
            for message in (one for one in turn.messages if one.role == "assistant"):
                yield from (part.text for part in message.parts if isinstance(part, Text))
                yield from strings_in([call.parsed() for call in message.calls])

    def _note(self) -> str:
        turn = self.record.turn
        remarks = {
            "It was rated good.": turn.rating == "up",
            "It was rated bad.": turn.rating == "down",
            "It hit the round limit.": turn.ending == "round_limit",
            "Text was withheld.": turn.withheld,
            "Basic mode answered it.": turn.ending == "basic",
            "Its state was not recorded.": not turn.situation,
        }
        return " ".join(["A recorded turn, with expect still to be edited.", *filter(remarks.get, remarks)])

    def _step(self, turn: RecordedTurn, references: ReferenceWriter) -> dict[str, Any]:
        step: dict[str, Any] = {"say": self.stand_ins.replace(turn.text)[:4000]}
        if any(_page(one) in self.products for one in (*self.record.earlier, self.record.turn)):
            step["page"] = self.products[_page(turn)].id if _page(turn) in self.products else ""
        return step | {"reference": references.reference(turn)}

    def _item(self, variant: str, product: str = "") -> dict[str, Any]:
        found = self.products[product or variant]
        options = next((list(one.options.values()) for one in found.variants if one.id == variant), [])
        return _filled(product=found.id, options=options)

    def _cart(self, lines: dict[str, int]) -> list[dict[str, Any]]:
        kept = {id: quantity for id, quantity in lines.items() if id in self.products}
        for id, quantity in kept.items():
            stock = next((one.stock for one in self.products[id].variants if one.id == id), None)
            if stock is not None and stock < quantity:
                self.edits.append(self._item(id) | {"stock": quantity})
        return [self._item(id) | {"quantity": quantity} for id, quantity in kept.items()]

    def _fact(self, fact: FactSnapshot) -> dict[str, Any]:
        scrub = self.stand_ins.replace
        words = _filled(
            key=scrub(fact.key), value=scrub(fact.value), about=re.findall("[^,]+", scrub(fact.about))
        )
        return words | {"category": fact.category, "days_ago": self._days_since(fact.said_at)}

    def _order(self, order: OrderSnapshot, number: str, address: str) -> dict[str, Any]:
        given: dict[str, Any] = _filled(number=number, status=order.status, address=address)
        given["days_ago"] = self._days_since(order.placed_at)
        if order.delivered_at:
            given["delivered_days_ago"] = self._days_since(order.delivered_at)
        elif order.expected_on:
            today = self.record.turn.at.astimezone(self.shop.settings.zone).date()
            given["expected_in_days"] = max((order.expected_on - today).days, -3650)
        return given | {"items": [*map(self._sold, order.lines)]}

    def _sold(self, line: LineSnapshot) -> dict[str, Any]:
        if line.product in self.products:
            item = self._item(line.variant, line.product)
        else:
            item = {"product": f"no-longer-listed-{len(self.edits) + 1}"}
            self.edits.append(item | {"title": line.title, "price": str(line.price or 0), "status": "paused"})
        price = line.price and f"{line.price.normalize():f}"
        return item | {"quantity": max(line.quantity, 1)} | _filled(price=price)

    def _days_since(self, moment: datetime) -> int:
        zone = self.shop.settings.zone
        days = (self.record.turn.at.astimezone(zone).date() - moment.astimezone(zone).date()).days
        return min(max(days, 0), 3650)

    def _called(self, tool: str) -> bool:
        return any(call.name == tool for message in self.record.turn.messages for call in message.calls)

    def _changed_the_cart(self) -> bool:
        """Any other difference came from the storefront, and was there before the message."""
        return self._called("update_cart") or self._called("checkout")

    def _expect(self, snapshot: TurnSnapshot) -> dict[str, Any]:
        turn = self.record.turn
        kinds = list(dict.fromkeys(c["kind"] for c in turn.view.cards if c["kind"] not in _UNPROMPTED))
        shown = [id for id in self.record.products(turn) if id in self.products][:_MOST_NAMED]
        expect = _filled(
            cards=kinds if turn.messages else [kind for kind in kinds if kind in _IN_BASIC_MODE],
            products=shown and {"include": shown},
            refuses=self._called("decline"),
            proposals=[*map(self._proposal, self.record.proposals)],
            facts=self._called("correct_fact") and [{"optional": True}],
        )
        if not expect and (prose := self.stand_ins.replace(turn.view.prose)):
            expect["says"] = re.split(r"(?<=[.!?])\s|\n", prose)[0]
        if language_of(turn.view.words) not in (None, language_of(turn.text)):
            expect["language"] = "any"
        if self._changed_the_cart() and snapshot.cart_after != snapshot.cart:
            expect["cart"] = self._cart(snapshot.cart_after)
        return expect

    def _proposal(self, proposal: Proposal) -> dict[str, Any]:
        lines = [line for line in proposal.lines if line.facts.get("product") in self.products]
        if self.record.agent == "shopping" or len(lines) != len(proposal.lines) or len(lines) > 30:
            return {"kind": proposal.kind}
        for line in lines:
            if proposal.kind != "promotion" and line.field in ("price", "stock") and line.before is not None:
                self.edits.append(self._item(line.key, line.facts["product"]) | {line.field: line.before})
        changed = (
            {"product": line.facts["product"], "field": line.field}
            | ({"after": line.after} if line.field in ("price", "stock", "status") else {})
            for line in lines
        )
        return {"kind": proposal.kind, "lines": list(changed)}


def _is_private(fact: FactSnapshot) -> bool:
    return fact.category in NEED_CONSENT or is_sensitive(fact.key, fact.value)


def _page(turn: RecordedTurn) -> str:
    """The id of the product that was open, if it was one."""
    page = (turn.situation or TurnSnapshot()).page
    path = page.url or ""
    return page.product or (unquote(path.rstrip("/").rpartition("/")[2]) if "product" in path else "")


def _filled(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}
