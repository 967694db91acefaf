"""What the cards and the widget's files must hold. These need no browser."""

import gzip
import json
import re
from dataclasses import fields, is_dataclass, replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from shopclerk.agents.shopping import cards
from shopclerk.core.cards.card import card_classes
from shopclerk.server.assets import STATIC, as_served
from tests.server.widget.specimens import RENDERER, Specimens

STAFF_ONLY = {"portal", "merchant"}
LOADED_LATER = ("holdout", "language", "photos", "rating")
SHOP = Specimens()
EVERY_CARD = [card for answer in SHOP.all().values() for card in answer]
MARKUP = "'\"><img src=x onerror=alert(1)><script>alert(1)</script>"


def draw(card):
    return LexborHTMLParser(RENDERER.card(card, "en"))


def words_on(card):
    return " ".join(draw(card).text(separator=" ").split())


def poisoned(value, name=""):
    """`value` with markup in all its text, and a script for each address."""
    if isinstance(value, str) and name not in (
        "availability",
        "status",
        "what",
        "currency",
        "topic",
        "state",
        "actions",
        "under_way",
    ):
        return "javascript:alert(1)" if name.endswith(("url", "image")) else MARKUP
    if isinstance(value, tuple):
        return tuple(poisoned(item, name) for item in value)
    if isinstance(value, dict):
        return {key + MARKUP: poisoned(item) for key, item in value.items()}
    if is_dataclass(value):
        names = (f.name for f in fields(value) if f.init)
        return replace(value, **{one: poisoned(getattr(value, one), one) for one in names})
    return value


def test_every_kind_of_card_has_a_specimen():
    kinds = {kind for kind in card_classes().values() if kind.__module__ == cards.__name__}
    assert {type(card) for card in EVERY_CARD} == kinds


@pytest.mark.parametrize("card", EVERY_CARD, ids=lambda card: card.kind)
def test_a_card_is_one_element_whatever_its_text_holds(card):
    page = draw(poisoned(card))
    assert len(page.css("body > *")) == 1
    assert not page.css("script, img, [onerror], a[href^=javascript]")
    assert all(isinstance(json.loads(node.attributes["data-args"]), dict) for node in page.css("[data-tool]"))


def test_the_widget_is_under_30_kb_gzipped():
    files = [file for file in STATIC.rglob("*.js") if not STAFF_ONLY & set(file.parts)]
    imported = "".join(re.findall(r' from "(.*)";', "".join(file.read_text() for file in files)))
    assert not [name for name in LOADED_LATER if name in imported]
    files = [STATIC / "shopping/widget.css", *(file for file in files if file.stem not in LOADED_LATER)]
    size = sum(len(gzip.compress(as_served(file).encode())) for file in files)
    assert 20_000 < size < 29_000  # its settings and words take the rest


def test_no_string_runs_over_two_lines_as_serving_would_change_it():
    for file in STATIC.rglob("*.js"):
        code = re.sub(r'"`"|\[\^`\]', "", as_served(file))  # these begin no string
        assert not [line for line in code.splitlines() if line.count("`") % 2], file.name


def test_unknown_stock_can_be_bought_but_is_not_called_in_stock():
    card = cards.ProductCard(offer=SHOP.stove)
    assert "stock" not in words_on(card)
    assert draw(card).css("[data-tool=add_to_cart]")


def test_an_unpriced_product_is_neither_free_nor_for_sale():
    card = cards.ProductCard(offer=SHOP.unpriced)
    assert "No price listed Not for sale" in words_on(card)
    assert not draw(card).css("[data-tool=add_to_cart]")


@pytest.mark.parametrize("kind", [cards.ProductCard, lambda offer: cards.PickerCard(offer=offer, quantity=1)])
@pytest.mark.parametrize(
    ("chosen", "selected"),
    [("", []), ("v_lxxxx", ["v_lxxxx"]), ("v_mxxxx", [])],
    ids=["none", "L", "sold out"],
)
def test_a_picker_selects_only_what_the_customer_chose_and_can_buy(kind, chosen, selected):
    card = kind(offer=replace(SHOP.jacket, chosen=chosen))
    assert [node.attributes["value"] for node in draw(card).css("[checked], [selected]")] == selected
    assert [node.attributes["value"] for node in draw(card).css("[disabled]")] == ["v_mxxxx"]
    assert re.search(r"M\W+Sold out L\W+\$129.00 XL\W+\$139.00", words_on(card))


@pytest.mark.parametrize("name", ["detail", "comparison"])
def test_a_missing_fact_is_shown_as_missing_with_the_shops_notice(name):
    words = words_on(SHOP.all()[name][0])
    assert "Material Not listed" in words
    assert SHOP.missing in words


def test_checkout_says_what_changed_and_what_is_still_to_be_added():
    words = words_on(SHOP.all()["checkout"][0])
    assert "The price was $119.00 and is now $129.00." in words
    assert "Ember Pocket Stove: The quantity is now 1" in words
    assert "Hollow 2 Tent: No longer available" in words
    assert "Shipping and tax are added" in words
