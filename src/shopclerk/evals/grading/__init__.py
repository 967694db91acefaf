"""Grades what the user saw and the shop's end state against what a case expects."""

from .graders import grade_output, language_of
from .judging import judge_meaning, judge_tone
from .state import ShopState, grade_state
from .user_view import UserView, card_text, find_button, products_on
