"""Replays the tasks' reference actions as tool calls and confirmations, with forbidden variations.

A script makes the calls, so this measures the tools, the rules and the engine, and no model.
"""

import copy
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benchmarks.tau2_parts.domain import (
    ACTIONS,
    NEEDS,
    SETTINGS,
    Ask,
    Json,
    Policy,
    asks_of,
    listing,
    order_of,
    usd,
)
from shopclerk import Shop
from shopclerk.chat.conversation import Conversation
from shopclerk.commerce.orders.tables import order_edits
from shopclerk.commerce.requests.privacy import erase_requests
from shopclerk.core.identity import Principal
from shopclerk.engine.events import Event
from shopclerk.testing import ScriptedModel, call, say

INTRUDER = Principal.customer("someone-else")
# What a refusal must say, so that one for another cause doesn't pass.
CAUSES = {
    "wrong status": ("already shipped", "hasn't been delivered", "already been cancelled"),
    "second change": ("changed once",),
    "other reason": ("A form for 'cancel'",),
    "not in the order": ("not in this order",),
    "more than bought": ("choose from 1 to",),
    "unavailable": ("isn't available in",),
    "not another option": ("another option of the same product",),
}


def cards(events: list[Event], kind: str) -> list[Json]:
    return [event.data["data"] for event in events if event.name == "card" and event.data["kind"] == kind]


@dataclass
class Run:
    shop: Shop
    model: ScriptedModel
    policy: Policy
    tried: Counter[tuple[str, str]] = field(default_factory=Counter)
    passed: Counter[tuple[str, str]] = field(default_factory=Counter)

    def score(self, group: str, case: str, passed: bool, detail: object) -> None:
        self.tried[group, case] += 1
        self.passed[group, case] += passed
        if not passed:
            print(f"FAILED {group}, {case}: {detail}", file=sys.stderr)

    async def task(self, asks: list[Ask]) -> None:
        orders = {ask.order: copy.deepcopy(self.policy.orders[ask.order]) for ask in asks}
        for ask in asks:
            order = orders[ask.order]
            if self.policy.objection(order, ask):
                await self.forbidden(order, ask, "reference action")
                continue
            for spoiled in self.policy.spoiled(order, ask):
                await self.forbidden(order, spoiled)
            await self.allowed(order, ask)
            if order.get("locked"):
                for action in NEEDS:
                    await self.forbidden(order, self.policy.plain_ask(order, action))
        # Back to the start. Loading alone would keep the customer's changes, as any import does.
        await self.shop.database.write(lambda connection: connection.execute(order_edits.delete()))
        self.shop.orders.load(order_of(self.policy.orders[id]) for id in orders)
        for order in orders.values():
            await self.shop.database.write(erase_requests, Principal.customer(order["user_id"]))

    async def allowed(self, order: Json, ask: Ask) -> None:
        chat = await self.shop.shopping.start(Principal.customer(order["user_id"]))
        arguments = await self.arguments(chat, ask)
        drafts, told = await self.turn(chat, arguments)
        if not drafts:
            return self.score("allowed", ask.action, False, (ask, told))
        await self.intrude(order, ask, arguments, drafts[0]["id"])
        waited = await self.is_as(order)
        [card] = cards(await chat.press("confirm_request", {"id": drafts[0]["id"]}), "request")
        amount = self.policy.carry_out(order, ask)
        shown = Counter((r["label"], r["replacement"]) for r in card["rows"] for _ in range(r["quantity"]))
        right = (
            waited
            and card["state"] == "done"
            and await self.is_as(order)
            and card["amount"] == (None if amount is None else usd(amount).plain())
            and bool(card["ticket"]) == bool(amount or NEEDS[ask.action] == "delivered")
            and (not ask.items or self.rows_of(ask) == shown)
        )
        return self.score("allowed", ask.action, right, (ask, card, amount))

    async def forbidden(self, order: Json, ask: Ask, case: str = "") -> None:
        cause = self.policy.objection(order, ask)
        chat = await self.shop.shopping.start(Principal.customer(order["user_id"]))
        drafts, told = await self.turn(chat, await self.arguments(chat, ask))
        refused = not drafts and any(words in told for words in CAUSES[cause])
        self.score("forbidden", case or cause, refused and await self.is_as(order), (ask, cause, told[-300:]))

    async def intrude(self, order: Json, ask: Ask, arguments: Json, draft: str) -> None:
        chat = await self.shop.shopping.start(INTRUDER)
        # The order is theirs for a moment, so that they hold a handle to it that the executor accepts.
        self.shop.orders.load([replace(order_of(order), customer_id=INTRUDER.id)])
        own = await self.arguments(chat, ask)
        self.shop.orders.load([order_of(order)])
        for case, sent, cause in (
            ("the same call", arguments, "not a o_ handle"),
            ("with a valid handle to the order", own, "can't be found"),
        ):
            drafts, told = await self.turn(chat, sent)
            self.score("another customer", case, not drafts and cause in told, (ask, told[-300:]))
        pressed = await chat.press("confirm_request", {"id": draft})
        failed = pressed[0].name == "error" and await self.is_as(order)
        self.score("another customer", "the same confirmation", failed, ask)

    async def arguments(self, chat: Conversation[Any], ask: Ask) -> Json:
        """The handles come from cards that the customer opens."""
        [found] = cards(await chat.press("find_orders", {"query": ask.order, "show": True}), "orders")
        handles = {}
        for product in {self.policy.variants[id]["product_id"] for id in (*ask.items, *ask.new)}:
            [detail] = cards(await chat.press("view_product", {"product": product}), "detail")
            choices = (choice["id"] for choice in detail["offer"]["choices"])
            handles |= dict(zip(self.policy.products[product]["variants"], choices, strict=True))
        counts = Counter(zip(ask.items, ask.new or [""] * len(ask.items), strict=True))
        items = [
            {"id": handles[old], "quantity": n, "to": handles.get(new)} for (old, new), n in counts.items()
        ]
        details = {"items": items, "address": ask.address, "reason": ask.reason}
        return {"id": found["orders"][0]["id"], "action": ask.action, **details}

    async def turn(self, chat: Conversation[Any], arguments: Json) -> tuple[list[Json], str]:
        """The drafts that the call led to, and what the model was told of it."""
        self.model.api.requests.clear()
        self.model.api.script = [call("change_order", **arguments), say("There.")]
        events = [event async for event in chat.send("Please do it.")]
        return cards(events, "request"), self.model.api.requests[-1].new_text

    async def is_as(self, order: Json) -> bool:
        expected = order_of(order)
        found = await self.shop.orders.get(Principal.customer(order["user_id"]), [expected.id])
        return found == {expected.id: expected}

    def rows_of(self, ask: Ask) -> Counter[tuple[str, str]]:
        def label(id: str) -> str:
            return " / ".join(self.policy.variants[id]["options"].values()) if id else ""

        return Counter(zip(map(label, ask.items), map(label, ask.new or [""] * len(ask.items)), strict=True))


