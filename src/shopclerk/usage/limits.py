"""Which accounts a call is charged to, and whether they have room for it."""

from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from shopclerk.engine.model import Charge, ModelOff
from shopclerk.identity import Key, network
from shopclerk.settings.spending import SpendingSettings
from shopclerk.usage.ledger import CUSTOMERS, SHOP, Balance, Reservation, billionths

# Four fifths are spent; customers' part is spent; all of it is.
Level = Literal["near", "customers", "shop"]
_SMALL_CHANGE = billionths(Decimal("0.25"))


class NoRoom(ModelOff):
    def __init__(self, detail: str, level: Level | None = None, worst: int = 0) -> None:
        super().__init__(detail)
        self.level = level  # set if there will be no more room today
        self.worst = worst  # of the call that did not fit


class Limits:
    def __init__(self, settings: SpendingSettings, key: Key) -> None:
        self._key = key
        self._caps: dict[Level, int] = {
            SHOP: billionths(settings.daily_cap),
            CUSTOMERS: billionths(settings.for_customers),
        }
        self._visitors = {
            "per_conversation": billionths(settings.for_a_conversation),
            "per_client": billionths(settings.for_a_client),
        }

    def accounts(self, charge: Charge, day: str) -> list[str]:
        """The day is in each hash, so that nobody can be followed from one day to the next."""
        if charge.staff:
            return [SHOP]
        own = {"per_conversation": charge.conversation_id, "per_client": _network(charge.client)}
        hashed = [f"{limit}:{self._key.digest(f'spending {day} {who}')}" for limit, who in own.items() if who]
        return [SHOP, CUSTOMERS, *hashed]

    def check(self, call: Reservation, balances: Mapping[str, Balance]) -> None:
        """`balances` include the call. A cap must cover all of it; a visitor only needs something left."""
        for account, (spent, held) in balances.items():
            name = account.partition(":")[0]
            if name in self._visitors and spent + held - call.worst >= self._visitors[name]:
                raise NoRoom(f"a visitor has reached spending.{name}")
        caps = [(name, cap, balances[name]) for name, cap in self._caps.items() if name in balances]
        for name, cap, (spent, _) in caps:
            # One outsize call that doesn't fit must not end the day for everyone.
            if cap - spent < min(call.worst, max(cap // 20, _SMALL_CHANGE)):
                raise NoRoom("spending.daily_cap is reached", name, call.worst)
        if any(sum(balance) > cap for _, cap, balance in caps):
            raise NoRoom("spending.daily_cap can't cover this call beside those under way")

    def is_near(self, balances: Mapping[str, Balance]) -> bool:
        return any(
            name in balances and balances[name].spent * 5 >= cap * 4 for name, cap in self._caps.items()
        )


@lru_cache(maxsize=1024)
def _network(client: str) -> str:
    """Empty for this machine's own address, which stands for everyone in a demo or a load test."""
    found = network(client)
    return "" if found.startswith("127.") or found == network("::1") else found
