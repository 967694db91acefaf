"""`proposals`: the approval inbox in a terminal."""

from collections.abc import Callable, Coroutine
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from shopclerk.cli.common import AsJson, cli_user, flag, open_shop, run_async
from shopclerk.cli.output import echo, echo_err, print_json, print_result
from shopclerk.core.errors import BadInput

if TYPE_CHECKING:
    from shopclerk.commerce.proposals.types import Proposal, ProposalReview
    from shopclerk.shop import Shop

app = typer.Typer(no_args_is_help=True, help="Review, approve, reject and undo proposed changes.")

Yes = Annotated[bool, flag("--yes", "Don't ask first.")]
AcceptFloor = Annotated[bool, flag("--below-floor", "Accept that an undo cuts a price below its floor.")]
Reason = Annotated[str, typer.Option(help="Kept in the audit trail.")]


@app.command("list")
def list_proposals(
    ctx: typer.Context,
    status: Annotated[str, typer.Option(help="Only these, such as pending or to_upload.")] = "",
    as_json: AsJson = False,
) -> None:
    """List proposals, newest first."""
    from shopclerk.commerce.proposals.types import ProposalStatus

    statuses = [known for known in get_args(ProposalStatus) if known == status]
    if status and not statuses:
        raise BadInput(f'"{status}" is not a status. Use one of: {", ".join(get_args(ProposalStatus))}.')
    with open_shop(ctx) as shop:
        total, reviews = run_async(shop.proposals.find(cli_user(), statuses=statuses, limit=None))
        _, missed = run_async(shop.proposals.find(cli_user(), missed=True, limit=None))
    for proposal in (review.proposal for review in missed):
        echo_err(
            f"{proposal.id} was approved, but not made: {proposal.remark} "
            f"(`proposals dismiss {proposal.id}` hides this.)"
        )
    if as_json:
        found = (review.proposal for review in reviews)
        print_json([{"id": one.id, "kind": one.kind, "status": one.status} for one in found])
        return
    for review in reviews:
        proposal = review.proposal
        flags = " [changed since]" * bool(review.stale) + " [conflicts]" * bool(review.conflicts)
        flags += _undo_mark(proposal.undoes)
        shown = shop.proposals.kinds[proposal.kind].phase_of(proposal) or proposal.status
        echo(f"{proposal.id}  {shown:9}  {proposal.kind:14}  {_items(proposal)}{flags}")
    if not total:
        echo("There are no proposals.")


@app.command()
def show(ctx: typer.Context, id: str, as_json: AsJson = False) -> None:
    """Show one, with each line before and after."""
    with open_shop(ctx) as shop:
        _print_review(shop, run_async(shop.proposals.review(cli_user(), id)), as_json)


@app.command("left-out")
def left_out(ctx: typer.Context, id: str) -> None:
    """Print as CSV the items of a list that its proposal leaves out, each with the reason."""
    from shopclerk.commerce.proposals.exports import left_out_csv

    with open_shop(ctx) as shop:
        items = run_async(shop.proposals.left_out(cli_user(), id))
        typer.echo(left_out_csv(items, shop.settings.locale), nl=False)


@app.command()
def approve(
    ctx: typer.Context,
    id: str,
    line: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Only this line. Repeat for more.")
    ] = None,
    at: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%dT%H:%M", "%Y-%m-%d"], help="Apply it later, shop time."),
    ] = None,
    yes: Yes = False,
    below_floor: AcceptFloor = False,
    as_json: AsJson = False,
) -> None:
    """Apply a proposal, after checking it again against live values and the limits."""
    if not yes:
        if as_json:
            raise BadInput("With --json there is no prompt. Add --yes to approve.")
        show(ctx, id)
        typer.confirm(f"Approve {f'lines {line}' if line else 'it'}?", abort=True)
    _decide(ctx, as_json, lambda shop: _approve(shop, id, below_floor, line, at))


@app.command()
def reject(ctx: typer.Context, id: str, reason: Reason = "", as_json: AsJson = False) -> None:
    """Turn down a proposal, or call off one that is scheduled or waiting to be uploaded."""
    _decide(ctx, as_json, lambda shop: shop.proposals.reject(cli_user(), id, reason))


@app.command()
def undo(
    ctx: typer.Context,
    id: str,
    reason: Reason = "",
    yes: Annotated[bool, flag("--yes", "Approve the undo as well.")] = False,
    below_floor: AcceptFloor = False,
    as_json: AsJson = False,
) -> None:
    """Propose the opposite of an applied proposal."""

    async def propose(shop: "Shop") -> "Proposal":
        inverse = await shop.proposals.undo(cli_user(), id, reason)
        return await _approve(shop, inverse.id, below_floor) if yes else inverse

    _decide(ctx, as_json, propose)


