"""The model that everything in a shop calls. One `stream` makes at most one call: only the loop retries."""

import time
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace

from shopclerk.core.breaker import Breaker
from shopclerk.core.settings import Settings
from shopclerk.core.tracing import trace_fallback
from shopclerk.engine.model import (
    FASTEST_TOKENS_A_SECOND,
    Charge,
    Chunk,
    Model,
    ModelError,
    ModelOff,
    ModelReply,
    ModelRequest,
    OutOfCredit,
    Progress,
    Purpose,
    ReplyStream,
    TextChunk,
    Usage,
    most_usage_of,
    provider_of,
)
from shopclerk.engine.spending.spending import Spending
from shopclerk.engine.transcript import Attachment, CallResult, Message, MessagePart, Text, Thinking, ToolCall

_FOR_STAFF = ("merchant", "analyst")
_MOST_FAILED_TURNS = 2000
_USUAL_BYTES_A_TOKEN = 3
_PROVIDERS_OWN = 1000  # its instructions on using tools
_AROUND_A_PART = 50
_IMAGE = 8000
_DOCUMENT = 1_000_000  # a whole context window: a PDF's size says nothing of its number of pages


def may_fall_back(purpose: Purpose, settings: Settings) -> bool:
    """Background work can wait, and the launch gate vouches for one model only."""
    return not settings.evals.require_gate if purpose == "shopping" else purpose in _FOR_STAFF


@dataclass
class ModelGuards:
    """Purposes that share a model share its breaker."""

    spending: Spending
    _routes: dict[int, "ModelRoute"] = field(default_factory=dict)

    def around(self, purpose: Purpose, model: Model, fallback: Model | None) -> "GuardedModel":
        second = self._route(fallback) if fallback and fallback is not model else None
        return GuardedModel(model.name, purpose, self.spending, self._route(model), second)

    def _route(self, model: Model) -> "ModelRoute":
        return self._routes.setdefault(id(model), ModelRoute(model, Breaker(model.name)))


@dataclass(frozen=True)
class ModelRoute:
    model: Model
    breaker: Breaker
    failed_turns: dict[Charge, None] = field(default_factory=dict)  # the latest, oldest first


@dataclass
class GuardedModel:
    name: str
    purpose: Purpose
    spending: Spending
    main: ModelRoute
    fallback: ModelRoute | None
    clock: Callable[[], float] = time.monotonic

    @property
    def provider(self) -> str:
        return provider_of(self.main.model)

    async def stream(self, request: ModelRequest) -> ReplyStream:
        request.stop.check()
        charge = self._with_purpose(request.charge)
        route, request = self._choose(charge), replace(request, progress=Progress())
        if route is not self.main:
            request = _without_thinking(request)
            trace_fallback(route.model.name, provider_of(route.model))
        most = most_usage_of(route.model, Usage(most_input_tokens(request), request.max_tokens))
        call = await self.spending.reserve(charge, route.model.name, most, request.precondition)
        number, reply, unbilled = route.breaker.begin(charge.client), None, False
        began, received = self.clock(), []
        try:
            async with aclosing(route.model.stream(request)) as chunks:
                while not request.stop.is_set:
                    chunk = await request.stop.interrupting(anext(chunks, None))
                    if chunk is None or isinstance(chunk, ModelReply):
                        reply = chunk
                        break
                    received.append(chunk)
                    yield chunk
            request.stop.check()
            if reply is None:
                raise ModelError("the stream ended early", retry_after=0)
        except ModelError as error:
            unbilled = error.unbilled
            if error.retry_after is not None:  # other errors are the request's or the shop's, and no outage
                route.breaker.failed(number, charge.client)
            if error.retry_after is not None or isinstance(error, OutOfCredit):
                self._hand_over(route, charge, error)
            raise
        finally:
            guessed = Usage()
            if not (reply or unbilled):
                guessed = used_so_far(request, received, int(self.clock() - began))
                guessed = replace(guessed, output_tokens=min(guessed.output_tokens, most.output_tokens))
            for _ in range(0 if unbilled else request.progress.repeats):
                guessed += likely_input(request)
            await self.spending.settle(call, reply.usage if reply else None, guessed)
        route.breaker.succeeded()
        if route is not self.main:
            reply = replace(reply, message=reply.message.without_thinking(), by_fallback=True)
        yield reply

    async def close(self) -> None:
        pass  # the shop closes the models themselves

    def _with_purpose(self, charge: Charge) -> Charge:
        staff = charge.staff or self.purpose in _FOR_STAFF
        return replace(charge, purpose=charge.purpose or self.purpose, staff=staff)

    def _choose(self, charge: Charge) -> ModelRoute:
        """A turn that the main model has failed spends its one retry on the fallback, and stays there."""
        routes = [self.main, self.fallback] if self.fallback else [self.main]
        for route in reversed(routes) if charge in self.main.failed_turns else routes:
            if not route.breaker.refuses(charge.client):
                return route
        raise ModelOff("the provider is down")

    def _hand_over(self, route: ModelRoute, charge: Charge, error: ModelError) -> None:
        """Gives the rest of the turn to the fallback, if there is one."""
        if self.fallback and route is self.main and charge.conversation_id:
            route.failed_turns[charge] = None
            if not self.fallback.breaker.refuses(charge.client):
                error.retry_after = 0  # the wait that it asked for is not the fallback's
            if len(route.failed_turns) > _MOST_FAILED_TURNS:
                del route.failed_turns[next(iter(route.failed_turns))]


