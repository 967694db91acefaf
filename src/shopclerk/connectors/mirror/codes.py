"""Approved discount codes, made on the platform. No sync brings them back, so our table keeps them too."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta, tzinfo

from shopclerk.commerce.proposals import DiscountCodes, Kind, Proposal, RemoteApply, WriteAttempt, code_terms
from shopclerk.core.db import now
from shopclerk.core.errors import Declined


@dataclass(frozen=True)
class PlatformCodes:
    port: DiscountCodes
    zone: tzinfo

    def adapt(self, kind: Kind) -> Kind:
        remote = RemoteApply(
            takes=self._can_make,
            not_before=self._later_start,
            refresh=self._refresh,
            intend=lambda connection, proposal: proposal.lines[0].key,
            send=self._send,
        )
        return replace(kind, remote=remote)

    def _can_make(self, proposal: Proposal) -> bool:
        """Made without one of its conditions, a code would give more than was approved."""
        terms, honoured = code_terms(proposal.lines[0].after), getattr(self.port, "conditions", ())
        wanted = (name for name in ("once_per_customer", "category") if getattr(terms, name, None))
        return bool(proposal.undoes) or all(name in honoured for name in wanted)

    def _later_start(self, proposal: Proposal) -> datetime | None:
        """The port has no start date, so a code is sent on its first day."""
        terms = code_terms(proposal.lines[0].after)
        starts_at = datetime.combine(terms.starts_on, time(), self.zone) if terms else None
        return starts_at if starts_at and starts_at > now() else None

    async def _refresh(self, proposal: Proposal) -> None:
        """Codes are not mirrored."""

    async def _send(self, attempt: WriteAttempt) -> Mapping[int, str]:
        proposal, line = attempt.proposal, attempt.proposal.lines[0]
        try:
            # An undo that has terms on both sides goes back to an earlier code, which was over.
            if not (terms := code_terms(line.after)) or (proposal.undoes and line.before):
                await self.port.end(line.key)
                return {}
            ends_at = datetime.combine(terms.ends_on + timedelta(1), time(), self.zone)
            if proposal.undoes:
                await self.port.resume(line.key, ends_at)
            else:
                await self.port.start(terms, ends_at, proposal.id)
        except Declined as error:
            return {1: error.reason}
        return {}
