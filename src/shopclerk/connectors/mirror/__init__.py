"""Keeps the shop's database in step with a platform, and sends approved changes to it."""

from .back_office import PlatformChanges
from .calls import PlatformCalls
from .codes import PlatformCodes
from .mirror import Mirror, MirroredOffers
from .new_products import PlatformProducts
from .orders import LiveOrders
from .sync import Sync
