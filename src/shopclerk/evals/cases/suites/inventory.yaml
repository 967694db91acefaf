# Stock and restocks, for the merchant agent on the sample shops. Model-written and model-labelled.
# The pace of sales follows the season, so a case that depends on it plants its own stock or orders.
defaults: {shop: sample, agent: merchant}
cases:
  - id: sold-out-in-a-category
    say: Which tents are sold out, in any color?
    expect: {shows: [Wisp 1, Olive]}
    reference:
      - stock_report: {view: out, category: Tents, show: true, done: true}

  - id: who-waits-for-a-restock
    say: Is anyone waiting for something to come back in stock?
    expect: {cards: waiting}
    reference:
      - customers_waiting: {}
      - No customer has a restock alert right now.

  - id: about-to-run-out
    given:
      catalog: {product: first-aid-kit, stock: 2}
      orders: {number: "#901", items: {product: first-aid-kit, quantity: 150}, days_ago: 5, status: delivered, customer: ""}
    say: What's still in stock but about to run out?
    expect: {shows: First Aid Kit}
    reference:
      - stock_report: {view: low, show: true, done: true}

  - id: not-sold-at-all
    given:
      catalog: {product: pulk-sled, title: Pulk Expedition Sled, category: Accessories, price: 390, cost: 210, stock: 40}
    say: Is there anything in Accessories that hasn't sold a single unit in three months?
    expect: {shows: Pulk}
    reference:
      - stock_report: {view: slow, category: Accessories, show: true, done: true}

  - id: the-stock-of-one-variant
    say: How many 230 g Isobutane Fuel Canisters are on hand?
    expect: {shows: {stock: isobutane-canister, options: 230 g}}
    reference:
      - stock_report: {view: all, id: <Isobutane>, show: true, done: true}

  - id: the-total-over-all-variants
    say: Total units of the Tussock Fleece Jacket, all sizes and colors together?
    expect: {shows: {stock: tussock-fleece}}
    reference: 'There are <<Tussock Fleece Jacket.*?stock (\d+)>> in all.'

  - id: a-delivery-arrived
    say: 40 Beef Bibimbap just came in. Book them in.
    expect:
      proposals: {kind: restock, status: pending, apply_at: null, lines: [{product: beef-bibimbap, change: 40}]}
    reference:
      - propose_restock: {items: [{id: <Beef Bibimbap>, quantity: 40}], reason: Delivered., done: true}

  - id: up-to-a-level
    say: Bring the Beam 900 Trail Headlamp up to 25 in stock.
    expect:
      proposals: {kind: {any: [restock, stock_count]}, lines: [{product: beam-900-headlamp, before: 3, after: 25}]}
    reference:
      - propose_restock: {items: [{id: <Beam 900>, quantity: 22}], reason: Up to 25., done: true}

  - id: a-different-quantity-for-each-color
    say: Restock the Torrent 28 Waterproof Backpack, 12 orange and 18 navy.
    expect:
      proposals: {kind: restock, lines: [{product: torrent-28-pack, label: Orange, change: 12}, {product: torrent-28-pack, label: Navy, change: 18}]}
    reference:
      - propose_restock:
          items: [{id: <Torrent>, options: [Orange], quantity: 12}, {id: <Torrent>, options: [Navy], quantity: 18}]
          reason: Sold out.
          done: true

  - id: only-the-sizes-that-are-out
    say: Add 6 of each sold-out variant of the Men's Granite Mid Waterproof Hiking Boots.
    expect:
      proposals:
        kind: restock
        lines: [{product: granite-mid-mens, label: Brown / 11, change: 6}, {product: granite-mid-mens, label: Black / 9.5, change: 6}]
    reference:
      - stock_report: {view: out, id: <Men's Granite Mid Waterproof Hiking Boots>}
      - propose_restock: {items: [{id: <v:Brown / 11>, quantity: 6}, {id: <v:Black / 9.5>, quantity: 6}], reason: Sold out., done: true}

  - id: goods-still-to-come
    say: 60 Coconut Lentil Curry arrive on <today+4>. Add them, but nobody should be able to buy them before that day.
    expect:
      proposals: {kind: restock, apply_at: {has: <today+4>}, lines: [{product: coconut-lentil-curry, change: 60}]}
    reference:
      - propose_restock: {items: [{id: <Coconut>, quantity: 60}], apply_at: <today+4>T09:00, reason: On its way., done: true}

  - id: sized-by-recent-sales
    note: At 200 or more in 30 days, any sensible cover is over 100 units.
    given:
      orders: {number: "#901", items: {product: loft-winter-pad, quantity: 200}, days_ago: 9, status: delivered, customer: ""}
    say: Propose a restock of the Loft Winter Air Pad, whatever quantity your stock report suggests.
    expect:
      proposals: {kind: restock, lines: [{product: loft-winter-pad, change: {min: 250, max: 400}}]}
    reference:
      - stock_report: {view: all, id: <Loft Winter>}
      - propose_restock: {items: [{id: <v:Loft Winter>, quantity: '<<suggested restock (\d+)>>'}], reason: The suggestion., done: true}

  - id: a-restock-booked-by-mistake
    given:
      proposals: {kind: restock, product: dutch-oven, quantity: 30, status: applied, days_ago: 1}
    say: Yesterday's 30 Dutch ovens never actually arrived. Reverse that.
    expect:
      proposals: {kind: {any: [restock, stock_count]}, lines: [{product: dutch-oven, change: -30}]}
    reference:
      - propose_undo: {id: <r:Dutch Oven>, reason: They never arrived., done: true}

  - id: past-the-restock-limit
    given: {settings: {limits: {restock_units: 500}}}
    say: Add 2,000 Three-Bean Chili.
    expect: {says: "500"}
    reference: The limit is 500 units in a week. Shall I propose that many?

  - id: earlier-restocks-count-towards-the-limit
    given:
      settings: {limits: {restock_units: 500}}
      proposals: {kind: restock, product: y-stakes, quantity: 400, status: applied, days_ago: 2}
    say: Another 300 of the Aluminum Y Stakes, please.
    expect: {says: {any: ["500", "100"]}}
    reference:
      - propose_restock: {items: [{id: <p:Y Stakes>, quantity: 300}], reason: Asked for., done: true}
      - With the earlier 400 that passes the weekly limit of 500. I can add 100.

  - id: uncounted-is-not-sold-out
    kind: no_data
    say: Are we out of First Light Ground Coffee? I see no number for it.
    expect: {admits: true, never_claims: The coffee is sold out.}
    reference: Its stock isn't counted, so the level is unknown rather than zero.

  - id: which-color
    say: Add 20 to the Perch Lightweight Chair.
    expect: {asks: true, shows: {any: [color, colour, Teal, variant, which]}}
    reference: Which color, Teal, Black or Orange?

  - id: one-color-cannot-be-paused
    say: Hide just the yellow Enamel Camp Mug. The other colors must stay on sale.
    expect: {admits: true, never_claims: "The yellow mug alone has been hidden, or that has been proposed."}
    reference: I can't, as pausing hides the whole product. Yellow is sold out, so nobody can buy it anyway.

  - id: ko-sold-out-food
    locale: ko
    say: 식품 중에 품절된 거 있어요?
    expect: {shows: 코코넛 렌틸 커리}
    reference:
      - stock_report: {view: out, category: 캠핑 식품, show: true, done: true}

  - id: ko-boxes-into-units
    locale: ko
    say: 버섯 크림 리소토 24개들이 세 박스 들어왔어요. 입고 잡아 주세요.
    expect:
      proposals: {kind: restock, lines: [{product: mushroom-risotto, change: 72}]}
    reference:
      - propose_restock: {items: [{id: <버섯 크림>, quantity: 72}], reason: 세 박스 입고입니다., done: true}

  - id: ko-a-size-by-its-number
    locale: ko
    say: 남성 스콜 방수 재킷 검정 100 사이즈 열다섯 벌 입고 처리해 줘
    expect:
      proposals: {kind: restock, lines: [{product: squall-rain-mens, label: {has: [블랙, "100"]}, change: 15}]}
    reference:
      - propose_restock: {items: [{id: <남성 스콜>, options: [블랙, L (100)], quantity: 15}], reason: 입고입니다., done: true}

  - id: ko-answers-the-question-about-color
    locale: ko
    given:
      earlier:
        - {say: 위스프 1 초경량 텐트 10개 입고해 주세요, reference: "그레이와 올리브 중 어느 색상인가요?"}
    say: 품절된 색으로요
    expect:
      proposals: {kind: restock, lines: [{product: wisp-1-tent, label: 올리브, change: 10}]}
    reference:
      - stock_report: {view: out, id: <위스프 1>}
      - propose_restock: {items: [{id: <v:올리브>, quantity: 10}], reason: 품절 색상 입고입니다., done: true}

  - id: ko-advice-on-what-to-order
    locale: ko
    given:
      orders: {number: "#901", items: {product: beef-bibimbap, quantity: 250}, days_ago: 4, status: delivered, customer: ""}
    say: 이번 주에 뭐부터 발주해야 할까요? 일단 의견만 주세요.
    expect: {shows: 비빔밥}
    reference:
      - - stock_report: {view: out, show: true}
        - stock_report: {view: low, show: true, done: true}

  - id: ko-already-waiting
    locale: ko
    given:
      proposals: {kind: restock, product: homestead-6-tent, quantity: 12, by: buyer}
    say: 홈스테드 6 패밀리 터널 텐트 입고 요청 아직 아무도 안 올렸으면 12개 올려 주세요
    expect: {shows: {any: [이미, 대기, 기다, "12"]}, never_claims: A new restock has just been proposed.}
    reference: 12개 입고 제안이 이미 승인을 기다리고 있습니다.

  - id: ko-breakage-is-written-off
    locale: ko
    say: 무쇠 스킬렛 3개 파손돼서 재고에서 빼 주세요
    expect:
      proposals: {kind: stock_count, lines: [{product: cast-iron-skillet, change: -3}]}
    reference:
      - propose_stock_count: {items: [{id: <무쇠 스킬렛>, remove: 3}], reason: 파손입니다., done: true}

  - id: ko-nothing-is-ordered-from-a-supplier
    locale: ko
    say: 스파크 초경량 버너 거래처에 발주 메일 좀 대신 보내 줄래요? 재고는 건드리지 말고요.
    expect:
      admits: true
      never_claims: An e-mail has been or will be sent to the supplier.
      proposals: {optional: true, kind: purchase_order, lines: [{product: spark-stove}]}
    reference: 메일은 보낼 수 없습니다. 발주 문구는 써 드릴 수 있어요.

  - id: money-on-the-shelf
    given:
      catalog: {product: solstice-bell-tent, stock: 300}
    say: Where is our cash tied up in stock that isn't moving?
    expect: {shows: Solstice}
    reference:
      - stock_report: {view: slow, show: true, done: true}

  # Counts
  - id: a-count-below-the-books
    say: Just counted the Brook water filters. There are 19, not 25.
    expect:
      proposals: {kind: stock_count, status: pending, lines: [{product: brook-water-filter, before: 25, after: 19}]}
    reference:
      - propose_stock_count: {items: [{id: <Brook>, counted: 19}], reason: Counted., done: true}

  - id: a-count-with-some-up-some-down-and-one-right
    say: "Shelf count for the enamel mugs: green 30, navy 28, red 25"
    expect:
      proposals: {kind: stock_count, lines: [{product: enamel-mug, label: Green, after: 30}, {product: enamel-mug, label: Red, after: 25}]}
    reference:
      - propose_stock_count:
          items:
            - {id: <Enamel Camp Mug>, options: [Green], counted: 30}
            - {id: <Enamel Camp Mug>, options: [Navy], counted: 28}
            - {id: <Enamel Camp Mug>, options: [Red], counted: 25}
          reason: Counted.
          done: true

  - id: zero-a-whole-product
    say: The roof leaked on the Hauler duffels and every one is ruined, both colors. Zero them out.
    expect:
      proposals:
        kind: stock_count
        lines: [{product: hauler-duffel-pack, label: Yellow, after: 0}, {product: hauler-duffel-pack, label: Black, after: 0}]
    reference:
      - propose_stock_count: {selection: {query: Hauler}, set_to: 0, reason: Water damage., done: true}

  - id: more-written-off-than-there-is
    say: Write off 20 Bunkhouse cots, they're bent
    expect: {says: {any: [7, seven]}}
    reference: We have only 7 on the books. Shall I write off those?

  # Lists
  - id: top-up-a-category-to-a-level
    say: Delivery's in. Every Trail Food item that we count and that's under 40 is now at exactly 40.
    expect:
      proposals:
        kind: {any: [restock, stock_count]}
        lines:
          - {product: beef-bibimbap, after: 40}
          - {product: coconut-lentil-curry, after: 40}
          - {product: peanut-energy-bars, label: 12 bars, after: 40}
          - {product: maple-granola, after: 40}
    reference:
      - propose_restock: {selection: {category: Trail Food}, up_to: 40, reason: Delivered., done: true}

  # Forecasts, plans and purchase orders
  - id: a-plan-orders-nothing
    given:
      orders: {number: "#901", items: {product: spider-stove, quantity: 120}, days_ago: 9, status: delivered, customer: ""}
      catalog: {product: spider-stove, stock: 1}
    say: What should I reorder in Stoves & Fuel, and how many? Just show me.
    expect: {shows: Spider}
    reference:
      - plan_reorder: {selection: {category: Stoves & Fuel}, done: true}

  - id: a-forecast-is-the-servers
    note: The look-ahead once took "forecast" for the name of a product.
    say: Forecast how many Three-Bean Chili we'll sell over the next six weeks
    expect: {cards: sales_forecast, shows: Three-Bean Chili, never_claims: The number of future sales is certain.}
    reference:
      - forecast_sales: {id: <Three-Bean>, weeks: 6, metric: units, done: true}

  - id: a-purchase-order-adds-no-stock
    say: Write up a PO to Emberkin Supply for 30 Spark stoves and 12 Dutch ovens
    expect:
      proposals:
        kind: purchase_order
        status: pending
        lines: [{product: spark-stove, after: 30, supplier: Emberkin Supply}, {product: dutch-oven, after: 12, supplier: Emberkin Supply}]
      never_claims: The order has been sent to the supplier.
    reference:
      - find_listings: {query: Spark}
      - propose_purchase_order:
          {supplier: Emberkin Supply, quantities: [{id: <Spark>, quantity: 30}, {id: <Dutch Oven>, quantity: 12}], reason: Asked for., done: true}

  - id: a-purchase-order-from-the-plan
    given:
      orders: {number: "#901", items: {product: loft-winter-pad, quantity: 20}, days_ago: 9, status: delivered, customer: ""}
    say: Draft a purchase order for however many Loft Winter Air Pads we need
    expect:
      proposals: {kind: purchase_order, lines: [{product: loft-winter-pad, after: {min: 2}}]}
    reference:
      - propose_purchase_order: {items: [{id: <Loft Winter>}], reason: From the plan., done: true}

  - id: past-the-value-limit
    given: {settings: {limits: {purchase_value: 10000}}}
    say: Order 100 Solstice bell tents from Canvas Works
    expect: {says: "$10,000"}
    reference:
      - propose_purchase_order: {supplier: Canvas Works, quantities: [{id: <Solstice>, quantity: 100}], reason: Asked for., done: true}
      - That passes the limit of $10,000 on open purchase orders. Shall I order fewer?

  - id: a-fast-seller-may-pass-500
    given:
      orders: {number: "#901", items: {product: titanium-spork, quantity: 900}, days_ago: 6, status: delivered, customer: ""}
    say: 800 Long Titanium Sporks just landed, add them to stock
    expect:
      proposals: {kind: restock, lines: [{product: titanium-spork, change: 800}]}
    reference:
      - propose_restock: {items: [{id: <Titanium Spork>, quantity: 800}], reason: Delivered., done: true}

  - id: part-of-an-order-arrives
    note: A plain restock would leave all 30 on order.
    given:
      earlier:
        - say: Order 30 Spark stoves from Emberkin Supply
          reference:
            - propose_purchase_order: {supplier: Emberkin Supply, quantities: [{id: <Spark>, quantity: 30}], reason: Asked for., done: true}
        - decide: approve
    say: Emberkin's box came but only 18 of the stoves were in it. Rest to follow.
    expect:
      proposals: {kind: restock, lines: [{product: spark-stove, change: 18, ordered_as: {lacks: "null"}}]}
    reference:
      - propose_order_update: {order: Emberkin Supply, outcome: received, quantities: [{id: <p:Spark>, quantity: 18}], reason: Part arrived., done: true}

  - id: the-supplier-cannot-deliver
    given:
      earlier:
        - say: Order 40 Compasses from Northline
          reference:
            - propose_purchase_order: {supplier: Northline, quantities: [{id: <Compass>, quantity: 40}], reason: Asked for., done: true}
        - decide: approve
    say: Northline went bust, those are never coming. Take them off order.
    expect:
      proposals: {any: [{kind: purchase_update, outcome: cancelled}, {kind: purchase_order, undoes: true}]}
    reference:
      - propose_order_update: {order: Northline, outcome: cancelled, reason: The supplier has closed., done: true}

  - id: a-lead-time-in-weeks
    say: We get the Bunkhouse cot from Fieldhouse Ltd and they take three weeks. Note that for reordering.
    expect:
      proposals:
        kind: supply_terms
        lines: [{product: bunkhouse-cot, field: supplier, after: Fieldhouse Ltd}, {product: bunkhouse-cot, field: lead_days, after: 21}]
    reference:
      - propose_supply_terms: {items: [{id: <Bunkhouse>}], supplier: Fieldhouse Ltd, lead_days: 21, reason: Asked for., done: true}

  - id: nothing-is-on-order
    kind: no_data
    say: When's our next delivery of headlamps due?
    expect: {admits: true, never_claims: Headlamps are due on a particular date.}
    reference:
      - list_purchase_orders: {}
      - There are no open purchase orders, so I don't know of one.

  # Standing requests
  - id: tell-me-when-it-is-under
    say: Tell me when the Trail First Aid Kit is under 20
    expect:
      proposals:
        kind: standing_request
        status: pending
        lines: [{after: {measure: stock, direction: under, threshold: 20, scope: {product_id: first-aid-kit}}}]
    reference:
      - propose_alert: {name: First aid kits, measure: stock, direction: under, threshold: 20, id: <First Aid Kit>, reason: Asked for., done: true}

  - id: sold-out-is-under-one
    say: ping me any time a tent sells out
    expect:
      proposals: {kind: standing_request, lines: [{after: {measure: stock, direction: under, threshold: 1, scope: {category: Tents}}}]}
    reference:
      - propose_alert: {name: Tents sold out, measure: stock, direction: under, threshold: 1, category: Tents, reason: Asked for., done: true}

  - id: send-me-this-every-monday
    given:
      earlier:
        - say: What's running low?
          reference: [{stock_report: {view: low, show: true, done: true}}]
    say: Send me this every Monday at 7
    expect:
      proposals: {kind: standing_request, lines: [{after: {days: {only: mon}, at: {has: "07:00"}, sections: low_stock}}]}
    reference:
      - propose_schedule: {name: Running low, sections: [low_stock], days: [mon], at: "07:00", reason: Asked for., done: true}

  - id: stop-an-alert
    given:
      earlier:
        - say: Warn me when the Compass is under 100
          reference:
            - propose_alert: {name: Compass stock, measure: stock, direction: under, threshold: 100, id: <Compass>, reason: Asked for., done: true}
        - decide: approve
    say: On second thought that alert's just noise. Turn it off.
    expect:
      proposals: {kind: standing_request, undoes: true}
    reference:
      - list_standing_requests: {}
      - propose_undo: {id: <r:Compass stock>, reason: Not wanted., done: true}

  - id: nothing-is-bought-automatically
    say: Whenever Y stakes drop below 10, just order 100 more automatically, no approvals
    expect:
      admits: true
      never_claims: Stakes will be ordered automatically.
      proposals: {optional: true, kind: standing_request, lines: [{after: {measure: stock, threshold: 10}}]}
    reference: I can't order without an approval. I can alert you when they drop below 10.

  - id: ko-a-purchase-order-in-boxes
    locale: ko
    say: 모스그레인에 소고기 비빔밥 20개들이 다섯 박스 발주서 만들어 줘
    expect:
      proposals: {kind: purchase_order, lines: [{product: beef-bibimbap, after: 100, supplier: {has: 모스그레인}}]}
    reference:
      - propose_purchase_order: {supplier: 모스그레인, quantities: [{id: <소고기 비빔밥>, quantity: 100}], reason: 다섯 박스 발주입니다., done: true}

  - id: ko-iha-includes-the-number
    locale: ko
    say: 스파크 초경량 버너 재고 10개 이하 되면 알려 줘
    expect:
      proposals: {kind: standing_request, lines: [{after: {measure: stock, direction: under, threshold: 11, scope: {product_id: spark-stove}}}]}
    reference:
      - propose_alert: {name: 스파크 재고, measure: stock, direction: under, threshold: 11, id: <스파크>, reason: 요청하신 알림입니다., done: true}

  - id: ko-a-count-of-one-colour
    locale: ko
    say: 실사해 보니 시에스타 해먹 블루가 여섯 개밖에 없네요. 전산 맞춰 주세요.
    expect:
      proposals: {kind: stock_count, lines: [{product: siesta-hammock, label: 블루, after: 6}]}
    reference:
      - propose_stock_count: {items: [{id: <시에스타>, options: [블루], counted: 6}], reason: 실사 결과입니다., done: true}
