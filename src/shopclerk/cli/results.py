"""`results`, and `holdout start` and `stop`."""

from typing import Annotated

import typer

from shopclerk.cli.common import AsJson, cli_user, open_shop, run_async
from shopclerk.cli.output import echo, print_json
from shopclerk.cli.sales import FirstDay, LastDay, period_between

holdout_app = typer.Typer(
    no_args_is_help=True, help="Hide the widget from some visitors, to measure its effect."
)


def results(ctx: typer.Context, first: FirstDay = "", last: LastDay = "", as_json: AsJson = False) -> None:
    """What followed customers' chats, against what the AI cost. With no dates, the last 30 days."""
    from shopclerk.agents.merchant.cards import MERCHANT_CARDS
    from shopclerk.agents.merchant.results_cards import results_cards
    from shopclerk.core.cards import Renderer, to_json

    period = period_between(first, last)
    with open_shop(ctx) as shop:
        reading = results_cards(
            shop.results, shop.demand, shop.holdouts, period if first or last else "last_30_days"
        )
        found, missed, holdout = run_async(reading)
    if as_json:
        unmet = {"total": missed.total, "commonest": to_json(missed.misses)}
        print_json(to_json(found.report) | {"unmet": unmet, "holdout": holdout and to_json(holdout.report)})
        return
    renderer = Renderer([MERCHANT_CARDS], shop.settings.zone)
    drawn = (renderer.draw(card, shop.settings.locale) for card in (found, holdout, missed) if card)
    echo("\n\n".join("\n".join(card.text()) for card in drawn))


@holdout_app.command()
def start(
    ctx: typer.Context,
    percent: Annotated[
        int, typer.Option(help="Of visitors, from 5 to 50. Half gives the soonest answer.")
    ] = 20,
) -> None:
    """Start a holdout. Only visitors who consent to analytics take part."""
    with open_shop(ctx) as shop:
        run_async(shop.holdouts.start(cli_user(), percent))
    echo(
        f"{percent}% of the visitors who consent now get no widget. `shopclerk results` compares the groups."
    )


@holdout_app.command()
def stop(ctx: typer.Context) -> None:
    """Give everyone the widget again. The result stays."""
    with open_shop(ctx) as shop:
        run_async(shop.holdouts.stop(cli_user()))
    echo("The holdout has ended.")