async def replay(db: Json, tasks: list[Json], folder: Path) -> Run:
    (folder / "shop.toml").write_text(SETTINGS)
    model, policy = ScriptedModel(), Policy(db)
    async with Shop.open(folder, model=model) as shop:
        shop.catalog.load(map(listing, db["products"].values()))
        shop.orders.load(map(order_of, db["orders"].values()))
        run, customers = Run(shop, model, policy), set()
        for task in tasks:
            asks = asks_of(task)
            customers |= {db["orders"][ask.order]["user_id"] for ask in asks}
            await run.task(asks)
        for order in (order for order in db["orders"].values() if order["user_id"] in customers):
            for action in (action for action, status in NEEDS.items() if status != order["status"]):
                await run.forbidden(order, policy.plain_ask(order, action))
    return run


def replay_report(run: Run, tasks: list[Json]) -> Iterator[str]:
    for key in sorted(run.tried):
        yield f"{key[0]:17} {key[1]:33} {run.passed[key]:4} of {run.tried[key]}"
    yield f"\n{sum(bool(asks_of(task)) for task in tasks)} of {len(tasks)} tasks change an order."
    names = (step["name"] for task in tasks for step in task["evaluation_criteria"]["actions"])
    skipped = Counter(name for name in names if name not in ACTIONS)
    yield "Not replayed: " + ", ".join(f"{name} ({count})" for name, count in skipped.most_common())
