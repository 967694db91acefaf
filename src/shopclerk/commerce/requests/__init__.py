"""What a customer may ask for after the sale, and tickets for a person."""

from .customer import CustomerRequests, order_viewer
from .eligibility import LINE_ACTIONS, RETURN_ACTIONS, SWAP_ACTIONS, Eligibility
from .privacy import RequestsHook
from .rows import may_have_any
from .service import RequestService
from .types import (
    LONGEST_MESSAGE,
    REQUEST_KINDS,
    CustomerRequest,
    RequestDetails,
    RequestedLine,
    RequestState,
    TicketStatus,
    Topic,
    request_amount,
)
