"""A member of staff with the portal open, over HTTP."""

import re
from contextlib import asynccontextmanager

import httpx2
from selectolax.lexbor import LexborHTMLParser

from shopclerk.server.app import create_app


class Seen:
    """A response, read as a person would."""

    def __init__(self, response):
        self.response, self.status, self.path = response, response.status_code, response.url.path
        self.html = LexborHTMLParser(re.sub("</?template[^>]*>", "", response.text))  # opens shadow roots

    def all(self, selector):
        return [" ".join(node.text().split()) for node in self.html.css(selector)]

    def value(self, name):
        field = self.html.css(f'main [name="{name}"]')[-1]
        return field.text() if field.tag == "textarea" else field.attributes.get("value") or ""

    @property
    def text(self):
        return self.all("main")[0]

    @property
    def problem(self):
        return "".join(self.all("#problem"))

    @property
    def flash(self):
        return "".join(self.all(".banner[role=status]"))


class Portal:
    def __init__(self, client):
        self.client = client

    async def get(self, path, **query):
        return Seen(await self.client.get(path, params=query or None))

    async def csrf(self):
        return (await self.get("/portal/no-page")).html.css_first("[name=csrf]").attributes["value"]

    async def post(self, path, **fields):
        """Sends a form with its CSRF token, and follows the redirect."""
        return Seen(await self.client.post(path, data={"csrf": await self.csrf()} | fields))

    async def draft(self, listing, draft, **fields):
        return await self.post(f"/portal/listings/{listing}?draft={draft}", **fields)

    async def chat(self):
        """The address and headers with which the chat page would call the merchant API."""
        answer = await self.client.post("/portal/chat/session", headers={"X-CSRF-Token": await self.csrf()})
        return conversation_at(answer)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def conversation_at(answer):
    assert answer.status_code == 200, answer.text
    return f"/api/merchant/conversations/{answer.json()['id']}", bearer(answer.json()["token"])


async def live(shop, id):
    return (await shop.database.read(shop.listings.get, [id]))[id]


async def prices(shop, id):
    """As customers see them."""
    return [variant.price.plain() for variant in (await shop.catalog.products([id]))[id].variants]


@asynccontextmanager
async def portal_of(shop, role=None, name=None):
    """Signed in as a new member with this role, who is named after it. With no role, signed out."""
    transport = httpx2.ASGITransport(create_app(shop))
    async with httpx2.AsyncClient(
        transport=transport, base_url="http://localhost", follow_redirects=True
    ) as client:
        portal = Portal(client)
        if role:
            await portal.post(f"/portal/sign-in/{await shop.staff.add(name or role, role)}")
        yield portal
