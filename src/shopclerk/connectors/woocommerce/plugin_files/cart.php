<?php
// Gives the assistant a Store API token for this browser's cart, and makes what it does with that token
// count as the browser's own doing.

namespace Shopclerk;

use Automattic\WooCommerce\StoreApi\Utilities\CartTokenUtils;
use Automattic\WooCommerce\StoreApi\Utilities\JsonWebToken;

defined('ABSPATH') || exit;

add_action('wc_ajax_shopclerk_cart', function () {
    require_own_page();
    $session = WC()->session;
    if (!$session->has_session()) {
        $session->set('shopclerk_started', true); // also keeps WooCommerce from dropping it as empty
    }
    // For the order to name. The session's own id changes if they sign in or register at checkout.
    $session->set('shopclerk_cart', (string) $session->get_customer_id());
    $session->set_customer_session_cookie(true);
    $claims = [
        'user_id' => (string) $session->get_customer_id(),
        'exp' => (intdiv(time(), DAY_IN_SECONDS) + 3) * DAY_IN_SECONDS, // the same token all day
        'iss' => 'store-api',
    ];
    if (is_user_logged_in()) {
        $login = \WP_Session_Tokens::get_instance(get_current_user_id())->get(wp_get_session_token());
        $claims['login'] = login_id($login ?: []);
    }
    answer(200, jwt($claims, '@' . wp_salt()));
});

function login_id(array $login): string
{
    return wp_hash(wp_json_encode([$login['login'] ?? 0, $login['ip'] ?? '', $login['ua'] ?? '']));
}

// A guest's nonces change when a session starts. The chat may start one while such a form is on screen.
add_filter('nonce_user_logged_out', function ($id, $action) {
    $forms = ['woocommerce-login', 'woocommerce-register', 'woocommerce-order_tracking'];
    $session = in_array($action, $forms, true) && function_exists('WC') ? WC()->session : null;
    return $session && $session->get('shopclerk_started') ? 0 : $id;
}, 20, 2);

// Before WooCommerce reads the header.
add_action('plugins_loaded', function () {
    $token = wp_unslash($_SERVER['HTTP_CART_TOKEN'] ?? '');
    if (!$token || !class_exists(CartTokenUtils::class) || !CartTokenUtils::validate_cart_token($token)) {
        return;
    }
    $claims = JsonWebToken::get_parts($token)->payload;
    if (isset($claims->login)) {
        $logins = \WP_Session_Tokens::get_instance((int) $claims->user_id)->get_all();
        if (!in_array($claims->login, array_map('Shopclerk\login_id', $logins), true)) {
            unset($_SERVER['HTTP_CART_TOKEN']); // they have signed out
            return;
        }
        use_cart_as((int) $claims->user_id);
    }
    // A token's request saves the session past the object cache, where pages would go on reading the old cart.
    add_action('shutdown', function () use ($claims) {
        $prefix = \WC_Cache_Helper::get_cache_prefix(WC_SESSION_CACHE_GROUP);
        wp_cache_delete($prefix . $claims->user_id, WC_SESSION_CACHE_GROUP);
    }, 21);
}, 0);

/**
 * WooCommerce takes a token's request for a guest's. That would lose the customer's address and prices, and
 * their saved cart would bring back what the chat removed. They are the user for the cart's routes only.
 */
function use_cart_as(int $user): void
{
    add_filter('rest_request_before_callbacks', function ($response, $handler, $request) use ($user) {
        if (preg_match('#^/wc/store/v1/cart(/|$)#', $request->get_route())) {
            wp_set_current_user($user);
        }
        return $response;
    }, 10, 3);
    add_filter('rest_request_after_callbacks', function ($response) {
        wp_set_current_user(0);
        return $response;
    });
}
