"""`chat` and `mcp`: either agent on standard input and output."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shopclerk.cli.common import AsJson, ModelChoice, RuntimeChoice, cli_user, flag, open_shop, run_async
from shopclerk.cli.output import echo_err
from shopclerk.cli.staff import DEFAULT_ADDRESS, checked_address
from shopclerk.core.errors import BadInput, ShopclerkError

if TYPE_CHECKING:
    from shopclerk.core.identity import Principal
    from shopclerk.shop import Shop


def chat(
    ctx: typer.Context,
    once: Annotated[str | None, typer.Option(metavar="TEXT", help="Send one message and stop.")] = None,
    customer: Annotated[str, typer.Option(metavar="ID", help="Chat as this customer, not as a guest.")] = "",
    merchant: Annotated[bool, flag("--merchant", "Chat with the merchant agent.")] = False,
    attach: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="With --merchant: attach this. Can be repeated.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="With --merchant: save the chat's files here at the end."),
    ] = None,
    model: ModelChoice = "",
    runtime: RuntimeChoice = "",
    as_json: AsJson = False,
) -> None:
    """Chat with the shopping agent, or with the merchant agent."""
    import asyncio

    from shopclerk.agents.memory import EXTRACTION_JOB
    from shopclerk.cli.terminal import MERCHANT_COMMANDS, SHOPPING_COMMANDS, Terminal, attach_file, save_files
    from shopclerk.core.identity import GUEST, Principal
    from shopclerk.engine.providers.choose import BASIC_MODE_HELP

    if (attach or save) and not merchant:
        raise BadInput("Only the merchant agent works with files. Add --merchant.")
    # One loop for the whole chat, run a line at a time, so that Ctrl+C at the prompt simply works.
    with open_shop(ctx, model, runtime, lazy=False) as shop, asyncio.Runner() as loop:
        shop.runtime.check()
        staff_chat, has_model = None, shop.models.has("merchant" if merchant else "shopping")
        try:
            if merchant:
                staff_chat = loop.run(shop.merchant.start(cli_user()))
                terminal = Terminal(staff_chat, MERCHANT_COMMANDS, as_json)
                for path in attach or ():
                    for event in loop.run(attach_file(staff_chat, path)):
                        terminal.show(event)
            else:
                shopper = Principal.customer(customer) if customer else GUEST
                terminal = Terminal(loop.run(shop.shopping.start(shopper)), SHOPPING_COMMANDS, as_json)
            if not has_model:
                echo_err(BASIC_MODE_HELP)
            if once is not None:
                loop.run(terminal.send(once))
                raise typer.Exit(int(terminal.failed))
            echo_err(f"This is {'an AI assistant' if has_model else 'plain search'}. {terminal.help}")
            while (line := _read_line(as_json)) != "/quit":
                try:
                    loop.run(terminal.enter(line))
                except ShopclerkError as error:
                    echo_err(str(error))
                if shop.memory.learns:  # nothing else runs jobs here, and the answer is on screen by now
                    loop.run(shop.jobs.run_due(EXTRACTION_JOB))
        finally:
            loop.run(shop.finish())
            if save and staff_chat:
                loop.run(save_files(staff_chat, save))


def _read_line(as_json: bool) -> str:
    try:
        return input("\n> " if sys.stdin.isatty() and not as_json else "").strip()
    except (EOFError, KeyboardInterrupt):
        return "/quit"


def mcp(
    ctx: typer.Context,
    customer: Annotated[str, typer.Option(metavar="ID", help="Shop as this customer, not as a guest.")] = "",
    staff: Annotated[
        str, typer.Option(metavar="NAME", help="Use the merchant agent's tools, as this person.")
    ] = "",
    merchant: Annotated[bool, flag("--merchant", "The same, under your login name.")] = False,
    role: Annotated[str, typer.Option(help="For staff: viewer, or editor to propose changes.")] = "editor",
    address: Annotated[
        str,
        typer.Option(metavar="URL", help="Where `serve` is reached, for links to pay, confirm or review."),
    ] = "",
    model: ModelChoice = "",
) -> None:
    """Serve an MCP client on standard input and output."""
    from shopclerk.core.identity import GUEST, Principal
    from shopclerk.server.mcp.calls import load_mcp_sdk

    if customer and (staff or merchant):
        raise BadInput("A client is either a customer or a member of staff. Give only one of them.")
    person = Principal.customer(customer) if customer else GUEST
    if staff or merchant:
        person = Principal.staff(staff or cli_user().name, role)
    address = address and f"{checked_address(address).rstrip('/')}/"
    load_mcp_sdk()
    with _open_for_mcp(ctx, model if person.kind == "staff" else "basic") as shop:
        run_async(_serve_mcp(shop, person, address))


def _open_for_mcp(ctx: typer.Context, model: str) -> "Shop":
    """Clients pass on few variables, and only two of staff's tools need the shop's model."""
    shop = open_shop(ctx, model, lazy=False)
    try:
        shop.models.check()
    except BadInput as error:
        shop.close()
        echo_err(f"analyze and run_inference are off. {error}")
        return open_shop(ctx, "basic", lazy=False)
    return shop


async def _serve_mcp(shop: "Shop", person: "Principal", address: str) -> None:
    """Queued jobs are left to `serve`, as a client starts this process without the shop's secrets."""
    import secrets

    from shopclerk.server.mcp import access
    from shopclerk.server.mcp.calls import McpCaller
    from shopclerk.server.mcp.offer import agent_for_mcp
    from shopclerk.server.mcp.server import McpServer

    secret, home, loopback = secrets.token_urlsafe(32), address or f"{DEFAULT_ADDRESS}/", None

    async def current() -> McpCaller:
        conversation = await access.conversation_by_secret(shop, secret, person)
        return McpCaller(conversation, await agent_for_mcp(conversation.wiring), home)

    def pages_address() -> str:
        nonlocal loopback
        if address:
            return address
        from shopclerk.server.loopback import LoopbackServer

        loopback = loopback or LoopbackServer(shop, home)
        return loopback.address

    server = McpServer(await current(), current, pages_address)
    try:
        await server.serve_stdio()
    finally:
        if loopback:
            await loopback.close()
        await shop.finish()
