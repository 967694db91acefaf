"""Prompt versions, and which of them is live."""

from .releases import Releases, live_tag
