"""Compiled templates, kept in memory."""

from jinja2 import BytecodeCache
from jinja2.bccache import Bucket


class _TemplateCache(BytecodeCache):
    """For every renderer in a process: each language has one, and so has each eval case's copy of a shop."""

    def __init__(self) -> None:
        self._kept: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        if code := self._kept.get(bucket.key):
            bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._kept[bucket.key] = bucket.bytecode_to_string()


COMPILED = _TemplateCache()