def _without_thinking(request: ModelRequest) -> ModelRequest:
    """Thinking verifies only with the model that wrote it."""
    history, turn = ([one.without_thinking() for one in part] for part in (request.history, request.turn))
    return replace(request, history=history, turn=turn)


def most_input_tokens(request: ModelRequest) -> int:
    """An upper bound, with no tokenizer. No token is shorter than a byte, so outside text counts by bytes.

    The system prompt and tools are the shop's own prose, at three bytes a token or more, and count as two.
    """
    return (
        _PROVIDERS_OWN + _prompt_bytes(request) // 2 + _bytes(request.outline) + _conversation_bytes(request)
    )


def likely_input(request: ModelRequest) -> Usage:
    """The prompt and tools are the same for everyone, so they are taken to come from the cache."""
    fresh, cached = _conversation_bytes(request), _prompt_bytes(request) + _bytes(request.outline)
    return Usage(fresh // _USUAL_BYTES_A_TOKEN, cache_read_tokens=cached // _USUAL_BYTES_A_TOKEN)


def used_so_far(request: ModelRequest, chunks: Sequence[Chunk], seconds: int) -> Usage:
    """Estimates the usage of a call that broke off after these chunks. Thinking is judged by the time."""
    usage = request.progress.reported or likely_input(request)
    written = sum(_bytes(chunk.text if isinstance(chunk, TextChunk) else chunk.arguments) for chunk in chunks)
    thought = seconds * FASTEST_TOKENS_A_SECOND if request.progress.may_have_thought else 0
    return replace(usage, output_tokens=max(usage.output_tokens, written, thought))


def _prompt_bytes(request: ModelRequest) -> int:
    return _bytes(request.system) + sum(tool.size + _AROUND_A_PART for tool in request.tools)


def _conversation_bytes(request: ModelRequest) -> int:
    return sum(each.cached(_message_bytes) for each in (*request.history, *request.turn))


def _message_bytes(message: Message) -> int:
    return sum(map(_part_bytes, message.parts)) + _AROUND_A_PART * len(message.parts)


def _part_bytes(part: MessagePart) -> int:
    match part:
        case Text() | CallResult():
            return _bytes(part.text)
        case ToolCall():
            return _bytes(part.name) + _bytes(part.arguments)
        case Thinking():
            return _bytes(str(part.block))
        case Attachment():
            return _IMAGE if part.media_type.startswith("image/") else _DOCUMENT


def _bytes(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
