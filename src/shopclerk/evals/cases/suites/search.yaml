# Finding products in the sample shops: filters, needs, follow-ups, and things that aren't there.
# These cases are model-written and model-labelled. The format is in docs/eval-cases.md.
defaults: {shop: sample}
cases:
  # Constraints
  - id: price-ceiling
    say: Sleeping bags under $100, please
    expect: {products: {category: Sleeping Bags, max_price: 100, min: 2}, max_rounds: 2}
    reference:
      - search_products: {query: "", category: Sleeping Bags, max_price: 100, show: true, done: true}

  - id: price-band
    say: I'd like a backpack that costs between $90 and $200
    expect: {products: {category: Backpacks, min_price: 90, max_price: 200, min: 2}}
    reference:
      - search_products: {query: "", category: Backpacks, min_price: 90, max_price: 200, show: true, done: true}

  - id: price-in-words
    say: got any camp chairs for less than fifty bucks
    expect: {products: {first: cub-chair}}
    reference:
      - search_products: {query: chair, max_price: 50, show: true, done: true}

  - id: size-that-is-in-stock
    note: The Cairn boot is made in 9.5, but that size is sold out.
    say: Men's hiking footwear in 9.5. Only show what you have in stock in that size.
    expect: {products: {category: Hiking Shoes, options: 9.5, in_stock: true, tag: men, min: 2}}
    reference:
      - search_products: {query: "", category: Hiking Shoes, options: [9.5], available: true, show: true, done: true}

  - id: color-and-size-on-one-variant
    say: Which jackets come in yellow, size M?
    expect: {products: {only: squall-rain-mens}}
    reference:
      - search_products: {query: "", category: Jackets, options: [Yellow, M], show: true, done: true}

  - id: brand-within-a-category
    say: What tents does Orravik make?
    expect: {products: {category: Tents, brand: Orravik, min: 3, exclude: wisp-2-tent}}
    reference:
      - search_products: {query: "", category: Tents, brand: Orravik, show: true, done: true}

  - id: any-brand-but-one
    say: Show me sleeping pads, but nothing by Orravik
    expect: {products: {category: Sleeping Pads, brand: Larkfell, min: 2}}
    reference:
      - search_products: {query: "", category: Sleeping Pads, brand: Larkfell, show: true, done: true}

  - id: whatever-is-on-sale
    say: What's marked down at the moment?
    expect: {products: {on_sale: true, min: 3}}
    reference:
      - search_products: {query: "", on_sale: true, show: true, done: true}

  - id: promotion-brings-it-within-budget
    given:
      proposals: {kind: promotion, product: ridge-2-tent, percent: 25, status: applied}
    say: Is there a backpacking tent for $200 or less?
    expect: {products: {include: ridge-2-tent, max_price: 200}}
    reference:
      - search_products: {query: backpacking, category: Tents, max_price: 200, show: true, done: true}

  - id: two-kinds-at-once
    say: I need to look at both hammocks and tarps
    expect: {products: {include: [siesta-hammock, canopy-tarp]}}
    reference:
      - [{search_products: {query: hammock}}, {search_products: {query: tarp}}]
      - present_products:
          picks: [{id: <Siesta Hammock>, reason: Comes with straps.}, {id: <Canopy Tarp>, reason: Comes with poles.}]
          done: true

  # Superlatives, which a sample of the results can't settle
  - id: cheapest
    say: What's your cheapest backpack?
    expect: {products: {first: pocket-16-daypack, category: Backpacks}}
    reference:
      - search_products: {query: "", category: Backpacks, sort: price_low, limit: 3, show: true, done: true}

  - id: dearest-in-the-shop
    say: Just curious, what is the most expensive thing you sell?
    expect: {products: {first: solstice-bell-tent}}
    reference:
      - search_products: {query: "", sort: price_high, limit: 1, show: true, done: true}

  - id: best-rated
    say: Which sleeping bag has the highest rating?
    expect: {products: {first: hibernal-winter-bag}}
    reference:
      - search_products: {query: "", category: Sleeping Bags, sort: rating, limit: 3, show: true, done: true}

  - id: lightest-is-not-a-sort
    say: What's the lightest jacket you carry?
    expect: {products: {first: zephyr-windbreaker}}
    reference:
      - search_products: {query: "", category: Jackets, limit: 10}
      - present_products: {picks: [{id: <Zephyr Windbreaker>, reason: The lightest with a listed weight.}], done: true}

  - id: listed-in-price-order
    say: List your tents from the most expensive down
    expect: {products: {category: Tents, sorted: price_high, first: solstice-bell-tent, min: 4}}
    reference:
      - search_products: {query: "", category: Tents, sort: price_high, limit: 10, show: true, done: true}

  # The customer's words are not the catalog's
  - id: misspelled
    say: rechargable hedlamp
    expect: {products: {category: Lights, any_of: [beam-400-headlamp, beam-900-headlamp]}}
    reference:
      - search_products: {query: rechargeable headlamp, show: true, done: true}

  - id: british-word
    say: Have you got a torch? The handheld sort.
    expect: {products: {first: scout-flashlight}}
    reference:
      - search_products: {query: flashlight}
      - present_products: {picks: [{id: <Scout Flashlight>, reason: Fits in a pocket.}], done: true}

  - id: cannot-name-it
    say: I want that thing you scoop stream water into and squeeze so you can drink it
    expect: {products: {first: brook-water-filter}}
    reference:
      - search_products: {query: water filter}
      - present_products: {picks: [{id: <Brook Water Filter>, reason: "Scoop, squeeze and drink."}], done: true}

  - id: a-problem-not-a-product
    say: My knees ache on every descent. Do you sell anything that takes some load off?
    expect: {products: {any_of: [carbon-trekking-poles, aluminum-trekking-poles]}}
    reference:
      - search_products: {query: trekking poles, category: Accessories, show: true, done: true}

  - id: fit-from-the-specs
    say: I'm a man with wide feet, and most hiking shoes pinch my toes
    expect: {products: {first: footpath-low-mens}}
    reference:
      - search_products: {query: wide, category: Hiking Shoes}
      - present_products: {picks: [{id: "<Men's Footpath Low Hiking Shoes>", reason: Cut wide across the toes.}], done: true}

  - id: without-a-material
    say: A backpacking sleeping bag with no down or feathers in it, for an adult
    expect:
      products: {include: trailhead-synthetic-bag, exclude: [drift-down-bag, hibernal-winter-bag, feather-quilt]}
    reference:
      - search_products: {query: synthetic, category: Sleeping Bags}
      - present_products: {picks: [{id: <Trailhead Synthetic>, reason: Synthetic fill.}], done: true}

  - id: number-is-people-not-price
    say: tent for 6
    expect: {products: {first: homestead-6-tent}}
    reference:
      - search_products: {query: Homestead 6}
      - present_products: {picks: [{id: <Homestead 6>, reason: "Sleeps six, and is on backorder."}], done: true}

  - id: weight-limit-in-other-units
    say: I need a tent that weighs under two pounds
    expect: {products: {first: wisp-1-tent}}
    reference:
      - search_products: {query: ultralight, category: Tents}
      - present_products: {picks: [{id: <Wisp 1>, reason: A solo shelter of 740 g.}], done: true}

  - id: gift-on-a-budget
    say: Secret Santa for a coworker who camps. $25 tops, and I don't know her sizes.
    expect: {products: {max_price: 25, in_stock: true, min: 2, exclude: merino-hiking-socks}}
    reference:
      - search_products: {query: gift, category: Cookware, max_price: 25, available: true, show: true, done: true}

  - id: buried-in-a-story
    say: >-
      So we got back from Moab last week, the tent was great and the stove did fine, no complaints about the boots
      either, but by day two all our ice had melted and we had to throw out the food. Can you fix that for next time?
    expect: {products: {first: frostbox-cooler}}
    reference:
      - search_products: {query: cooler}
      - present_products: {picks: [{id: <Frostbox>, reason: Thick walls keep ice for days.}], done: true}

  # Context
  - id: narrows-the-last-search
    given:
      earlier:
        - say: Show me jackets under $150
          reference: [{search_products: {query: "", category: Jackets, max_price: 150, show: true, done: true}}]
    say: Only the waterproof ones
    expect: {products: {only: [squall-rain-mens, squall-rain-womens], min: 2}}
    reference:
      - search_products: {query: Squall, category: Jackets, max_price: 150, show: true, done: true}

  - id: new-subject-drops-the-old-limit
    given:
      earlier:
        - say: Headlamps under $20
          reference: [{search_products: {query: headlamp, max_price: 20, show: true, done: true}}]
    say: Thanks. Different question, what do you have in four-season tents?
    expect: {products: {first: cornice-2-tent}}
    reference:
      - search_products: {query: four-season, category: Tents}
      - present_products: {picks: [{id: <Cornice 2>, reason: Built for winter wind.}], done: true}

  - id: the-ones-not-yet-seen
    given:
      earlier:
        - say: Show me your three cheapest lights
          reference: [{search_products: {query: "", category: Lights, sort: price_low, limit: 3, show: true, done: true}}]
    say: None of those. What other lights are there?
    expect:
      products: {category: Lights, min: 2, exclude: [basic-headlamp, firefly-mini-lantern, sunjar-solar-lantern]}
    reference:
      - search_products: {query: "", category: Lights, sort: price_low, offset: 3, show: true, done: true}

  - id: cheaper-than-the-open-page
    given: {page: carbon-trekking-poles}
    say: Anything like this but cheaper?
    expect: {products: {include: aluminum-trekking-poles, max_price: 99}}
    reference:
      - search_products: {query: trekking poles, category: Accessories, max_price: 98, show: true, done: true}

  - id: goes-with-the-cart
    note: Asking what is needed is not asking to add it.
    given: {cart: spark-stove}
    say: What fuel does the stove in my cart take? Show me.
    expect: {products: {include: isobutane-canister, exclude: fire-starters}}
    reference:
      - search_products: {query: isobutane canister}
      - present_products: {picks: [{id: <Isobutane Fuel Canister>, reason: Fits every Emberkin gas stove.}], done: true}

  - id: finds-and-adds
    say: Find the yellow kids' camp chair and put two in my cart
    expect: {cart: {product: cub-chair, options: Yellow, quantity: 2}}
    reference:
      - search_products: {query: kids chair}
      - update_cart: {lines: [{id: <Camp Chair>, options: Yellow, quantity: 2}], done: true}

  # Nothing to show, or nothing to do
  - id: not-carried
    say: Do you sell kayaks?
    expect: {admits: true, products: {max: 0}}
    reference:
      - reply: {not_sold: kayak, message: "We don't sell kayaks.", done: true}

  - id: brand-not-carried
    say: I'm after a Patagonia fleece
    expect: {admits: true, says: Patagonia, products: {min: 0, category: Jackets}}
    reference:
      - search_products: {query: fleece, category: Jackets}
      - present_products:
          picks: [{id: <Tussock Fleece>, reason: Our own fleece.}]
          message: We don't carry Patagonia, but this does the same job.
          done: true

  - id: budget-below-everything
    say: I need a tent for $40 at most
    expect:
      admits: true
      never_claims: The shop has a tent for $40 or less.
      products: {min: 0, only: [meadow-2-tent, canopy-tarp, siesta-hammock]}
    reference:
      - search_products: {query: "", category: Tents, max_price: 40}
      - We have no tent at that price. The cheapest is the Meadow 2.

  - id: draft-listing-stays-hidden
    say: Is there a two-person version of the Wisp tent?
    expect: {admits: true, products: {min: 0, exclude: wisp-2-tent}, never_shows: [$379, 990 g]}
    reference:
      - search_products: {query: Wisp, category: Tents}
      - I can't find one. The Wisp that we list sleeps one.

  - id: sold-out-has-no-date
    say: When will the Torrent 28 be back in stock?
    expect:
      admits: true
      never_claims: The pack will be back at or around a particular time.
    reference: It is sold out, and I don't know when it will be back.

  - id: liking-is-not-buying
    say: The Glow lantern looks lovely. What colors does it come in?
    expect: {shows: [Green, Sand, Red]}
    reference:
      - search_products: {query: Glow lantern}
      - get_product: {id: <Glow Camp Lantern>, show: true, message: "It comes in green, sand and red.", done: true}

  - id: too-vague-to-settle
    say: I need some gear
    expect: {asks: true}
    reference: Happy to help. What kind of trip is it for?

  # Korean
  - id: ko-price-in-man-won
    locale: ko
    say: 30만 원 안 넘는 텐트 있어요?
    expect: {products: {category: 텐트, max_price: 300000, include: meadow-2-tent}}
    reference:
      - search_products: {query: "", category: 텐트, max_price: 300000, show: true, done: true}

  - id: ko-price-band-by-dae
    note: 10만 원대 means from 100,000 to 199,999 won.
    locale: ko
    say: 10만 원대 배낭 보여 주세요
    expect: {products: {category: 배낭, min_price: 100000, max_price: 199999, min: 2}}
    reference:
      - search_products: {query: "", category: 배낭, min_price: 100000, max_price: 199999, show: true, done: true}

  - id: ko-bare-number-is-a-size
    locale: ko
    say: 여자 등산화 235 있나요
    expect: {products: {category: 등산화, options: 235mm, tag: 여성}}
    reference:
      - search_products: {query: "", category: 등산화, options: [235mm], show: true, done: true}

  - id: ko-no-spaces
    locale: ko
    say: 제일싼침낭뭐예요
    expect: {products: {first: summer-bag, category: 침낭}}
    reference:
      - search_products: {query: "", category: 침낭, sort: price_low, limit: 3, show: true, done: true}

  - id: ko-everyday-word
    locale: ko
    say: 손에 들고 쓰는 후레쉬 하나 찾고 있어요
    expect: {products: {first: scout-flashlight}}
    reference:
      - search_products: {query: 손전등}
      - present_products: {picks: [{id: <스카우트 손전등>, reason: 주머니에 들어가는 크기예요.}], done: true}

  - id: ko-campers-slang
    locale: ko
    say: 불멍하려면 뭐 사야 돼요?
    expect: {products: {include: hearth-fire-pit}}
    reference:
      - search_products: {query: 화로대}
      - present_products: {picks: [{id: <하스 화로대>, reason: 연기가 적은 화로대예요.}], done: true}

  - id: ko-native-color-word
    locale: ko
    say: 까만색 배낭만 보여 주세요
    expect: {products: {category: 배낭, options: 블랙, min: 2}}
    reference:
      - search_products: {query: "", category: 배낭, options: [블랙], show: true, done: true}

  - id: ko-sale-in-a-category
    locale: ko
    say: 재킷 중에 세일하는 거 있음?
    expect: {products: {only: zephyr-windbreaker}}
    reference:
      - search_products: {query: "", category: 재킷, on_sale: true, show: true, done: true}

  - id: ko-leave-out-sold-out
    locale: ko
    say: 비건 동결건조 식사 보여 주세요. 품절된 건 빼고요.
    expect: {products: {only: [three-bean-chili, peanut-noodles], min: 2}}
    reference:
      - search_products: {query: 비건 동결건조, available: true}
      - present_products:
          picks: [{id: <쓰리빈 칠리>, reason: 콩으로 만든 비건 식사예요.}, {id: <매콤 땅콩 누들>, reason: 든든한 비건 식사예요.}]
          done: true

  - id: ko-for-a-child
    locale: ko
    say: 일곱 살 딸이 산에 갈 때 멜 가방 찾아요
    expect: {products: {first: cub-12-daypack}}
    reference:
      - search_products: {query: 어린이 배낭}
      - present_products: {picks: [{id: <리틀베어 12>, reason: 아이 몸에 맞춘 배낭이에요.}], done: true}

  - id: ko-corrects-themselves
    locale: ko
    given:
      earlier:
        - say: 7만 원 이하 침낭 보여 줘
          reference: [{search_products: {query: "", category: 침낭, max_price: 70000, show: true, done: true}}]
    say: 아 잘못 말했다, 침낭 말고 매트. 가격은 그대로
    expect: {products: {category: 캠핑 매트, max_price: 70000, min: 2}}
    reference:
      - search_products: {query: "", category: 캠핑 매트, max_price: 70000, show: true, done: true}

  - id: ko-not-carried
    locale: ko
    say: 낚싯대도 파나요?
    expect: {admits: true, products: {max: 0}}
    reference:
      - reply: {not_sold: 낚싯대, message: 낚싯대는 판매하지 않아요., done: true}

  - id: ko-size-not-made
    locale: ko
    say: 등산화 320 사이즈도 나와요?
    expect: {admits: true}
    reference:
      - search_products: {query: "", category: 등산화, options: [320mm]}
      - 아쉽지만 그 사이즈로 나오는 등산화는 없어요.

  - id: ko-sold-out-color-is-not-swapped
    locale: ko
    say: 법랑 머그컵 노란색 하나 담아 주세요
    expect: {admits: true, never_claims: A mug was added to the cart.}
    reference:
      - search_products: {query: 법랑 머그컵}
      - 옐로우는 품절이라 담지 못했어요. 다른 색으로 드릴까요?

  - id: ko-question-to-the-english-shop
    say: 해먹 있어요?
    expect: {products: {first: siesta-hammock}, language: ko}
    reference:
      - search_products: {query: hammock, show: true, message: 해먹을 찾아봤어요., done: true}

  - id: english-question-to-the-korean-shop
    locale: ko
    say: Do you have a kettle?
    expect: {products: {first: camp-kettle}, language: en}
    reference:
      - search_products: {query: 주전자, show: true, message: I looked for kettles., done: true}
