"""What a fact is, and whose it is."""

import secrets
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from shopclerk.core.db import now
from shopclerk.core.identity import Principal
from shopclerk.core.text import one_line
from shopclerk.engine.context import Context

FactCategory = Literal[
    "size", "preference", "household", "store", "delivery", "diet", "work", "health", "private", "other"
]
# In every turn note, most pressing first.
ALWAYS_PRESENT: tuple[FactCategory, ...] = ("health", "diet", "store", "delivery", "work")
NEED_CONSENT: tuple[FactCategory, ...] = ("health", "private")
GUEST_PREFIX = "chat:"
FACT = "m"  # the letter of a fact's handle

FactKey = Annotated[str, Field(min_length=1, max_length=80), AfterValidator(one_line)]
FactValue = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(one_line)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Fact:
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    key: str
    value: str
    category: FactCategory
    quote: str  # the person's own words. They may hold other facts too, so no model is sent them
    about: str = ""  # the kinds of product that it bears on, with commas between. Only for retrieval
    source: str  # the conversation
    replaces: str = ""  # the id of the fact that gives way once this one is kept
    asked_in: str = ""  # the conversation that last showed the card that asks for consent
    said_at: datetime = field(default_factory=now)
    pending: bool = False  # until the person agrees, it reaches no model


def holder_for(principal: Principal, conversation_id: str, owner: str) -> str:
    """A guest's facts are their conversation's, though their cart goes on to the next one."""
    return GUEST_PREFIX + conversation_id if principal.kind == "guest" else owner


def holder_of(ctx: Context[Any]) -> str:
    return holder_for(ctx.principal, ctx.conversation_id, ctx.owner)
