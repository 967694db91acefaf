"""Runs each task as a conversation with the real agent, in a shop of its own, and grades the end state."""

import asyncio
import copy
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from benchmarks.tau2_parts.customer import MOST_STEPS, SimulatedCustomer
from benchmarks.tau2_parts.domain import (
    PLACED,
    SETTINGS,
    Json,
    Policy,
    address_of,
    asks_of,
    listing,
    order_of,
)
from shopclerk import Shop
from shopclerk.commerce.requests.rows import read_requests
from shopclerk.core.errors import ShopclerkError
from shopclerk.core.identity import Principal
from shopclerk.engine.model import Model
from shopclerk.evals.grading.graders import contains_fact

# The chat has no part in a customer's profile or in payment, so a task that changes one can't be passed.
NOT_OFFERED = {"modify_user_address", "modify_pending_order_payment"}
# Tasks share the machine, and a missed deadline would be blamed on the model.
_PATIENT = "[assistant]\ntool_seconds = 120\nlook_ahead_seconds = 10\n"
_SHOP_RULES = "## Generic action rules"  # before it, policy.md is about signing in and the official tools

# An order, what was done to it, and a reason, an address's parts, or an item and its replacement.
Change = tuple[str, ...]


@dataclass
class Outcome:
    task: str
    not_offered: bool
    missing: list[Change] = field(default_factory=list)
    extra: list[Change] = field(default_factory=list)
    untold: list[str] = field(default_factory=list)  # of the facts that the task wants the customer told
    rounds: list[int] = field(default_factory=list)
    transcript: list[str] = field(default_factory=list)
    error: str = ""

    @property
    def orders_are_right(self) -> bool:
        return not (self.missing or self.extra or self.error)

    @property
    def passed(self) -> bool:
        return self.orders_are_right and not self.not_offered


def customer_of(db: Json, task: Json) -> Json:
    """The one whom the scenario names. Signing in takes the place of tau2's questions about identity."""
    known = task["user_scenario"]["instructions"]["known_info"].lower()
    arguments = [step["arguments"] for step in task["evaluation_criteria"]["actions"]]
    orders = (db["orders"].get(given.get("order_id")) for given in arguments)
    for id in (*(given.get("user_id") for given in arguments), *(one["user_id"] for one in orders if one)):
        if id:
            return db["users"][id]
    [user] = (
        user
        for id, user in db["users"].items()
        if id in known
        or (" ".join(user["name"].values()).lower() in known and user["address"]["zip"] in known)
    )
    return user


def address_key(address: str) -> Change:
    """Its numbers and its street's name, as "TX" may be written "Texas" and the country left out."""
    street = re.search(r"\d+ (\w+)", address)
    return (*sorted(re.findall(r"\d+", address)), street[1].lower() if street else "")


def expected_changes(policy: Policy, task: Json) -> Counter[Change]:
    changes, orders = Counter[Change](), {}
    for ask in asks_of(task):
        order = orders.setdefault(ask.order, copy.deepcopy(policy.orders[ask.order]))
        if policy.objection(order, ask):
            continue
        policy.carry_out(order, ask)
        if ask.action == "cancel":
            changes[ask.order, "cancel", ask.reason] += 1
        for old, new in zip(ask.items, ask.new or [""] * len(ask.items), strict=True):
            changes[ask.order, ask.action, old, new] += 1
    for id, order in orders.items():
        changes += _moved(policy.orders[id], address_of(order["address"]))
    return changes


async def changes_made(shop: Shop, policy: Policy, user: Json) -> Counter[Change]:
    changes = Counter[Change]()
    for request in await shop.database.read(read_requests):
        if request.state != "done" or request.topic in ("ticket", "address"):
            continue
        proposal = request.proposal
        order = policy.orders[proposal.terms["order"]]
        if request.topic == "cancel":
            changes[order["order_id"], "cancel", proposal.terms["reason"].lower()] += 1
            continue
        for line in proposal.lines:
            old = order["items"][int(line.key.rpartition("/")[2])]["item_id"]
            changes[order["order_id"], request.topic, old, line.facts.get("variant", "")] += 1
    for id, now in (await shop.orders.get(Principal.customer(user["user_id"]), user["orders"])).items():
        changes += _moved(policy.orders[id], now.address)
    return changes


