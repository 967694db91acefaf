"""What a browser calls during a holdout, once its visitor has consented. Their id is the bearer token."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from shopclerk.commerce.orders import visitor_id
from shopclerk.server.http import BearerToken
from shopclerk.shop import Shop

OrderName = Annotated[
    str, Field(pattern=r"^[^\x00-\x1f]{1,100}$", coerce_numbers_to_str=True, description="An id or a number")
]
OrderEmail = Annotated[
    str, Field(max_length=320, description="The order's. Without it, a number is no proof")
]


class PlacedOrder(BaseModel):
    order: OrderName
    email: OrderEmail = ""


def visitor_routes(shop: Shop) -> APIRouter:
    routes = APIRouter(prefix="/api/visitors")

    @routes.post("")
    async def join_holdout() -> dict[str, str]:
        return {"id": await shop.holdouts.join()}

    @routes.post("/orders", status_code=204)
    async def report_order(token: BearerToken, body: PlacedOrder) -> None:
        """It answers alike whether or not there is such an order."""
        await shop.holdouts.claim(visitor_id(token), body.order, body.email)

    @routes.delete("", status_code=204)
    async def leave_holdout(token: BearerToken) -> None:
        await shop.holdouts.leave(visitor_id(token))

    return routes
