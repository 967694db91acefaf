"""`import site`, `import policy`, and `import products` with a URL."""

import json

import pytest
from typer.testing import CliRunner

from shopclerk.cli.main import app
from shopclerk.connectors.site import Network
from shopclerk.core.settings import Settings
from tests.support.sites import Answer, MarkupSite, Site


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr("shopclerk.connectors.site.Network", lambda: Network(pause=0))
    (tmp_path / "shop.toml").write_text('name = "Mine"\ncurrency = "USD"\n')
    return lambda *args: CliRunner().invoke(app, ["--shop", str(tmp_path), *args])


def test_a_site_is_tried_and_then_imported(run, shopify, tmp_path):
    tried = run("import", "site", shopify.url, "--dry-run")
    assert "The site has 3 products (5 variants)" in tried.stdout and "drafts" not in tried.stderr
    assert Settings.read(tmp_path).url is None

    done = run("import", "site", shopify.url, "--json")
    assert json.loads(done.stdout) == {
        "products": 3,
        "variants": 5,
        "visible": 3,
        "skipped": [],
        "policies": 2,
    }
    assert "Policy drafts: Returns, Shipping." in done.stderr
    assert f"robots.txt forbids {shopify.url}/policies/refund-policy" in done.stderr
    assert "$14.50  Enamel Mug" in run("search", "mug").stdout
    saved = Settings.read(tmp_path)
    assert (saved.name, saved.fresh.url, saved.fresh.private_network) == ("Mine", shopify.url, True)
    assert '"Refund policy"' in run("import", "policy", f"{shopify.url}/policies/refund-policy").stdout


def test_a_site_read_once_is_not_followed(run, woocommerce, tmp_path):
    woocommerce.head = '<meta name="generator" content="WooCommerce 9.9.5">'
    done = run("import", "site", woocommerce.url, "--once")
    assert "Imported 3 products" in done.stdout and "no link that fills its cart" in done.stderr
    assert Settings.read(tmp_path).fresh.url == ""


def test_a_site_with_no_products_says_what_to_do(run):
    with Site() as site:
        error = str(run("import", "site", site.url).exception)
    assert "No product was found" in error and "Import an export or a feed" in error


def test_a_feed_is_imported_from_its_url_and_followed(run, shopify, tmp_path):
    url = f"{shopify.url}/feed.csv?key=1"
    shopify.answers["/feed.csv"] = Answer("<!DOCTYPE html><p>Sign in")
    assert "a web page" in str(run("import", "products", url).exception)
    assert Settings.read(tmp_path).fresh.url == ""

    shopify.answers["/feed.csv"] = Answer("ID,Name,Price\nmap,Trail Map,6.00\n")
    assert json.loads(run("import", "products", url, "--replace", "--json").stdout)["visible"] == 1
    fresh = Settings.read(tmp_path).fresh
    assert (fresh.url, fresh.kind, fresh.replace) == (url, "feed", True)


def test_a_product_with_no_price_is_named_and_is_no_skipped_row(run):
    with MarkupSite() as site:
        site.stated["enamel-mug"] = "12.08"
        done = run("import", "site", site.url)
    assert "\nThe price in the markup of Enamel Mug" in done.stdout and "Skipped" not in done.stdout
