"""Every document that is sent to the Admin API. The tests check each public name against its schema."""

_MORE = "pageInfo { hasNextPage endCursor }"
_SALEABLE = "status publishedAt requiresSellingPlan"
_OFFER = "id price sellableOnlineQuantity inventoryPolicy inventoryItem { tracked }"
# `image` is deprecated for `media`, which would be a third level of connections: too deep for an export.
_VARIANT = f"""{_OFFER} sku position compareAtPrice selectedOptions {{ name value }} image {{ url }}
    inventoryItem {{ unitCost {{ amount }} }}"""
_SPECS = 'specs: metafield(namespace: "shopclerk", key: "specs") { jsonValue }'
_PRODUCT = f"""id handle title descriptionHtml vendor productType tags onlineStoreUrl {_SALEABLE}
    category {{ name }} variantsCount {{ count }} {_SPECS}"""
_MEDIA = "id ... on MediaImage { image { url } }"
_AMOUNT = "{ shopMoney { amount currencyCode } }"
_LINE = f"""title variantTitle sku quantity currentQuantity variant {{ id }} product {{ handle }}
    originalUnitPriceSet {_AMOUNT} taxLines {{ priceSet {_AMOUNT} }}
    discountAllocations {{ allocatedAmountSet {_AMOUNT} }}"""
_ORDER = f"""id name test processedAt updatedAt cancelledAt displayFulfillmentStatus taxesIncluded email
    customer {{ id }} customerAcceptsMarketing shippingAddress {{ formatted name countryCodeV2 provinceCode }}
    billingAddress {{ name }} cartToken customAttributes {{ key value }}
    totalPriceSet {_AMOUNT} totalTaxSet {_AMOUNT} totalRefundedSet {_AMOUNT}
    lineItems(first: 20) {{ nodes {{ {_LINE} }} {_MORE} }}
    fulfillments {{
        status createdAt deliveredAt estimatedDeliveryAt trackingInfo {{ company number url }}
    }}"""

SHOP = """query {
    shop { myshopifyDomain currencyCode primaryDomain { url } }
    currentAppInstallation { accessScopes { handle } }
}"""
TOKENS = "query { shop { storefrontAccessTokens(first: 100) { nodes { title accessToken } } } }"
DELEGATE = """mutation($scopes: [String!]!) {
    result: delegateAccessTokenCreate(input: {delegateAccessScope: $scopes}) {
        delegateAccessToken { accessToken } userErrors { message }
    }
}"""
AN_EMAIL = "query { orders(first: 1, reverse: true) { nodes { email } } }"

EXPORT = f"""{{ products {{ edges {{ node {{
    {_PRODUCT}
    media {{ edges {{ node {{ {_MEDIA} }} }} }}
    variants {{ edges {{ node {{ {_VARIANT} }} }} }}
}} }} }} }}"""
START_EXPORT = """mutation($export: String!) {
    result: bulkOperationRunQuery(query: $export, groupObjects: true) {
        bulkOperation { id } userErrors { message }
    }
}"""
EXPORT_STATUS = "query($id: ID!) { bulkOperation(id: $id) { status errorCode url fileSize } }"
PRODUCT = f"""query($handle: String!, $media: Int!, $first: Int!, $after: String) {{
    product: productByIdentifier(identifier: {{handle: $handle}}) {{
        {_PRODUCT}
        media(first: $media) {{ nodes {{ {_MEDIA} }} }}
        variants(first: $first, after: $after) {{ nodes {{ {_VARIANT} }} {_MORE} }}
    }}
}}"""
CHANGED = f"""query($search: String!) {{
    products(first: 250, query: $search) {{ nodes {{ handle }} {_MORE} }}
    productVariants(first: 250, query: $search) {{ nodes {{ product {{ handle }} }} {_MORE} }}
}}"""
OFFERS = f"""query($ids: [ID!]!) {{
    nodes(ids: $ids) {{ ... on ProductVariant {{ {_OFFER} product {{ {_SALEABLE} }} }} }}
}}"""

ORDERS = f"""query($search: String, $by: OrderSortKeys!, $reverse: Boolean, $first: Int!, $after: String) {{
    page: orders(query: $search, sortKey: $by, reverse: $reverse, first: $first, after: $after) {{
        nodes {{ {_ORDER} }} {_MORE}
    }}
}}"""
ORDER = f"query($id: ID!) {{ order(id: $id) {{ {_ORDER} }} }}"
ORDER_LINES = f"""query($id: ID!, $first: Int!, $after: String) {{
    order(id: $id) {{ lineItems(first: $first, after: $after) {{ nodes {{ {_LINE} }} {_MORE} }} }}
}}"""
CANCEL = """mutation($id: ID!, $note: String!) {
    result: orderCancel(
        orderId: $id, reason: CUSTOMER, restock: true, notifyCustomer: true, staffNote: $note,
        refundMethod: {originalPaymentMethodsRefund: false}
    ) { job { id done } userErrors: orderCancelUserErrors { message } }
}"""
JOB = "query($id: ID!) { job(id: $id) { id done } }"

