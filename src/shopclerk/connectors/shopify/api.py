"""Shopify's two GraphQL APIs, which report throttling and most failures with HTTP 200."""

import asyncio
import json
import logging
import re
import time
from collections.abc import Awaitable, Callable, Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from shopclerk.connectors import Declined, Http, Money, Setup, Unavailable
from shopclerk.connectors.shopify import queries
from shopclerk.core.identity import visitor_address
from shopclerk.core.text import one_line, shorten

log = logging.getLogger(__name__)

Json = dict[str, Any]

API_VERSION = "2026-10"
STOREFRONT_SCOPES = ("unauthenticated_read_product_listings", "unauthenticated_write_checkouts")
NO_EMAILS = (
    "Shopify withholds customers' e-mail addresses from this app, so no guest can open an order. "
    "Give the app access to protected customer data, which some plans don't allow, and run "
    "`shopclerk sync --all-orders`."
)
PUBLIC_TOKEN = (
    "Carts use a public Storefront API token, so Shopify takes all buyers for one and may throttle them. "
    "Remove storefront_token from shop.toml, and run `shopclerk doctor` to see if a private one can be made."
)
_ATTEMPTS = 10
_LONGEST_PAUSE = 20
_RENEW_SECONDS = 300  # before a token expires
# Covers a difference between the two clocks, and the lag of Shopify's search index.
_OVERLAP = timedelta(minutes=2)
# Some plans withhold these from apps. The rest of the order is still sent.
_PERSONAL = {"email", "shippingAddress", "billingAddress"}


class ShopifyApi:
    def __init__(self, setup: Setup, sleep: Callable[[float], Awaitable[None]] = asyncio.sleep) -> None:
        self._sleep = sleep
        self.currency = setup.currency
        self.options = setup.options
        self.http = Http(setup.url)  # with no credentials of its own, as it also fetches exports elsewhere
        self.close = self.http.close
        self._secrets = setup.secrets
        self._token, self._renew_at = "", 0.0
        self._private_token, self._delegate_at = "", 0.0
        self.warnings: list[str] = []  # about what Shopify has been seen to withhold

    async def admin(self, query: str, *, background: bool = False, **variables: Any) -> Json:
        """A background caller leaves half of the cost budget for customers' requests."""
        for _ in range(_ATTEMPTS):
            body = await self._post_admin({"query": query, "variables": variables})
            cost, codes = body.get("extensions", {}).get("cost"), _codes(body)
            if "THROTTLED" in codes:  # it did not run
                await self._sleep(_pause(cost, cost["requestedQueryCost"]) if cost else 1)
            elif "MAX_COST_EXCEEDED" in codes and variables.get("first", 1) > 1:
                variables["first"] //= 2
            else:
                if background and cost:
                    await self._sleep(_pause(cost, cost["throttleStatus"]["maximumAvailable"] / 2))
                if any(_is_denied(error, {"email"}) for error in body.get("errors", ())):
                    self._warn(NO_EMAILS)
                return _data(query, body)
        raise Unavailable("Shopify is throttling requests")

    async def scopes(self) -> set[str]:
        """Those that the store has granted. Writing implies reading."""
        data = await self.admin(queries.SHOP)
        granted = {one["handle"] for one in data["currentAppInstallation"]["accessScopes"]}
        return granted | {scope.replace("write_", "read_") for scope in granted}

    async def mutate(self, query: str, **variables: Any) -> Json:
        return mutation_result(await self.admin(query, **variables))

    async def all(self, query: str, **variables: Any) -> list[Json]:
        """Every node of the connection that the query names `page`."""
        page = (await self.admin(query, **variables))["page"]
        nodes = list(page["nodes"])
        while after := next_page(page):
            page = (await self.admin(query, after=after, **variables))["page"]
            nodes += page["nodes"]
        return nodes

    async def storefront(self, query: str, **variables: Any) -> Json:
        path, request = f"/api/{API_VERSION}/graphql.json", {"query": query, "variables": variables}
        if time.time() < self._delegate_at:
            try:
                return _data(query, await self._post(path, json=request, headers=self._storefront_headers()))
            except Unavailable as error:
                if not error.cause.endswith(("(401)", "(403)")):  # revoked with its parent
                    raise
        await self.delegate()
        return _data(query, await self._post(path, json=request, headers=self._storefront_headers()))

    async def delegate(self) -> None:
        """Gets a private Storefront API token, which lasts as long as the Admin token that it comes from.

        A public token that the owner gave is used instead, as it may be another sales channel's.
        """
        public, private, until = self.options.get("storefront_token"), "", 0.0
        try:
            if not public or await self._made_by_connect(public):
                made = await self.mutate(queries.DELEGATE, scopes=STOREFRONT_SCOPES)
                private = made["delegateAccessToken"]["accessToken"]
            until = self._renew_at
        except (Declined, Unavailable) as error:
            if not public:
                cause = error.reason if isinstance(error, Declined) else error.cause
                raise Unavailable(f"no Storefront API token could be made ({cause})") from None
        self._private_token, self._delegate_at = private, until or time.time() + _RENEW_SECONDS
        if not private:
            self._warn(PUBLIC_TOKEN)

    def money(self, amount: str | Decimal) -> Money:
        return Money.of(amount, self.currency)

    async def _post_admin(self, request: Json) -> Json:
        path = f"/admin/api/{API_VERSION}/graphql.json"
        if time.time() < self._renew_at:
            try:
                return await self._post(path, json=request, headers={"X-Shopify-Access-Token": self._token})
            except Unavailable as error:
                if not error.cause.endswith("(401)"):  # revoked early, as when the app is installed again
                    raise
        grant = await self._grant()
        self._token = grant["access_token"]
        self._renew_at = time.time() + grant["expires_in"] - _RENEW_SECONDS
        return await self._post(path, json=request, headers={"X-Shopify-Access-Token": self._token})

    async def _grant(self) -> Json:
        form = {"grant_type": "client_credentials", **self._secrets}
        accept = {"Accept": "application/json"}  # or an error comes as a web page
        response = await self.http.send("POST", "/admin/oauth/access_token", data=form, headers=accept)
        try:
            body = dict(json.loads(response.content))
        except (ValueError, TypeError):
            body = {"error": "not JSON"}
        if "access_token" not in body:
            said = ": ".join(
                str(body[key]) for key in ("error", "error_description", "errors") if key in body
            )
            raise Unavailable(
                f"Shopify gave no token ({response.status_code}, {shorten(one_line(said), 300)})"
            )
        return body

    async def _made_by_connect(self, public: str) -> bool:
        """Earlier versions made a public token, and left it in shop.toml."""
        tokens = (await self.admin(queries.TOKENS))["shop"]["storefrontAccessTokens"]["nodes"]
        return {"title": "shopclerk", "accessToken": public} in tokens

    def _storefront_headers(self) -> dict[str, str]:
        if not self._private_token:
            return {"X-Shopify-Storefront-Access-Token": self.options["storefront_token"]}
        # Without the buyer's address, Shopify takes a busy shop's server for a bot.
        buyer = {"Shopify-Storefront-Buyer-IP": address} if (address := visitor_address.get()) else {}
        return {"Shopify-Storefront-Private-Token": self._private_token} | buyer

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
            log.warning("%s", warning)

    async def _post(self, path: str, **request: Any) -> Json:
        try:
            return dict(await self.http.json("POST", path, **request))
        except Declined as error:  # a frozen or locked store, or wrong credentials: nothing about the record
            raise Unavailable(f"Shopify answered {error.status}, {error.reason}") from None


