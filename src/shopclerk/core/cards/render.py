"""Turns cards and pages into HTML. Every value is escaped; only `markdown` makes markup from text."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from markupsafe import Markup, escape

from shopclerk.core.cards.card import Action, Actions, Button, Card
from shopclerk.core.cards.drawn import DrawnCard
from shopclerk.core.cards.text import CardText, markdown_parser
from shopclerk.core.languages.translation import Locale, Translator, translate
from shopclerk.core.money import Money
from shopclerk.core.text import is_link

if TYPE_CHECKING:
    from jinja2 import Environment, Template


class Renderer:
    def __init__(self, folders: Sequence[Path], zone: ZoneInfo, translator: Translator = translate) -> None:
        self.translate = translator
        self._folders = folders
        self._zone = zone
        self._environments: dict[Locale, Environment] = {}

    def card(self, card: Card, locale: Locale) -> str:
        return self.draw(card, locale).html

    def draw(self, card: Card, locale: Locale) -> DrawnCard:
        _ = partial(self.translate, locale)
        actions = card.offered_actions(_, locale)
        html = self.page(f"{card.kind}.html", locale, card=card, actions=actions).strip()
        return DrawnCard(card, html, actions, partial(self._text, card, locale, actions))

    def page(self, template: str, locale: Locale, /, **values: Any) -> str:
        return self._template(template, locale).render(values)

    def _text(self, card: Card, locale: Locale, actions: Actions | None) -> CardText | None:
        """From the card's `own_text`, or else its template's `as_text` macro. None if it has neither."""
        text = CardText()
        if (lines := card.own_text(partial(self.translate, locale), locale)) is not None:
            text.lines(*lines)
            return text
        module = self._template(f"{card.kind}.html", locale).make_module({"card": card, "actions": actions})
        if not (as_text := getattr(module, "as_text", None)):
            return None
        as_text(text)
        return text

    def _template(self, name: str, locale: Locale) -> "Template":
        if locale not in self._environments:
            self._environments[locale] = self._environment(locale)
        return self._environments[locale].get_template(name)

    def _environment(self, locale: Locale) -> "Environment":
        # Imported on first use: every command defines cards, and few draw one.
        from babel.dates import format_date, format_skeleton
        from jinja2 import Environment, FileSystemLoader, StrictUndefined

        from shopclerk.core.cards.template_cache import COMPILED

        def day(when: date) -> str:
            local = when.astimezone(self._zone).date() if isinstance(when, datetime) else when
            return format_date(local, "long" if locale in ("ko", "ja") else "medium", locale)

        environment = Environment(
            loader=FileSystemLoader(self._folders),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=COMPILED,
        )
        environment.globals.update(
            _=partial(self.translate, locale),
            ngettext=partial(self.translate.ngettext, locale),
            locale=locale,
            button=_button,
            runs=_runs,
        )
        environment.filters.update(
            money=partial(Money.format, locale=locale),
            day=day,
            weekday=partial(format_skeleton, "MMMEd", locale=locale),
            link=lambda url: url if is_link(url) else "",
            markdown=_markdown,
        )
        return environment


def _runs(button: Button) -> Markup:
    """The attributes that make a `<button>` or a `<form>` run a tool."""
    from jinja2.utils import htmlsafe_json_dumps

    args = htmlsafe_json_dumps(dict(button.args), sort_keys=True)
    return Markup(f"data-tool=\"{escape(button.tool)}\" data-args='{args}'")


def _button(action: Action, style: str = "", name: str = "") -> Markup:
    """`name` is what a screen reader says, where the label alone wouldn't tell two buttons apart."""
    rest = (f' aria-label="{escape(name)}"' if name else "") + ("" if action.enabled else " disabled")
    attributes = f'type="button" class="button {escape(style)}" {_runs(action)}{rest}'
    return Markup(f"<button {attributes}>{escape(action.label)}</button>")


@lru_cache(maxsize=256)
def _markdown(text: str) -> Markup:
    return Markup(markdown_parser().render(text))
