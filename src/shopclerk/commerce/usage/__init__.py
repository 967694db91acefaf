"""What the models cost, beside what came of the conversations."""

from .days import counts_between, tidy_usage
from .report import spent_between, usage_report
