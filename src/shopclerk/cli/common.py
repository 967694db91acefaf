"""What the subcommands share: options, the shop, and who is acting."""

import atexit
import gc
import logging
from collections.abc import Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from shopclerk.core.errors import BadInput

if TYPE_CHECKING:
    from shopclerk.core.identity import Principal
    from shopclerk.shop import Shop

T = TypeVar("T")


Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="Of a text file that would be misread, such as cp932 or cp1250.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
ModelChoice = Annotated[
    str, typer.Option("--model", metavar="PROVIDER:NAME", help='The model, or "basic" for none.')
]
RuntimeChoice = Annotated[
    str, typer.Option("--runtime", metavar="NAME", help="The loop: built-in, agent-sdk or managed.")
]


@dataclass(frozen=True)
class GlobalOptions:
    shop: Path
    model: str


def flag(name: str, help: str) -> Any:
    """An option that is on or off, with no --no- form."""
    return typer.Option(name, help=help)


def collect_garbage_less() -> None:
    """At Python's 700 new objects between collections, opening a shop runs some 800 of them."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # or ending the process would collect everything, for a quarter of a second


def open_shop(ctx: typer.Context, model: str = "", runtime: str = "", *, lazy: bool = True) -> "Shop":
    """A command that serves or chats is not `lazy`: it finds every mistake in the shop before it starts."""
    from shopclerk.shop import Shop

    logging.basicConfig(format="%(levelname)s: %(message)s")
    choices: GlobalOptions = ctx.obj
    return Shop.open(choices.shop, model=model or choices.model, runtime=runtime, lazy=lazy)


def run_async(work: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, imported late so that help stays instant."""
    import asyncio

    return asyncio.run(work)


def cli_user() -> "Principal":
    """Whoever can run the command can write the shop's database, so they have every role."""
    import getpass

    from shopclerk.core.identity import Principal

    return Principal.staff(getpass.getuser(), "approver")


def read_pairs(pairs: list[str]) -> dict[str, str]:
    if bad := next((pair for pair in pairs if "=" not in pair), None):
        raise BadInput(
            f'"{bad}" needs an equals sign. Write it like --map title="Item name" or --category 24=Hats.'
        )
    return {left.strip(): right.strip() for left, _, right in (pair.partition("=") for pair in pairs)}
