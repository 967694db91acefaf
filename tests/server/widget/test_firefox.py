"""The main path in Firefox. Playwright drives only its own build of that, so this uses Mozilla's client."""

import gc
import shutil
import socket

import pytest

from shopclerk.testing import call
from tests.support.shop import handle

# Marionette imports telnetlib, and leaves a socket open each time that it asks whether Firefox is up.
pytestmark = pytest.mark.filterwarnings("ignore:'telnetlib' is deprecated", "ignore::ResourceWarning")
ENTER = "\ue007"  # in WebDriver


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("firefox-esr is not on PATH")
    marionette = pytest.importorskip("marionette_driver.marionette")
    # Its own traffic and every page's go to a proxy that refuses them. Only loopback addresses skip a proxy.
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        preferences = {
            "network.proxy.type": 1,
            "network.proxy.socks": "127.0.0.1",
            "network.proxy.socks_port": refusing.getsockname()[1],
            "network.proxy.socks5_remote_dns": True,
            "network.proxy.allow_bypass": False,
            "network.proxy.failover_direct": False,
            "network.dns.disabled": True,
            "network.trr.mode": 5,
            "network.captive-portal-service.enabled": False,
            "network.connectivity-service.enabled": False,
            "ui.prefersReducedMotion": 1,
        }
        folders = {"workspace": str(tmp_path), "gecko_log": "-"}
        browser = marionette.Marionette(
            bin=program, app="fxdesktop", port=0, headless=True, prefs=preferences, **folders
        )
        try:
            browser.start_session({"timeouts": {"implicit": 15_000}})
            yield browser
        finally:
            browser.cleanup()
            gc.collect()  # while the warnings are ignored


@pytest.mark.long
def test_from_a_question_to_checkout_and_back_out_of_the_chat(firefox, store):
    def show_it(request):
        picks = [{"id": handle(request, "Enamel Mug"), "reason": "It fits."}]
        return call("present_products", picks=picks, message="Here is one.", done=True)

    def find(selector):
        """Waits for it."""
        widget = firefox.find_element("css selector", "shopclerk-widget")
        return widget.shadow_root.find_element("css selector", selector)

    store.replies.append(show_it)
    firefox.set_window_rect(width=500, height=800)
    firefox.navigate(store.page())
    find(".launcher").click()
    find(".composer textarea").send_keys(f"enamel mug{ENTER}")
    assert find(".reply:has(.thumbs) .answer").text == "Here is one."
    find(".product [data-tool=add_to_cart] button, .product button[data-tool=add_to_cart]").click()
    find('.cart-total[aria-label="Cart: 1 · $12.00"]').click()
    find('.cart [aria-label^="One more"]').click()
    assert "$24.00" in find('.cart:has([aria-label^="One fewer"]:enabled) .total').text
    find(".cart [data-tool=checkout]").click()
    assert find(".checkout a.primary").get_attribute("href").startswith(f"{store.site}/pay")
    firefox.go_back()
    assert find(".launcher:not([hidden])").is_displayed()
    assert not find(".panel").is_displayed()
