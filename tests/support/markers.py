"""Marks each test by the fixtures that it uses, and deselects those that have a command of their own."""

import os

import pytest

MARKED_BY = {
    "browser": {"chromium", "firefox"},
    "postgres": {"postgres_socket"},
    "medusa": {"medusa"},
    "woocommerce": {"real_woocommerce"},
    "slow": {"made", "samples"},
}
# By marker: the variable that names the server, and what to say without it.
PLATFORMS = {
    "medusa": (
        "MEDUSA_TEST_URL",
        "The tests that need a Medusa server were not run. To run them: python scripts/medusa.py test",
    ),
    "woocommerce": (
        "WOOCOMMERCE_TEST_URL",
        "The tests that need a real WooCommerce were not run. To run them, see CONTRIBUTING.md",
    ),
}


def left_out(config):
    """By marker, what to say of the tests that this run leaves out."""
    remarks = {marker: said for marker, (variable, said) in PLATFORMS.items() if not os.environ.get(variable)}
    if "long" not in config.getoption("markexpr"):
        remarks["long"] = "The long tests were not run. To run them: pytest -n auto -m long"
    return remarks


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(config, items):
    for item in items:
        used = set(item.fixturenames)
        # A fixture that runs on each kind of database asks for the server only once it is running.
        if hasattr(item, "callspec") and "postgresql" in map(str, item.callspec.params.values()):
            used.add("postgres_socket")
        if hasattr(item, "callspec") and "real_woocommerce" in map(str, item.callspec.params.values()):
            used.add("real_woocommerce")
        for marker, fixtures in MARKED_BY.items():
            if used & fixtures:
                item.add_marker(marker)

    for marker in left_out(config):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker(marker)])
        items[:] = [item for item in items if not item.get_closest_marker(marker)]


def pytest_terminal_summary(terminalreporter):
    # With no count, as pytest-xdist's workers don't report what they deselect.
    deselected = terminalreporter.stats.get("deselected", ())
    for marker, remark in left_out(terminalreporter.config).items():
        if terminalreporter.config.getoption("numprocesses", None) or any(
            item.get_closest_marker(marker) for item in deselected
        ):
            terminalreporter.write_line(remark, yellow=True)
