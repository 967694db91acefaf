"""What happened in customers' conversations, as events for reports to count."""

from .events import ActivityEvent, ActivityHook, record_activity, record_outcome
