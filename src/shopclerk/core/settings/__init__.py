"""`shop.toml`: its sections, grouped by the part that they configure."""

from .agents import WidgetSettings, WorkspaceSettings
from .commerce import REQUEST_ACTIONS, STATUS_MEANINGS, CartSettings, RequestAction, StatusMeaning
from .connectors import FreshSettings, ImportAnswers, KnownSheet, PlatformSettings, RememberedAnswers
from .models import (
    BASIC_MODE,
    LARGEST_SPENDING_CAP,
    OPENAI_COMPATIBLE,
    RuntimeSettings,
    SpendingSettings,
    TokenPrice,
    is_http_url,
    parse_model_choice,
)
from .notify import WEEKDAYS, EmailSettings, NotifySettings, Weekday, is_email, time_of_day
from .saving import save_settings
from .section import Origin
from .server import PerMinuteLimits, ServerSettings
from .shipping import ShippingMethod, ShippingRegion, ShippingSettings
from .shop import SETTINGS_FILE, Settings
