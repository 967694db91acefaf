"""What is remembered about a person, with the words that they said it in."""

from .agent import MEMORY_CARDS
from .memory import Memory, MemoryHook
from .quotes import has_the_words
from .sensitive import is_sensitive, mask_numbers, masked_for_staff
from .types import FACT, GUEST_PREFIX, NEED_CONSENT, Fact, FactCategory, holder_for, holder_of
from .unread import EXTRACTION_JOB, requeue_without
