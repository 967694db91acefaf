"""Staff accounts and their sign-in."""

from .members import SESSION_LIFE, SIGN_IN_LINK_HOURS, SignedIn, account_allows, member_key
from .staff import SHORTEST_PASSWORD, Staff, TooManyAttempts, sign_in_url
