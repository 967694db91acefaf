"""One client for every side, and the checks that a side did the job."""

import json
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from time import monotonic
from typing import Self

from benchmarks.speed_parts.model import Served
from benchmarks.speed_parts.rig import PEERS, Server, require
from benchmarks.speed_parts.script import Script
from benchmarks.speed_parts.tasks import Task


@dataclass
class Answer:
    began: float
    pictures: float = 0  # seconds after it began; these are the look-ahead's, and count as no card
    first_card: float = 0  # or its draft, which has all but the model's words and live buttons
    first_live: float = 0
    end: float = 0
    rounds: int = 0
    cards: list[str] = field(default_factory=list)
    text: str = ""


@dataclass(frozen=True)
class Chat:
    server: Server
    url: str
    token: str

    @classmethod
    async def start(cls, server: Server, agent: str = "shopping", token: str = "") -> Self:
        url = f"{server.url}/api/{agent}/conversations"
        async with server.http.post(url, headers=_bearer(token)) as response:
            made = await response.json()
        return cls(server, f"{url}/{made['id']}/messages", made["token"])

    async def send(self, text: str) -> Answer:
        answer, event = Answer(monotonic()), b""
        async with self.server.http.post(
            self.url, json={"text": text}, headers=_bearer(self.token)
        ) as stream:
            async for line in stream.content:
                name, _, value = line.strip().partition(b": ")
                if name == b"event":
                    event = value
                elif name == b"data":
                    _take(answer, event, json.loads(value))
        require(answer.end, f"{self.server.name} did not finish answering {text!r}")
        return answer

    async def ask(self, task: Task, script: Script) -> Answer:
        """The user must get a card for each record, and every word of the answer."""
        answer, where = await self.send(task.text), f"{self.server.name}, asked {task.text!r},"
        require(len(answer.cards) == max(1, len(task.needs)), f"{where} showed {len(answer.cards)} cards")
        if task.show == "present_products":
            for need, html in zip(task.needs, answer.cards, strict=True):
                title = need.partition(r"\| ")[2].replace("'", "&#39;")
                require(title in html, f"{where} showed no card for {title}")
        require(answer.text.strip() == script.words(task), f"{where} said {answer.text!r}")
        return answer


def _take(answer: Answer, event: bytes, data: dict) -> None:
    if event == b"delta":
        answer.text += data["text"]
    elif event == b"preview" and data["kind"] == "pictures":
        answer.pictures = monotonic() - answer.began
    elif event == b"preview":
        answer.first_card = answer.first_card or monotonic() - answer.began
    elif event == b"card":
        answer.first_live = answer.first_live or monotonic() - answer.began
        answer.first_card = answer.first_card or answer.first_live
        answer.cards.append(data["html"])
    elif event == b"done" and data["mode"] == "model":
        answer.end, answer.rounds = monotonic() - answer.began, data["rounds"]


def _bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"} if token else {}


def require_stored(server: Server, served: Sequence[Served]) -> None:
    """Every tool call that the model made is in the side's SQLite file, in whatever form."""
    file = server.folder / ("history.db" if server.name in PEERS else "data/shop.db")
    missing = {id.encode() for call in served if call.is_round for id in call.calls}
    with closing(sqlite3.connect(file)) as database:
        database.text_factory = bytes
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for row in database.execute(f'SELECT * FROM "{name.decode()}"'):
                stored = b" ".join(cell for cell in row if isinstance(cell, bytes))
                missing.difference_update(re.findall(rb"toolu_[0-9a-f]{24}", stored))
    require(not missing, f"{server.name} did not store {len(missing)} tool calls")
