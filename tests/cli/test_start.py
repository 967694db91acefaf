"""A command imports only what it uses. Importing is nearly all of the time that a short command takes."""

import json
import re
import subprocess
import sys

import pytest

from shopclerk import Shop
from shopclerk.core.errors import BadInput
from shopclerk.core.languages.patterns import deferred_pattern

# Each command adds to what the ones before it loaded, so one process serves for all.
PROGRAM = """
import json, sys
from shopclerk.cli.main import app
loaded = []
for command in json.loads(sys.argv[2]):
    assert not app(["--shop", sys.argv[1], *command.split()], standalone_mode=False)
    loaded.append(sorted(sys.modules))
print(json.dumps(loaded))
"""
NEVER = r"anthropic|openai|aiohttp|fastapi|alembic|duckdb|jwt|holidays|sqlalchemy\.dialects\.postgresql"
NEVER += r"|shopclerk\.(server|evals|agents\.(shopping|merchant)|connectors\.(site|product_files))"
NO_COMMERCE = r"|jinja2|markdown_it|shopclerk\.(chat|connectors|commerce\.(?!stored_settings))"
UNWANTED = {
    "model status": NEVER + NO_COMMERCE + r"|shopclerk\.(agents|catalog)",
    "search tent": NEVER + NO_COMMERCE + r"|shopclerk\.engine\.(loop|tools)",
    "proposals list": NEVER,
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "shop.toml").write_text('name = "Mine"\ncurrency = "USD"\n')
    Shop.open(tmp_path).close()
    return tmp_path


def test_short_commands_load_no_agent_server_or_heavy_library(folder):
    """If this fails, import the module where it is used. `python -X importtime` shows who loads it."""
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM, folder, json.dumps([*UNWANTED])])
    loaded = json.loads(printed.splitlines()[-1])
    for (command, unwanted), modules in zip(UNWANTED.items(), loaded, strict=True):
        assert "shopclerk.shop" in modules
        assert [name for name in modules if re.match(unwanted, name)] == [], command


def test_a_faulty_part_stops_a_whole_shop_from_opening_and_a_lazy_one_when_it_is_used(folder):
    (folder / "policies").write_text("not a folder")
    with pytest.raises(BadInput, match="policies"):
        Shop.open(folder)
    with Shop.open(folder, lazy=True) as shop, pytest.raises(BadInput, match="policies"):
        _ = shop.policies


def test_a_deferred_pattern_keeps_its_flags():
    assert deferred_pattern("t(en)t", re.I).search("A TENT")[1] == "EN"
