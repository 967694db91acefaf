"""What customers wrote, for the merchant agent to read: fenced, and without their contact details."""

from .privacy import FeedbackHook
from .reading import FeedbackQuery, FeedbackSource, read_feedback_page
