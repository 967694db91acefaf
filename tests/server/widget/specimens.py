"""Every kind of card in each state that looks different, for the markup tests and the screenshots."""

from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

from shopclerk.agents.shopping import cards
from shopclerk.catalog.types import Review
from shopclerk.commerce.carts import CartTotals
from shopclerk.commerce.discounts import CartDiscount
from shopclerk.commerce.orders.types import Shipment
from shopclerk.commerce.shipping import Delivery, DeliveryOption
from shopclerk.core.cards.card import Button
from shopclerk.core.cards.render import Renderer
from shopclerk.core.money import Money

RENDERER = Renderer([Path(cards.__file__).parent / "templates"], ZoneInfo("UTC"))
BUTTON = Button("browse", {})
PLACED = datetime(2026, 3, 2, 10, tzinfo=UTC)
RETURNS = """Send anything back **within 30 days** of delivery.

- It must be unused, with its tags on.
- Gas canisters can't be returned.

| Reason | Return shipping |
|---|---|
| Faulty | We pay |
| Changed your mind | You pay |"""
RETURNS_KO = """배송받은 날부터 **30일** 안에 반품할 수 있습니다.

- 사용하지 않았고 태그가 붙어 있어야 합니다.
- 가스 용기는 반품할 수 없습니다.

| 사유 | 반품 배송비 |
|---|---|
| 상품 불량 | 쇼핑몰 부담 |
| 단순 변심 | 고객 부담 |"""


