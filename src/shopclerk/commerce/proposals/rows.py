"""Proposals to rows and back. Every write leaves its entry in the audit trail, in the same transaction."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from datetime import datetime
from hashlib import sha256
from itertools import groupby
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json, to_jsonable_python
from sqlalchemy import ColumnElement, Connection, select, update

from shopclerk.catalog.store import storable_text
from shopclerk.commerce.proposals.tables import audit, left_out_lines, proposal_lines, proposals
from shopclerk.commerce.proposals.types import ChangeLine, LeftOut, Proposal, ProposedChange
from shopclerk.core.db import InJsonList, insert_tuples, now
from shopclerk.core.identity import Principal

_PROPOSAL = TypeAdapter(Proposal)
_PRINCIPAL = TypeAdapter(Principal)


def read_proposals(
    connection: Connection, *where: ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Proposal]:
    """Newest first."""
    query = select(proposals).where(*where).order_by(proposals.c.created_at.desc(), proposals.c.id)
    if not (found := connection.execute(query.limit(limit).offset(offset)).mappings().all()):
        return []
    lines = _lines(connection, [row["id"] for row in found])
    return [_proposal(dict(row), tuple(lines[row["id"]].values())) for row in found]


def read_overlaps(
    connection: Connection, keys: Collection[str], *where: ColumnElement[bool]
) -> list[Proposal]:
    """The proposals that write to any of these records, each with only its counted lines that do."""
    theirs = InJsonList(proposal_lines.c.key, json.dumps([*keys]))
    touching = proposals.c.id.in_(select(proposal_lines.c.proposal_id).where(theirs))
    columns = (column for column in proposals.c if column.name != "applied_facts")
    query = select(*columns).where(touching, *where).order_by(proposals.c.created_at.desc(), proposals.c.id)
    found = connection.execute(query).mappings().all()
    lines, overlaps = _lines(connection, [row["id"] for row in found], theirs), []
    for row in found:
        own = lines[row["id"]]
        if counted := tuple(own[number] for number in row["approved"] or own if number in own):
            overlaps.append(_proposal({**row, "approved": None}, counted))
    return overlaps


def proposal_with_lines(connection: Connection, id: str, numbers: Sequence[int]) -> Proposal:
    """With these lines alone, in this order, for a page that has no room for them all."""
    columns = (column for column in proposals.c if column.name not in ("applied_facts", "approved"))
    row = connection.execute(select(*columns).where(proposals.c.id == id)).mappings().one()
    lines = _lines(connection, [id], proposal_lines.c.number.in_(numbers))[id]
    return _proposal(dict(row), tuple(lines[number] for number in numbers))


def read_targets(connection: Connection, *where: ColumnElement[bool]) -> dict[str, set[tuple[str, str]]]:
    """The `targets` of each of these proposals, newest first."""
    query = select(*proposals.c["id", "approved"]).where(*where)
    found = connection.execute(query.order_by(proposals.c.created_at.desc(), proposals.c.id))
    approved = {id: set(numbers or ()) for id, numbers in found}
    targets: dict[str, set[tuple[str, str]]] = {id: set() for id in approved}
    lines = select(*proposal_lines.c["proposal_id", "number", "key", "field"]).where(_belongs_to(approved))
    for id, number, key, field in connection.execute(lines).all():
        if not approved[id] or number in approved[id]:
            targets[id].add((key, field))
    return targets


def read_left_out(connection: Connection, id: str) -> list[LeftOut]:
    query = select(left_out_lines.c.item).where(left_out_lines.c.proposal_id == id)
    return [LeftOut(**item) for item in connection.scalars(query.order_by(left_out_lines.c.number))]


def _belongs_to(ids: Collection[str]) -> ColumnElement[bool]:
    return InJsonList(proposal_lines.c.proposal_id, json.dumps([*ids]))


def _lines(
    connection: Connection, ids: Collection[str], *where: ColumnElement[bool]
) -> defaultdict[str, dict[int, ChangeLine]]:
    """By proposal and number."""
    query = select(proposal_lines).where(_belongs_to(ids), *where).order_by(*proposal_lines.primary_key)
    lines: defaultdict[str, dict[int, ChangeLine]] = defaultdict(dict)
    for id, number, key, field, title, label, before, after, facts in connection.execute(query).all():
        lines[id][number] = ChangeLine(
            key=key, field=field, before=before, after=after, title=title, label=label, facts=facts
        )
    return lines


def _proposal(row: dict[str, Any], lines: tuple[ChangeLine, ...]) -> Proposal:
    return _PROPOSAL.validate_python(row | {"change": ProposedChange(row["kind"], lines, row["terms"])})


def digest_of(change: ProposedChange, apply_at: datetime | None) -> str:
    return sha256(to_json([change, apply_at and apply_at.timestamp()])).hexdigest()


def add(connection: Connection, proposal: Proposal, digest: str, left_out: Sequence[LeftOut] = ()) -> None:
    row = {field.name: getattr(proposal, field.name) for field in fields(proposal) if field.name != "change"}
    row |= {
        "kind": proposal.kind,
        "owner": owner_key(proposal.asker),
        "terms": to_jsonable_python(proposal.terms),
        "digest": digest,
        "asker": _PRINCIPAL.dump_python(proposal.asker, mode="json"),
    }
    connection.execute(proposals.insert(), row)
    lines = [
        (
            *(
                proposal.id,
                number,
                line.key,
                line.field,
                storable_text(line.title),
                storable_text(line.label),
            ),
            *(to_json(value).decode() for value in (line.before, line.after, line.facts)),
        )
        for number, line in enumerate(proposal.change.lines, 1)
    ]
    insert_tuples(connection, proposal_lines, lines)
    items = [(proposal.id, number, to_json(item).decode()) for number, item in enumerate(left_out, 1)]
    insert_tuples(connection, left_out_lines, items)
    record(connection, proposal, "proposed", proposal.asker, proposal.reason)


def move_proposal(
    connection: Connection,
    proposal: Proposal,
    action: str,
    actor: Principal | None,
    *,
    note: str = "",
    **values: Any,
) -> Proposal:
    """Updates and audits it. `actor` is None for the clock or an import. Only the audit gets `note`."""
    values["updated_at"] = now()
    connection.execute(update(proposals).where(proposals.c.id == proposal.id).values(values))
    moved = replace(proposal, **values)
    some = len(moved.numbers) < len(moved.change.lines) and action == "approved"
    remark = f"lines {_runs(moved.numbers)}" if some else values.get("remark", note)
    record(connection, moved, action, actor, remark)
    return moved


def owner_key(principal: Principal) -> str:
    return f"{principal.kind}:{principal.id}"


def actor_name(principal: Principal | None) -> str:
    if principal is None:
        return ""
    return principal.id if principal.kind == "staff" else "customer"


def _runs(numbers: tuple[int, ...]) -> str:
    """Like "1, 2, 4–500"."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)


def record(
    connection: Connection, proposal: Proposal, action: str, actor: Principal | None, remark: str
) -> None:
    """Adds an entry to the audit trail."""
    entry = {"proposal_id": proposal.id, "kind": proposal.kind, "action": action, "actor": actor_name(actor)}
    remark = remark if proposal.asker.kind == "staff" else ""
    connection.execute(audit.insert(), entry | {"at": now(), "remark": remark})
