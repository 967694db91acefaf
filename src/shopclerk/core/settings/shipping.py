"""`[shipping]`: what delivery costs and how long it takes."""

from collections import Counter
from datetime import date, time
from decimal import Decimal
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from shopclerk.core.languages.translation import N_, Translatable
from shopclerk.core.settings.notify import WEEKDAYS, Weekday, time_of_day
from shopclerk.core.settings.section import Section
from shopclerk.core.text import one_line


def _in_order(days: tuple[int, int]) -> tuple[int, int]:
    if days[0] > days[1]:
        raise ValueError(Translatable("{fewest} days is more than {most}.", fewest=days[0], most=days[1]))
    return days


def _holiday(given: object) -> str:
    text = str(given)
    yearly = len(text) == len("12-25")
    try:
        day = date.fromisoformat(f"2000-{text}" if yearly else text)
    except ValueError:
        problem = N_('"{value}" is not a date. Write it like 2030-12-31, or 12-25 for every year.')
        raise ValueError(Translatable(problem, value=text[:40])) from None
    return f"{day:%m-%d}" if yearly else day.isoformat()


Name = Annotated[str, BeforeValidator(lambda text: one_line(str(text))), Field(min_length=1, max_length=60)]
Amount = Annotated[Decimal, Field(ge=0, lt=10**12)]
Days = Annotated[int, Field(ge=0, le=120)]
DayRange = Annotated[
    tuple[Days, Days],
    BeforeValidator(lambda days: (days, days) if isinstance(days, int) else days),
    AfterValidator(_in_order),
]


class ShippingMethod(Section):
    name: Name
    fee: Amount
    free_from: Amount | None = None
    days: DayRange  # on the road


class ShippingRegion(Section):
    name: Name
    surcharge: Amount = Decimal(0)
    extra_days: Days = 0


class ItemFee(Section):
    """Charged for each unit of a product that has this tag."""

    name: Name
    tag: Name
    fee: Amount


class ShippingSettings(Section):
    methods: tuple[ShippingMethod, ...] = Field((), max_length=8)
    """Up to 8 of `{name, fee, free_from, days}`. A cart is totalled with the first."""
    regions: tuple[ShippingRegion, ...] = Field((), max_length=20)
    """Up to 20 of `{name, surcharge, extra_days}`, which apply even when shipping is free."""
    item_fees: tuple[ItemFee, ...] = Field((), max_length=8)
    """Up to 8 of `{name, tag, fee}`, charged for each unit with that tag."""
    ships_to: Annotated[str, AfterValidator(one_line)] = Field("", max_length=200)
    """One sentence for the policy."""
    cut_off: Annotated[time, BeforeValidator(time_of_day)] | None = None
    """An order after this time is started on the next working day. Without it, every order is."""
    handling_days: DayRange = (0, 0)
    """The fewest and most working days until it ships."""
    working_days: tuple[Weekday, ...] = Field(WEEKDAYS[:5], min_length=1)
    """When orders are packed."""
    delivery_days: tuple[Weekday, ...] = ()
    """When parcels travel, if not on the working days."""
    public_holidays: bool = True
    """Nothing moves on the holidays of the time zone's country."""
    holidays: tuple[Annotated[str, BeforeValidator(_holiday)], ...] = Field((), max_length=100)
    """More such days. "12-24" is every year."""

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        extras = [one.name for one in self.regions] + [one.name for one in self.item_fees]
        for names in ([one.name for one in self.methods], extras):
            for name, count in Counter(map(str.casefold, names)).items():
                if count > 1:
                    raise ValueError(Translatable('"{name}" is listed twice.', name=name))
        if not self.methods and (self.regions or self.item_fees):
            raise ValueError(Translatable("Regions and item fees need a shipping method."))
        return self

    @property
    def amounts(self) -> list[Decimal]:
        return [
            *(amount for method in self.methods for amount in (method.fee, method.free_from or Decimal(0))),
            *(region.surcharge for region in self.regions),
            *(one.fee for one in self.item_fees),
        ]
