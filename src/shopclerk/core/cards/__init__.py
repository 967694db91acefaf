"""Pieces of UI. The model names handles; the server fills in every fact."""

from .card import (
    Action,
    Actions,
    Button,
    Card,
    FormField,
    Gettext,
    call_key,
    card_classes,
    labelled_actions,
    restore_card,
    to_json,
)
from .drawn import DrawnCard
from .markup import button_of
from .render import Renderer
from .text import Link, markdown_parser, table_lines
