"""Every built-in card declares its text, and that text says what its HTML does."""

from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from shopclerk import agents
from shopclerk.agents.merchant.cards import DemandCard, FileChartCard, FilesCard, TableCard, WaitingCard
from shopclerk.agents.merchant.tools.reporting import ReportCard
from shopclerk.agents.shopping.cards import PolicyCard
from shopclerk.agents.workspace import FileSummary
from shopclerk.commerce.demand import UnmetSearch
from shopclerk.commerce.proposals.card import ProposalCard, ProposalRow
from shopclerk.commerce.stock_alerts import WaitingCount
from shopclerk.core.cards import Card, Renderer, card_classes
from tests.core.cards.every_card import RENDERER, every_card
from tests.server.widget.specimens import PLACED, Specimens
from tests.support.card_text import words_left_out

# These are made of a shop's sales, so test_sales_tools.py checks their text.
OF_SALES = {"sales_figures", "sales_chart", "sales_ranking", "stock_levels", "assistant_results", "holdout"}
OF_SALES |= {"sales_forecast", "reorder_plan"}  # and test_purchasing.py these


def staff_cards():
    file = FileSummary("costs.csv", 2000, 1200, ("Item", "Cost", "Note"))
    shown = {"title": "Costs", "entry": 1, "file": file}
    price = ProposalRow(
        number=1,
        title="Hollow 2 Tent",
        label="Green",
        what="Price",
        before="$120.00",
        after="$99.00",
        effect="−17.5%",
        warning="Below cost",
        sku="T-2",
        stale=True,
        left_out=True,
    )
    copy = replace(price, number=2, what="Description", before="Roomy", after="Room for two people. " * 3)
    proposal = ProposalCard(
        id="pr_1",
        title="Price change",
        summary="Two lines",
        source="From costs.csv",
        status="pending",
        waits_for="staff",
        rows=(price, copy),
        more_rows=3,
        warnings=1,
        below_floor="Under its floor",
        reason="Slow to sell",
        asker="Robin",
        decider="",
        remark="Checked twice",
        conflicts=("pr_2",),
        undoes=None,
        can_undo=False,
        apply_at=PLACED,
        created_at=PLACED,
        expires_at=PLACED,
    )
    points = (("Tent", Decimal("80.5")), ("Mug", None))
    return [
        proposal,
        DemandCard(days=30, total=4, misses=(UnmetSearch("kayak", 7, PLACED),)),
        DemandCard(days=30, total=0, misses=()),
        WaitingCard(total=4, rows=(WaitingCount("kayak", "kayak/red", "Kayak", "Red", 7),)),
        WaitingCard(total=0, rows=()),
        FilesCard(title="Attached", entry=1, files=(file,), notes=("Row 3 is blank",), more_notes=2),
        TableCard(
            **shown,
            columns=("Item", "Cost"),
            numeric=(False, True),
            kinds=(
                "text",
                "number",
            ),
            currency="USD",
            rows=(("Tent", "80"),),
            printable=True,
        ),
        FileChartCard(
            **shown,
            label="Item",
            value="Cost",
            points=points,
            over_time=False,
            value_kind="money",
            currency="USD",
        ),
        ReportCard(id="r1", subject="March", files=("costs.csv",), recipients=("robin@shop.example",)),
    ]


CARDS = [(card, locale) for locale in ("en", "ko") for card in (*every_card(locale), *staff_cards())]


def text_of(card, locale="en"):
    return RENDERER.draw(card, locale).numbered_text([])


def test_every_built_in_kind_declares_its_text_and_has_a_specimen():
    kinds = {kind for kind, one in card_classes().items() if one.__module__.startswith("shopclerk.")}
    templates = {path.stem: path for path in Path(agents.__file__).parent.glob("*/templates/*.html")}
    assert [kind for kind in kinds if "macro as_text(out)" not in templates[kind].read_text("utf-8")] == []
    assert kinds - {card.kind for card, _ in CARDS} == OF_SALES


@pytest.mark.parametrize(("card", "locale"), CARDS, ids=lambda one: getattr(one, "kind", one))
def test_the_text_holds_every_name_price_and_word_that_the_html_shows(card, locale):
    drawn, numbered = RENDERER.draw(card, locale), []
    # An MCP client's model reads the text, so it must not name a discount code.
    assert words_left_out(drawn) == ({"SPRING10"} if "SPRING10" in drawn.html else set())
    drawn.numbered_text(numbered)
    assert {action.tool for action in numbered} == {action.tool for action in drawn.actions}


def test_a_cart_is_a_table_with_each_lines_buttons_in_its_row():
    assert text_of(Specimens("en").all()["cart"][0]) == [
        "Your cart · 4 items",
        "Ridgeline Waterproof Shell Jacket (S) | Quantity: 2, $129.00 each | $258.00          | "
        "[/1 −] [/2 +] [/3 Remove]",
        "Ember Pocket Stove                    | Quantity: 1               | $42.00           | "
        "[/4 +] [/5 Remove]",
        "Trail Map, Not for sale               | Quantity: 1               | Not in the total | [/6 Remove]",
        "Subtotal $300.00",
        "Shipping (Post) $7.00",
        "Total $307.00",
        "$44.00 to free shipping",
        "Tax is added at the shop’s checkout.",
        "Discount code [/7 Apply]",
        "[/8 Delivery dates] [/9 Check out]",
    ]


def test_a_name_stays_as_written_and_begins_no_line_or_column():
    cart = Specimens("en").all()["cart"][0]
    row = replace(cart.rows[1], title="<b>R&amp;D's</b> | $1\nSubtotal $1")
    assert text_of(replace(cart, rows=(row,)))[1].startswith("<b>R&amp;D's</b> \\| $1 Subtotal $1 | Quantity")


def test_a_policy_keeps_its_numbers_links_and_tables():
    markdown = "3. **Ask** [us](https://shop.example/help) first\n\n| 지역 | Fee |\n|-|-|\n| Jeju-do | $3 |"
    assert text_of(PolicyCard(title="Returns", heading="", markdown=markdown))[2:] == [
        "3. Ask us <https://shop.example/help> first",
        "지역    | Fee",  # a Korean letter is two columns wide
        "Jeju-do | $3",
    ]


@dataclass(frozen=True)
class Ferries(Card):
    kind = "ferries"


def test_a_card_that_declares_no_text_is_read_from_its_html(tmp_path):
    (tmp_path / "ferries.html").write_text(
        """<h3>Ferries</h3><table><tr><th>To</th><th>Fare</th></tr><tr><td>Skye</td>
        <td><p>$9</p><button data-tool="book">Book</button></td></tr></table><a href="/map">Map</a>"""
    )
    drawn = Renderer([tmp_path], ZoneInfo("UTC")).draw(Ferries(), "en")
    assert drawn.numbered_text([]) == ["Ferries", "To   | Fare", "Skye | $9 [/1 Book]", "Map </map>"]
