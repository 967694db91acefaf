"""The staff portal."""

from .portal import create_portal
