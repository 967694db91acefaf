import asyncio

import pytest

from shopclerk import Shop
from shopclerk.engine.loop import call_model
from shopclerk.engine.model import HistoryRefused, KeyRefused, ModelError, UnknownModel
from shopclerk.engine.providers import failures
from shopclerk.engine.providers.choose import choose_model
from shopclerk.engine.transcript import Attachment, CallResult, Message, Text
from shopclerk.evals.running.evaluation import EvalOptions, open_evaluation
from shopclerk.evals.running.scratch import ScratchShops
from shopclerk.testing import Call, Cut, Disconnect, Hold, Overload, Reply, call, fail, manual, say
from tests.engine.providers.providers import HELLO, WIRES, host_key, request
from tests.support.shop import ONE, stock_up, visit, write_shop

every_provider = pytest.mark.parametrize("provider", WIRES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with Shop.open(write_shop(tmp_path_factory.mktemp("shop")), model="basic") as shop:
        stock_up(shop)
    return shop.folder


@every_provider
async def test_a_shop_answers_and_learns_through_it(provider, serve, folder):
    replies = [call("show_cart"), say("안녕하세요."), say("Bye.")]
    server = serve(provider, lambda asked: say("None.") if len(asked.tools) == 1 else replies.pop(0))
    async with Shop.open(folder, model=server.choice) as shop:
        customer = await visit(shop, ONE)
        first, second = await customer.ask("I wear size M. What is in my cart?"), await customer.ask("Thanks")
    assert (first.kinds, first.text, second.text) == (["cart"], "안녕하세요.", "Bye.")
    assert (second.done["mode"], server.api.rejected) == ("model", [])
    assert any(len(asked.tools) == 1 for asked in server.api.requests)


@every_provider
async def test_calls_come_apart_and_go_back_with_their_results(provider, serve, connect):
    both = Reply("Looking.", [Call("look", {"at": "모자"}), Call("look", {"at": "tents"})], chunk_size=3)
    server = serve(provider, [both, say("Done.")])
    model, system = connect(server.choice), "Be brief. " * 400
    first = await call_model(model, request(system=system))
    assert [one.parsed() for one in first.message.calls] == [{"at": "모자"}, {"at": "tents"}]
    results = Message("user", tuple(CallResult(one.id, "Seen.") for one in first.message.calls))
    second = await call_model(model, request(HELLO, first.message, results, system=system))
    assert (first.stop, second.message.without_thinking().parts) == ("finished", (Text("Done."),))
    assert second.usage.cache_read_tokens > 1000 > second.usage.input_tokens
    assert second.usage.output_tokens == 2


@every_provider
async def test_files_are_read_in_a_request_with_no_tools(provider, serve, connect):
    server = serve(provider, [say("Read.")])
    files = Attachment("image/png", "iVBORw0KGgo="), Attachment("application/pdf", "JVBERi0xLjQ=")
    await call_model(
        connect(server.choice), request(Message("user", (*files, Text("Read these."))), tools=())
    )
    image, document, _ = server.api.requests[0].messages[0]["content"]
    assert (image["type"], image["source"]["data"]) == ("image", files[0].base64)
    assert (document["type"], document["source"]["data"]) == ("document", files[1].base64)


@every_provider
async def test_each_way_to_fail_or_stop_is_told_apart(provider, serve, connect):
    server = serve(provider)
    model = connect(server.choice)

    async def after(reply):
        server.api.script = [reply]
        try:
            return (await call_model(model, request())).stop
        except ModelError as error:
            return type(error), error.retry_after

    assert await after(fail(429, "Too many tokens, please wait", retry_after=1.5)) == (ModelError, 1.5)
    assert await after(fail(529)) == (ModelError, 0.25)
    assert model.provider == server.choice.partition(":")[0]
    assert await after(fail(404)) == (UnknownModel, None)
    assert await after(say("Half").but(fault=Overload())) == (ModelError, 0.25)
    assert await after(say("Half").but(fault=Disconnect())) == (ModelError, 0.25)
    assert await after(say("Half").but(fault=Cut())) == (ModelError, 0)
    assert await after(say("Half").but(stop_reason="max_tokens")) == "cut_off"
    assert await after(say("No").but(stop_reason="refusal")) == "refused"
    server.api.context_window = 5
    with pytest.raises(HistoryRefused) as refused:
        await call_model(model, request())
    assert refused.value.too_long


@pytest.mark.parametrize("provider", ["anthropic", "openai", "vllm"])
async def test_a_reply_that_never_ends_is_given_up_unless_a_person_is_writing_it(
    provider, serve, connect, monkeypatch, tmp_path
):
    server = serve(provider, [say("Hello.")])
    model, server.api.ping_interval = connect(server.choice), 0.01
    await call_model(model, request())  # the first is slow to start
    monkeypatch.setattr(failures, "LONGEST_SECONDS", 0.1)
    server.api.script = lambda request: asyncio.Event().wait()
    with pytest.raises(ModelError) as given_up:
        await call_model(model, request())
    assert "had not ended" in given_up.value.detail
    assert (given_up.value.retry_after, given_up.value.unbilled) == (0.25, False)

    monkeypatch.setattr(failures, "LONGEST_SECONDS", 1)
    server.api.script = manual(tmp_path / "desk")
    asking = asyncio.create_task(call_model(model, request()))
    await asyncio.wait([asking], timeout=1.2)
    (tmp_path / "desk" / "001.answer.json").write_text('{"text": "Hello."}')
    assert (await asking).stop == "finished"


@every_provider
async def test_a_refused_key_is_named_to_the_owner_and_not_to_customers(provider, serve, connect):
    server = serve(provider)
    server.api_key = "another"
    name = {
        "anthropic": "ANTHROPIC_API_KEY",
        "bedrock": "AWS_ACCESS_KEY_ID",
        "vertex": "GOOGLE_APPLICATION_CREDENTIALS",
        "foundry": "ANTHROPIC_FOUNDRY_API_KEY",
        "openai": "OPENAI_API_KEY",
    }.get(provider, host_key(server.url))
    with pytest.raises(KeyRefused) as refused:
        await call_model(connect(server.choice), request())
    assert name in refused.value.detail and name not in str(refused.value)
    assert "test-key" not in refused.value.detail


@pytest.mark.parametrize("provider", ["anthropic", "vllm"])
async def test_three_hundred_streams_are_open_at_once(provider, serve):
    holds = [Hold() for _ in range(310)]
    server = serve(provider, [say("Hi").but(hold=hold) for hold in holds])
    model = choose_model(server.choice)
    replies = asyncio.gather(*(call_model(model, request()) for _ in holds))
    await asyncio.gather(*(hold.reached(60) for hold in holds))
    for hold in holds:
        hold.release()
    assert {reply.stop for reply in await replies} == {"finished"}
    await model.close()


@pytest.mark.parametrize("providers", [("bedrock", "ollama"), ("openai", "vllm")])
async def test_an_eval_gives_each_agent_its_own_model_and_knows_a_script(providers, serve, tmp_path):
    cloud, local = (serve(provider, lambda asked: say("Hello.")) for provider in providers)
    with (write_shop(tmp_path) / "shop.toml").open("a") as file:
        file.write(
            f'\n[models]\nshopping = "{cloud.choice}"\nmerchant = "{local.choice}"\nmemory = "basic"\n'
        )
    cases = "".join(
        f"- {{id: {agent}, shop: own, agent: {agent}, say: Hi {agent}, expect: {{says: [Hello]}}}}\n"
        for agent in ("shopping", "merchant")
    )
    (tmp_path / "cases.yaml").write_text(f"cases:\n{cases}")
    async with open_evaluation(tmp_path, EvalOptions(suites=[str(tmp_path / "cases.yaml")])) as run:
        with ScratchShops(run.shop) as scratch:
            report = await run.run(scratch)
    assert (report.passed, report.source) == (2, "scripted")
    [shopping], [merchant] = cloud.api.requests, local.api.requests
    assert "Hi shopping" in shopping.text and "Hi merchant" in merchant.text