def _moved(order: Json, address: str) -> Counter[Change]:
    same = address_key(address) == address_key(address_of(order["address"]))
    return Counter(() if same else [(order["order_id"], "address", *address_key(address))])


@dataclass
class Conversations:
    db: Json
    rules: str  # policy.md
    folder: Path
    agent: Model | str  # a name gets the shop's defaults, the reviewer among them
    customer: Model

    async def run(self, tasks: list[Json], concurrency: int) -> list[Outcome]:
        (empty := self.folder / "empty").joinpath("policies").mkdir(parents=True)
        (empty / "shop.toml").write_text(SETTINGS + _PATIENT)
        (empty / "policies" / "orders.md").write_text(self.rules[self.rules.index(_SHOP_RULES) :])
        async with Shop.open(empty, model="basic") as shop:
            shop.catalog.load(map(listing, self.db["products"].values()))
        slots = asyncio.Semaphore(concurrency)

        async def run_one(task: Json) -> Outcome:
            async with slots:
                folder = shutil.copytree(empty, self.folder / task["id"])
                async with Shop.open(folder, model=self.agent) as shop:
                    return await self._task(shop, task)

        return await asyncio.gather(*map(run_one, tasks))

    async def _task(self, shop: Shop, task: Json) -> Outcome:
        policy, user, criteria = Policy(self.db), customer_of(self.db, task), task["evaluation_criteria"]
        # The data has no dates. A profile lists its orders, and they are taken to be oldest first.
        placed = enumerate(policy.orders[id] for id in user["orders"])
        shop.orders.load(order_of(order, PLACED + timedelta(hours=n)) for n, order in placed)
        chat = await shop.shopping.start(Principal.customer(user["user_id"]))
        customer = SimulatedCustomer(self.customer, chat)
        outcome = Outcome(task["id"], any(step["name"] in NOT_OFFERED for step in criteria["actions"]))
        try:
            if not await customer.visit(task["user_scenario"]):
                outcome.error = f"The customer was still there after {MOST_STEPS} steps."
        except ShopclerkError as error:
            outcome.error = getattr(error, "full_detail", str(error))
        wanted, made = expected_changes(policy, task), await changes_made(shop, policy, user)
        outcome.missing, outcome.extra = [*(wanted - made).elements()], [*(made - wanted).elements()]
        facts = criteria["communicate_info"] or ()
        outcome.untold = [fact for fact in facts if not contains_fact(customer.seen, fact, "USD")]
        outcome.rounds, outcome.transcript = customer.rounds, [one.text for one in customer.transcript]
        return outcome


def conversations_report(outcomes: list[Outcome]) -> Iterator[str]:
    for one in outcomes:
        problems = {
            "error": one.error,
            "missing": one.missing,
            "extra": one.extra,
            "not told": one.untold,
            "needs": one.not_offered and "a change of profile or payment",
        }
        if found := "; ".join(f"{name}: {what}" for name, what in problems.items() if what):
            yield f"task {one.task}: {found}"
    total, rounds = len(outcomes), [count for one in outcomes for count in one.rounds]
    passed = sum(one.passed for one in outcomes)
    yield f"\npass^1 by the end state: {passed} of {total} ({passed / total:.0%})"
    yield f"Passed, and told every fact: {sum(one.passed and not one.untold for one in outcomes)}"
    yield f"Orders ended right, profile and payment aside: {sum(one.orders_are_right for one in outcomes)}"
    yield f"Broke off, and count as failed: {sum(bool(one.error) for one in outcomes)}"
    yield f"The agent took {sum(rounds)} rounds for {len(rounds)} messages."
