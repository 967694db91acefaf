<?php
/**
 * Plugin Name: shopclerk
 * Description: Puts your shop's assistant on every page, with the customer's own sign-in and cart.
 * Version: {version}
 * Requires PHP: 7.4
 * Requires Plugins: woocommerce
 * WC requires at least: 10.0
 * License: Apache-2.0
 * Update URI: false
 *
 * Pages get the same tag whoever reads them, so any cache may keep them. What belongs to one person is
 * answered only to a POST, which no cache keeps.
 */

namespace Shopclerk;

defined('ABSPATH') || exit;

require __DIR__ . '/tokens.php';
require __DIR__ . '/sign-in.php';
require __DIR__ . '/cart.php';
require __DIR__ . '/orders.php';
require __DIR__ . '/admin.php';

/** A value that shopclerk wrote into the zip. None is a secret. */
function packed(string $name): string
{
    return wp_json_file_decode(__DIR__ . '/settings.json', ['associative' => true])[$name] ?? '';
}

function assistant_url(): string
{
    return untrailingslashit(get_option('shopclerk_url') ?: packed('assistant'));
}

add_action('wp_footer', function () {
    if (!function_exists('WC') || !assistant_url()) {
        return;
    }
    $language = substr(determine_locale(), 0, 2);
    wp_print_script_tag(array_filter([
        'src' => assistant_url() . '/widget.js',
        'async' => true,
        'data-token-url' => \WC_AJAX::get_endpoint('shopclerk_token'),
        'data-token-method' => 'POST',
        'data-cart-url' => \WC_AJAX::get_endpoint('shopclerk_cart'),
        'data-product' => is_product() ? (string) get_queried_object_id() : '',
        'data-locale' => in_array($language, ['en', 'ko', 'es', 'ja'], true) ? $language : '',
    ]));
});

add_action('wp_enqueue_scripts', function () {
    if (function_exists('WC') && assistant_url()) {
        $changed = (string) filemtime(__DIR__ . '/storefront.js');
        wp_enqueue_script('shopclerk', plugins_url('storefront.js', __FILE__), [], $changed, true);
    }
});

// It writes to orders only through WC_Order. Without this, WooCommerce warns that it may not work with these.
add_action('before_woocommerce_init', function () {
    foreach (['custom_order_tables', 'cart_checkout_blocks'] as $feature) {
        \Automattic\WooCommerce\Utilities\FeaturesUtil::declare_compatibility($feature, __FILE__);
    }
});
