"""`init`, `new` and `token`."""

import json
import re
import shlex
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from string import Template
from typing import Annotated, Any

import typer

from shopclerk.cli.common import cli_user, flag, open_shop, run_async
from shopclerk.cli.output import echo
from shopclerk.core.errors import BadInput
from shopclerk.core.text import one_line

_STARTER = Path(__file__).parent / "starter"


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    currency: Annotated[str, typer.Option(help="The ISO code of your prices, such as USD or KRW.")],
    locale: Annotated[str, typer.Option(help="The interface's language: en or ko.")] = "en",
    name: Annotated[str, typer.Option(help="The shop's name. By default, the folder's.")] = "",
    url: Annotated[str, typer.Option(help="Your site, such as https://shop.example.")] = "",
) -> None:
    """Make a shop folder."""
    from shopclerk.core.settings import SETTINGS_FILE, Settings
    from shopclerk.shop import Shop

    if (folder / SETTINGS_FILE).exists():
        raise BadInput(f"{folder} is a shop already. Edit its {SETTINGS_FILE}, or choose another folder.")
    url = url.rstrip("/")
    values = {
        "name": name or folder.resolve().name,
        "currency": currency.upper(),
        "locale": locale,
        "time_zone": _time_zone(currency.upper()),
        "voice": _voice(locale),
        "url": url or "https://shop.example",
        "origins": [url] if url else [],
    }
    template = Template((_STARTER / SETTINGS_FILE).read_text("utf-8"))
    text = template.substitute(_as_toml(values), unless_known="" if url else "# ")
    Settings.parse(text, "The new shop")

    (folder / "policies").mkdir(parents=True, exist_ok=True)
    starters = {
        "policies/returns.md": (_STARTER / f"returns.{locale}.md").read_text("utf-8"),
        ".gitignore": "data/\n",
    }
    for path, content in (starters | {SETTINGS_FILE: text}).items():
        if not (folder / path).exists():
            (folder / path).write_text(content, "utf-8")
    Shop.open(folder, lazy=True).close()
    command = f"shopclerk --shop {shlex.quote(str(folder))}"
    echo(f"Made {folder / SETTINGS_FILE}. Next:\n  {command} serve")
    echo("That prints a link to the portal, where you import your products and set the rest up.")


def token(
    ctx: typer.Context,
    customer: Annotated[str, typer.Option(metavar="ID", help="The customer's id in your shop.")] = "",
    email: Annotated[str, typer.Option(help="Their verified address, for orders that carry no id.")] = "",
    staff: Annotated[str, typer.Option(metavar="NAME", help="A member of staff, for the merchant API.")] = "",
    role: Annotated[str, typer.Option(help="viewer, editor or approver.")] = "viewer",
    minutes: Annotated[
        int | None, typer.Option(min=1, max=10**7, help="Default: an hour, or with --mcp 30 days.")
    ] = None,
    mcp: Annotated[
        bool, flag("--mcp", "Good only for MCP, and revocable. With no name it is a guest's.")
    ] = False,
    revoke: Annotated[bool, flag("--revoke", "With --mcp: end that person's tokens.")] = False,
) -> None:
    """Print a bearer token for a customer or a member of staff."""
    from shopclerk.core.identity import GUEST, Principal

    if (customer and staff) or not (customer or staff or mcp):
        raise BadInput("Give either --customer ID or --staff NAME --role ROLE.")
    if revoke and not mcp:
        raise BadInput("Only tokens for MCP can be revoked. Add --mcp.")
    person = Principal.customer(customer, email=email) if customer else GUEST
    person = Principal.staff(staff, role) if staff else person
    with open_shop(ctx) as shop:
        if not mcp:
            echo((shop.staff.token if staff else shop.customer_token)(person, (minutes or 60) * 60))
            return
        from shopclerk.server.mcp import access

        if revoke:
            echo(f"Revoked: {run_async(access.revoke_mcp_tokens(shop, person))}")
        else:
            life = timedelta(minutes=minutes or 30 * 24 * 60)
            echo(run_async(access.issue_mcp_token(shop, person, life)))


