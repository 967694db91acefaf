"""Replaces personal details with stand-ins: those that the shop knows, and those that have a telling shape.

One detail gets one stand-in, wherever it appears and however it is spaced or capitalised. A sentence about
health, religion or the like has no stand-in, and is left out.
"""

import re
from collections import Counter
from collections.abc import Iterable

from shopclerk.agents.memory import has_the_words, is_sensitive, mask_numbers
from shopclerk.commerce.orders import Order
from shopclerk.core.identity import Principal
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.words import language_by_letters

CUSTOMER = "recorded-customer"
_LEFT_OUT = "(private)"
_SENTENCE = re.compile(r"\S.*?(?:[.!?。！？](?=\s)|$)", re.MULTILINE)
# Too loose for a stand-in, which must not change what a message means. To remove too much does little harm.
_LOOSE_SHAPES = {
    "[email]": re.compile(r"(?<![\w.+-])[\w.+-]+(?:@[\w-]+\.| at [\w-]+ dot )[\w.-]*[^\W\d]", re.I),
    # Or a name on a social network.
    "[link]": re.compile(
        r"(?:https?://|www\.|(?<![\w.-])[\w.-]+\.[a-z]{2,3}/)\S+|(?<![\w.])@[A-Za-z_][\w.]{2,}"
    ),
    "[phone]": re.compile(
        r"""(?<![A-Za-z\d$₩€£¥])(?<!\d[.,/:-])
        (?!(?:\d{4}[-/.]\d\d[-/.]\d\d|\d\d[-/.]\d\d[-/.]\d{4}    # no date
            | \d{1,3}(?:\.\d{3})+|\d+\.\d\d)(?![-/.]?\d))        # and no amount
        (?=(?:[^\w,]{0,2}\u30fc?\d){7})
        \(?\d{2,5}\)?(?:[ ./\u2010-\u2015\u30fc-]\d{2,8}){1,5}""",
        re.VERBOSE,
    ),
}
_STAND_INS = {
    "email": "person{}@example.com",
    "card": "4000 0000 0000 {:04}",
    "code": "00{}",
    "national": "000-00-{:04}",
    "phone": "010-0000-{:04}",
    "tracking": "EX8{:08}",
    "order": "9{:04}",
} | {
    f"{kind} {language}": stand_in
    for language, own in vocabulary.by_language("evals.stand_ins").items()
    for kind, stand_in in own.items()
}
_NUMBER = r"(?P<it>[A-Z]{0,4}-?\d[\d-]{2,}\d)"
_MAILBOX = r"(?<![\wÀ-ɏ.+-])[\wÀ-ɏ.+-]+(?:'[\w.+-]+)?"
# Earlier shapes win. Where a shape has the group `it`, the rest is only its context.
_SHAPES = [
    (kind, re.compile(shape, re.ASCII))
    for kind, shape in (
        ("email", rf"{_MAILBOX}(?:@| @ | ?[(\[]at[)\]] ?)(?:[\wÀ-ɏ-]+\.)+[A-Za-z][\w-]+"),
        ("order", rf"#\s?{_NUMBER}"),
        ("order", rf"(?i:{vocabulary.regex('evals.order_label')}){_NUMBER}"),
        ("order", rf"(?<![\w-]){_NUMBER}{vocabulary.regex('evals.order_after')}"),
        ("national", r"(?<![\d-])(?:\d{6} ?- ?[1-8]\d{6}|\d{3}-\d\d-\d{4}|P\d{12})(?![\d-])"),
        ("card", r"(?<![\d-])(?:\d{4}(?:[ -]?\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{5})(?!\d)"),
        ("code", r"(?i)\b(?:cv[vc]2?|exp(?:iry|ires)?(?: date)?)\.?:? ?(?P<it>\d\d ?/ ?\d{2,4}|\d{3,4})\b"),
        ("phone", r"(?<![\d-])(?:0\d{4} \d{6}|0\d{1,3}[‐-―]\d{3,4}[‐-―]\d{4})(?!\d)"),
        ("phone", r"\+\d{1,3}(?:[ .-]?\(?\d\)?){7,12}"),
        ("phone", r"(?<![\d-])(?:0\d{1,3}[ .-]?\d{3,4}|(?:1[ .-])?\(?\d{3}\)?[ .-]?\d{3})[ .-]?\d{4}(?!\d)"),
        ("tracking", r"\b(?:1Z[0-9A-Z]{16}|[A-Z]{0,4}\d{9,}[A-Z]{0,2}|\d{4}-\d{4}-\d{4})\b"),
        *(
            (f"{kind} {language}", shape)
            for kind in ("address", "name")
            for language, shape in zip(
                vocabulary.by_language("evals.shapes"),
                vocabulary.alternatives(f"evals.shapes.{kind}"),
                strict=True,
            )
        ),
    )
]


