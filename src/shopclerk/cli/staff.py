"""`staff`: who may sign in to the portal."""

from typing import Annotated

import typer

from shopclerk.cli.common import AsJson, cli_user, open_shop, run_async
from shopclerk.cli.output import echo, echo_err, print_result
from shopclerk.core.errors import BadInput
from shopclerk.core.text import is_link

app = typer.Typer(no_args_is_help=True, help="Add and remove the staff who sign in to the portal.")


def checked_address(url: str) -> str:
    if url.startswith("/") or not is_link(url):
        raise BadInput(f'"{url}" is not a web address. Write it like https://clerk.shop.example.')
    return url


Role = Annotated[str, typer.Option(help="viewer, editor (may propose) or approver.")]
Address = Annotated[
    str, typer.Option(metavar="URL", help="Where `serve` is reached.", callback=checked_address)
]
DEFAULT_ADDRESS = "http://127.0.0.1:8000"


@app.command()
def add(ctx: typer.Context, name: str, role: Role, address: Address = DEFAULT_ADDRESS) -> None:
    """Add a member, and print their sign-in link."""
    with open_shop(ctx) as shop:
        _print_link(address, run_async(shop.staff.add(name, role, by=cli_user())))


@app.command()
def link(ctx: typer.Context, name: str, address: Address = DEFAULT_ADDRESS) -> None:
    """Print a new sign-in link, in place of any earlier one."""
    with open_shop(ctx) as shop:
        _print_link(address, run_async(shop.staff.link(name, by=cli_user())))


@app.command("list")
def list_staff(ctx: typer.Context, as_json: AsJson = False) -> None:
    """List the staff and their roles."""
    with open_shop(ctx) as shop:
        members = run_async(shop.staff.members())
    lines = [f"{member.role:8}  {member.name}" for member in members]
    none = "There are no staff yet. Add yourself: shopclerk staff add NAME --role approver"
    print_result(as_json, members, *lines or [none])


@app.command("role")
def set_role(ctx: typer.Context, name: str, role: Role) -> None:
    """Change a member's role, at once."""
    with open_shop(ctx) as shop:
        run_async(shop.staff.set_role(name, role, by=cli_user()))
    echo(f"{name} now has the {role} role.")


@app.command()
def remove(ctx: typer.Context, name: str) -> None:
    """Remove a member. Their sessions, links, tokens and chats stop working at once."""
    with open_shop(ctx) as shop:
        run_async(shop.staff.remove(name, by=cli_user()))
    echo(f"Removed {name}.")


def _print_link(address: str, secret: str) -> None:
    from shopclerk.core.staff.members import SIGN_IN_LINK_HOURS
    from shopclerk.core.staff.staff import sign_in_url

    echo(sign_in_url(address, secret))
    echo_err(
        f"It works once, within {SIGN_IN_LINK_HOURS} hours. If the server is elsewhere, pass --address URL."
    )
