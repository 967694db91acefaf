"""Writes, stores and edits `guide.toml`, which tells search what the shop's products are for.

Every search loads this door, so `writer`, which needs the engine, is imported by its own name.
"""

from .entries import SECTIONS, GuideSection, name_key, phrase_list
from .store import GuideStore