class StandIns:
    def __init__(self) -> None:
        self._by_detail: dict[str, str] = {}
        self._spellings: dict[str, str] = {}  # as an expression
        self._counts: Counter[str] = Counter()
        self.private: list[str] = []  # the values of facts that take consent to remember

    def person(self, who: Principal) -> tuple[str, str]:
        """Their new name and e-mail address."""
        email = self._add("email", who.email)
        name = self._name(who.name)
        if len(who.id) >= 4:  # a shorter one can't be told from a size or a quantity
            self._add("", who.id, CUSTOMER)
        return name, email

    def order(self, order: Order) -> tuple[str, str]:
        """Its new number and address."""
        number = self._add("order", order.number.lstrip("#") or order.id)
        for alias in (order.id, *re.findall(r"\d{4,}$", order.number)):
            if len(alias) >= 4:
                self._add("", alias, number)
        for shipment in order.shipments:
            self._add("", shipment.tracking_number, f"EX{number}")  # as given.py makes it
            self._add("", shipment.tracking_url, f"https://example.com/EX{number}")
        self._add("email", order.email)
        self._name(order.customer_name)
        return f"#{number}", self.address(order.address)

    def address(self, address: str) -> str:
        new = self._add(f"address {language_by_letters(address)}", address)
        for part in re.split(r"[,\n]", address):
            if len(part.strip()) >= 5 or vocabulary.pattern("evals.address_part").fullmatch(part.strip()):
                self._add("", part, new)
        return new

    def learn(self, texts: Iterable[str]) -> None:
        """Call it with every text first: what one shows to be an order number is one in the others too."""
        for text in texts:
            for kind, shape in _SHAPES:
                for found in shape.finditer(text):
                    detail = found["it"] if "it" in shape.groupindex else found[0]
                    self._name(detail) if kind.startswith("name ") else self._add(kind, detail)
                text = shape.sub("\0", text)

    def replace(self, text: str) -> str:
        text = _SENTENCE.sub(lambda found: _LEFT_OUT if self._is_private(found[0]) else found[0], text)
        if not self._spellings:
            return text
        longest_first = sorted(self._spellings, key=len, reverse=True)
        either = "|".join(f"({self._spellings[key]})" for key in longest_first)
        return re.sub(
            either, lambda found: self._by_detail[longest_first[(found.lastindex or 1) - 1]], text, flags=re.I
        )

    def _stand_in(self, kind: str) -> str:
        return _STAND_INS[kind].format(self._counts[kind])

    def _is_private(self, sentence: str) -> bool:
        return is_sensitive(sentence) or any(has_the_words(sentence, value) for value in self.private)

    def _name(self, name: str) -> str:
        new = self._add(f"name {language_by_letters(name)}", name)
        given = name[1:] if vocabulary.pattern("evals.joined_name").fullmatch(name) else ""
        for part in (*name.split(), given):
            if len(part.strip(".")) >= 2:
                self._add("", part, new)
        return new

    def _add(self, kind: str, detail: str, stand_in: str = "") -> str:
        if not (letters := re.findall(r"[^\s().,+-]", detail)):
            return ""
        key = "".join(letters).casefold()
        if key not in self._by_detail:
            self._counts[kind] += 1
            self._by_detail[key] = stand_in or self._stand_in(kind)
            self._spellings[key] = _spelling(letters)
        return self._by_detail[key]


class Redaction(StandIns):
    """For a model that reads on staff's behalf: a detail becomes a mark, such as "[phone]", and no decoy."""

    def buyer(self, name: str, email: str, address: str) -> None:
        self.person(Principal("customer", "", name=name, email=email))
        self.address(address)

    def replace(self, text: str) -> str:
        text = super().replace(mask_numbers(text))
        for mark, shape in _LOOSE_SHAPES.items():
            text = shape.sub(mark, text)
        return text

    def _stand_in(self, kind: str) -> str:
        return f"[{kind.partition(' ')[0]}]"

    def _is_private(self, sentence: str) -> bool:
        return False  # "it set off my allergy" is what staff most need to hear


def _spelling(letters: list[str]) -> str:
    """Whole words only, though a Korean particle may follow. Short details must not match inside a price."""
    if len(letters) < 7:
        body = r"[\s-]?".join(map(re.escape, letters)) if not "".join(letters).isdigit() else "".join(letters)
    else:
        body = r"[\s().,+-]{0,3}".join(map(re.escape, letters))
    if letters[0].isdigit():
        money = vocabulary.regex("cells.currency_word")
        return rf"(?<![a-z\d$₩])(?<!\d[.,])(?:\+|\((?=\d+\)))?{body}(?![a-z\d]|{money}|[.,]\d)"
    start = "(?<![a-z0-9])" if letters[0].isascii() else ""
    return start + body + ("(?![a-z0-9])" if letters[-1].isascii() else "")
