"""`serve`, `demo` and `deploy`."""

import gc
import os
import shlex
import socket
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from shopclerk.cli.common import (
    AsJson,
    GlobalOptions,
    ModelChoice,
    RuntimeChoice,
    collect_garbage_less,
    flag,
    open_shop,
    run_async,
)
from shopclerk.cli.output import echo, echo_err, print_result
from shopclerk.core.errors import BadInput
from shopclerk.core.extras import missing_extra

if TYPE_CHECKING:
    from fastapi import FastAPI

    from shopclerk.engine.runtimes.managed.deploy import DeployStep
    from shopclerk.shop import Shop

Port = Annotated[int, typer.Option(min=1, max=65535)]
_LOOPBACK = "127.0.0.1"
_DRAIN_SECONDS = 90


def serve(
    ctx: typer.Context,
    port: Port = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = _LOOPBACK,
    workers: Annotated[int, typer.Option(min=1, help="Processes.")] = 1,
    model: ModelChoice = "",
    runtime: RuntimeChoice = "",
) -> None:
    """Serve the widget, the staff portal and the HTTP API."""
    # FastAPI then exports traces to wherever the OTEL_* variables echo, if they name a place.
    os.environ.setdefault("FASTAPI_OTEL_AUTO_CONFIGURE", "true")
    if os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") and not find_spec("opentelemetry.sdk"):
        echo_err(str(missing_extra("otel", "Exporting traces")))
    with open_shop(ctx, model, runtime, lazy=False) as shop:
        _announce_portal(shop, _announce(shop, host, port))
        if workers == 1:
            _run(_app(shop), shop, host, port)
            return
    os.environ.update(SHOPCLERK_SHOP=str(shop.folder), SHOPCLERK_MODEL=model or ctx.obj.model)
    os.environ["SHOPCLERK_RUNTIME"] = runtime
    _run(f"{__name__}:worker", shop, host, port, factory=True, workers=workers)


def worker() -> "FastAPI":
    collect_garbage_less()
    from shopclerk.shop import Shop

    model, runtime = os.environ["SHOPCLERK_MODEL"], os.environ.get("SHOPCLERK_RUNTIME", "")
    return _app(Shop.open(os.environ["SHOPCLERK_SHOP"], model=model, runtime=runtime))


def demo(
    ctx: typer.Context,
    port: Port = 8000,
    locale: Annotated[str, typer.Option(help="en for dollars, ko for won.")] = "en",
    folder: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to keep the sample shop.")] = None,
    model: ModelChoice = "",
) -> None:
    """Open a fictional sample shop with the chat widget and the staff portal."""
    import threading
    import webbrowser

    from shopclerk.core.staff.staff import sign_in_url
    from shopclerk.evals.sample.shop import create_sample_shop
    from shopclerk.server.demo.back_office import open_back_office
    from shopclerk.server.demo.site import create_site

    if locale not in ("en", "ko"):
        raise BadInput(f'There is no sample shop for "{locale}". Use --locale en or --locale ko.')
    folder = folder or Path(typer.get_app_dir("shopclerk")) / f"demo-{locale}"
    create_sample_shop(folder, "ko" if locale == "ko" else "en")
    ctx.obj = GlobalOptions(folder, ctx.obj.model)
    with open_shop(ctx, model, lazy=False) as shop:
        site = create_site(shop)
        address = _announce(shop, _LOOPBACK, port)
        link = sign_in_url(address, run_async(open_back_office(shop)))
        echo(f"Sign in to its staff portal, as the fictional owner: {link}")
        echo(f"Its files are in {folder}. Delete that folder to start afresh.")
        has_desktop = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
        if sys.stdout.isatty() and has_desktop:
            threading.Timer(0.5, webbrowser.open, [address]).start()
        threading.Timer(1, shop.models.load).start()  # once the first page is up
        _run(site, shop, _LOOPBACK, port)


def _app(shop: "Shop") -> "FastAPI":
    from shopclerk.server.app import add_preview, create_app

    app = add_preview(create_app(shop), shop)
    shop.models.load()
    gc.freeze()  # what is loaded stays, and a full collection that visited it would stall every stream
    return app


