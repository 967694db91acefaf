"""The audit trail: searching it, what an entry is about, and the entries that are about no proposal."""

import json
from dataclasses import dataclass
from functools import cache

from sqlalchemy import ColumnElement, Connection, Text, case, cast, func, literal, or_, select

from shopclerk.commerce.proposals.rows import proposal_with_lines
from shopclerk.commerce.proposals.tables import audit, proposal_lines, proposals
from shopclerk.commerce.proposals.types import AuditEntry, Proposal
from shopclerk.core.db import InJsonList, now
from shopclerk.core.identity import Principal

_MOST_WORDS = 8
_SHOWN_LINES = 3


@dataclass(frozen=True)
class Excerpt:
    proposal: Proposal  # with only a few of its lines
    more: int


def entries_with(text: str) -> list[ColumnElement[bool]]:
    """Each word is in the entry, in its proposal's name, or in an item's name, SKU or values."""

    def has(word: str) -> ColumnElement[bool]:
        lines = select(proposal_lines.c.proposal_id).where(_line_has(word))
        named = select(proposals.c.id).where(_any_has(word, proposals.c.terms["name"].as_string()))
        own = _any_has(word, *audit.c["proposal_id", "action", "actor", "remark"])
        return own | audit.c.proposal_id.in_(lines) | audit.c.proposal_id.in_(named)

    return [*map(has, text.split()[:_MOST_WORDS])]


def read_excerpts(connection: Connection, entries: list[AuditEntry], text: str = "") -> dict[int, Excerpt]:
    """By entry: the first lines that its step was about, or those that match the most words of `text`."""
    matches = (case((_line_has(word), 1), else_=0) for word in text.split()[:_MOST_WORDS])
    order = [sum(matches, literal(0)).desc(), proposal_lines.c.number]
    ids = {entry.proposal_id for entry in entries}
    query = select(*proposals.c["id", "approved"]).where(proposals.c.id.in_(ids))
    approved = {row.id: row.approved for row in connection.execute(query)}

    @cache
    def excerpt(id: str, only_approved: bool) -> Excerpt:
        its = [proposal_lines.c.proposal_id == id]
        if only_approved:
            its.append(InJsonList(cast(proposal_lines.c.number, Text), json.dumps([*map(str, approved[id])])))
        total = connection.execute(select(func.count()).select_from(proposal_lines).where(*its)).scalar_one()
        first = select(proposal_lines.c.number).where(*its).order_by(*order).limit(_SHOWN_LINES)
        numbers = connection.scalars(first).all()
        return Excerpt(proposal_with_lines(connection, id, numbers), total - len(numbers))

    return {
        entry.number: excerpt(id, bool(approved[id]) and entry.action != "proposed")
        for entry in entries
        if (id := entry.proposal_id) in approved
    }


def _line_has(word: str) -> ColumnElement[bool]:
    line = proposal_lines.c
    values = cast(line.before, Text), cast(line.after, Text)
    return _any_has(word, line.title, line.label, line.facts["sku"].as_string(), *values)


def _any_has(word: str, *texts: ColumnElement[str]) -> ColumnElement[bool]:
    # SQLite knows the case of ASCII letters only, and stored JSON may have the others as escapes.
    cases = {word} if word.isascii() else {word, word.lower(), word.capitalize(), word.upper()}
    spellings = sorted(cases | {json.dumps(one)[1:-1] for one in cases})
    return or_(*(text.icontains(one, autoescape=True) for text in texts for one in spellings))


def record_change(connection: Connection, kind: str, action: str, by: Principal | None, remark: str) -> None:
    """An entry can't be erased, so `remark` must hold nothing about a customer."""
    entry = {"proposal_id": "", "kind": kind, "action": action, "remark": remark}
    connection.execute(audit.insert(), entry | {"at": now(), "actor": by.id if by else ""})