@app.command()
def uploaded(ctx: typer.Context, id: str, as_json: AsJson = False) -> None:
    """Record that an approved change has been made on the storefront."""
    _decide(ctx, as_json, lambda shop: shop.proposals.mark_uploaded(cli_user(), id))


@app.command()
def dismiss(ctx: typer.Context, id: str, as_json: AsJson = False) -> None:
    """Stop being told that an approved change was not made."""
    _decide(ctx, as_json, lambda shop: shop.proposals.dismiss(cli_user(), id))


@app.command()
def trail(
    ctx: typer.Context, limit: Annotated[int, typer.Option(min=1, max=10**9)] = 50, as_json: AsJson = False
) -> None:
    """Print the audit trail, newest first."""
    from shopclerk.core.cards import table_lines
    from shopclerk.core.text import one_line

    with open_shop(ctx) as shop:
        entries = run_async(shop.proposals.audit_trail(cli_user(), limit=limit))
        named = run_async(shop.proposals.by_ids(cli_user(), {entry.proposal_id for entry in entries}))
    if as_json:
        print_json(entries)
        return
    rows = [["When", "Proposal", "Kind", "Item", "Action", "By", "Remark"]]
    for e in entries:
        at, kind = e.at.astimezone(shop.settings.zone), e.kind + _undo_mark(e.undoes)
        item = _items(named[e.proposal_id]) if e.proposal_id in named else "-"
        remark = e.remark.partition("\n")[0] if e.kind == "import" else e.remark  # the rest is a long list
        cells = (f"{at:%Y-%m-%d %H:%M}", e.proposal_id, kind, item, e.action, e.actor or "-", remark)
        rows.append([*map(one_line, cells)])
    echo("\n".join(table_lines(rows)) if entries else "The audit trail is empty.")


@app.command()
def export(ctx: typer.Context, what: Annotated[str, typer.Argument(help="to-upload or campaigns.")]) -> None:
    """Print as CSV the approved changes that wait to be uploaded, or the approved campaigns."""
    from shopclerk.commerce.proposals.exports import EXPORTS

    if what not in EXPORTS:
        raise BadInput(f'There is no export "{what}". Use one of: {", ".join(EXPORTS)}.')
    with open_shop(ctx) as shop:
        typer.echo(run_async(EXPORTS[what](shop.proposal_deps, cli_user())), nl=False)


def _items(proposal: "Proposal") -> str:
    lines = proposal.lines
    more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
    return lines[0].name + more if lines else ""


def _undo_mark(undoes: str | None) -> str:
    return f" [undo of {undoes}]" if undoes else ""


async def _approve(
    shop: "Shop", id: str, below_floor: bool, lines: list[int] | None = None, at: datetime | None = None
) -> "Proposal":
    from shopclerk.commerce.proposals.types import BelowFloor

    at = at and at.replace(tzinfo=shop.settings.zone)
    try:
        return await shop.proposals.approve(
            cli_user(), id, lines=lines or None, at=at, below_floor=below_floor
        )
    except BelowFloor as shortfall:
        raise BadInput(
            f"{shortfall} Nothing has changed. To go ahead anyway, run "
            f"`shopclerk proposals approve {id} --below-floor`."
        ) from None


def _decide(
    ctx: typer.Context, as_json: bool, step: Callable[["Shop"], Coroutine[Any, Any, "Proposal"]]
) -> None:
    from shopclerk.commerce.proposals.types import ProposalReview

    with open_shop(ctx) as shop:
        proposal = run_async(step(shop))
        if as_json:
            _print_review(shop, ProposalReview(proposal), as_json)
        else:
            is_upcoming = shop.proposals.kinds[proposal.kind].phase_of(proposal) == "upcoming"
            status = proposal.status.replace("to_upload", "approved, to be uploaded")
            echo(f"{proposal.id} is {'approved, and starts on its first day' if is_upcoming else status}.")


def _print_review(shop: "Shop", review: "ProposalReview", as_json: bool) -> None:
    from shopclerk.commerce.proposals.card import proposal_card
    from shopclerk.core.cards.card import to_json

    locale, proposal = shop.settings.locale, review.proposal
    card = proposal_card(review, shop.proposals.kinds, locale)
    print_result(as_json, to_json(card) | to_json(proposal.change), *shop.renderer.draw(card, locale).text())
