"""An experiment: a random share of visitors get no widget, and the two groups' orders are compared."""

from .lift import GroupSums, Lift, lifts
from .outcomes import HoldoutHook, HoldoutReport
from .service import Holdouts
