"""Settings of the agents: their persona and widget, memory, files and evals."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from shopclerk.core.languages.translation import N_
from shopclerk.core.settings.section import Link, Origin, Section


class AssistantSettings(Section):
    name: str = Field("", max_length=40)
    persona: str = Field("", max_length=800)
    voice: str = Field(N_("Warm, plain and brief."), max_length=400)
    greeting: str = Field("", max_length=400)
    suggestions: tuple[str, ...] = Field((), max_length=4)
    refusal: str = Field("", max_length=400)
    model: str = ""
    max_rounds: int = Field(5, ge=1, le=20)
    tool_seconds: float = Field(10, gt=0, le=120)
    look_ahead_seconds: float = Field(1, gt=0, le=10)
    silence_seconds: float = Field(15, gt=0, le=600)  # of a hosted model, while a customer waits
    confirm_drafts: bool = False
    cache_answers: bool = True
    review: bool = True
    review_seconds: float = Field(5, ge=0, le=120)  # 0 is no deadline, for a reviewer played by hand


class WidgetSettings(Section):
    allowed_origins: tuple[Origin, ...] = ()
    sign_in_url: Link = ""
    accent: str = Field("#1f5c4d", pattern=r"^#[0-9a-fA-F]{6}$")
    corner: Literal["right", "left"] = "right"  # at the bottom
    photos: bool = True


class MemorySettings(Section):
    learn: bool = True
    quiet_seconds: int = Field(
        300, ge=0, le=86_400, description="How long a conversation is quiet before facts are learned from it."
    )
    fact_days: int = Field(365, ge=1, le=36_500)  # since it was last said
    conversation_days: int = Field(90, ge=1, le=36_500)  # since it was last used
    guest_days: int = Field(30, ge=1, le=36_500)  # a guest's conversations and cart


class WorkspaceSettings(Section):
    max_files: int = Field(200, ge=1, le=10_000)
    max_file_mb: int = Field(20, ge=1, le=200)
    max_total_mb: int = Field(100, ge=1, le=2000)  # earlier versions of a file count: a fork may need them
    max_rounds: int = Field(10, ge=1, le=30)  # for a turn in a conversation that has files
    inference_rows: int = Field(1000, ge=1, le=5000)  # that one run_inference may label
    run_seconds: float = Field(20, ge=1, le=120)  # for one query or script
    run_memory_mb: int = Field(512, ge=64, le=16_000)
    runs_at_once: int = Field(2, ge=1, le=32)  # in each worker
    analyst_rounds: int = Field(12, ge=1, le=50)
    analyst_usd: Decimal = Field(Decimal("0.50"), gt=0)


class EvalSettings(Section):
    require_gate: bool = False  # customers get basic mode until what is live has passed
    budget: Decimal = Field(Decimal(5), gt=0)  # US dollars for one run
