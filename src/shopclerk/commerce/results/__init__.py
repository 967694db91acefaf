"""What came of customers' conversations, against what they cost."""

from .report import AssistantResults, ResultsReport
from .ties import ResultsHook
