"""The server's own remarks. They are stored in English, and translated for whoever reads them."""

from shopclerk.core.languages.translation import N_, Locale, template_values, translate

UNCONFIRMED = N_("Not confirmed yet: {cause}.")
ONE_BELOW_FLOOR = N_("{item} would sell for {price}, below its floor of {floor}.")
SOME_BELOW_FLOOR = N_(
    "{item} would sell for {price}, below its floor of {floor}. Lines below their floor: {count}."
)
# By the status of the proposal, or the action of the audit entry, that has the remark.
_TEMPLATES = {
    "applying": (UNCONFIRMED,),
    "approved": ("lines {numbers}",),
    "floor waived": (SOME_BELOW_FLOOR, ONE_BELOW_FLOOR),
}
_SHOWN_AS = {"lines {numbers}": N_("Approved lines: {numbers}")}


def remark_text(occasion: str, remark: str, locale: Locale) -> str:
    for template in _TEMPLATES.get(occasion, ()):
        if (values := template_values(template, remark)) is not None:
            return translate(locale, _SHOWN_AS.get(template, template), **values)
    return remark
