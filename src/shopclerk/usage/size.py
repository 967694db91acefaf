"""The most input tokens that a request can come to, with no tokenizer and no call.

No token is shorter than a byte, so that is what anything from outside counts as. The system prompt and the
tools are the shop's own prose, which runs at three bytes a token or more, and count as two.
"""

from shopclerk.engine.model import Request
from shopclerk.engine.transcript import Attachment, Call, Message, Outcome, Part, Text, Thinking

_PROVIDERS_OWN = 1000  # its instructions on using tools
_AROUND_A_PART = 50
_IMAGE = 8000
_DOCUMENT = 1_000_000  # a whole context window: a PDF's size says nothing of its number of pages


def most_input_tokens(request: Request) -> int:
    own = _bytes(request.system) + sum(tool.size + _AROUND_A_PART for tool in request.tools)
    return _PROVIDERS_OWN + own // 2 + sum(each.once(_whole) for each in (*request.history, *request.turn))


def _whole(message: Message) -> int:
    return sum(map(_most, message.parts)) + _AROUND_A_PART * len(message.parts)


def _most(part: Part) -> int:
    match part:
        case Text() | Outcome():
            return _bytes(part.text)
        case Call():
            return _bytes(part.name) + _bytes(part.arguments)
        case Thinking():
            return _bytes(str(part.block))
        case Attachment():
            return _IMAGE if part.media_type.startswith("image/") else _DOCUMENT


def _bytes(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
