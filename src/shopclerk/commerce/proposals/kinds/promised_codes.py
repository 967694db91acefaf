"""Finds the discount codes that a campaign's copy promises."""

import re
from typing import NamedTuple

from shopclerk.commerce.discounts import normal_code
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.figures import split_sentences
from shopclerk.engine.checks import codes_in

_WORD = r"(?<![A-Za-z\d-])((?=\d*[A-Z])[A-Z\d][A-Z\d-]{3,})(?![A-Za-z\d])"
_CALLED_A_CODE = re.compile(
    rf"{vocabulary.regex('checks.code')}|{vocabulary.regex('checks.after_promised_code')}", re.I
)
_TO_BE_TYPED = re.compile(
    rf"(?i:{vocabulary.regex('checks.before_promised_code')})\W{{1,3}}{_WORD}"
    rf"|{_WORD}\W{{0,2}}(?i:{vocabulary.regex('checks.after_promised_code')})"
)
# In small letters, a word is a code only where the sentence leaves no doubt of it.
_ANY_CASE = re.compile(
    vocabulary.regex("checks.named_code").replace("§", r"([A-Za-z][A-Za-z\d-]{3,})(?![A-Za-z\d-])"), re.I
)
_NO_CODE = vocabulary.pattern("checks.not_a_code", re.I)


class PromisedCode(NamedTuple):
    sentence: str
    is_certain: bool  # otherwise it only has a code's shape, as a model number may


def promised_codes(copy: str) -> dict[str, PromisedCode]:
    found: dict[str, PromisedCode] = {}
    for sentence in split_sentences(copy):
        # In a headline that is all capitals, any word would pass for one.
        typed = (
            []
            if sentence.isupper() and sentence.isascii()
            else [*map("".join, _TO_BE_TYPED.findall(sentence))]
        )
        named = [w for w in map("".join, _ANY_CASE.findall(sentence)) if not _NO_CODE.fullmatch(w)]
        for word in (*codes_in(sentence), *typed, *named):
            is_certain = bool(_CALLED_A_CODE.search(sentence))
            if is_certain or normal_code(word) not in found:
                found[normal_code(word)] = PromisedCode(sentence, is_certain)
    return found