WORDS = f"""query($handle: String!) {{
    product: productByIdentifier(identifier: {{handle: $handle}}) {{
        id status descriptionHtml {_SPECS}
        formatted: metafield(namespace: "shopclerk", key: "formatted_description") {{ jsonValue }}
    }}
}}"""
UPDATE_PRODUCT = """mutation($product: ProductUpdateInput!) {
    result: productUpdate(product: $product) { product { publishedAt } userErrors { message } }
}"""
UPDATE_PRICE = """mutation($product: ID!, $id: ID!, $price: Money!) {
    result: productVariantsBulkUpdate(productId: $product, variants: [{id: $id, price: $price}]) {
        userErrors { message }
    }
}"""
LEVELS = """query($id: ID!) {
    productVariant(id: $id) { inventoryItem { id inventoryLevels(first: 200) { nodes {
        location { id name fulfillsOnlineOrders } quantities(names: ["available"]) { quantity }
    } } } }
}"""
ADJUST_STOCK = """mutation($change: InventoryChangeInput!, $key: String!) {
    result: inventoryAdjustQuantities(input: {name: "available", reason: "correction", changes: [$change]})
    @idempotent(key: $key) { userErrors { code message } }
}"""

DISCOUNTS = f"""query($first: Int!, $after: String) {{
    page: discountNodes(first: $first, after: $after, query: "method:automatic status:active,scheduled") {{
        nodes {{ id discount {{ ... on DiscountAutomaticBasic {{
            title tags startsAt endsAt context {{ __typename }} minimumRequirement {{ __typename }}
            combinesWith {{ productDiscounts }}
            customerGets {{
                appliesOnOneTimePurchase
                value {{
                    ... on DiscountAmount {{ amount {{ amount }} appliesOnEachItem }}
                    ... on DiscountPercentage {{ percentage }}
                }}
                items {{ ... on DiscountProducts {{
                    productVariants(first: 100) {{ nodes {{ id product {{ handle }} }} }}
                }} }}
            }}
        }} }} }}
        {_MORE}
    }}
}}"""
CREATE_DISCOUNT = """mutation($discount: DiscountAutomaticBasicInput!) {
    result: discountAutomaticBasicCreate(automaticBasicDiscount: $discount) {
        automaticDiscountNode { id } userErrors { code message }
    }
}"""
DELETE_DISCOUNT = "mutation($id: ID!) { result: discountAutomaticDelete(id: $id) { userErrors { message } } }"

UPDATE_COST = """mutation($product: ID!, $id: ID!, $cost: Decimal) {
    result: productVariantsBulkUpdate(
        productId: $product, variants: [{id: $id, inventoryItem: {cost: $cost}}]
    ) { userErrors { message } }
}"""

MADE_BY = """query($handle: String!) {
    product: productByIdentifier(identifier: {handle: $handle}) {
        id status mark: metafield(namespace: "shopclerk", key: "proposal") { jsonValue }
    }
}"""
LOCATIONS = "query { locations(first: 250) { nodes { id name fulfillsOnlineOrders } } }"
CREATE_PRODUCT = """mutation($product: ProductSetInput!) {
    result: productSet(input: $product, synchronous: true) { product { id handle } userErrors { message } }
}"""
PUBLICATIONS = """query {
    publications(first: 50, catalogType: APP) { nodes { id channels(first: 5) { nodes { handle } } } }
}"""
PUBLISH = """mutation($id: ID!, $publication: ID!) {
    result: publishablePublish(id: $id, input: [{publicationId: $publication}]) { userErrors { message } }
}"""

LOCALES = "query { shopLocales { locale primary } }"
TRANSLATABLE = """query($id: ID!) {
    translatableResource(resourceId: $id) { translatableContent { key digest } }
}"""
TRANSLATE = """mutation($id: ID!, $translation: TranslationInput!) {
    result: translationsRegister(resourceId: $id, translations: [$translation]) {
        translations { key } userErrors { message }
    }
}"""
UNTRANSLATE = """mutation($id: ID!, $locale: String!, $key: String!) {
    result: translationsRemove(resourceId: $id, locales: [$locale], translationKeys: [$key]) {
        userErrors { message }
    }
}"""

_CODE_STATE = "status endsAt usageLimit asyncUsageCount"
CODE = f"""query($code: String!) {{
    node: codeDiscountNodeByCode(code: $code) {{ id codeDiscount {{
        __typename
        ... on DiscountCodeBasic {{ tags {_CODE_STATE} }}
        ... on DiscountCodeFreeShipping {{ tags {_CODE_STATE} }}
        ... on DiscountCodeBxgy {{ {_CODE_STATE} }}
        ... on DiscountCodeApp {{ {_CODE_STATE} }}
    }} }}
}}"""
CREATE_CODE = """mutation($discount: DiscountCodeBasicInput!) {
    result: discountCodeBasicCreate(basicCodeDiscount: $discount) { userErrors { message } }
}"""
CREATE_SHIPPING_CODE = """mutation($discount: DiscountCodeFreeShippingInput!) {
    result: discountCodeFreeShippingCreate(freeShippingCodeDiscount: $discount) { userErrors { message } }
}"""
EXTEND_CODE = """mutation($id: ID!, $end: DateTime!) {
    result: discountCodeBasicUpdate(id: $id, basicCodeDiscount: {endsAt: $end}) { userErrors { message } }
}"""
EXTEND_SHIPPING_CODE = """mutation($id: ID!, $end: DateTime!) {
    result: discountCodeFreeShippingUpdate(id: $id, freeShippingCodeDiscount: {endsAt: $end}) {
        userErrors { message }
    }
}"""
END_CODE = "mutation($id: ID!) { result: discountCodeDeactivate(id: $id) { userErrors { message } } }"
DELETE_CODE = "mutation($id: ID!) { result: discountCodeDelete(id: $id) { userErrors { message } } }"
