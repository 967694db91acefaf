"""A translation stands beside its original, for customers in that language."""

import pytest

from shopclerk.catalog.query import Query
from shopclerk.commerce.proposals import StaleProposal, translations_csv
from shopclerk.core.errors import Refusal
from shopclerk.testing import call, say
from tests.support.analysis import Bench
from tests.support.shop import LISTINGS, handle, visit
from tests.support.staff import VIEWER

BEANIE = {"title": "Gorro de montaña", "description": "Tejido en lana 100%."}


async def translate(staff, id, language, texts):
    wanted = [(staff.listing(id), texts)]
    return await staff.propose(
        await staff.shop.database.read(staff.changes.translations.translate, language, wanted)
    )


async def found(staff, text):
    return [hit.product.id for hit in (await staff.shop.catalog.search(Query(text=text))).hits]


async def detail(staff, locale):
    customer = await visit(staff.shop, locale=locale)
    [card] = (await customer.press("view_product", {"product": "beanie"})).cards("detail")
    return card["offer"]["title"], card["description"]


async def test_customers_in_that_language_see_it_and_find_it_even_after_an_import(stored_staff):
    staff = stored_staff
    await staff.approve(id := await translate(staff, "beanie", "es", BEANIE))
    await staff.approve(await translate(staff, "tent", "ja", {"title": "ドーム型テント"}))
    assert await found(staff, "gorro") == ["beanie"]
    staff.shop.catalog.load(LISTINGS.values(), replace=True)
    assert [await found(staff, text) for text in ("gorros", "lana", "テント")] == [
        ["beanie"],
        ["beanie"],
        ["tent"],
    ]
    assert await detail(staff, "es") == ("Gorro de montaña", "Tejido en lana 100%.\n2-year warranty.")
    assert await detail(staff, "en") == ("Fell Beanie", LISTINGS["beanie"].product.description)
    assert "Fell Beanie,es,Gorro de montaña" in (await translations_csv(staff.shop.desk, VIEWER)).decode()
    await staff.undo(id)
    assert (await found(staff, "montaña"), (await detail(staff, "es"))[0]) == ([], "Fell Beanie")


async def test_a_translation_is_hidden_once_its_original_changes(staff):
    await staff.approve(await translate(staff, "beanie", "es", BEANIE))
    waiting = await translate(staff, "beanie", "ko", {"description": "울 100%로 짰습니다."})
    await staff.approve(await staff.edit("beanie", {"description": "Now in acrylic. 2-year warranty."}))
    assert await detail(staff, "es") == ("Gorro de montaña", "Now in acrylic. 2-year warranty.")
    assert await found(staff, "lana") == []
    with pytest.raises(StaleProposal):
        await staff.approve(waiting)


async def test_a_translation_can_state_no_terms_of_its_own(staff):
    for language, texts in [
        ("es", {"description": "De lana. Garantía de 5 años."}),
        ("es", {"title": "Gorro con envío gratis"}),
        ("ja", {"description": "ウール製。送料無料。"}),
        ("ko", {"description": "울 소재. 평생 보증."}),
        ("es", {"description": "De lana. Solo $5."}),
    ]:
        with pytest.raises(Refusal, match="protected"):
            await translate(staff, "beanie", language, texts)


async def test_the_tool_proposes_it_and_the_card_shows_a_figure_that_the_original_lacks(staff):
    def play(request):
        item = {"id": handle(request, "Fell Beanie"), "description": "Tejido en lana 80%."}
        return call("propose_translation", language="es", items=[item], reason="Asked")

    [card] = (await (await staff.chat()).ask("Translate the Fell Beanie", play, say("Done."))).cards(
        "proposal"
    )
    assert card["rows"][0]["what"] == "Description · Spanish"
    assert card["rows"][0]["effect"].startswith("Figures not in the original: 80 · Original: Knitted")


@pytest.mark.long
async def test_a_table_gives_many_and_a_row_that_states_terms_is_left_out(staff):
    bench = await Bench.of(
        staff.shop, {"es.csv": "product_id,Título\ncap,Gorra\nmug,Taza con envío gratis\ntent,\n"}
    )
    arguments = {"language": "es", "selection": {"file": "es.csv"}, "title_column": "título", "reason": "R"}
    [result] = await bench.run(("propose_translation", arguments))
    assert "1 are proposed, 2 were left out" in result.text and "→ Gorra" in result.text