class Specimens:
    """`pictures` are the addresses of a jacket, a tent and a stove."""

    def __init__(self, locale="en", pictures=("", "", "")):
        self.locale = locale
        say, money = self.say, self.money
        self.notice = say("Fuel ships by ground only.", "연료는 육상 운송으로만 배송됩니다.")
        self.missing = say(
            "Ask us before you rely on a missing detail.", "없는 정보는 구매 전에 문의해 주세요."
        )
        sizes = (
            self.choice("S", 129),
            self.choice("M", 129, "sold_out"),
            self.choice("L", 129),
            self.choice("XL", 139, "backorder"),
        )
        self.jacket = self.offer(
            say("Ridgeline Waterproof Shell Jacket", "능선 방수 하드셸 재킷"),
            sizes,
            image=pictures[0],
            was=money(159),
            price_varies=True,
            option_names=say("Size", "사이즈"),
            chosen="",
        )
        self.tent = self.offer(
            say("Hollow 2 Tent", "할로우 2인용 텐트"), (self.choice("", 1249),), image=pictures[1]
        )
        self.stove = self.offer(
            say("Ember Pocket Stove", "엠버 포켓 버너"),
            (self.choice("", 42, "unknown"),),
            image=pictures[2],
            notices=(self.notice,),
            rating=None,
        )
        self.unpriced = self.offer(say("Trail Map", "등산 지도"), (self.choice("", None, "not_for_sale"),))

    def say(self, english, korean):
        return korean if self.locale == "ko" else english

    def money(self, dollars):
        return Money.of(dollars * 1000, "KRW") if self.locale == "ko" else Money.of(dollars, "USD")

    def choice(self, label, dollars, availability="in_stock"):
        return cards.VariantChoice(
            id=f"v_{label.lower():x<5}",
            label=label,
            price=self.money(dollars) if dollars else None,
            availability=availability,
            can_buy=availability not in ("sold_out", "not_for_sale"),
        )

    def offer(self, title, choices, **changes):
        usual = cards.ProductOffer(
            id="p_aaaaa",
            title=title,
            brand=self.say("Northfold", "노스폴드"),
            category="",
            image="",
            url="/products/specimen",
            price=choices[0].price,
            price_varies=False,
            was=None,
            availability=choices[0].availability,
            rating=Decimal("4.6"),
            rating_count=1280,
            option_names="",
            choices=choices,
            chosen=choices[0].id,
            notices=(),
        )
        return replace(usual, **changes)

    def all(self):
        """By name, the cards of one answer."""
        shopping = self.finding() | self.deciding() | self.planning() | self.carts() | self.checkouts()
        return shopping | self.care() | self.forms() | self.requests()

    def finding(self):
        reason = self.say("Fully taped, and light enough for a day pack.", "심실링 처리되어 있고 가볍습니다.")
        sorts = dict.fromkeys(("relevance", "price_low", "price_high"), BUTTON)
        results = cards.ResultsCard(
            first=1, last=4, total=23, exact=True, corrected="", sort="relevance", sorts=sorts, more=BUTTON
        )
        row = [
            cards.ProductCard(offer=offer) for offer in (self.jacket, self.tent, self.stove, self.unpriced)
        ]
        names = self.say("Jackets,Tents,Sleeping bags,Stoves,Packs", "재킷,텐트,침낭,버너,배낭").split(",")
        policies = self.say("Returns,Shipping", "반품 안내,배송 안내").split(",")
        return {
            "results": [*row, results],
            "results-closest": [*row[:1:-1], replace(results, exact=False, corrected=names[3], last=2)],
            "results-widened": [
                row[0],
                replace(row[1], near_miss=True, reason=self.say("Outside your price range", "가격대 밖")),
                replace(results, last=1, total=1, more=None, near_misses=1),
            ],
            "results-unsorted": [*row[:2], replace(results, sort="newest", unsorted=True, is_cut=True)],
            "pictures": [cards.PicturesCard(images=tuple(card.offer.image for card in row[:3]))],
            "related": [cards.HeadingCard(text=self.say("Often bought with it", "함께 산 상품")), *row[1:3]],
            "results-none": [replace(results, first=0, last=0, total=0, more=None)],
            "product": [cards.ProductCard(offer=self.jacket, reason=reason)],
            "menu": [
                cards.MenuCard(
                    categories=dict.fromkeys(names, BUTTON), policies=dict.fromkeys(policies, BUTTON)
                )
            ],
            "menu-help": [cards.MenuCard(offers_help=True)],
        }

    def deciding(self):
        say = self.say
        weight, material = say("Weight", "무게"), say("Material", "소재")
        many = tuple(self.choice(str(size), 129) for size in range(30, 99))
        detail = cards.DetailCard(
            offer=self.jacket,
            description=say(
                "A three-layer shell for long, wet days.", "비 오는 날의 긴 산행을 위한 3레이어 재킷입니다."
            ),
            specs={weight: "310 g", material: None},
            reviews=(
                Review(rating=4, text=say("Kept me dry.", "비가 새지 않아요."), written_on=date(2026, 2, 1)),
            ),
            missing_notice=self.missing,
        )
        guide = cards.HelpPage(id="d_xxxxx", title=say("Jacket sizes", "재킷 사이즈"), is_size_guide=True)
        helped = replace(self.jacket, pages=(guide,), has_alerts=True)
        until = datetime(2026, 9, 1, tzinfo=UTC)
        alerts = tuple(
            cards.StockAlertRow(id=id, title=self.tent.title, label=label, verified=bool(label), until=until)
            for id, label in (("v_aaaaa", "2P"), ("p_aaaaa", ""))
        )
        comparison = cards.ComparisonCard(
            offers=(self.jacket, self.tent, self.stove),
            rows={
                weight: ("310 g", "1.4 kg", "85 g"),
                material: (None, say("Ripstop nylon", "립스톱 나일론"), None),
            },
            missing_notice=self.missing,
        )
        return {
            "detail": [detail],
            "picker": [cards.PickerCard(offer=self.jacket, quantity=2)],
            "picker-many": [cards.PickerCard(offer=replace(self.jacket, choices=many), quantity=1)],
            "picker-extras": [cards.PickerCard(offer=helped, quantity=1)],
            "stock-alert": [cards.StockAlertCard(offer=helped, asks_address=True, rows=alerts)],
            "stock-alerts": [cards.StockAlertCard(offer=None, asks_address=False, rows=())],
            "comparison": [comparison],
        }

    def planning(self):
        say, money = self.say, self.money
        shelter = cards.PlanStep(
            title=say("Shelter", "잠자리"),
            note=say("Room for two, and quick to pitch.", "두 명이 쓰기 좋고 설치가 빠릅니다."),
            items=(cards.PlanItem(offer=self.tent, quantity=1, total=money(1249)),),
        )
        trail = cards.PlanStep(
            title=say("On the trail", "산행"),
            note="",
            items=(
                cards.PlanItem(offer=self.jacket, quantity=2, total=money(258)),
                cards.PlanItem(offer=self.unpriced, quantity=1, total=None),
            ),
        )
        plan = cards.PlanCard(
            title=say("A first weekend outdoors", "첫 주말 캠핑 준비"),
            steps=(shelter,),
            total=money(1249),
            total_varies=False,
            budget=money(1400),
            left=money(151),
            add_all=BUTTON,
        )
        over = replace(
            plan, steps=(shelter, trail), total=money(1507), total_varies=True, left=money(-107), add_all=None
        )
        return {"plan": [plan], "plan-over": [over]}

    def row(self, offer, label, quantity):
        return cards.CartRow(
            id=offer.choices[0].id,
            title=offer.title,
            label=label,
            image=offer.image,
            url=offer.url,
            quantity=quantity,
            price=offer.price,
            total=offer.price and offer.price * quantity,
            availability=offer.availability,
            can_add_more=bool(offer.price),
        )

    def carts(self):
        rows = (self.row(self.jacket, "S", 2), self.row(self.stove, "", 1), self.row(self.unpriced, "", 1))
        added = cards.ReceiptRow(
            title=self.jacket.title,
            label="S",
            image=self.jacket.image,
            before=0,
            after=1,
            price=self.money(129),
        )
        totals = CartTotals(
            subtotal=self.money(300), shipping=self.money(7), method="Post", to_free_shipping=self.money(44)
        )
        code = CartDiscount(code="SPRING10", state="applied", amount=self.money(30), partly=True)
        coded = replace(totals, discount=code)
        receipt = cards.ReceiptCard(rows=(added,), count=1, total=self.money(129), undo=BUTTON)
        swap = (replace(added, label="L", before=1, after=0), replace(added, before=1, after=2))
        post = DeliveryOption(
            method="Post",
            fee=self.money(7),
            free_from=self.money(75),
            earliest=date(2030, 12, 11),
            latest=date(2030, 12, 16),
        )
        options = (post, DeliveryOption(method="Courier", fee=self.money(0)))
        delivery = Delivery(options=options, region="Jeju", fees={"Jeju": self.money(3)}, order_before=None)
        return {
            "delivery": [cards.DeliveryCard(delivery=delivery, needed_by=post.earliest, regions=("Jeju",))],
            "cart": [cards.CartCard(rows=rows, count=4, total=self.money(300), totals=totals)],
            "cart-with-code": [cards.CartCard(rows=rows, count=4, total=self.money(300), totals=coded)],
            "cart-empty": [cards.CartCard(rows=(), count=0, total=self.money(0), totals=totals)],
            "receipt": [receipt],
            "receipt-waiting": [replace(receipt, rows=swap, undo=None, confirm=BUTTON)],
        }

    def checkouts(self):
        money = self.money
        repriced = cards.CheckoutChange(
            what="repriced",
            title=self.jacket.title,
            label="S",
            old_price=money(119),
            new_price=money(129),
            quantity=2,
        )
        reduced = replace(repriced, what="reduced", title=self.stove.title, label="", quantity=1)
        changes = (
            repriced,
            replace(reduced, old_price=money(42), new_price=money(42)),
            replace(reduced, what="removed", title=self.tent.title, new_price=None, quantity=0),
        )
        rows = (self.row(self.jacket, "S", 2), self.row(self.stove, "", 1))
        checkout = cards.CheckoutCard(
            totals=CartTotals(subtotal=self.money(300)),
            rows=rows,
            total=money(300),
            changes=changes,
            notices=(self.notice,),
            url="/pay",
        )
        return {
            "checkout": [checkout],
            "checkout-by-page": [replace(checkout, changes=(), notices=(), url="")],
        }

    def care(self):
        say, money, jacket = self.say, self.money, self.jacket
        row = cards.OrderRow(
            id="v_aaaaa", title=jacket.title, label="S", image=jacket.image, quantity=1, paid=money(119)
        )
        shipment = Shipment(
            carrier=say("Parcel Post", "한빛택배"),
            tracking_number="4410 2291 07",
            tracking_url="/track",
            expected_on=date(2026, 3, 6),
        )
        order = cards.OrderCard(
            id="o_aaaaa",
            number="#1042",
            placed_at=PLACED,
            status="shipped",
            rows=(row, replace(row, id="", title=self.stove.title, label="", image="", paid=money(42))),
            discount=money(10),
            shipping=money(6),
            tax=money(12),
            total=money(169),
            refunded=money(0),
            shipments=(shipment,),
        )
        others = (
            replace(order, status=status, rows=(row,)) for status in ("processing", "delivered", "cancelled")
        )
        policy = cards.PolicyCard(
            title=say("Returns", "반품 안내"),
            heading=say("Sending it back", "반품 방법"),
            markdown=say(RETURNS, RETURNS_KO),
        )
        return {
            "order": [order],
            "order-obstacles": [
                replace(
                    order,
                    rows=(replace(row, marks=(say("Final sale: no returns", "반품·교환 불가 상품"),)),),
                    obstacles=(say("This order has already shipped.", "이미 출고된 주문입니다."),),
                )
            ],
            "order-actions": [
                replace(
                    order,
                    status="processing",
                    shipments=(),
                    actions=("cancel", "address", "options"),
                    under_way=("address",),
                )
            ],
            "orders": [cards.OrdersCard(orders=(order, *others), total=9, more=BUTTON)],
            "orders-none": [cards.OrdersCard(orders=(), total=0, more=None)],
            "sign-in": [cards.SignInCard(url="/account")],
            "policy": [policy],
        }

    def forms(self):
        jacket = self.jacket
        sizes = tuple(
            cards.Replacement(id=f"v_{size}", label=size, difference=self.money(more))
            for size, more in (("L", 0), ("XL", 10))
        )
        one = cards.FormRow(
            position=0, title=jacket.title, label="S", image=jacket.image, most=1, replacements=sizes
        )
        two = replace(one, position=1, title=self.stove.title, label="", image="", most=2)
        form = cards.RequestFormCard(topic="exchange", order="o_aaaaa", number="#1042")
        reasons = (self.say("No longer needed", "단순 변심"), self.say("Ordered by mistake", "주문 실수"))
        plain = (replace(one, replacements=()), replace(two, replacements=()))
        return {
            "form-exchange": [replace(form, rows=(one, two), last_day=date(2026, 4, 5))],
            "form-return": [replace(form, topic="return", rows=plain, last_day=date(2026, 4, 5))],
            "form-address": [replace(form, topic="address", address=self.say("1 Old Road", "옛길 1"))],
            "form-cancel": [replace(form, topic="cancel", reasons=reasons)],
            "form-ticket": [cards.RequestFormCard(topic="ticket")],
        }

    def requests(self):
        say = self.say
        cancel = cards.RequestCard(
            id="r_aaaaa",
            topic="cancel",
            state="draft",
            order="o_aaaaa",
            number="#1042",
            amount=self.money(169),
        )
        row = cards.RequestRow(title=self.jacket.title, label="S", replacement="XL", quantity=1)
        swap = replace(
            cancel, topic="exchange", rows=(row,), amount=self.money(10), text=say("Too small", "작아요")
        )
        moved = replace(cancel, topic="address", amount=None, shop_decides=True)
        moved = replace(
            moved, address=say("1 Sample Lane, Exampleton 00000", "예시시 견본로 1, 101호 (00000)")
        )
        text = say("A tent pole arrived bent.", "텐트 폴대가 휘어서 왔어요.")
        ticket = replace(cancel, topic="ticket", order="", number="", amount=None, text=text)
        answer = say(
            "Sorry about that. A new pole goes out today.", "죄송합니다. 오늘 새 폴대를 보내 드리겠습니다."
        )
        said = (cards.TicketMessageRow(by_staff=True, text=answer, at=PLACED),)
        back = replace(swap, topic="return", rows=(replace(row, replacement=""),), amount=self.money(119))
        return {
            "request-cancel": [replace(cancel, rows=back.rows)],
            "request-cancelled": [replace(cancel, state="done", ticket=12)],
            "request-requested": [replace(cancel, state="requested", ticket=12)],
            "request-exchange": [swap],
            "request-return-started": [replace(back, state="done", ticket=13)],
            "request-address": [moved],
            "request-waiting": [replace(moved, state="waiting")],
            "request-stale": [replace(swap, state="stale")],
            "ticket-guest": [replace(ticket, asks_contact=True)],
            "ticket-answered": [replace(ticket, state="requested", ticket=14, messages=said)],
        }
