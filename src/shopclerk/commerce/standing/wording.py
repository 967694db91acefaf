"""A standing request in words, for its proposal, its page and its reports."""

from babel.dates import get_day_names

from shopclerk.commerce.standing.terms import MEASURES, PERIODS, SECTIONS, AlertTerms, ScheduleTerms
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.money import Money
from shopclerk.core.settings import WEEKDAYS, Settings


def when_text(terms: ScheduleTerms | AlertTerms, settings: Settings, locale: Locale) -> str:
    if isinstance(terms, AlertTerms):
        text = N_("When {measure} is under {threshold}")
        text = text if terms.direction == "under" else N_("When {measure} is over {threshold}")
        money = Money(terms.threshold, settings.currency)
        threshold = money.format(locale) if terms.is_money else f"{int(terms.threshold):,}"
        return translate(
            locale, text, measure=translate(locale, MEASURES[terms.measure]), threshold=threshold
        )
    time = f"{terms.at:%H:%M} ({settings.time_zone})"
    if terms.day_of_month:
        return translate(locale, "On day {day} of each month at {time}", day=terms.day_of_month, time=time)
    if {*terms.days} == {*WEEKDAYS}:
        return translate(locale, "Every day at {time}", time=time)
    names = get_day_names("wide", locale=locale)
    days = ", ".join(names[number] for number, day in enumerate(WEEKDAYS) if day in terms.days)
    return translate(locale, "Every {days} at {time}", days=days, time=time)


def what_text(terms: ScheduleTerms | AlertTerms, locale: Locale) -> str:
    period = terms.period and translate(locale, PERIODS[terms.period])
    if isinstance(terms, AlertTerms):
        whole = N_("Each variant on sale") if terms.is_of_stock else N_("The whole shop")
        parts = [terms.subject or translate(locale, whole), None if terms.is_of_stock else period]
    else:
        sections = ", ".join(translate(locale, SECTIONS[name]) for name in terms.sections)
        query = terms.sql and translate(locale, "Query: {sql}", sql=terms.sql)
        parts = [sections, terms.subject, period, query]
    return " · ".join(filter(None, parts))
