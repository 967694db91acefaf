"""A conversation changes language only on a message that leaves no doubt."""

import pytest

from shopclerk.core.languages.detection import followed

CLEAR = {
    "es": [
        "Busco una tienda de campaña",
        "donde esta mi pedido",
        "¿Tienen la Trail Runner 2 en talla 42?",
        "Hola, necesito botas",
        "quiero algo mas barato",
    ],
    "ja": [
        "こんにちは",
        "軽いテントを探しています",
        "注文はどこですか？",
        "Trail Runner 2はありますか",
        "返品したい",
    ],
    "en": [
        "Where is my order?",
        "Do you have La Sportiva boots?",
        'What does "¿dónde está mi pedido?" mean?',
    ],
    "ko": ["가벼운 텐트를 찾고 있어요", "주문 취소해 주세요"],
}
UNCLEAR = [
    "ok",
    "no",
    "sí",
    "gracias",
    "thanks",
    "はい",
    "M",
    "EL-204-LA",
    "la-01 en-02",
    "El Capitan",
    "La Sportiva",
]
UNCLEAR += [
    "The North Face",
    "café con leche",
    "ナイキ エアマックス",
    "ぺんてる",
    "我想买一个帐篷",
    "ana@el.es",
    "👍",
]


@pytest.mark.parametrize(("locale", "text"), [(locale, text) for locale in CLEAR for text in CLEAR[locale]])
def test_a_sentence_is_followed(locale, text):
    assert followed("ja" if locale == "es" else "es", text, "en") == locale


def test_a_short_message_a_name_or_a_code_changes_nothing():
    flaps = [(locale, text) for locale in CLEAR for text in UNCLEAR if followed(locale, text, "en") != locale]
    assert flaps == []


@pytest.mark.parametrize(("shop", "expected"), [("ko", ("en", "ko")), ("en", ("ko", "en"))])
def test_between_english_and_korean_the_page_decides_only_in_a_korean_shop(shop, expected):
    assert (followed("en", CLEAR["ko"][0], shop), followed("ko", CLEAR["en"][0], shop)) == expected
