"""What is timed. A feature that is a tool is timed as a whole scripted turn, and over MCP as bare calls."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from features_parts.back_office import back_office
from features_parts.bench import ALEX, OWNER, REMEMBERED, TALKER, TURNS, Bench, Case, require
from features_parts.model import Calls
from pydantic import TypeAdapter
from search_speed import KINDS
from sqlalchemy import delete

from shopclerk import Principal
from shopclerk.catalog.query import Query
from shopclerk.chat.conversation import Conversation
from shopclerk.chat.sessions import owner_of
from shopclerk.chat.tables import conversations
from shopclerk.server.mcp import access

# Each finds products in the sample shop, and through its generated word many more in the others.
SEARCHES = {
    "Search": {"query": f"tent {KINDS[0]}"},
    "Search, filtered": {"query": "", "options": ["M", "black"], "max_price": "150", "available": True},
    "Search, misspelt": {"query": f"slepping {KINDS[1]}x"},
    "Search, Korean": {"query": "경량 텐트"},
    "Search, sorted": {"query": "", "sort": "price_high"},
}
ASKED = "I need a tent for two under $400"
PRESENT = [
    ("search_products", {"query": "tent", "category": ["Tents"]}),
    ("present_products", {"picks": [{"id": "$p", "reason": "Light."}] * 3}),
]
CART = [
    ("search_products", {"query": "Spark stove"}),
    ("update_cart", {"lines": [{"id": "$p", "quantity": 1}]}),
    ("checkout", {}),
]
RESTOCK = [
    ("find_listings", {"query": "Spark stove"}),
    ("propose_restock", {"items": [{"id": "$p", "quantity": 1}], "reason": "It sells."}),
]
BY_MONTH = "SELECT date_trunc('month', day) AS month, sum(net_sales) AS sales FROM order_lines GROUP BY 1"
BY_CATEGORY = "SELECT category, avg(price - cost) AS margin FROM listings GROUP BY 1"
FIRST_LISTINGS = "SELECT variant_id FROM listings WHERE status = 'active' ORDER BY variant_id LIMIT 2000"
RAISE = {"selection": {"sql": FIRST_LISTINGS}, "rule": {"percent": 1}, "reason": "Costs rose."}
TURNS_OF: dict[str, tuple[Principal, str, Calls]] = {
    "Turn with three cards": (ALEX, ASKED, PRESENT),
    "Cart and checkout": (ALEX, "Buy me the Spark stove", CART),
    "Orders": (ALEX, "Where is my order?", [("find_orders", {"show": True})]),
    "Policies": (ALEX, "Can I return boots?", [("find_policies", {"query": "return boots"})]),
    "1,000 facts: recall": (REMEMBERED, "What do you know of me?", [("recall", {"show": True})]),
    "Find listings": (OWNER, "Show the Spark stove", [("find_listings", {"query": "stove", "show": True})]),
    "Metrics": (OWNER, "How are sales?", [("sales_report", {"show": True})]),
    "Top products": (OWNER, "What sells best?", [("rank_sales", {"show": True})]),
    "Stock": (OWNER, "What is running low?", [("stock_report", {"view": "low", "show": True})]),
    "Listing audit": (OWNER, "Audit the catalog", [("audit_listings", {})]),
    "Propose, by the agent": (OWNER, "Restock the Spark stove", RESTOCK),
    "Query of order lines": (OWNER, "Sales by month", [("query", {"sql": BY_MONTH})]),
    "Query of listings": (OWNER, "Margin by category", [("query", {"sql": BY_CATEGORY})]),
    "Propose for a list": (OWNER, "Raise these by 1%", [("propose_price_change", RAISE)]),
    "Reorder plan": (OWNER, "What should I reorder?", [("plan_reorder", {})]),
    "Forecast": (OWNER, "Forecast next month", [("forecast_sales", {})]),
    "Best customers": (OWNER, "Who buys most?", [("customer_segment", {"segment": "best", "show": True})]),
    "Sales by country": (OWNER, "Sales by country", [("sales_by_place", {"show": True})]),
    "Feedback": (OWNER, "What do people complain of?", [("read_feedback", {})]),
    "Results": (OWNER, "Does the assistant pay?", [("assistant_results", {})]),
}
_ALSO_FROM_THE_CLI = ("Turn with three cards", "Cart and checkout", "Orders", "Policies", "Stock")


def cases(bench: Bench) -> Iterator[Case]:
    yield Case("Start-up: --help", "CLI", partial(bench.command, "--help"))
    yield Case("Start-up: open the shop", "CLI", partial(bench.command, "model", "status"))
    for part in (searches, turns, long_conversation, many_facts, back_office):
        yield from part(bench)


def searches(bench: Bench) -> Iterator[Case]:
    for name, asked in SEARCHES.items():
        text, filters = asked["query"], {key: value for key, value in asked.items() if key != "query"}
        query = TypeAdapter(Query).validate_python({"text": text, **filters})
        yield Case(name, "library", partial(bench.shop.catalog.search, query))
        if not filters:
            yield Case(name, "HTTP", partial(bench.http, "GET", "/api/search", params={"q": text}))
        yield _over_mcp(bench, name, ALEX, [("search_products", asked)])
    yield Case("Search", "CLI", partial(bench.command, "search", SEARCHES["Search"]["query"]))


def turns(bench: Bench) -> Iterator[Case]:
    async def start(who: Principal) -> Conversation[Any]:
        return await bench.start(await bench.remember(who) if who == REMEMBERED else who)

    for name, (who, text, calls) in TURNS_OF.items():
        yield Case(name, "library", partial(bench.turn, text=text, calls=calls), partial(start, who))
        yield Case(name, "HTTP", partial(bench.http_turn, text=text, calls=calls), partial(start, who))
        yield _over_mcp(bench, name, who, calls)
        if name in _ALSO_FROM_THE_CLI:
            person = ["--merchant"] if who == OWNER else ["--customer", who.id]
            yield Case(name, "CLI", partial(bench.command, "chat", *person, "--once", text, calls=calls))
    yield _over_mcp(bench, "Customer's context", ALEX, [("get_context", {"request": ASKED})])
    yield _over_mcp(bench, "Staff's context", OWNER, [("get_context", {"request": "Show the Spark stove"})])


def long_conversation(bench: Bench) -> Iterator[Case]:
    async def opened() -> Conversation[Any]:
        """Without its forks, of which it may have only ten."""
        conversation = await bench.long_conversation(ASKED, _browsing)
        forks = (conversations.c.owner == owner_of(TALKER)) & (conversations.c.id != conversation.id)
        await bench.shop.database.write(
            lambda connection: connection.execute(delete(conversations).where(forks))
        )
        return conversation

    async def history(conversation: Conversation[Any]) -> None:
        require(len((await conversation.history())["entries"]) == 30, "The history is short.")

    last = f"turn-{TURNS}"
    for name, interface, run in (
        ("a turn", "library", partial(bench.turn, text=ASKED, calls=PRESENT)),
        ("a turn", "HTTP", partial(bench.http_turn, text=ASKED, calls=PRESENT)),
        ("history", "library", history),
        ("history", "HTTP", partial(bench.within, method="GET", path="")),
        ("history", "portal", lambda chat: bench.http("GET", f"/portal/conversations/{chat.id}")),
        ("fork", "library", lambda chat: chat.fork(last)),
        ("fork", "HTTP", partial(bench.within, method="POST", path="/forks", json={"client_id": last})),
        ("export", "library", lambda _: bench.shop.export(TALKER)),
    ):
        yield Case(f"{TURNS} turns: {name}", interface, run, opened)


def many_facts(bench: Bench) -> Iterator[Case]:
    remembered = partial(bench.remember, REMEMBERED)

    async def start() -> Conversation[Any]:
        return await bench.start(await remembered())

    async def command(who: Principal, name: str, *more: str) -> None:
        await bench.command("memory", name, "--customer", who.id, *more)

    yield Case("1,000 facts: a turn", "library", partial(bench.turn, text=ASKED, calls=PRESENT), start)
    yield Case("1,000 facts: a turn", "HTTP", partial(bench.http_turn, text=ASKED, calls=PRESENT), start)
    yield Case("1,000 facts: export", "library", bench.shop.export, remembered)
    yield Case("1,000 facts: export", "CLI", lambda who: command(who, "export"), remembered)
    yield Case("1,000 facts: erase", "library", bench.shop.erase, remembered)
    yield Case("1,000 facts: erase", "CLI", lambda who: command(who, "erase", "--yes"), remembered)


def _browsing(turn: int) -> Calls:
    """No product is shown twice in 20 turns."""
    return [("search_products", {"query": "", "offset": turn % 20 * 3}), PRESENT[1]]


def _over_mcp(bench: Bench, name: str, who: Principal, calls: Calls) -> Case:
    token = partial(access.issue_mcp_token, bench.shop, who, timedelta(hours=1))
    return Case(name, "MCP", partial(bench.mcp, calls=calls), token)
