"""The chat with the merchant agent. The page speaks the public API, in a conversation that a cookie holds."""

from contextlib import suppress

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from shopclerk.agents.attachments.uploads import carry_uploads, folder_of
from shopclerk.agents.merchant import MerchantDeps
from shopclerk.agents.workspace import DownloadFormat
from shopclerk.chat.conversation import Conversation
from shopclerk.chat.store import set_locale
from shopclerk.chat.turn import MAX_MESSAGE
from shopclerk.core.errors import NotFound
from shopclerk.core.languages.translation import N_, script_words
from shopclerk.server.api import AsOf, Paths, send_archive, send_file
from shopclerk.server.portal.chats import add_chat, read_chats, reopen_chat
from shopclerk.server.portal.context import PageNumber, PortalContext, PortalPage, Viewer

routes = APIRouter(prefix="/chat")
PAGE = PortalPage(
    routes, "Assistant", "M11 5l1.8 5.2L18 12l-5.2 1.8L11 19l-1.8-5.2L4 12l5.2-1.8zM18.5 3.5v4M16.5 5.5h4"
)

_COOKIE = "shopclerk_chat"
_PAGE_SIZE = 25


@routes.get("")
async def show(ctx: Viewer) -> Response:
    words = script_words(ctx.locale, "widget", "portal")
    model = ctx.shop.models.get("merchant")
    paused = bool(model and await ctx.shop.usage.why_off(model.name, staff=True))
    return await ctx.render(
        "assistant.html", words=words, limit=MAX_MESSAGE, has_model=bool(model), paused=paused
    )


@routes.post("/session")
async def credentials(ctx: Viewer) -> Response:
    """Asked for before each message, so the chat always has the member's present role and language."""
    try:
        conversation = await _resume(ctx)
    except NotFound:
        conversation = await ctx.shop.merchant.start(ctx.principal, locale=ctx.locale)
    if conversation.session.locale != ctx.locale:
        await ctx.shop.database.write(set_locale, conversation.id, ctx.locale)
    return await _hand_over(ctx, conversation)


@routes.post("/fork")
async def fork(ctx: Viewer, client_id: str) -> Response:
    parent = await _resume(ctx)
    conversation = await parent.fork(client_id)
    await ctx.shop.database.write(carry_uploads, parent.id, conversation.id)
    await ctx.shop.merchant.end(parent.id, parent.token, alone=True)
    return await _hand_over(ctx, conversation)


@routes.post("/new")
async def start_afresh(ctx: Viewer) -> Response:
    has_files = False
    with suppress(NotFound):
        has_files = bool(await folder_of(await _resume(ctx)).list())
    kept = N_("This chat starts with no files. The last one has kept its own, under Earlier chats.")
    return await end_chat(ctx, ctx.redirect(PAGE.url, kept if has_files else ""))


@routes.get("/earlier")
async def earlier(ctx: Viewer, page: PageNumber = 1) -> Response:
    found = await ctx.shop.database.read(read_chats, ctx.principal, _PAGE_SIZE + 1, (page - 1) * _PAGE_SIZE)
    shown, more = found[:_PAGE_SIZE], len(found) > _PAGE_SIZE
    return await ctx.render("chats.html", chats=shown, current=_from_cookie(ctx)[0], page=page, more=more)


@routes.post("/earlier")
async def go_back(ctx: Viewer) -> Response:
    session = await ctx.shop.database.write(reopen_chat, ctx.principal, ctx.form.line("id"))
    response = ctx.redirect(PAGE.url)
    with suppress(NotFound):  # signing out ends only the chat that the cookie then holds
        await ctx.shop.merchant.end(*_from_cookie(ctx), alone=True)
    ctx.set_cookie(response, _COOKIE, f"{session.id}.{session.token}")
    return response


@routes.get("/files.zip")
async def download_all(ctx: Viewer, paths: Paths = None) -> Response:
    return await send_archive(await _resume(ctx), paths)


@routes.get("/files/{path:path}")
async def download(
    ctx: Viewer, path: str, format: DownloadFormat | None = None, as_of: AsOf = None
) -> Response:
    return await send_file(await _resume(ctx), path, format, as_of)


async def end_chat(ctx: PortalContext, response: Response) -> Response:
    """Its token stops working. The member can still go back to it."""
    with suppress(NotFound):
        await ctx.shop.merchant.end(*_from_cookie(ctx), alone=True)
    ctx.set_cookie(response, _COOKIE, "", 0)
    return response


async def _resume(ctx: PortalContext) -> Conversation[MerchantDeps]:
    id, token = _from_cookie(ctx)
    with suppress(NotFound):
        return await ctx.shop.merchant.renew(id, token, ctx.principal)
    # They may have opened it in another browser, which gave it another token.
    session = await ctx.shop.database.write(reopen_chat, ctx.principal, id)
    return await ctx.shop.merchant.renew(id, session.token, ctx.principal)


async def _hand_over(ctx: PortalContext, conversation: Conversation[MerchantDeps]) -> Response:
    await ctx.shop.database.write(add_chat, ctx.principal, conversation.id)
    response = JSONResponse({"id": conversation.id, "token": conversation.token})
    ctx.set_cookie(response, _COOKIE, f"{conversation.id}.{conversation.token}")
    return response


def _from_cookie(ctx: PortalContext) -> tuple[str, str]:
    id, _, token = ctx.request.cookies.get(_COOKIE, "").partition(".")
    return id, token
