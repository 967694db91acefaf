"""The strict test server, in a process of its own so that its CPU counts against no side."""

import multiprocessing
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from time import monotonic

from benchmarks.speed_parts.script import MODEL, Script, task_in
from shopclerk.engine.model import Usage
from shopclerk.engine.providers.messages_api import usage_of
from shopclerk.testing import MessagesAPI, MessagesServer, Request
from shopclerk.testing.prompt import Json


@dataclass
class Served:
    arrived: float  # by the monotonic clock, which the processes of one machine share
    model: str
    questions: int  # in the request: this turn's and the history's
    was_told_of_products: bool
    task: str  # what was last asked
    usage: Usage = field(default_factory=Usage)
    calls: list[str] = field(default_factory=list)  # the ids that the reply gave them

    @property
    def is_round(self) -> bool:
        """The other calls look for facts to remember."""
        return self.model == MODEL


class _Recorder(MessagesAPI):
    def __init__(self, script: Script) -> None:
        super().__init__(script)
        self.served: list[Served] = []
        self._open: dict[int, Served] = {}

    def accept(self, sent: str | bytes) -> Request:
        arrived, request = monotonic(), super().accept(sent)
        self.requests.clear()
        self.reviews.clear()
        asked = [task.text for task in map(task_in, request.messages) if task]
        self._open[id(request)] = Served(
            arrived, request.body["model"], len(asked), "\np_" in request.new_text, "".join(asked[-1:])
        )
        return request

    async def answer(self, request: Request) -> AsyncGenerator[Json, None]:
        served = self._open.pop(id(request))
        async with aclosing(super().answer(request)) as events:
            async for event in events:
                if event.get("content_block", {}).get("type") == "tool_use":
                    served.calls.append(event["content_block"]["id"])
                elif event["type"] == "message_delta":
                    served.usage = usage_of(event["usage"])
                    self.served += [] if request.is_review else [served]
                yield event


class Model:
    def __init__(self, pipe: Connection, pid: int) -> None:
        self._pipe, self.pid = pipe, pid
        self.url, self.key = pipe.recv()

    def play(self, script: Script) -> None:
        """From now on, and with an empty prompt cache."""
        self._pipe.send(script)
        self._pipe.recv()

    def served(self) -> list[Served]:
        """The calls that have ended since this was last asked."""
        self._pipe.send("served")
        served, problems = self._pipe.recv()
        if problems:
            raise SystemExit(f"The model server refused a request: {problems[0]}")
        return served


@contextmanager
def model_server() -> Iterator[Model]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    try:
        yield Model(ours, process.pid)
    finally:
        process.kill()


def _serve(pipe: Connection) -> None:
    with MessagesServer() as server:
        pipe.send((server.url, server.api_key))
        while order := pipe.recv():
            if isinstance(order, Script):
                server.api = _Recorder(order)
                pipe.send(None)
            else:
                served, server.api.served = server.api.served, []
                pipe.send((served, [*server.api.rejected, *map(repr, server.api.failures)]))
