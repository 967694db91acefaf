"""What a customer sees before the model's cards: the matches' pictures, and a draft of its first pick."""

import pytest

from shopclerk.testing import call, say
from tests.support.shop import handle


def order_of(answer):
    return [(event.name, event.data["kind"]) for event in answer.events if event.name in ("preview", "card")]


def pick_the_cap(request):
    picks = [{"id": handle(request, "Sun Cap"), "reason": "It keeps the sun off your face all day."}]
    return call("present_products", picks=picks, message="Here it is.", done=True)


async def test_pictures_and_then_a_draft_come_before_the_card_and_neither_is_kept(guest):
    answer = await guest.ask("sun cap", pick_the_cap)
    assert order_of(answer) == [("preview", "pictures"), ("preview", "product"), ("card", "product")]
    pictures, draft = answer.named("preview")
    assert pictures["data"] == {"images": ["https://pictures.example/cap.jpg"]}
    assert draft["data"] == answer.cards("product")[0] | {"reason": ""}
    assert "cap.jpg" not in guest.last.text
    assert "preview" not in str(await guest.conversation.history())


@pytest.mark.parametrize("text", ["a sun cap with a propeller", "Where is my order?", "Hello"])
async def test_a_message_that_was_not_matched_exactly_gets_no_pictures(guest, text):
    assert order_of(await guest.ask(text, say("No."))) == []


async def test_an_invented_handle_gets_no_draft(guest):
    picks = [{"id": "p_zzzzz", "reason": "It keeps the sun off your face all day."}]
    assert order_of(await guest.ask("Hello", call("present_products", picks=picks), say("No."))) == []
