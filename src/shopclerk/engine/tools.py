"""A tool is one typed async function. Its schema, validation and handle checks derive from that.

Rule 1: the effects below are all there are, and none of them moves money or changes the business.
"""

import inspect
import re
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, Self, get_args, get_type_hints

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, create_model
from pydantic.errors import PydanticUserError

from shopclerk.core.cards import Card
from shopclerk.core.errors import BadInput
from shopclerk.core.text import one_line
from shopclerk.engine.handles import ResolvedHandle
from shopclerk.engine.model import ToolSpec

_NAMES_A_RECORD = re.compile(r"(?:.+_)?ids?|user|customer")


class Effect(Enum):
    READS = "reads"
    PRESENTS = "presents"
    DRAFTS = "drafts"  # changes only what is the caller's own
    REPORTS = "reports"  # tells the shop's own staff, at addresses that the settings fix
    PROPOSES = "proposes"  # stores a write that waits for a person

    @property
    def writes(self) -> bool:
        return self in (Effect.DRAFTS, Effect.REPORTS, Effect.PROPOSES)


@dataclass(frozen=True)
class ToolResult:
    text: str  # for the model; outside text in it has been through `fence`
    cards: Sequence[Card] = ()
    copy: str = ""  # the shop's or the server's own words, said in place of the model's message
    complete: bool = True  # False when the model should see `text` before it says anything
    done: bool = False  # ends the turn whatever the model passed


WHOLE = "*"  # for `streams`: the tool runs, and its cards show, as soon as its message begins
# For `streams`, of a tool that writes. When its message begins, it is run with `ctx.drafting` set, and must
# then store nothing. Its cards are previews until the round has ended and it has run in earnest.
DRAFT = "?"

ShortText = Annotated[str, Field(max_length=300), AfterValidator(one_line)]


def _values(given: Any) -> Any:
    """Models also write options as {"Size": "M"}, or one of them bare."""
    return list(given.values()) if isinstance(given, dict) else [given] if isinstance(given, str) else given


Options = Annotated[tuple[ShortText, ...], BeforeValidator(_values)]
AmountArgument = Annotated[Decimal, Field(ge=0, le=10**12, decimal_places=6)]


class Arguments(BaseModel):
    """The base of every object among a tool's arguments."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class ClosingArguments(Arguments):
    """What lets a tool that shows a card end the turn in the same round."""

    message: str = ""
    suggestions: list[ShortText] = Field(default_factory=list)
    done: bool = False


@dataclass(frozen=True)
class Tool:
    run: Callable[..., Awaitable[ToolResult]]
    effect: Effect
    arguments: type[Arguments]
    spec: ToolSpec
    streams: str  # a list argument whose items can each be shown alone, "message", WHOLE or DRAFT
    seconds: float | None  # its own deadline, for long work
    cacheable: bool  # whether a turn that called it may be played again to another guest
    blanks: Mapping[str, Any] | None  # for what a list's first item still lacks, so that it can be previewed

    def offered(self, *, description: str = "", without: Collection[str] = ()) -> Self:
        """The same tool, described to the model in other words or without some of its arguments."""
        schema = self.spec.schema
        kept = {name: field for name, field in schema["properties"].items() if name not in without}
        spec = replace(self.spec, schema=schema | {"properties": kept})
        return replace(self, spec=replace(spec, description=description or spec.description))


def tool(
    effect: Effect,
    *,
    streams: str = "",
    seconds: float | None = None,
    shows: bool = True,
    cacheable: bool = True,
    blanks: Mapping[str, Any] | None = None,
) -> Callable[[Callable[..., Awaitable[ToolResult]]], Tool]:
    """Makes a tool of an async function that takes the context and then typed arguments.

    The model reads the function's name, docstring and argument types. A tool that does more than read is
    also offered `ClosingArguments`, unless it never `shows` anything. `Tool` explains the other options.
    """

    def define(run: Callable[..., Awaitable[ToolResult]]) -> Tool:
        name = run.__name__
        try:
            arguments = _arguments_of(run)
            schema = schema_of(arguments)
            _require_handles(name, arguments)
        except (NameError, KeyError, RecursionError, PydanticUserError) as error:
            cause = str(error).partition("\n")[0]
            raise BadInput(
                f"The arguments of {name} can't be described to a model ({cause}). Use str, int, "
                "bool, Decimal, date, Literal, a Handle, and lists and pydantic models of those."
            ) from None
        if effect is not Effect.READS:
            if taken := arguments.model_fields.keys() & _CLOSING:
                raise BadInput(f'Rename "{min(taken)}" of {name}: every tool that shows a card has one.')
            if shows:
                schema["properties"] |= _CLOSING  # last, so that a model writes the cards first
        spec = ToolSpec(name, one_line(run.__doc__ or ""), schema, bool(streams))
        return Tool(run, effect, arguments, spec, streams, seconds, cacheable, blanks)

    return define


def _arguments_of(function: Callable[..., object]) -> type[Arguments]:
    types = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {
        name: (types[name], ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in list(inspect.signature(function).parameters.items())[1:]
    }
    return create_model(function.__name__, __base__=Arguments, **fields)


def _require_handles(name: str, model: type[BaseModel]) -> None:
    """Rules 2 and 3, as far as a name shows that an argument picks a record or a person."""
    for argument, field in model.model_fields.items():
        types = [kind for kind in _types_in(field.annotation) if isinstance(kind, type)]
        if _NAMES_A_RECORD.fullmatch(argument) and not any(
            issubclass(kind, ResolvedHandle) for kind in types
        ):
            raise BadInput(
                f'"{argument}" of {name} would let a model name any record. Give it a Handle type. '
                "Who is asking is in `principal` of the first argument."
            )
        for kind in types:
            if issubclass(kind, BaseModel):
                _require_handles(name, kind)


def _types_in(annotation: Any) -> Iterator[Any]:
    yield annotation
    for inner in get_args(annotation):
        yield from _types_in(inner)


def schema_of(model: type[BaseModel]) -> dict[str, Any]:
    """The JSON Schema, without what would cost tokens in every request and teach the model nothing."""
    full = model.model_json_schema()

    def slim(node: dict[str, Any]) -> dict[str, Any]:
        node = dict(node)
        if "anyOf" in node:  # optional, or a decimal that may also come as a string
            node = node.pop("anyOf")[0] | node
        if "$ref" in node:
            node = full["$defs"][node["$ref"].rpartition("/")[2]] | node
        kept: dict[str, Any] = {
            key: node[key] for key in ("type", "description", "enum", "maxItems", "required") if key in node
        }
        if "items" in node:
            kept["items"] = slim(node["items"])
        if "properties" in node:
            kept["properties"] = {name: slim(child) for name, child in node["properties"].items()}
        return kept

    return slim(full)


_CLOSING = schema_of(ClosingArguments)["properties"]