def _announce(shop: "Shop", host: str, port: int) -> str:
    from shopclerk.engine.providers.choose import BASIC_MODE_HELP

    shop.models.check()
    shop.runtime.check()
    on = "" if shop.runtime.name == "built-in" else f", on the {shop.runtime.name} runtime"
    mode = f"The assistant is {shop.model.name}{on}." if shop.model else BASIC_MODE_HELP
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise BadInput(f"Can't listen on {host} port {port}: {error.strerror}. Try another --port.") from None
    host = {"0.0.0.0": _LOOPBACK, "::": "::1"}.get(host, host)  # no browser opens "every address"
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    echo(f"{shop.settings.name} is at {address} (Ctrl+C stops it).\n{mode}")
    return address


def _announce_portal(shop: "Shop", address: str) -> None:
    from shopclerk.core.staff.staff import sign_in_url

    echo(f"The staff portal is at {address}/portal")
    if link := run_async(shop.staff.first_link()):
        echo("To set the shop up, open this link. It makes you its owner, so keep it private:")
        echo(f"  {sign_in_url(address, link)}")
    elif not run_async(shop.staff.members()):
        command = f"shopclerk --shop {shlex.quote(str(shop.folder))} staff add NAME --role approver"
        echo(
            f"It has no staff left. For your sign-in link, run:\n  {command} --address {shlex.quote(address)}"
        )


def _run(app: "FastAPI | str", shop: "Shop", host: str, port: int, **options: Any) -> None:
    import uvicorn

    from shopclerk.server.http.logs import log_config

    uvicorn.run(
        app,
        host=host,
        port=port,
        log_config=log_config(shop.settings.server),
        access_log=False,  # it has whole addresses, sign-in links among them
        proxy_headers=False,  # the app reads them, by the shop's settings
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_DRAIN_SECONDS,
        timeout_worker_healthcheck=30,  # a worker that is slow to start on a busy machine isn't hung
        **options,
    )


def deploy(
    ctx: typer.Context,
    dry_run: Annotated[bool, flag("--dry-run", "Say what would change, and stop.")] = False,
    model: ModelChoice = "",
    as_json: AsJson = False,
) -> None:
    """Create or update the agents, their skills and the digest's schedule on Claude Managed Agents."""
    shop = open_shop(ctx, model, "managed", lazy=False)
    steps = run_async(deploy_agents(shop, dry_run))
    lines = (f"{s.action:8}{s.kind:12}{', '.join(filter(None, (s.name, s.detail, s.id)))}" for s in steps)
    print_result(as_json, steps, *lines)
    if dry_run:
        echo_err("This was a dry run: nothing has changed.")
    elif shop.settings.runtime.name != "managed":
        echo_err(
            'To use it, serve with --runtime managed, or put name = "managed" under [runtime] in shop.toml.'
        )


async def deploy_agents(shop: "Shop", dry_run: bool) -> "list[DeployStep]":
    from shopclerk.agents.merchant.digest_agent import digest_agent
    from shopclerk.engine.model import ModelError
    from shopclerk.engine.runtimes.managed.account import as_model_errors
    from shopclerk.engine.runtimes.managed.deploy import Deploy

    async with shop:
        account, live = shop.runtime.managed.account, await shop.releases.live()
        agents = [
            (shop.releases.agent_on(live, agent), model)
            for agent in (*shop.releases.agents(), digest_agent(shop.desk))
            if (model := shop.runtime.claude_for("shopping" if agent.name == "shopping" else "merchant"))
        ]
        if not agents:
            raise BadInput(
                'The shop\'s model is "basic", so there is no agent to deploy. Choose anthropic:NAME.'
            )
        try:
            with as_model_errors():
                return await Deploy(account, shop.settings.name, dry_run).run(agents, shop.digest.schedule)
        except ModelError as error:
            raise BadInput(f"The deploy stopped, and is safe to run again. {error.full_detail}") from None