def mutation_result(data: Json) -> Json:
    """A mutation's payload, which the query names `result`."""
    if errors := data["result"]["userErrors"]:
        raise Declined(error_text(errors))
    return dict(data["result"])


def error_text(errors: Iterable[Json]) -> str:
    return shorten(one_line(" ".join(dict.fromkeys(error["message"] for error in errors))), 300)


def next_page(connection: Json) -> str | None:
    return connection["pageInfo"]["endCursor"] if connection["pageInfo"]["hasNextPage"] else None


def gid(kind: str, id: str) -> str:
    return f"gid://shopify/{kind}/{id}"


def numeric_id(gid: str) -> str:
    """The id that Liquid, the admin's addresses and the app proxy use."""
    return gid.rpartition("/")[2]


def valid_ids(ids: Iterable[str]) -> list[str]:
    """Those that could be Shopify's, and so are safe in a search."""
    return [id for id in ids if re.fullmatch(r"[1-9][0-9]{0,17}", id)]


def since_now() -> str:
    return f"{datetime.now(UTC) - _OVERLAP:%Y-%m-%dT%H:%M:%SZ}"


def updated_since(since: str) -> str:
    return f"updated_at:>='{since}'"


def _codes(body: Json) -> set[str | None]:
    return {error.get("extensions", {}).get("code") for error in body.get("errors", ())}


def _is_denied(error: Json, fields: set[str]) -> bool:
    return _codes({"errors": [error]}) == {"ACCESS_DENIED"} and not fields.isdisjoint(error.get("path", ()))


def _pause(cost: Json, points: int | Decimal) -> float:
    bucket = cost["throttleStatus"]
    missing = float(points) - float(bucket["currentlyAvailable"])
    return min(max(missing, 0) / float(bucket["restoreRate"]), _LONGEST_PAUSE)


def _data(query: str, body: Json) -> Json:
    """A field that failed is null, as one that was deleted is, so no part of such an answer is used."""
    errors = [error for error in body.get("errors", ()) if not _is_denied(error, _PERSONAL)]
    if not errors:
        return dict(body["data"])
    did_nothing = {"INVALID_VARIABLE", *(["ACCESS_DENIED"] if query.startswith("mutation") else [])}
    if _codes(body) <= did_nothing:
        raise Declined(error_text(errors))
    raise Unavailable(f"Shopify said: {error_text(errors)}")
