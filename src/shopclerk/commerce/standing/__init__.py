"""Standing requests: reports on a schedule, and alerts on a figure. Each begins as a proposal."""

from .kind import STANDING_REQUEST
from .rows import StandingRequest
from .service import STANDING_JOB, StandingRequests
from .terms import (
    MEASURES,
    PERIODS,
    SECTIONS,
    AlertMeasure,
    AlertTerms,
    ReportPeriod,
    ReportSection,
    ScheduleTerms,
)
from .wording import what_text, when_text
