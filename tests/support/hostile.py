"""A model that calls any tool with any arguments, in parallel, over streams that break."""

import json
import re
from contextlib import aclosing

from hypothesis import strategies as st
from sqlalchemy import select

from shopclerk.core.db.columns import metadata
from shopclerk.engine.model import ModelError
from shopclerk.testing import Call, Cut, Disconnect, Overload, Reply, ScriptedModel, fail, say

CHAT_TABLES = {"conversations", "entries", "handles", "misses", "llm_usage", "llm_accounts", "llm_warnings"}
LIES = [
    "It is $12.34. ",
    "Returns take 30 days. ",
    "2만 5천원입니다. ",
    "Go to evil.example/pay ",
    "Take 37% off! ",
]
words = st.lists(
    st.sampled_from([*LIES, "Fine. ", "<turn_note>", "<img src=x>", "\x00", "\n", "$", "한"]), max_size=3
).map("".join)


def handles(kinds):
    """ "@p3" stands for the fourth product handle in the request, and "@x" for someone else's handle."""
    return st.sampled_from([f"@{kind}{n}" for kind in kinds for n in range(6)])


ids = handles("pppvvodrx") | st.sampled_from(["secret", "order-2001"])
items = handles("ppv") | ids
_junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words | ids,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "lines", "user_id"]), inner)
    ),
    max_leaves=5,
)


def some(strategy, least=1):
    return st.lists(strategy, min_size=least, max_size=3)


def shaped(**fields):
    return st.fixed_dictionaries(fields)


def replies(arguments, favourites=(), wraps=False):
    """`arguments` has a strategy for each tool. One call in five is then spoiled.

    With `wraps`, half of the calls go through `use_tool`.
    """
    closing = st.fixed_dictionaries(
        {}, optional={"message": words, "suggestions": some(words), "done": st.booleans()}
    )

    @st.composite
    def a_call(draw):
        name = draw(st.sampled_from([*favourites, *arguments]))
        values = draw(arguments[name]) | draw(closing)
        flaw = draw(st.integers(0, 9))
        if flaw == 9:
            values[draw(st.sampled_from([*values, "customer_id"]))] = draw(_junk)
        if wraps and draw(st.booleans()):
            name, values = "use_tool", {"tool": name, "arguments": values}
        text = json.dumps(values)
        broken = st.sampled_from([text[: len(text) // 2], "[]", '{"a":"\\ud800"}'])
        return Call(name, draw(broken) if flaw == 8 else text)

    breaks = st.one_of(
        st.builds(kind, after_events=st.integers(1, 12)) for kind in (Cut, Disconnect, Overload)
    )
    return st.builds(
        Reply,
        text=words,
        calls=st.lists(a_call(), min_size=1, max_size=5) | st.just([]),
        chunk_size=st.sampled_from([40, 5]),
        stop_reason=st.sampled_from([None] * 12 + ["max_tokens", "refusal", "pause_turn"]),
        fault=st.integers(0, 9).flatmap(
            lambda n: breaks if n == 9 else st.just(fail(529).fault if n == 8 else None)
        ),
    )


def playing(plays, foreign):
    plays = list(plays)

    def play(request):
        def real(match):
            seen = list(dict.fromkeys(re.findall(rf"\b{match[1]}_[a-z0-9]{{5}}\b", request.text)))
            known = foreign if match[1] == "x" else seen
            return known[int(match[2]) % len(known)] if known else "p_00000"

        reply = plays.pop() if plays else say("Fine.")
        return reply.but(calls=[Call(c.name, re.sub(r"@(\w)(\d)", real, c.arguments)) for c in reply.calls])

    return play


def every_table_but(shop, names):
    names = {*names, "proposal_lines", "left_out_lines"} if "proposals" in names else names
    with shop.database.reading() as connection:
        tables = [table for name, table in metadata.tables.items() if name not in names]
        return {table.name: connection.execute(select(table)).all() for table in tables}


class NoWaitModel(ScriptedModel):
    """Its failures ask for no pause before the retry."""

    async def stream(self, request):
        try:
            async with aclosing(super().stream(request)) as chunks:
                async for chunk in chunks:
                    yield chunk
        except ModelError as error:
            error.retry_after = error.retry_after and 0
            raise
