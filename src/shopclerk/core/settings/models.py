"""Which models are called, which runtime calls them, and what they may cost in US dollars."""

import re
from decimal import Decimal
from typing import Annotated, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from shopclerk.core.errors import BadInput
from shopclerk.core.settings.section import Section

BASIC_MODE = "basic"
OPENAI_COMPATIBLE = ("openai", "gemini", "ollama")
_PROVIDERS = ("anthropic", "bedrock", "vertex", "foundry", *OPENAI_COMPATIBLE)
_CHOICE = re.compile(r"(\w+):([^\s@]\S*?)(?:@(https?://\S+))?")


def parse_model_choice(choice: str) -> tuple[str, str, str]:
    """The provider, the model's name, and its address if it has one of its own."""
    match = _CHOICE.fullmatch(choice)
    if not match or match[1] not in _PROVIDERS:
        raise ValueError(
            f'"{choice}" is not a model. Write PROVIDER:NAME, like anthropic:claude-sonnet-5-6, '
            f'or "{BASIC_MODE}" for none. The providers are {", ".join(_PROVIDERS)}'
        )
    provider, name, url = match.groups("")
    if url and provider not in OPENAI_COMPATIBLE:
        raise ValueError(
            f"Only {', '.join(OPENAI_COMPATIBLE)} take an address after @. For {provider}, see docs/models.md"
        )
    # Otherwise a slip in the address would send the shop's data to the provider's usual one.
    if (provider in OPENAI_COMPATIBLE and "@" in name) or (url and not _is_plain(url)):
        raise ValueError(
            f"Write its address like {provider}:NAME@http://localhost:8000/v1, with no password or query"
        )
    return provider, name, url


def is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _is_plain(url: str) -> bool:
    return is_http_url(url) and "@" not in urlsplit(url).netloc and not urlsplit(url).query


def _choice(choice: str) -> str:
    if choice not in ("", BASIC_MODE):
        parse_model_choice(choice)
    return choice


ModelChoice = Annotated[str, AfterValidator(_choice)]


class ModelSettings(Section):
    """A model for each purpose. One that is empty follows `assistant.model`."""

    shopping: ModelChoice = ""
    """Answers customers."""
    merchant: ModelChoice = ""
    """Answers staff."""
    analyst: ModelChoice = ""
    """Runs long analyses. By default the merchant's model."""
    memory: ModelChoice = ""
    """Learns facts, and writes summaries and the search guide. By default the background model."""
    files: ModelChoice = ""
    """Reads pictures and PDFs. By default the background model."""
    review: ModelChoice = ""
    """Checks answers to customers. By default the background model."""
    fallback: ModelChoice = ""
    """Answers while an agent's own model is down. By default none."""


RuntimeName = Literal["built-in", "agent-sdk", "managed"]


class RuntimeSettings(Section):
    name: RuntimeName = "built-in"
    """The loop that runs the agents."""
    max_sessions: int | None = Field(None, ge=1, le=10_000)
    """Turns at once in each worker: by default 8 on the Agent SDK and 200 on Managed Agents."""

    def named(self, name: str) -> Self:
        """These settings with the runtime `name`. An empty name keeps shop.toml's."""
        if name and name not in get_args(RuntimeName):
            raise BadInput(f'There is no runtime "{name}". Use one of: {", ".join(get_args(RuntimeName))}.')
        return self.model_copy(update={"name": name or self.name})


LARGEST_SPENDING_CAP = 1_000_000
_Limit = Annotated[Decimal, Field(gt=0, le=LARGEST_SPENDING_CAP)]
_Rate = Annotated[Decimal, Field(ge=0, le=10_000)]


class TokenPrice(Section):
    """For a million tokens. Cached ones cost as much as `input` unless they have a price."""

    input: _Rate
    output: _Rate
    cache_read: _Rate | None = None
    cache_write: _Rate | None = None


class SpendingSettings(Section):
    daily_cap: _Limit = Decimal(50)
    """US dollars, from midnight in the shop's zone."""
    staff_share: Decimal = Field(Decimal("0.1"), ge=0, lt=1)
    """The part of the cap that customers can't spend."""
    # Left out, these follow the cap, so that lowering it can't hand the whole day to one visitor.
    per_conversation: _Limit | None = None
    """For one customer's conversation in a day. By default 5% of the cap, so that lowering the cap can't hand
    the whole day to one visitor."""
    per_client: _Limit | None = None
    """For one network address in a day. By default 10% of the cap."""
    prices: dict[str, TokenPrice] = Field(default_factory=dict)
    """By model name, in place of the published ones."""
    unknown_price: TokenPrice = TokenPrice(input=Decimal(5), output=Decimal(25))
    """For a model with no price: by default $5 for a million tokens in, and $25 out."""

    @property
    def for_customers(self) -> Decimal:
        return self.daily_cap * (1 - self.staff_share)

    @property
    def for_a_conversation(self) -> Decimal:
        return self.per_conversation or self.daily_cap / 20

    @property
    def for_a_client(self) -> Decimal:
        return self.per_client or self.daily_cap / 10
