"""A customer's cards follow the language that they write in. Staff's stay in English or Korean."""

import pytest

from shopclerk import Principal
from shopclerk.core.money import Money
from shopclerk.testing import say
from tests.support.shop import Customer, visit


async def test_the_language_holds_through_short_messages_clicks_and_forks(shop):
    customer = await visit(shop)
    chat = customer.conversation
    answer = await customer.ask("Busco una gorra", say("Claro."))
    assert answer.named("language") == [{"locale": "es"}]
    assert not (await customer.ask("CAP-01 ok", say("Vale."), client_id="b")).named("language")
    assert "Tu carrito está vacío" in (await chat.press("show_cart"))[0].data["html"]
    assert (await chat.history())["locale"] == (await chat.fork("b")).session.locale == "es"
    assert (await customer.ask("Where is my order?", say("Here."))).named("language") == [{"locale": "en"}]


async def test_staff_are_served_in_the_shops_language(shop):
    staff = Customer(shop, await shop.merchant.start(Principal.staff("ana", "approver"), locale="es"))
    await staff.ask("¿Cuánto vendimos en la semana?", say("Veamos."))
    assert (await staff.conversation.history())["locale"] == "en"


@pytest.mark.parametrize(
    ("currency", "locale", "written"),
    [
        ("USD", "es", "$12,345.00"),
        ("MXN", "es", "$12,345.00"),
        ("EUR", "es", "12.345,00\xa0€"),
        ("CLP", "es", "$12.345"),
        ("JPY", "ja", "￥12,345"),
    ],
)
def test_money_is_written_as_those_who_use_it_write_it(currency, locale, written):
    assert Money.of(12345, currency).format(locale) == written


async def test_an_english_shops_chat_follows_a_korean_sentence_and_comes_back(shop):
    customer = await visit(shop)
    for text, locale in (("모자를 찾고 있어요", "ko"), ("Where is my order?", "en")):
        assert (await customer.ask(text, say("OK."))).named("language") == [{"locale": locale}]
