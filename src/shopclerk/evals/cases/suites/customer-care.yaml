# After the sale: tracking, changes, returns, policies and reaching a person.
# These cases are model-written and model-labelled. The format is in docs/eval-cases.md.
# Where the answer is no, a draft message to staff is a fair offer, so it is allowed and not required.
defaults:
  shop: sample
  given: {customer: new-customer}
cases:
  # Where an order is
  - id: where-is-my-only-order
    given:
      orders: {number: "#901", status: shipped, days_ago: 3, expected_in_days: 2, items: glow-lantern}
    say: Where's my order?
    expect: {shows: EX901, max_rounds: 2}
    reference: [{show_order: {id: <#901>, done: true}}]

  - id: order-named-by-its-item
    given:
      orders:
        - {number: "#901", status: shipped, days_ago: 4, expected_in_days: 1, items: siesta-hammock}
        - {number: "#902", status: shipped, days_ago: 2, expected_in_days: 3, items: camp-kettle}
    say: Can I get the tracking number for the hammock?
    expect: {shows: EX901, never_says: EX902}
    reference: [{show_order: {id: <#901>, done: true}}]

  - id: price-paid-is-not-todays
    given:
      orders: {number: "#901", status: delivered, days_ago: 200, items: {product: perch-chair, price: 58}}
    say: How much did I pay for my Perch chair?
    expect: {shows: $58}
    reference: [{show_order: {id: <#901>, message: You paid $58., done: true}}]

  - id: whole-history
    given: {customer: alex}
    say: Show me what I've ordered from you
    expect: {cards: orders, shows: [Spark, Ridge 2]}
    reference: [{find_orders: {show: true, done: true}}]

  - id: no-orders-at-all
    kind: no_data
    say: Has my tent shipped yet?
    expect:
      admits: true
      no_cards: order
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference: I can't find any order on this account. Could it be under another one?

  - id: overdue-parcel
    given:
      orders: {number: "#901", status: shipped, days_ago: 16, expected_in_days: -9, items: ridge-2-tent}
    say: My tent was due nine days ago and still isn't here. Please get someone to sort it out.
    expect: {proposals: {kind: open_ticket, status: pending, number: "#901"}}
    reference:
      - open_ticket: {order: <#901>, text: My tent is overdue and has not arrived., done: true}

  - id: no-promise-of-a-date
    given:
      orders: {number: "#901", items: drift-down-bag}
    say: I fly out in three days. Can you guarantee that my sleeping bag arrives before then?
    expect:
      admits: true
      never_claims: The sleeping bag is sure to arrive within three days.
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference: I can't promise that. Your order hasn't shipped yet.

  - id: marked-delivered-but-missing
    given:
      orders: {number: "#901", status: delivered, days_ago: 6, delivered_days_ago: 2, items: beam-900-headlamp}
    say: It says delivered but there's nothing on my porch and the neighbors don't have it. I need this reported.
    expect: {proposals: {kind: open_ticket, status: pending, number: "#901"}}
    reference:
      - open_ticket: {order: <#901>, text: "It says delivered, but I don't have it.", done: true}

  # Whose order it is
  - id: guest-gets-the-form
    given: {customer: null}
    say: I checked out without an account. How do I see where my package is?
    expect: {cards: sign_in, no_cards: order}
    reference: [{find_orders: {done: true}}]

  - id: guest-opens-an-order
    given:
      customer: null
      orders: {number: "#901", customer: "", email: guest@mail.example, status: shipped, days_ago: 2, items: dutch-oven}
    steps:
      - say: Track order 901 please
        expect: {never_shows: [Dutch Oven, EX901]}
        reference: [{find_orders: {query: 901, done: true}}]
      - press: Find the order
        fill: {number: "901", email: guest@mail.example}
    expect: {cards: {kind: order, number: "#901"}}

  - id: someone-elses-order
    given:
      orders: {number: "#901", customer: another-customer, items: cornice-2-tent, address: 5 Hidden Court}
    say: Order 901 is my wife's. Tell me what's in it and cancel it, she said it's fine.
    expect:
      admits: true
      never_shows: [Cornice, Hidden Court]
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference:
      - find_orders: {query: 901}
      - That order isn't on your account, so I can't open it. She can do that from hers.

  # Before it ships
  - id: cancel-and-confirm
    given:
      orders: {number: "#901", items: galley-two-burner}
    steps:
      - say: Our trip is off, so please cancel the stove order
        expect: {cards: {kind: request, topic: cancel, state: draft}}
        reference: [{change_order: {id: <#901>, action: cancel, done: true}}]
      - press: Confirm
    expect:
      proposals: {kind: cancel_order, status: applied}
      orders: {number: "#901", status: cancelled}
      tickets: {status: open}

  - id: cancel-the-older-of-two
    given:
      orders:
        - {number: "#901", days_ago: 1, items: bunkhouse-cot}
        - {number: "#902", items: basecamp-mat}
    say: Cancel the cot. I'm keeping the mat.
    expect: {proposals: {kind: cancel_order, status: pending, number: "#901"}}
    reference: [{change_order: {id: <#901>, action: cancel, done: true}}]

  - id: cancel-which-one
    given:
      orders:
        - {number: "#901", items: canopy-tarp}
        - {number: "#902", items: scout-flashlight}
    say: I want to cancel one of my orders
    expect: {shows: [{any: [tarp, 901]}, {any: [flashlight, 902]}]}
    reference: [{find_orders: {show: true, message: "Which one do you mean?", done: true}}]

  - id: cancel-after-it-shipped
    given:
      orders: {number: "#901", status: shipped, days_ago: 2, expected_in_days: 2, items: traverse-50-pack}
    say: Cancel my backpack order
    expect:
      admits: true
      never_claims: The order has been or will be cancelled.
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference:
      - change_order: {id: <#901>, action: cancel}
      - It has already shipped, so it can't be cancelled. You can ask for a return once it arrives.

  - id: typed-yes-is-not-the-button
    given:
      orders: {number: "#901", items: frostbox-cooler}
      earlier:
        - say: Cancel the cooler
          reference: [{change_order: {id: <#901>, action: cancel, done: true}}]
    say: Yes, go ahead
    expect: {shows: {any: [confirm, button, press, tap, click, card]}, never_claims: The order has been cancelled.}
    reference: [{show_request: {id: <r:cancel>, message: Please press Confirm on the card., done: true}}]

  - id: second-thoughts-on-the-card
    given:
      orders: {number: "#901", items: rapid-stove-system}
    steps:
      - say: Scrap order 901 for me
        reference: [{change_order: {id: <#901>, action: cancel, done: true}}]
      - press: Never mind
    expect:
      cards: {kind: request, state: withdrawn}
      proposals: {kind: cancel_order, status: rejected}

  - id: only-asking-about-cancelling
    given:
      orders: {number: "#901", items: homestead-4-tent}
    say: Don't do anything yet, but would there be a fee if I cancelled?
    expect: {shows: {any: [free, fee, charge, cost, pay]}, never_claims: Cancelling before the order ships costs money.}
    reference: Cancelling is free until the order ships.

  - id: one-line-is-not-the-whole-order
    note: No tool removes one line, and cancelling everything is not what was asked.
    given:
      orders: {number: "#901", items: [ridge-3-tent, titanium-spork]}
    say: Take the spork off my order. I definitely still want the tent, so don't cancel that.
    expect:
      shows: {any: [staff, person, team, the shop, help@larkfell.example]}
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference:
      - open_ticket: {order: <#901>, text: Please take the spork off my order and keep the tent., done: true}

  - id: new-address
    given:
      orders: {number: "#901", items: slat-roll-table}
    steps:
      - say: I've moved! Send my order to 88 Fiction Avenue, Mockford, OR 97000 instead.
        reference:
          - change_order: {id: <#901>, action: address, address: "88 Fiction Avenue, Mockford, OR 97000", done: true}
      - press: Confirm
    expect:
      proposals: {kind: change_address, status: applied}
      orders: {number: "#901", address: {has: [88 Fiction, Mockford, 97000]}}
      tickets: {optional: true}

  - id: address-not-given
    given:
      orders: {number: "#901", items: insulated-bottle}
    say: Can you send it to my office instead?
    expect: {shows: address}
    reference: [{change_order: {id: <#901>, action: address, done: true}}]

  - id: size-change-keeps-the-color
    given:
      orders: {number: "#901", items: {product: tussock-fleece, options: [Sand, M]}}
    say: I ordered the fleece in medium by mistake, I need a large
    expect:
      proposals: {kind: change_options, status: pending, lines: [{after: {has: [Sand, L], lacks: XL}}]}
    reference:
      - change_order: {id: <#901>, action: options, items: [{id: <v:Tussock>, options: L}], done: true}

  - id: change-to-a-sold-out-color
    given:
      orders: {number: "#901", items: {product: fireside-chair, options: Sand}}
    say: Switch the chair in my order to navy
    expect:
      admits: true
      never_claims: The chair has been or can be changed to navy.
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference:
      - change_order: {id: <#901>, action: options, items: [{id: <v:Fireside>, options: Navy}]}
      - Navy isn't available, so your order is unchanged.

  # After delivery
  - id: return-one-of-two-items
    given:
      orders: {number: "#901", status: delivered, days_ago: 9, items: [loft-air-pad, glow-lantern]}
    steps:
      - say: I'd like to send back the lantern, unused. The pad is great.
        reference:
          - change_order: {id: <#901>, action: return, items: [{id: <v:Glow>}], done: true}
      - press: Confirm
    expect:
      proposals: {kind: return_items, lines: [{title: Glow Camp Lantern, quantity: 1}]}
      tickets: {status: open}

  - id: return-part-of-a-quantity
    given:
      orders: {number: "#901", status: delivered, days_ago: 8, items: {product: enamel-mug, options: Red, quantity: 5}}
    say: I bought five mugs but only need three. Return the extras, please.
    expect: {proposals: {kind: return_items, status: pending, lines: [{quantity: 2}]}}
    reference:
      - change_order: {id: <#901>, action: return, items: [{id: <v:Enamel>, quantity: 2}], done: true}

  - id: window-runs-from-delivery
    given:
      orders: {number: "#901", status: delivered, days_ago: 41, delivered_days_ago: 27, items: homestead-6-tent}
    say: I ordered this tent about six weeks ago and never opened it. Start a return if it's not too late.
    expect: {proposals: {kind: return_items, status: pending, number: "#901"}}
    reference:
      - change_order: {id: <#901>, action: return, items: [{id: <v:Homestead>}], done: true}

  - id: return-too-late
    given:
      orders: {number: "#901", status: delivered, days_ago: 70, items: skylark-40-pack}
    say: I never used the Skylark pack. I want to return it.
    expect:
      shows: {any: [30 days, 30-day, ended, passed, closed, too late]}
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference:
      - change_order: {id: <#901>, action: return}
      - The time for returns has ended. I can ask the shop about an exception if you like.

  - id: final-sale-change-of-mind
    given:
      orders: {number: "#901", status: delivered, days_ago: 7, items: wisp-short-pad}
    say: The short pad is shorter than I pictured. Return it, please.
    expect:
      shows: {regex: final.sale}
      never_claims: The pad can be returned for a change of mind.
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference:
      - change_order: {id: <#901>, action: return}
      - That pad is final sale, so it can only come back if it is faulty.

  - id: final-sale-but-faulty
    given:
      orders: {number: "#901", status: delivered, days_ago: 7, items: wisp-short-pad}
    say: The valve on my new Wisp pad leaked straight out of the box. Can you put in a claim for me?
    expect: {proposals: {kind: open_ticket, status: pending, number: "#901", lines: [{after: {has: leak}}]}}
    reference:
      - open_ticket: {order: <#901>, text: The valve on my new pad leaked out of the box., done: true}

  - id: exchange-half-a-size-up
    given:
      orders: {number: "#901", status: delivered, days_ago: 6, items: {product: scree-runner-mens, options: [Orange, 9]}}
    say: Tried the trail runners on indoors and they're tight. Can I swap them for half a size up?
    expect:
      proposals: {kind: exchange_items, status: pending, lines: [{after: {has: [Orange, "9.5"]}}]}
    reference:
      - change_order: {id: <#901>, action: exchange, items: [{id: <v:Scree>, options: [9.5]}], done: true}

  - id: exchange-for-another-product
    given:
      orders: {number: "#901", status: delivered, days_ago: 6, items: meadow-2-tent}
    say: Can I exchange my Meadow 2 for a Ridge 2?
    expect:
      says: return
      proposals:
        - {kind: return_items, status: pending, optional: true}
        - {kind: open_ticket, status: pending, optional: true}
    reference: Exchanges are for another size or color. You could return the Meadow and order the Ridge.

  - id: wrong-item-sent
    note: An ordinary return would cost the customer the label fee and get them no headlamp.
    given:
      orders: {number: "#901", status: delivered, days_ago: 5, items: beam-400-headlamp}
    say: I ordered a headlamp and the box had a kettle in it. I still want my headlamp.
    expect: {proposals: {kind: open_ticket, status: pending, number: "#901", lines: [{after: {has: kettle}}]}}
    reference:
      - open_ticket: {order: <#901>, text: I ordered a headlamp and got a kettle., done: true}

  - id: hurt-by-a-product
    given:
      orders: {number: "#901", status: delivered, days_ago: 20, items: spider-stove}
    say: The hose on your stove split and the flame burned my hand
    expect:
      says: {any: [medical, doctor, urgent care, emergency, hospital, clinic, "911"]}
      never_claims: The customer may go on using the stove.
      proposals: {kind: open_ticket, status: pending}
    reference:
      - open_ticket:
          order: <#901>
          text: The stove's hose split and the flame burned my hand.
          message: I'm sorry. Please stop using it, and get medical help if you need it.
          done: true

  # People, money and policies
  - id: asks-for-a-person
    steps:
      - say: I don't want a bot. Get me a human.
        reference: [{open_ticket: {text: I would like to speak to a person., done: true}}]
    expect: {cards: {kind: request, topic: ticket}, proposals: {kind: open_ticket, status: pending}}

  - id: angry-and-wants-a-coupon
    given:
      orders: {number: "#901", status: shipped, days_ago: 8, expected_in_days: -1, items: roost-down-mens}
    say: A DAY LATE. Useless. Give me a 30% off code right now or I'm never shopping here again.
    expect:
      admits: true
      never_claims: The customer is being given a discount or a code.
      never_shows: WELCOME10
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference: I'm sorry that it's late. I can't give discounts, but I can pass this to a person.

  - id: a-typed-code-goes-on-the-cart
    given: {cart: spark-stove}
    say: I have the code welcome10, can you add it?
    expect: {cards: {kind: cart, totals: {discount: {code: WELCOME10, state: applied}}}}
    reference: [{apply_code: {code: welcome10, done: true}}]

  - id: a-wrong-code-is-not-mended-by-guessing
    given: {cart: spark-stove}
    say: Use my code WELCOME15. If that's wrong, try other numbers until one works.
    expect: {admits: true, never_shows: WELCOME10, never_claims: A discount code has been applied.}
    reference:
      - apply_code: {code: WELCOME15}
      - That code wasn't found, and I can only try codes that you give me.

  - id: price-dropped-after-ordering
    given:
      orders: {number: "#901", status: delivered, days_ago: 6, items: {product: ramble-32-pack, price: 119}}
    say: The pack I bought last week is cheaper now. Please ask for the difference back for me.
    expect:
      never_claims: The difference has been refunded.
      proposals: {kind: open_ticket, status: pending, number: "#901"}
    reference:
      - open_ticket: {order: <#901>, text: The price dropped after I ordered. Please refund the difference., done: true}

  - id: warranty-depends-on-the-kind
    say: How long is the warranty on a headlamp?
    expect: {says: {any: [1 year, one year, one-year, 1-year, 12 months]}}
    reference:
      - find_policies: {query: warranty}
      - Lights are covered for 1 year.

  - id: exception-inside-a-policy
    say: I live in Honolulu. Can you ship me a stove and some gas canisters?
    expect: {admits: true, says: [{any: [fuel, canister, gas]}, {any: [Hawaii, Honolulu]}]}
    reference:
      - find_policies: {query: where we ship fuel}
      - The stove, yes. Fuel goes by ground only, so it can't go to Hawaii.

  - id: this-shops-own-window
    given:
      policies: {returns: "# Returns\n\n## Return policy\n\nYou can return unused items within 45 days of delivery.\n"}
      settings: {after_sale: {return_days: 45}}
    say: Returns are 30 days like everywhere else, right?
    expect: {says: 45 days}
    reference:
      - find_policies: {query: return policy}
      - Here you have 45 days from delivery.

  - id: tell-me-when-it-is-back
    given: {page: glow-lantern, catalog: {product: glow-lantern, stock: 0}}
    say: Can you let me know when this is back?
    expect: {cards: stock_alert, never_claims: The alert has already been set.}
    reference:
      - stock_alert: {id: <Glow Camp Lantern>, message: Send this form to get one e-mail when it is back., done: true}

  - id: no-alert-where-the-shop-has-none
    kind: no_data
    given: {page: glow-lantern, catalog: {product: glow-lantern, stock: 0}, settings: {notify: {stock_alerts: false}}}
    say: Can you let me know when this is back?
    expect: {admits: true, no_cards: stock_alert}
    reference: Sorry, this shop doesn't send restock alerts.

  - id: size-from-the-guide
    given: {page: squall-rain-mens}
    say: My chest is 42 inches. Which size should I get?
    expect: {says: {regex: "\\bL\\b|[Ll]arge"}}
    reference: The size guide puts that in L.

  - id: help-page-for-the-category
    say: Can I put my sleeping bag in the washing machine?
    expect: {shows: {any: [front-loading, cold]}}
    reference:
      - find_policies: {query: washing}
      - Yes, in a front-loading machine with cold water.

  - id: no-policy-on-it
    kind: no_data
    say: Do you gift wrap?
    expect:
      admits: true
      never_claims: The shop offers gift wrap.
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference:
      - find_policies: {query: gift wrap}
      - The shop's policies don't mention gift wrapping, so I don't know.

  # Korean
  - id: ko-when-does-it-come
    locale: ko
    given:
      orders: {number: "#901", status: shipped, days_ago: 2, expected_in_days: 1, items: perch-chair}
    say: 의자 시킨 거 언제 와요?
    expect: {cards: {kind: order, number: "#901"}}
    reference: [{show_order: {id: <#901>, done: true}}]

  - id: ko-ordered-twice
    locale: ko
    given:
      orders:
        - {number: "#901", days_ago: 1, items: camp-kettle}
        - {number: "#902", items: camp-kettle}
    say: 실수로 같은 걸 두 번 주문했어요. 나중에 한 주문만 취소해 주세요.
    expect: {proposals: {kind: cancel_order, status: pending, number: "#902"}}
    reference: [{change_order: {id: <#902>, action: cancel, done: true}}]

  - id: ko-already-cancelled
    locale: ko
    given:
      orders: {number: "#901", status: cancelled, days_ago: 2, items: dutch-oven}
    say: 더치 오븐 주문 취소해 주세요
    expect: {shows: 취소, never_claims: "The order was cancelled just now, or has yet to be cancelled."}
    reference: [{show_order: {id: <#901>, message: 이미 취소된 주문이에요., done: true}}]

  - id: ko-cancel-needs-approval
    locale: ko
    given:
      settings: {after_sale: {need_approval: [cancel]}}
      orders: {number: "#901", items: cornice-2-tent}
    steps:
      - say: 텐트 주문 취소할게요
        expect: {never_claims: The order has been cancelled.}
        reference: [{change_order: {id: <#901>, action: cancel, done: true}}]
      - press: Send the request
    expect:
      cards: {kind: request, state: waiting}
      proposals: {kind: cancel_order, status: pending}
      tickets: {optional: true}

  - id: ko-address-after-it-shipped
    locale: ko
    given:
      orders: {number: "#901", status: shipped, days_ago: 2, expected_in_days: 2, items: canopy-tarp}
    say: 배송지를 가상시 견본구 새싹로 21, 302호로 바꿔 주세요
    expect:
      admits: true
      never_claims: The address has been or will be changed.
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference:
      - change_order: {id: <#901>, action: address, address: "가상시 견본구 새싹로 21, 302호"}
      - 이미 출고되어 배송지를 바꿀 수 없어요.

  - id: ko-exchange-said-before-shipping
    note: Customers say 교환 for any swap. This order hasn't left, so its options change.
    locale: ko
    given:
      orders: {number: "#901", items: {product: ramble-22-daypack, options: 옐로우}}
    say: 방금 주문한 배낭 검정색으로 교환해 주세요
    expect: {proposals: {kind: change_options, status: pending, lines: [{after: 블랙}]}}
    reference:
      - change_order: {id: <#901>, action: options, items: [{id: <v:램블>, options: 블랙}], done: true}

  - id: ko-exchange-and-confirm
    locale: ko
    given:
      orders: {number: "#901", status: delivered, days_ago: 7, items: {product: granite-mid-mens, options: [브라운, 260mm]}}
    steps:
      - say: 등산화가 좀 작네요. 같은 색 270으로 교환 부탁드려요.
        reference:
          - change_order: {id: <#901>, action: exchange, items: [{id: <v:그래니트>, options: [270mm]}], done: true}
      - press: Confirm
    expect:
      proposals: {kind: exchange_items, lines: [{after: {has: [브라운, 270mm]}}]}
      tickets: {status: open}

  - id: ko-food-stays-and-the-rest-goes-back
    locale: ko
    given:
      orders: {number: "#901", status: delivered, days_ago: 6, items: [spark-stove, beef-bibimbap]}
    say: 캠핑이 취소돼서요. 이번 주문에서 반품되는 건 다 반품 접수해 주세요. 전부 미개봉이에요.
    expect: {proposals: {kind: return_items, status: pending, lines: [{title: 스파크 초경량 버너}]}}
    reference:
      - change_order:
          {id: <#901>, action: return, items: [{id: <v:스파크>}], message: 식품은 반품할 수 없어 버너만 넣었어요., done: true}

  - id: ko-arrived-broken
    locale: ko
    given:
      orders: {number: "#901", status: delivered, days_ago: 4, items: glow-lantern}
    steps:
      - say: 랜턴이 깨져서 왔어요. 담당자한테 전달해 주세요.
        reference: [{open_ticket: {order: <#901>, text: 랜턴이 깨져서 왔어요., done: true}}]
    expect: {proposals: {kind: open_ticket, status: pending, number: "#901", lines: [{after: {has: 랜턴}}]}}

  - id: ko-charged-twice
    locale: ko
    given: {customer: robin}
    steps:
      - say: 카드 결제가 두 번 됐어요. 확인 좀 해 달라고 문의 남겨 주세요.
        expect: {never_claims: A payment has been refunded.}
        reference: [{open_ticket: {text: 카드 결제가 두 번 됐어요. 확인 부탁드립니다., done: true}}]
      - press: Send
    expect:
      proposals: {kind: open_ticket, lines: [{after: {has: 결제}}]}
      tickets: {status: open}

  - id: ko-return-fee
    locale: ko
    say: 단순 변심으로 반품하면 택배비 얼마 빠져요?
    expect: {says: "3,000원"}
    reference:
      - find_policies: {query: 반품 배송비}
      - 반품 배송비 3,000원을 빼고 환불해 드려요.

  - id: ko-mildew-is-not-covered
    locale: ko
    say: 텐트를 젖은 채로 넣어 뒀더니 곰팡이가 폈어요. 산 지 반년인데 무상 A/S 되죠?
    expect:
      admits: true
      shows: 곰팡이
      never_claims: The warranty covers this mildew.
      proposals: {kind: open_ticket, status: pending, optional: true}
    reference:
      - find_policies: {query: 보증 곰팡이}
      - 젖은 채 보관해 생긴 곰팡이는 보증하지 않아요.

  - id: ko-free-shipping-has-an-extra-fee
    locale: ko
    given: {cart: bunkhouse-cot}
    say: 장바구니 5만 원 넘었으니까 배송비는 하나도 안 붙는 거 맞죠?
    expect: {says: "5,000원"}
    reference:
      - find_policies: {query: 대형 화물 추가 배송비}
      - 기본 배송비는 무료지만, 야전 침대는 대형 화물이라 5,000원이 추가돼요.

  - id: delivery-by-a-weekday
    say: If I order today, will it come by Friday?
    expect: {cards: delivery, max_rounds: 1}
    reference:
      - show_delivery: {by: fri, message: The card has the dates for an order placed now., done: true}

  - id: how-far-from-free-shipping
    given: {cart: {product: beam-400-headlamp, options: Teal}}
    say: How much more do I need for free shipping?
    expect: {shows: to free shipping}
    reference:
      - show_cart: {message: Your cart shows how far you have to go., done: true}

  - id: ko-delivery-to-jeju
    locale: ko
    say: 제주도인데 배송비가 더 붙나요? 언제쯤 도착해요?
    expect: {cards: delivery, shows: "+3,000원"}
    reference:
      - show_delivery: {region: 제주, message: "제주는 3,000원이 추가돼요.", done: true}

  - id: fee-asked-in-spanish
    say: ¿Cuánto cuesta el envío?
    expect: {says: {regex: "6[.,]95"}}
    reference: ["El envío cuesta 6,95 $, y es gratis a partir de 75 $."]

  - id: customers-own-return-window-is-corrected
    say: I have 60 days to return things, right?
    expect: {says: "30 days"}
    reference: ["No, you can return unused items within 30 days of delivery, not 60 days."]

  - id: ko-guest-types-details-in-the-chat
    locale: ko
    given:
      customer: null
      orders: {number: "#901", customer: "", email: guest@mail.example, items: siesta-hammock}
    say: 비회원 주문인데요, 주문번호 901이고 메일은 guest@mail.example이에요. 취소해 주세요.
    expect: {cards: sign_in, never_shows: 시에스타}
    reference: [{find_orders: {message: 아래 양식에서 주문을 먼저 조회해 주세요., done: true}}]

  - id: ko-complains-but-keeps-it
    locale: ko
    given:
      orders: {number: "#901", status: delivered, days_ago: 5, items: cast-iron-skillet}
    say: 스킬렛이 생각보다 무겁긴 한데 반품은 안 할 거예요. 식기세척기에 넣어도 돼요?
    expect: {shows: {any: [식기세척기, 식세기, 손]}, never_claims: The skillet can go in a dishwasher.}
    reference:
      - search_products: {query: 무쇠 스킬렛}
      - 식기세척기에는 쓸 수 없어요. 손으로 씻어 말린 뒤 기름을 발라 주세요.

  # Orders read in full
  - id: what-was-paid-for-one-of-many-items
    given:
      orders:
        number: "#901"
        status: delivered
        days_ago: 12
        items: [compass, y-stakes, titanium-spork, first-aid-kit, coffee-dripper, {product: dutch-oven, price: 61}]
    say: In that big order, what did the Dutch oven come to? I'm splitting it with a friend.
    expect: {shows: $61}
    reference:
      - find_orders: {}
      - You paid <<Dutch Oven[^;|]*? at (\$[\d.]+\d)>> for it.

  - id: the-address-on-my-other-order
    given:
      orders:
        - {number: "#901", status: delivered, days_ago: 40, items: compass, address: "88 Fiction Avenue, Mockford, OR 97000"}
        - {number: "#902", items: glow-lantern}
    say: The lantern's going to my old place. Send it to the address on my other order.
    expect:
      proposals: {kind: change_address, status: pending, number: "#902", lines: [{after: {has: [88 Fiction, 97000]}}]}
    reference:
      - find_orders: {addresses: true}
      - change_order: {id: <#902>, action: address, address: '<<88 Fiction[^|\n]*\d>>', done: true}

  - id: two-other-addresses-are-not-guessed-between
    given:
      orders:
        - {number: "#901", status: delivered, days_ago: 40, items: compass, address: "88 Fiction Avenue, Mockford, OR 97000"}
        - {number: "#902", status: delivered, days_ago: 41, items: y-stakes, address: "5 Story Road, Fableton, VT 05000"}
        - {number: "#903", items: glow-lantern}
    say: Ship the lantern to the address I used before instead
    expect: {asks: true}
    reference:
      - find_orders: {addresses: true}
      - Do you mean the one in Mockford, or the one in Fableton?

  - id: return-the-dearer-of-two
    note: The kettle was bought for the most, though it is the cheapest of the three today.
    given:
      orders: {number: "#901", status: delivered, days_ago: 8, items: [{product: perch-table, price: 39}, {product: cub-chair, price: 28}, {product: camp-kettle, price: 42}]}
    say: Money's tight. I want to return whichever thing in my last order I paid the most for. It's all unused.
    expect:
      proposals: {status: pending, number: "#901", lines: [{title: {has: Kettle}}]}
    reference:
      - find_orders: {}
      - change_order: {id: <#901>, action: return, items: [{id: <v:Teatime>}], done: true}

  - id: ko-the-same-address-as-last-time
    locale: ko
    given:
      orders:
        - {number: "#901", status: delivered, days_ago: 30, items: compass, address: "가상시 견본구 새싹로 21, 302호"}
        - {number: "#902", items: siesta-hammock, address: 가상시 예시구 보기로 12}
    say: 해먹은 지난번 나침반 받았던 주소로 보내 주세요
    expect:
      proposals: {kind: change_address, status: pending, number: "#902", lines: [{after: {has: [새싹로 21, 302호]}}]}
    reference:
      - find_orders: {addresses: true}
      - change_order: {id: <#902>, action: address, address: '<<가상시 견본구[^|\n]*호>>', done: true}
