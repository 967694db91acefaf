"""One tool call from a client: an entry of its conversation, run by the executor as a model's call is."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from sqlalchemy import Connection, select

from shopclerk.chat.conversation import Conversation
from shopclerk.chat.output import new_entry
from shopclerk.chat.tables import entries
from shopclerk.core.cards import DrawnCard
from shopclerk.core.errors import BadInput
from shopclerk.core.extras import missing_extra
from shopclerk.engine.agent import Agent
from shopclerk.engine.fence import inert, is_evidence
from shopclerk.server.mcp import cards, pages

MAX_ARGUMENTS = 64 * 1024
_EVIDENCE_ENTRIES = 40

Progress = Callable[[str], Awaitable[None]]


@dataclass(frozen=True)
class McpResult:
    texts: list[str]
    failed: bool
    page: str  # the path of the page where a person must act, if one must


@dataclass(frozen=True)
class McpCaller:
    conversation: Conversation[Any]
    agent: Agent[Any]  # as it is offered
    address: str  # where `serve` is reached
    client: str = ""

    async def call(
        self, name: str, arguments: Mapping[str, Any], progress: Progress, *, relayed: bool
    ) -> McpResult:
        """`relayed` says that the link to any page will be given to the client's model."""
        if len(json.dumps(arguments, ensure_ascii=False)) > MAX_ARGUMENTS:
            raise BadInput(f"The arguments are over {MAX_ARGUMENTS // 1024} KB. Send less.")
        return await self.conversation.wiring.running.to_the_end(
            self._call(name, arguments, progress, relayed)
        )

    async def _call(
        self, name: str, arguments: Mapping[str, Any], progress: Progress, relayed: bool
    ) -> McpResult:
        wiring, secret = self.conversation.wiring, pages.new_link_secret()
        session = replace(self.conversation.session, relayed=relayed)
        # If the agent marks unverified figures, they are checked against what the client has read.
        read = await wiring.database.read(_results, session.id) if self.agent.unverified_mark else []
        client_id = pages.link_client_id(secret, relayed)
        async with new_entry(
            wiring,
            session,
            client_id,
            sent_to_model=True,
            client=self.client,
            read=read,
            model_reads_cards=True,
            on_progress=progress,
        ) as output:
            outcome = await replace(wiring.executor(output.ctx), agent=self.agent).run(name, arguments)
            await output.show(outcome.result)
            output.note_for_model = outcome.result.text

        shown = [event.card for event in output.stream.events if event.name == "card"]
        waiting = [card for card in shown if cards.waits_for_a_person(wiring.agent, card)]
        # A card that waits may hold what a form or a consent has kept from the model.
        readable = [card for card in shown if card not in waiting or cards.checkout_url(card)]
        texts = self._texts(outcome.result.text, outcome.result.copy, readable)
        return McpResult(texts, bool(outcome.error), f"mcp/cards/{session.id}/{secret}" if waiting else "")

    def _texts(self, result: str, copy: str, readable: Sequence[DrawnCard]) -> list[str]:
        texts = [result, f"The shop says to the user: {inert(copy)}"] if copy else [result]
        if readable:
            as_text = (cards.text_for_model(card, self.address) for card in readable)
            texts.append("\n".join(["For the user:", *as_text]))
        return texts


def _results(connection: Connection, id: str) -> list[str]:
    latest = select(entries.c.remark).where(entries.c.conversation_id == id, entries.c.remark != "")
    found = connection.scalars(latest.order_by(entries.c.number.desc()).limit(_EVIDENCE_ENTRIES)).all()
    return [*filter(is_evidence, reversed(found))]


def load_mcp_sdk() -> None:
    """The SDK is an extra, and takes a second to import, so nothing loads it before a client calls."""
    try:
        import_module("shopclerk.server.mcp.server")
    except ImportError:
        raise missing_extra("mcp", "MCP") from None
