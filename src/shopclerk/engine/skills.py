"""Skills, and the rarely used tools that load with them.

A request's tools must be the same bytes all through a conversation, or the cache and the signed thinking
are lost. So a skill's tools are described in its text, and are called through the one tool `use_tool`.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from shopclerk.core.errors import Refusal
from shopclerk.core.languages.words import query_terms
from shopclerk.engine.context import Context
from shopclerk.engine.model import ToolSpec
from shopclerk.engine.prompts import Prompt
from shopclerk.engine.tools import (
    DRAFT,
    ClosingArguments,
    Effect,
    ShortText,
    Tool,
    ToolResult,
    schema_of,
    tool,
)
from shopclerk.engine.transcript import ToolCall

USE_TOOL = "use_tool"
_CLOSING = schema_of(ClosingArguments)["properties"]
_LEAST_SCORE = 0.33  # one word that two skills share. A skill too many costs far less than a round
_MOST_RETRIEVED = 3
_SHARE_OF_BEST = 0.6
_LONG_TYPE = 60  # characters


@dataclass(frozen=True)
class Skills:
    """A prompt's skills, with an agent's tools."""

    prompt: Prompt
    all_tools: Sequence[Tool] = ()

    @cached_property
    def tools(self) -> Mapping[str, Tool]:
        """Those that load with a skill. A shop's own prompts may name a tool that its agent lacks."""
        named = {name for names in self.prompt.skill_tools.values() for name in names}
        return {one.spec.name: one for one in self.all_tools if one.spec.name in named}

    def text(self, skill: str) -> str:
        signatures = [self.signature(one) for one in self._tools_of(skill)]
        heading = [f"\n## Tools, to call through {USE_TOOL}"] if signatures else []
        return "\n".join([self.prompt.skills[skill], *heading, *signatures])

    def signature(self, one: Tool) -> str:
        """What the tool's schema says, in far fewer characters."""
        ending = " Takes done." if "done" in one.spec.schema["properties"] else ""
        return f"- {one.spec.name}({_fields(self._arguments(one))}): {one.spec.description}{ending}"

    def _arguments(self, one: Tool) -> dict[str, Any]:
        own = {name: field for name, field in one.spec.schema["properties"].items() if name not in _CLOSING}
        return one.spec.schema | {"properties": {name: self._shortened(name, own[name]) for name in own}}

    def _shortened(self, name: str, field: Mapping[str, Any]) -> Mapping[str, Any]:
        """A long type that every request already spells out is only referred to."""
        for one in self.all_tools if len(_type(field)) > _LONG_TYPE else ():
            if one.spec.name not in self.tools and one.spec.schema["properties"].get(name) == field:
                return {"type": f"as in {one.spec.name}"}
        return field

    def loader(self) -> Tool:
        @tool(Effect.READS)
        async def load_skill(ctx: Context[Any], name: ShortText) -> ToolResult:
            """Load one of the skills that the system prompt lists. It stays loaded."""
            if name not in self.prompt.skills:
                known = ", ".join(self.prompt.skills)
                raise Refusal("There is no such skill.", hint=f"The skills are: {known}.")
            if name not in ctx.skills:
                ctx.skills.append(name)
            return ToolResult(self.text(name))

        return load_skill

    def gateway(self) -> ToolSpec:
        """`use_tool` has no function: `unwrap` turns its call into a call of the tool that it names."""
        # With the arguments' names, most calls come out right even when no skill was retrieved.
        lead = (
            "Call one of these tools, which skills describe in full. Give only the arguments that you need."
        )
        lines = [f"{name}({_names(self._arguments(one))})" for name, one in self.tools.items()]
        properties = {"tool": {"type": "string"}, "arguments": {"type": "object"}} | _CLOSING
        schema = {"type": "object", "required": ["tool"], "properties": properties}
        streams = any(one.streams == DRAFT for one in self.tools.values())
        return ToolSpec(USE_TOOL, "\n".join([lead, *lines]), schema, streams)

    def unwrap(self, call: ToolCall) -> ToolCall:
        """The call that a `use_tool` call stands for. Any other call is returned as it is."""
        given = call.parsed() if call.name == USE_TOOL and self.tools else None
        if not given or not isinstance(name := given.pop("tool", None), str):
            return call
        inner = given.pop("arguments", None) or {}
        if isinstance(inner, str):  # some models write a free-form object as JSON text
            inner = ToolCall(call.id, name, inner).parsed()
        if not isinstance(inner, dict):
            return ToolCall(call.id, name, "null")
        # `use_tool` offers the closing arguments to every tool, and one that only reads has none.
        if any(one.spec.name == name and one.effect is Effect.READS for one in self.all_tools):
            given = {key: value for key, value in given.items() if key not in _CLOSING}
        return ToolCall(call.id, name, json.dumps(given | inner))

    def retrieve(self, message: str) -> list[str]:
        """The skills whose examples are most like the message. Each word votes for the skills that use it."""
        scores: defaultdict[str, float] = defaultdict(float)
        for term in set(query_terms(message)):
            uses = self._uses_by_term.get(term, Counter())
            for skill, count in uses.items():
                scores[skill] += count / (uses.total() + 1)
        least = max(_LEAST_SCORE, max(scores.values(), default=0) * _SHARE_OF_BEST)
        ranked = sorted(scores, key=lambda skill: (-scores[skill], skill))
        return [skill for skill in ranked[:_MOST_RETRIEVED] if scores[skill] >= least]

    def load_for(self, message: str, loaded: list[str]) -> list[str]:
        """The texts of the skills that suit the message and are not in `loaded`, to which they are added."""
        new = (
            [skill for skill in self.retrieve(message) if skill not in loaded]
            if self.prompt.skill_examples
            else []
        )
        loaded += new
        return [
            f"The skill {skill} may suit this message, and is now loaded:\n{self.text(skill)}"
            for skill in new
        ]

    @cached_property
    def _uses_by_term(self) -> Mapping[str, Counter[str]]:
        uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for skill, examples in self.prompt.skill_examples.items():
            names = [name.replace("_", " ") for name in (skill, *self.prompt.skill_tools.get(skill, ()))]
            for phrase in (self.prompt.uses[skill], " ".join(names), *examples):
                for term in set(query_terms(phrase)):
                    if not term[0].isdigit():
                        uses[term][skill] += 1
        return dict(uses)

    def _tools_of(self, skill: str) -> list[Tool]:
        return [self.tools[name] for name in self.prompt.skill_tools.get(skill, ()) if name in self.tools]


def _names(schema: Mapping[str, Any]) -> str:
    """Of an object's fields, with those of the objects in it and with short lists of choices."""
    names = []
    for name, field in schema["properties"].items():
        inner, choices = field.get("items", field), "|".join(map(str, field.get("enum", ())))
        if "properties" in inner:
            name += f"[{_names(inner)}]" if "items" in field else f"{{{_names(inner)}}}"
        names.append(f"{name}={choices}" if 0 < len(choices) <= _LONG_TYPE else name)
    return ", ".join(names)


def _fields(schema: Mapping[str, Any]) -> str:
    fields = []
    for name, field in schema["properties"].items():
        optional = "" if name in schema.get("required", ()) else "?"
        note = f" /* {field['description']} */" if "description" in field else ""
        fields.append(f"{name}{optional}: {_type(field)}{note}")
    return ", ".join(fields)


def _type(field: Mapping[str, Any]) -> str:
    if "enum" in field:
        return "|".join(json.dumps(value, ensure_ascii=False) for value in field["enum"])
    if "items" in field:
        return f"[{_type(field['items'])}]" + (f" (up to {field['maxItems']})" if "maxItems" in field else "")
    return "{" + _fields(field) + "}" if "properties" in field else str(field.get("type", "any"))
