"""What the loop needs of a model provider."""

import math
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Protocol

from pydantic_core import to_json
from sqlalchemy import Connection

from shopclerk.core.errors import ShopclerkError
from shopclerk.core.languages.translation import N_
from shopclerk.core.text import one_line, shorten
from shopclerk.engine.stopping import StopSignal
from shopclerk.engine.transcript import Message, Text

FASTEST_TOKENS_A_SECOND = 200  # what a model is taken to write at most, where only time tells
_LONGEST_DETAIL = 600

# Each can have its own model.
Purpose = Literal["shopping", "merchant", "analyst", "memory", "files", "review"]


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]
    streams: bool  # whether to ask the provider to stream its arguments

    @cached_property
    def size(self) -> int:
        """In bytes, as JSON."""
        return len(to_json([self.name, self.description, self.schema]))


@dataclass(frozen=True, slots=True)
class Charge:
    """What a call is for, and whose limits it counts against. No provider is sent it."""

    purpose: str = ""
    conversation_id: str = ""
    entry: int = 0  # the turn
    client: str = ""  # the network address that the turn came from
    owner: str = ""
    staff: bool = False
    client_accounts: tuple[str, ...] = ()  # in place of `client` in a stored job, which keeps no address


@dataclass(slots=True)
class Progress:
    """What is known of a call so far. If its stream breaks off, its cost is estimated from this."""

    reported: "Usage | None" = None  # by the provider, before the stream broke
    may_have_thought: bool = True  # thinking is billed as output, and is not streamed to us
    repeats: int = 0  # further calls that an outside loop began unasked, and that were stopped


# Raises if a request must not be sent. It runs in the transaction that reserves the call's cost.
Precondition = Callable[[Connection], None]


@dataclass(frozen=True, slots=True)
class ModelRequest:
    system: str
    tools: Sequence[ToolSpec]
    history: Sequence[Message]  # earlier turns
    turn: Sequence[Message]
    charge: Charge = Charge()
    max_tokens: int = 4096  # thinking counts against it
    turn_end: AsyncExitStack | None = None  # for a model that holds something from round to round
    progress: Progress = field(default_factory=Progress, compare=False)
    outline: str = (
        ""  # data that every user's conversation opens with. It is outside text, so not in `system`
    )
    stop: StopSignal = field(default_factory=StopSignal, compare=False)
    silence_seconds: float = math.inf  # how long a hosted provider may send nothing while someone waits
    precondition: Precondition | None = field(default=None, compare=False)

    @property
    def messages(self) -> list[Message]:
        """All that follows the system prompt. The outline is the first part of the first message."""
        messages = [*self.history, *self.turn]
        if self.outline:
            messages[0] = Message("user", (Text(self.outline), *messages[0].parts))
        return messages


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0  # neither read from the cache nor written to it
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(getattr(self, name) + getattr(other, name) for name in self.__slots__))


@dataclass(frozen=True, slots=True)
class TextChunk:
    text: str


@dataclass(frozen=True, slots=True)
class CallChunk:
    id: str
    name: str
    arguments: str  # the next piece


@dataclass(frozen=True, slots=True)
class ModelReply:
    """The last item of a stream that ended cleanly."""

    message: Message
    stop: Literal["finished", "cut_off", "refused", "too_long"]
    usage: Usage
    by_fallback: bool = False
    may_hide_words: bool = False  # whether its thinking may hold prose that was meant for the user


Chunk = TextChunk | CallChunk
ReplyStream = AsyncGenerator[Chunk | ModelReply]


class ModelError(ShopclerkError):
    """The provider gave no answer. The message is fit for a customer, and `detail` for the log.

    `verbatim` is the provider's own text. It may quote a customer's words or a key, so it is only in
    `full_detail`, for commands whose requests hold nothing of a customer's.
    """

    code = "AI_UNAVAILABLE"
    template = N_("The assistant is not available right now. Please try again shortly.")
    unbilled = False  # set if no connection was made, or an HTTP error came in place of a stream

    def __init__(self, detail: str, *, retry_after: float | None = None, verbatim: str = "") -> None:
        super().__init__(self.template)
        self.detail = _one_short_line(detail)
        self.full_detail = _one_short_line(f"{detail}: {verbatim}") if verbatim else self.detail
        self.retry_after = retry_after  # None if trying again can't help


def _one_short_line(text: str) -> str:
    """An error's text can be a proxy's whole HTML page."""
    return shorten(one_line(text[: 10 * _LONGEST_DETAIL]), _LONGEST_DETAIL)


class KeyRefused(ModelError):
    code = "AI_KEY_REFUSED"
    unbilled = True
    template = N_("The AI provider refused this shop's key. The owner will find what to check in the log.")


class UnknownModel(ModelError):
    code = "AI_UNKNOWN_MODEL"
    template = N_(
        "The AI provider doesn't know this shop's model. The owner will find what to check in the log."
    )


class OutOfCredit(ModelError):
    """No outage: it lasts until the owner acts. A fallback model may be on another account."""


class Stalled(ModelError):
    """An outage, but the user has waited enough: only a fallback model is worth another try."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"It sent nothing for {seconds:g} s: see silence_seconds.", retry_after=math.inf)


class ModelOff(ModelError):
    """No call was made: the model is switched off, known to be down, or past a spending limit."""


class HistoryRefused(ModelError):
    """The transcript is too long, or its thinking no longer verifies. A new epoch cures both."""

    def __init__(self, detail: str, *, too_long: bool, verbatim: str = "") -> None:
        super().__init__(detail, verbatim=verbatim)
        self.too_long = too_long


class Model(Protocol):
    name: str

    def stream(self, request: ModelRequest) -> ReplyStream:
        """Ends with a `ModelReply` or raises `ModelError`."""
        ...

    async def close(self) -> None: ...


def provider_of(model: Model) -> str:
    """The provider's name, for traces. Empty if the model has none."""
    return getattr(model, "provider", "")


def most_usage_of(model: Model, asked: Usage) -> Usage:
    """The most that a call can use. A model that can't keep to the request's limits has `most_usage`."""
    return model.most_usage(asked) if hasattr(model, "most_usage") else asked
