"""Asks a model what messages say of their writer, and keeps only what they bear out."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, ValidationError

from shopclerk.agents.memory import quotes, relevance, sensitive
from shopclerk.agents.memory.types import NEED_CONSENT, Fact, FactCategory, FactKey, FactValue
from shopclerk.agents.memory.unread import Unread
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.words import fold, is_function_word
from shopclerk.engine.fence import fence, inert, record, user_message
from shopclerk.engine.loop import call_model
from shopclerk.engine.model import Charge, Model, ModelReply, ModelRequest, ToolSpec
from shopclerk.engine.tools import Arguments, Options, ShortText, schema_of
from shopclerk.engine.transcript import Message, Text

log = logging.getLogger(__name__)

_MOST_KNOWN = 60
_MOST_FINDINGS = 12  # for each message
_MOST_TOKENS, _TOKENS_A_MESSAGE = 4096, 600  # for the first message, and for each one more
_MOST_KEY_WORDS = 5
_BROAD_CATEGORIES = ("preference", "other")  # two facts in one of these may have nothing in common


class ExtractedFact(Arguments):
    quote: ShortText
    whose: Annotated[str, Field(max_length=30)] = ""
    key: Annotated[FactKey, Field(max_length=45)]
    value: FactValue
    category: FactCategory
    about: Options = ()
    replaces: int | None = None


class _ExtractedFacts(Arguments):
    facts: list[ExtractedFact]


_SAVE = ToolSpec(
    "save_facts", "Save the facts that the newest messages state.", schema_of(_ExtractedFacts), False
)


async def extract(model: Model, prompt: str, unread: Unread, held: Sequence[Fact]) -> list[Fact]:
    """Oldest first, so that a later one takes the place of one that it contradicts."""
    kept = [fact for fact in held if not fact.pending]
    words = [*(e.answer for e in unread.earlier[-1:]), *(f"{m.asked} {m.text}" for m in unread.messages)]
    known = list(dict.fromkeys([*relevance.matching(kept, " ".join(words)), *kept]))[:_MOST_KNOWN]
    brief = Message("user", (Text(_brief(unread, known)),))
    charge = Charge(
        "memory", unread.conversation_id, staff=unread.staff, client_accounts=unread.client_accounts
    )
    most_tokens = _MOST_TOKENS + _TOKENS_A_MESSAGE * (len(unread.messages) - 1)
    reply = await call_model(model, ModelRequest(prompt, [_SAVE], (), [brief], charge, most_tokens))
    facts = []
    for given in _findings(reply)[: _MOST_FINDINGS * len(unread.messages)]:
        try:
            facts.append(_checked(ExtractedFact.model_validate(given), unread, known))
        except (ValidationError, Refusal) as error:
            log.info("A fact was dropped: %s", error if isinstance(error, Refusal) else "It is malformed.")
    return sorted((_without_unagreed(fact, facts) for fact in facts), key=lambda fact: fact.said_at)


def _without_unagreed(fact: Fact, found: Sequence[Fact]) -> Fact:
    """A fact that waits for consent may be declined, and must not live on in another's quote."""
    waiting = (other for other in found if other.pending and other is not fact)
    if any(quotes.has_the_words(fact.quote, other.value) for other in waiting):
        return replace(fact, quote=quotes.quote_alone(fact.quote, fact.key, fact.value))
    return fact


def _brief(unread: Unread, known: Sequence[Fact]) -> str:
    lines = [record(number, f.key, f.value, f.category) for number, f in enumerate(known, 1)]
    parts = [f"The user is {'a member of staff' if unread.staff else 'a customer'}."]
    parts.append(f"Known facts:\n{fence(lines, budget=20_000)}" if lines else "No facts are known yet.")
    if unread.earlier:
        parts.append("Earlier in the conversation:")
    for exchange in unread.earlier:
        parts += [user_message(exchange.said), _answer(exchange.answer)]
    # A shop's own version of the prompt may speak of one newest message.
    parts.append("The newest messages, oldest first. Read every one of the user's for facts:")
    for message in unread.messages:
        parts += [message.asked and _answer(message.asked), user_message(message.text)]
    return "\n".join(filter(None, parts))


def _answer(text: str) -> str:
    return f"<assistant>\n{inert(text)}\n</assistant>"


def _findings(reply: ModelReply) -> list[Any]:
    lists = [(call.parsed() or {}).get("facts") for call in reply.message.calls if call.name == _SAVE.name]
    return [given for found in lists if isinstance(found, list) for given in found]


def _checked(found: ExtractedFact, unread: Unread, known: Sequence[Fact]) -> Fact:
    # A short quote may be in several messages. A secret or a matter of health in any of them counts.
    sources = [(one.at, text) for one in unread.messages if (text := quotes.passage(one.text, found.quote))]
    passage = "\n".join(text for _, text in sources)
    all_said = " ".join([*(one.said for one in unread.earlier), *(one.text for one in unread.messages)])
    whose = _other_person(found.whose)
    key = f"{found.key} ({whose})" if whose and not found.key.endswith(f"({whose})") else found.key
    old = known[found.replaces - 1] if found.replaces and 0 < found.replaces <= len(known) else None
    if not (
        passage
        and quotes.says_something(found.value)
        and quotes.has_the_words(found.quote, found.value)
        and (not whose or quotes.has_the_words(f"{all_said} {old.key if old else ''}", whose))
        and _is_a_label(found.key, passage)
    ):
        raise Refusal("The user's words don't support it.")
    sensitive.refuse_secrets(key, passage)
    for label, category in unread.forgotten:
        if quotes.shares_a_word(key, label) or found.category == category not in _BROAD_CATEGORIES:
            raise Refusal("It may be a forgotten fact in other words.")
    if old and _person(old.key) != _person(key):  # the son's allergy never displaces the wife's
        old = None
    needs_consent = found.category in NEED_CONSENT or (old is not None and old.category in NEED_CONSENT)
    return Fact(
        key=key,
        value=found.value,
        category=found.category,
        quote=found.quote,
        about=",".join(found.about)[:400] or (old.about if old else ""),
        source=unread.conversation_id,
        replaces=old.id if old else "",
        said_at=sources[-1][0],
        pending=needs_consent or sensitive.is_sensitive(key, passage),
    )


def _is_a_label(key: str, passage: str) -> bool:
    """The key is the model's own wording, so it may be only a few words, with no figure of the model's."""
    words = key.split()
    figures = [word for word in words if any(map(str.isdigit, word))]
    return 0 < len(words) <= _MOST_KEY_WORDS and all(quotes.has_the_words(passage, f) for f in figures)


def _other_person(whose: str) -> str:
    """Models also write "my son" for "son", and "user" or "me" for nobody else."""
    words = fold(whose).split()
    return " ".join(word for word in words if not is_function_word(word) and word not in ("user", "self"))


def _person(key: str) -> str:
    return key.partition("(")[2].casefold()
