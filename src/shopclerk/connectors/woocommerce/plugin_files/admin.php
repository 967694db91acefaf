<?php
// The assistant's address under Settings > General, and a notice when the plugin can't do its work.

namespace Shopclerk;

defined('ABSPATH') || exit;

function say(string $english, string $korean): string
{
    return esc_html(substr(determine_locale(), 0, 2) === 'ko' ? $korean : $english);
}

add_action('admin_init', function () {
    $clean = fn($url) => esc_url_raw(preg_replace('#^(?!$|\w+://)#', 'https://', trim((string) $url)), ['https', 'http']);
    register_setting('general', 'shopclerk_url', ['sanitize_callback' => $clean]);
    $field = fn() => printf(
        '<input id="shopclerk_url" name="shopclerk_url" type="url" class="regular-text code" value="%s" placeholder="%s">',
        esc_attr(get_option('shopclerk_url')),
        esc_attr(packed('assistant') ?: 'https://assistant.example')
    );
    $label = say('shopclerk’s address', 'shopclerk 주소');
    add_settings_field('shopclerk_url', $label, $field, 'general', 'default', ['label_for' => 'shopclerk_url']);
});

add_action('admin_notices', function () {
    if (!function_exists('WC') || !current_user_can('manage_options')) {
        return;
    }
    if (!assistant_url()) {
        $problem = say(
            'The assistant is not shown yet. Enter its address under Settings > General.',
            '도우미가 아직 표시되지 않습니다. 설정 > 일반에서 주소를 입력하세요.'
        );
    } elseif (!api_secret()) {
        $problem = say(
            'Customers can’t sign in to the assistant, as its REST API key is gone. Connect again, and upload the new plugin.',
            'REST API 키가 없어 고객이 도우미에 로그인할 수 없습니다. 다시 연결한 뒤 새 플러그인을 업로드하세요.'
        );
    } else {
        return;
    }
    echo "<div class=\"notice notice-warning\"><p><strong>shopclerk:</strong> $problem</p></div>";
});
