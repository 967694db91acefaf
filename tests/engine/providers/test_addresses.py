"""Addresses that are blank, mistyped, or lead to something other than the provider."""

import os

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from shopclerk import Shop
from shopclerk.core.errors import BadInput
from shopclerk.engine.loop import call_model
from shopclerk.engine.model import ModelError
from shopclerk.engine.providers.choose import choose_model
from shopclerk.testing import fail, say
from tests.engine.providers.providers import request
from tests.support.shop import ONE, visit, write_shop

VARIABLES = {
    "anthropic": "ANTHROPIC_BASE_URL",
    "bedrock": "ANTHROPIC_BEDROCK_BASE_URL",
    "vertex": "ANTHROPIC_VERTEX_BASE_URL",
    "foundry": "ANTHROPIC_FOUNDRY_BASE_URL",
    "openai": "OPENAI_BASE_URL",
    "ollama": "OLLAMA_HOST",
}


@pytest.fixture
def answer_with(stack):
    async def start(respond):
        async def handle(http):
            return respond(http)

        return str((await stack.enter_async_context(RawTestServer(handle))).make_url("")).rstrip("/")

    return start


@pytest.mark.parametrize("provider", VARIABLES)
async def test_a_redirect_takes_no_key_or_prompt_elsewhere(
    provider, serve, connect, answer_with, monkeypatch
):
    elsewhere = serve(provider)
    moved = await answer_with(lambda http: web.Response(status=307, headers={"location": elsewhere.url}))
    monkeypatch.setenv(VARIABLES[provider], moved)
    with pytest.raises(ModelError) as error:
        await call_model(connect(elsewhere.choice), request())
    assert "307" in error.value.detail and "test-key" not in str(elsewhere.last_headers)


@pytest.mark.parametrize("provider", VARIABLES)
def test_a_mistyped_address_is_named(provider, monkeypatch):
    monkeypatch.setenv(VARIABLES[provider], "127.0.0.1:port")
    with pytest.raises(BadInput, match=f"{VARIABLES[provider]} is not an address"):
        choose_model(f"{provider}:any")


@pytest.mark.parametrize("provider", ["anthropic", "bedrock", "vertex", "foundry"])
async def test_a_blank_address_is_kept_from_the_sdk(provider, serve, connect, monkeypatch):
    choice = serve(provider).choice
    monkeypatch.setenv(VARIABLES[provider], "")
    monkeypatch.setenv("ANTHROPIC_FOUNDRY_RESOURCE", "made-up")
    connect(choice)  # and is never called
    assert VARIABLES[provider] not in os.environ


async def test_ollama_answers_from_behind_a_proxy_that_passes_on_v1_alone(connect, answer_with, caplog):
    def respond(http):
        chunk = '{"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]}'
        return web.Response(
            status=200 if http.path == "/v1/chat/completions" else 404, text=f"data: {chunk}\n\n"
        )

    model = connect(f"ollama:any@{await answer_with(respond)}")
    assert [(await call_model(model, request())).stop for _ in range(2)] == ["finished"] * 2
    assert caplog.text.count("OLLAMA_CONTEXT_LENGTH") == 1


async def test_a_web_page_in_place_of_the_api_is_named_and_not_tried_again(connect, answer_with):
    url = await answer_with(lambda http: web.Response(text="<p>Welcome</p>", content_type="text/html"))
    with pytest.raises(ModelError) as error:
        await call_model(connect(f"openai:any@{url}"), request())
    assert "text/html" in error.value.detail and error.value.retry_after is None


async def test_a_missing_background_model_is_logged_with_its_fix_and_no_traceback(serve, tmp_path, caplog):
    server = serve("foundry", [say("Hi."), fail(404)])
    async with Shop.open(write_shop(tmp_path / "shop"), model=server.choice) as shop:
        await (await visit(shop, ONE)).ask("I wear size M")
    assert 'a deployment named "claude-haiku-5-5"' in caplog.text and "Traceback" not in caplog.text
