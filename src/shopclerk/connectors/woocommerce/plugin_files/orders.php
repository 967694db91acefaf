<?php
// Notes on a new order which cart the chat knew it as, and which visitor of a holdout placed it.

namespace Shopclerk;

defined('ABSPATH') || exit;

function note_origin(\WC_Order $order): void
{
    $notes = [
        '_shopclerk_cart' => WC()->session ? WC()->session->get('shopclerk_cart') : '',
        '_shopclerk_visitor' => wp_unslash($_COOKIE['shopclerk_visitor'] ?? ''), // set only with consent
    ];
    foreach ($notes as $key => $value) {
        if (is_string($value) && preg_match('/^[\w.-]{1,64}$/D', $value)) {
            $order->update_meta_data($key, $value);
        } else {
            $order->delete_meta_data($key); // checkout may be reusing an order whose payment failed
        }
    }
}

// The classic checkout, which saves the order next, and then the block.
add_action('woocommerce_checkout_create_order', 'Shopclerk\note_origin');
add_action('woocommerce_store_api_checkout_order_processed', function ($order) {
    note_origin($order);
    $order->save_meta_data();
});
