"""The `shopclerk` command. Each subcommand imports what it needs when it runs, so that help is instant."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from shopclerk.cli import (
    catalog,
    chat,
    connect,
    evals,
    guide,
    memory,
    prompts,
    proposals,
    results,
    sales,
    serve,
    setup,
    site,
    staff,
    usage,
)
from shopclerk.cli.common import GlobalOptions, ModelChoice, collect_garbage_less
from shopclerk.cli.operations import commands
from shopclerk.cli.output import echo_err
from shopclerk.core.errors import ShopclerkError, as_full_disk

app = typer.Typer(
    no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False, rich_markup_mode=None
)
imports = typer.Typer(no_args_is_help=True, help="Load your shop's data from a file, a feed or its site.")
imports.command("products")(catalog.import_products)
imports.command("site")(site.import_site)
imports.command("policy")(site.import_policy)
imports.command("orders")(sales.import_orders)

# In the order of the help text.
app.command()(serve.demo)
app.command()(setup.init)
app.command()(setup.new)
app.command("export")(catalog.export_changes)
for command in (
    *(catalog.search, guide.guide, serve.serve, chat.chat, chat.mcp, setup.token, sales.metrics),
    *(connect.connect, connect.sync),
    *(commands.doctor, commands.backup, commands.restore, commands.move, commands.new_key),
    *(results.results, usage.usage, sales.digest, serve.deploy),
):
    app.command()(command)
app.add_typer(imports, name="import")
app.add_typer(proposals.app, name="proposals")
app.add_typer(staff.app, name="staff")
app.add_typer(memory.app, name="memory")
app.add_typer(evals.app, name="eval")
app.add_typer(prompts.app, name="prompts")
app.add_typer(evals.turns_app, name="turns")
app.add_typer(usage.model_app, name="model")
app.add_typer(results.holdout_app, name="holdout")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"shopclerk {version('shopclerk')}")
        raise typer.Exit


@app.callback()
def global_options(
    ctx: typer.Context,
    shop: Annotated[
        Path, typer.Option(envvar="SHOPCLERK_SHOP", metavar="DIR", help="The shop's folder.")
    ] = Path(),
    model: ModelChoice = "",
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A shopping assistant for your online shop."""
    ctx.obj = GlobalOptions(shop, model)


def main() -> None:
    collect_garbage_less()
    try:
        app()
    except ShopclerkError as error:
        echo_err(f"Error: {error.in_full}")
        sys.exit(1)
    except OSError as error:
        outage = as_full_disk(error)
        refusal = f"{error.filename or 'the system refused'}: {error.strerror or error}."
        echo_err(f"Error: {outage.in_full if outage else refusal}")
        sys.exit(1)


if __name__ == "__main__":
    main()
