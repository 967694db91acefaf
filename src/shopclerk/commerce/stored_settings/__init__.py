"""The settings that give stored amounts and days their meaning, and what happens when they are changed."""

from .adopting import adopt_settings
