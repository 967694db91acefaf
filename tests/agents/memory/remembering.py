"""The made-up shop with boots on its shelves, and an extractor that a test tells what to find."""

import json
from dataclasses import replace

from sqlalchemy import text

from shopclerk.agents.memory import GUEST_PREFIX, NEED_CONSENT, Fact
from shopclerk.testing import ScriptedModel, call, say
from tests.support.shop import handle, listing, visit

SHOES = [
    listing("boot", "Scree Boot", "150.00", "Boots", sizes={"9": 3, "10": 3}),
    listing("runner", "Fell Runner", "90.00", "Trail shoes", sizes={"9": 3, "10": 3}),
    listing("ko-boot", "한라 미드컷", "99.00", "등산화", sizes={"260": 3, "270": 3}),
    listing("ko-pack", "지리 등산 배낭", "80.00", "배낭"),
]


def finding(quote, key, value, category="preference", **more):
    return {"quote": quote, "key": key, "value": value, "category": category, **more}


SIZE_SAID = "My shoe size is 47.5, by the way."
SIZE = finding("shoe size is 47.5", "shoe size", "47.5", "size", about=["shoes", "boots", "footwear"])
ALLERGY_SAID = "I'm allergic to sesame."
ALLERGY = finding("allergic to sesame", "allergy", "sesame", "health")


def finds(*facts):
    return call("save_facts", facts=list(facts)) if facts else say("none")


def extractor():
    return ScriptedModel(lambda request: finds(), "claude-haiku-5-5")


async def tell(person, message, *facts, answer="Noted."):
    """One turn, and then its job, in which the extractor comes up with `facts`."""
    await person.ask(message, say(answer))
    await learn(person.shop, *facts)


async def learn(shop, *facts):
    shop.models.get("memory").api.script = lambda request: finds(*facts)
    await go_quiet(shop)
    await shop.jobs.run_due()
    shop.models.get("memory").api.script = lambda request: finds()


async def go_quiet(shop):
    await shop.database.write(shop.memory.stop_waiting)


async def know_of_guest(guest, *findings):
    """Stores facts for a guest, as earlier versions did."""
    facts = [Fact(**found | {"about": ""}, source=guest.conversation.id) for found in findings]
    facts = [replace(fact, pending=fact.category in NEED_CONSENT) for fact in facts]
    await guest.shop.memory.save(GUEST_PREFIX + guest.conversation.id, facts)


async def first_request(shop, principal, message):
    """What the model is sent for this message in a new conversation."""
    person = await visit(shop, principal)
    await person.ask(message, say("Yes."))
    return person.last.text


async def card(person):
    [shown] = (await person.press("show_memory")).cards("memory")
    return shown


async def remembered(person):
    return {row["key"]: row["value"] for row in (await card(person))["facts"]}


async def fact_id(person, key):
    return next(row["id"] for row in (await card(person))["facts"] if row["key"] == key)


async def agree(person):
    for row in (await card(person))["waiting"]:
        await person.press("answer_consent", {"id": row["id"], "keep": True})


def forgetting(key, **closing):
    return lambda request: call("forget", ids=[handle(request, key, "m")], **closing)


def sent(shop):
    """Every byte that either model has been sent, with Korean readable."""
    bodies = [
        request.body for model in (shop.model, shop.models.get("memory")) for request in model.api.requests
    ]
    return json.dumps(bodies, ensure_ascii=False)


def start_listening(shop):
    shop.model.api.requests.clear()
    shop.models.get("memory").api.requests.clear()


def count(shop, table):
    with shop.database.reading() as connection:
        return connection.scalar(text(f"SELECT count(*) FROM {table}"))
