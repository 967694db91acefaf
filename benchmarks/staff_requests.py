"""Puts an owner's requests to the merchant agent, each in a chat of its own, and counts the rounds.

    python benchmarks/staff_requests.py requests.json OUT                          on the sample shop
    python benchmarks/staff_requests.py requests.json OUT --retail online_retail.csv.gz

requests.json is a list of {"id": "A01", "shop": "sample" or "retail", "text": "..."}. With --retail, the shop
is that file's orders and a catalog made from them, on the day after its last order. The model is the one that
the environment names, or with --manual whoever answers the files in OUT/requests.

OUT/transcript.md has what the owner saw, for a reader to judge: this script grades nothing.
"""

import argparse
import asyncio
import csv
import gzip
import json
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

import time_machine

from shopclerk import Principal, Shop
from shopclerk.cli.main import app
from shopclerk.evals.grading import UserView
from shopclerk.evals.sample import create_sample_shop
from shopclerk.testing import ScriptedModel, manual

RETAIL_TODAY = datetime(2011, 12, 10, 9, tzinfo=UTC)
# Requests share the machine, and a missed deadline would be blamed on the model.
RETAIL = """\
name = "Giftware"
currency = "GBP"
time_zone = "Europe/London"
[assistant]
tool_seconds = 120
look_ahead_seconds = 10
"""
SEARCHES = ("kayak", "do you sell kayaks", "fishing rod", "a tent for two", "binoculars", "headlamp")
TICKETS = (
    "The zipper on my jacket split after a week.",
    "My parcel is five days late and the tracking hasn't moved.",
    "Still no parcel. Where is it?",
    "Please send me an invoice with my company's name.",
)


def make_retail_shop(folder: Path, orders: Path) -> None:
    """Each stock code is listed under its commonest description and price."""
    titles, prices = defaultdict(Counter), defaultdict(Counter)
    with gzip.open(orders, "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["StockCode"][0].isdigit() and float(row["UnitPrice"]) > 0:
                titles[row["StockCode"].upper()][row["Description"].strip()] += 1
                prices[row["StockCode"].upper()][row["UnitPrice"]] += 1
    folder.mkdir(parents=True)
    (folder / "shop.toml").write_text(RETAIL)
    with (folder / "products.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ((sku, sku, *(one[sku].most_common(1)[0][0] for one in (titles, prices))) for sku in titles)
        csv.writer(file).writerows([("ID", "SKU", "Name", "Price"), *rows])
    with time_machine.travel(RETAIL_TODAY):
        for what, file in (("products", folder / "products.csv"), ("orders", orders)):
            app(["--shop", str(folder), "import", what, str(file)], standalone_mode=False)


async def add_visits(folder: Path) -> None:
    """The sample shop comes with no chats or tickets, and an owner asks about both."""
    async with Shop.open(folder, model="basic") as shop:
        for text in SEARCHES:
            async for _ in (await shop.shopping.start()).send(text):
                pass
        for number, text in enumerate(TICKETS):
            chat = await shop.shopping.start(Principal.customer(f"fictional-writer-{number}"))
            [draft] = UserView(await chat.press("open_ticket", {"text": text})).cards
            await chat.press("confirm_request", {"id": draft["data"]["id"]})


async def ask(shop: Shop, request: dict) -> UserView:
    chat = await shop.merchant.start(Principal.staff(f"Owner {request['id']}", "approver"))
    view = UserView(said=request["text"])
    async for event in chat.send(request["text"]):
        view.take(event)
    return view


async def ask_all(folder: Path, requests: list[dict], out: Path, by_hand: bool) -> None:
    async with Shop.open(folder, model=ScriptedModel(manual(out / "requests")) if by_hand else "") as shop:
        views = await asyncio.gather(*(ask(shop, request) for request in requests))
    with (out / "transcript.md").open("w", encoding="utf-8") as file:
        for request, view in zip(requests, views, strict=True):
            cards = ("\n".join(card.text()) for card in view.drawn)
            heading = f"## {request['id']}, {view.rounds} rounds: {view.said}"
            print(heading, *cards, *view.notices, view.prose, "", sep="\n\n", file=file)
    print(f"{len(views)} requests took {sum(view.rounds for view in views)} rounds.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("requests", type=Path)
    parser.add_argument("out", type=Path, help="a shop that is already in OUT/shop is used again")
    parser.add_argument("--retail", type=Path)
    parser.add_argument("--manual", action="store_true")
    options = parser.parse_args()
    kind, folder = "retail" if options.retail else "sample", options.out / "shop"
    requests = [one for one in json.loads(options.requests.read_bytes()) if one["shop"] == kind]
    if not folder.exists():
        if options.retail:
            make_retail_shop(folder, options.retail)
        else:
            create_sample_shop(folder, "en")
            asyncio.run(add_visits(folder))
    with time_machine.travel(RETAIL_TODAY if options.retail else datetime.now(UTC)):
        asyncio.run(ask_all(folder, requests, options.out, options.manual))


if __name__ == "__main__":
    main()
