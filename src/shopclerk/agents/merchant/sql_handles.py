"""The model knows listings by handles, and the views hold ids, so a handle in SQL would match nothing."""

import re

from shopclerk.agents.merchant.deps import PRODUCT, VARIANT, MerchantContext
from shopclerk.engine.handles import HANDLE

_STRING = re.compile(r"'((?:[^']|'')*)'")
_HINT = "A whole p_ handle of this conversation matches product_id, and a v_ handle variant_id."


def with_ids(ctx: MerchantContext, sql: str) -> str:
    """Replaces each string that is a listing's handle. Any other stays, as a SKU may look like one."""

    def id_of(string: re.Match[str]) -> str:
        ref = ctx.handles.resolve(string[1])
        if not ref or ref.kind not in (PRODUCT, VARIANT):
            return string[0]
        return "'" + ref.key.replace("'", "''") + "'"

    return _STRING.sub(id_of, sql)


def no_rows_hint(sql: str) -> str:
    return f"No row matched. {_HINT if HANDLE.search(sql) else 'Check its filters before you report none.'}"