# A project is project/common/ and one language's folder, with each `$name` filled in.
_TEMPLATES = Path(__file__).parent / "project"
_SUFFIX = ".tmpl"  # so that no tool takes a template for our own test, pyproject.toml or .gitignore


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    currency: Annotated[str, typer.Option(help="The ISO code of your prices. USD, or KRW for ko.")] = "",
    locale: Annotated[str, typer.Option(help="The interface's language: en or ko.")] = "en",
    name: Annotated[str, typer.Option(help="The shop's name. By default, the folder's.")] = "",
) -> None:
    """Make a Python project: a sample shop with its own tool, card, skill, proposal kind, tests and gate."""
    import shutil
    from tempfile import TemporaryDirectory

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} is not an empty folder, so it was left as it is. Name a new one.")
    if locale not in ("en", "ko"):
        raise BadInput(f'There is no project for "{locale}". Use --locale en or --locale ko.')
    currency = currency.upper() or ("KRW" if locale == "ko" else "USD")
    values = _project_values(folder.resolve().name, name, currency, locale)
    # Built elsewhere, so that a failure leaves no half-made project to be refused next time.
    with TemporaryDirectory() as scratch:
        draft = Path(scratch, "project")
        _write_project(draft, locale, values)
        _import_sample(draft)
        for made in draft.iterdir():
            folder.mkdir(parents=True, exist_ok=True)
            shutil.move(made, folder)
    echo(f"Made {folder}. Its README.md says what is where. Next:\n  cd {shlex.quote(str(folder))}")
    echo("  uv run pytest\n  uv run shopclerk serve")


def _as_toml(values: Mapping[str, Any]) -> dict[str, str]:
    return {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}


def _voice(locale: str) -> str:
    from shopclerk.core.languages.translation import LOCALES, translate
    from shopclerk.core.settings.agents import AssistantSettings

    return translate.text(LOCALES.get(locale, "en"), AssistantSettings().voice)


def _time_zone(currency: str) -> str:
    return "Asia/Seoul" if currency == "KRW" else "UTC"


def _project_values(folder_name: str, name: str, currency: str, locale: str) -> dict[str, str]:
    from shopclerk.core.extras import own_requirement
    from shopclerk.core.money import zeros_in_a_dollar

    name = one_line(name or folder_name)
    slug = "-".join(re.findall("[a-z0-9]+", folder_name.lower())) or "shop"
    in_toml = {
        "name": name,
        "currency": currency,
        "locale": locale,
        "time_zone": _time_zone(currency),
        "voice": _voice(locale),
        "package": f"{slug}-assistant",  # never the name of something that it depends on
        "requirement": own_requirement(),
    }
    # After the sample prices, so that a mug costs 18 dollars, 1800 yen or 18000 won.
    zeros = "0" * zeros_in_a_dollar(currency)
    return _as_toml(in_toml) | {"title": name, "zeros": zeros}


def _write_project(folder: Path, locale: str, values: dict[str, str]) -> None:
    for source in (_TEMPLATES / "common", _TEMPLATES / locale):
        for template in source.rglob(f"*{_SUFFIX}"):
            file = folder / template.relative_to(source).with_suffix("")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(Template(template.read_text("utf-8")).substitute(values), "utf-8")


def _import_sample(folder: Path) -> None:
    """Imports the sample catalog, and makes the launch gate from it."""
    from shopclerk.connectors.product_files.imports import ProductImports
    from shopclerk.connectors.product_files.types import ImportOptions
    from shopclerk.core.settings import SETTINGS_FILE, Settings
    from shopclerk.evals.gate.gate import write_gate
    from shopclerk.shop import Shop

    Settings.parse((folder / SETTINGS_FILE).read_text("utf-8"), "The new shop")
    with Shop.open(folder, model="basic") as shop:
        sample = ProductImports(folder, shop.proposal_deps).open(folder / "products.csv", ImportOptions())
        sample.run(cli_user(), lambda step: None)
        run_async(write_gate(shop))
