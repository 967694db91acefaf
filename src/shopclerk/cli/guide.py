"""`guide`."""

from typing import TYPE_CHECKING, Annotated

import typer

from shopclerk.cli.common import AsJson, ModelChoice, flag, open_shop, run_async
from shopclerk.cli.output import echo_err, pluralize, print_result

if TYPE_CHECKING:
    from shopclerk.agents.guide.writer import GuideRun
    from shopclerk.shop import Shop


def guide(
    ctx: typer.Context,
    everything: Annotated[bool, flag("--all", "Write every entry again. Your edits stay.")] = False,
    model: ModelChoice = "",
    as_json: AsJson = False,
) -> None:
    """Write guide.toml now, which tells search what your products are for, and say what that cost."""
    from shopclerk.engine.spending import format_usd

    run = run_async(_write(open_shop(ctx, model), everything))
    wrote = (
        f"Wrote to guide.toml: categories {run.categories:,}, groups {run.groups:,}, brands {run.brands:,}. "
        f"That took {pluralize(run.calls, 'call')} and cost {format_usd(run.cost)}."
    )
    idle = "Nothing was written." if run.problem else "The guide is up to date. Nothing was spent."
    covers = f"It covers {run.covered:,} of {pluralize(run.products, 'product')}."
    print_result(as_json, run, wrote if run.calls else idle, covers)
    if run.problem:
        echo_err(f"{run.problem} What was written is kept. Run it again to do the rest.")
        raise typer.Exit(1)


async def _write(shop: "Shop", everything: bool) -> "GuideRun":
    async with shop:
        return await shop.guide_writer.write(everything=everything)
