"""Settings of the agents: their persona and widget, memory, files and evals."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from shopclerk.core.languages.translation import N_
from shopclerk.core.settings.section import Link, Origin, Section


class AssistantSettings(Section):
    name: str = Field("", max_length=40)
    """The shopping agent's name."""
    persona: str = Field("", max_length=800)
    """Who it is."""
    voice: str = Field(N_("Warm, plain and brief."), max_length=400)
    """How it speaks."""
    greeting: str = Field("", max_length=400)
    """What the widget opens with, in basic mode too."""
    suggestions: tuple[str, ...] = Field((), max_length=4)
    """Up to four opening questions."""
    refusal: str = Field("", max_length=400)
    """Said word for word to a request that is out of scope."""
    model: str = ""
    """"PROVIDER:NAME", or "basic" for none."""
    max_rounds: int = Field(5, ge=1, le=20)
    """Model calls in one turn."""
    tool_seconds: float = Field(10, gt=0, le=120)
    """The deadline for one tool call."""
    look_ahead_seconds: float = Field(1, gt=0, le=10)
    """The deadline for one lookup before the model is called."""
    silence_seconds: float = Field(15, gt=0, le=600)
    """How long a hosted model may send nothing while a customer waits."""
    confirm_drafts: bool = False
    """Cart and memory changes wait for a Confirm button, in place of Undo."""
    cache_answers: bool = True
    """Guests who open with the same question share one answer."""
    review: bool = True
    """The background model checks each answer to a customer."""
    review_seconds: float = Field(5, ge=0, le=120)
    """How long that may take. 0 is no deadline."""


class WidgetSettings(Section):
    allowed_origins: tuple[Origin, ...] = ()
    """The sites that may show it."""
    sign_in_url: Link = ""
    """Offered to a guest who asks about orders, or types a once-per-customer code."""
    accent: str = Field("#1f5c4d", pattern=r"^#[0-9a-fA-F]{6}$")
    """The colour of its buttons."""
    corner: Literal["right", "left"] = "right"
    """At the bottom of the page."""
    photos: bool = True
    """Customers may attach photos."""


class MemorySettings(Section):
    learn: bool = True
    """New facts are learned. Stored ones are used either way."""
    quiet_seconds: int = Field(300, ge=0, le=86400)
    """How long a conversation is quiet before facts are learned from it."""
    fact_days: int = Field(365, ge=1, le=36_500)
    """A fact expires this long after it was last said."""
    conversation_days: int = Field(90, ge=1, le=36_500)
    """A conversation expires this long after it was last used."""
    guest_days: int = Field(30, ge=1, le=36_500)
    """The same for a guest's conversations and cart."""


class WorkspaceSettings(Section):
    max_files: int = Field(200, ge=1, le=10_000)
    """In one conversation."""
    max_file_mb: int = Field(20, ge=1, le=200)
    """For one file or result."""
    max_total_mb: int = Field(100, ge=1, le=2000)
    """For one conversation. Earlier versions of a file count, as a fork may need them."""
    max_rounds: int = Field(10, ge=1, le=30)
    """Model calls in a turn, once a conversation has files."""
    inference_rows: int = Field(1000, ge=1, le=5000)
    """Rows that the background model may label at once."""
    run_seconds: float = Field(20, ge=1, le=120)
    """For one query or script."""
    run_memory_mb: int = Field(512, ge=64, le=16_000)
    """For one query or script."""
    runs_at_once: int = Field(2, ge=1, le=32)
    """Queries and scripts, in each worker."""
    analyst_rounds: int = Field(12, ge=1, le=50)
    """Model calls for one analysis."""
    analyst_usd: Decimal = Field(Decimal("0.50"), gt=0)
    """The cost of one analysis, which its last call can overshoot."""


class EvalSettings(Section):
    require_gate: bool = False
    """Customers get basic mode until what is live has passed the launch gate."""
    budget: Decimal = Field(Decimal(5), gt=0)
    """US dollars for one run."""
