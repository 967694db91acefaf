"""The JSON and SSE routes that the widget and other programs call."""

from .conversations import conversation_routes
from .health import health_routes
from .merchant import AsOf, Paths, merchant_routes, send_archive, send_file
from .photos import photo_routes
from .storefront import storefront_routes
from .visitors import visitor_routes
from .widget_sites import sites_with_widget
