import json

import pytest

from shopclerk.agents.prompt_files import built_in_prompts
from shopclerk.engine.prompts import Prompt, PromptVersion, read_skill
from shopclerk.testing import call, say
from tests.support.shop import calls, handle
from tests.support.staff import VIEWER


def pause(name, wrap=lambda arguments: {"arguments": arguments}):
    def play(request):
        arguments = {"ids": [handle(request, name)], "status": "paused", "reason": "Asked for"}
        return call(
            "use_tool", tool="propose_status_change", **wrap(arguments), message="Proposed.", done=True
        )

    return play


@pytest.mark.parametrize(
    "wrap", [lambda given: {"arguments": given}, lambda given: {"arguments": json.dumps(given)}, dict]
)
async def test_the_note_loads_the_skill_and_its_tool_ends_the_turn_in_one_round(staff, wrap):
    chat = await staff.chat()
    answer = await chat.ask("Hide the Sun Cap", pause("Sun Cap", wrap))
    assert (answer.done["rounds"], answer.kinds, answer.text) == (1, ["proposal"], "Proposed.")
    assert answer.named("tool") == [
        {"name": "propose_status_change", "status": status} for status in ("running", "done")
    ]
    assert "selection?: as in propose_price_change" in chat.last.text
    assert (
        '- propose_status_change(status: "active"|"paused", reason: string, ids?: [string]' in chat.last.text
    )


async def test_the_prefix_is_small_and_the_same_whatever_is_loaded(staff):
    chat = await staff.chat()
    await chat.ask("hello", say("Hello."))
    first = chat.last
    await chat.ask("Audit my listings", call("load_skill", name="campaigns"), say("Loaded."))
    assert "- propose_campaign(name: string" in chat.last.results[0].text
    await chat.ask("Audit my listings again", say("No."))
    assert (chat.last.system, chat.last.tools) == (first.system, first.tools)
    assert "## Tools" not in first.text and chat.last.text.count("- audit_listings(") == 1
    assert "propose_costs(reason, items[id, cost, options], selection," in first.tools[-1]["description"]
    assert "propose_campaign" not in [tool["name"] for tool in first.tools]
    assert len(first.system) + len(json.dumps(first.tools, separators=(",", ":"))) < 23_000


async def test_a_wrong_call_gets_the_signature_and_handles_and_roles_are_checked(staff):
    chat = await staff.chat(VIEWER)
    invented = {"ids": ["p_zzzzz"], "status": "paused", "reason": "x"}
    wrong = calls(
        ("use_tool", {"tool": "propose_campaign", "arguments": {"title": "Spring"}}),
        ("use_tool", {"tool": "propose_status_change", "arguments": invented}),
        ("use_tool", {"tool": "propose_campaign", "arguments": [1]}),
        ("use_tool", {"tool": "use_tool", "arguments": {"tool": "list_codes"}}),
        ("use_tool", {"tool": chat.conversation.wiring.agent.buttons[0].spec.name}),
        ("use_tool", {"tool": "list_codes", "message": "Here.", "done": True}),
    )
    await chat.ask("the Sun Cap", wrong, pause("Sun Cap"), say("I can't."))
    unknown, handle_, shape, nested, button, read = chat.api.requests[-2].results
    assert "propose_campaign(name: string, audience: string" in unknown.text
    assert "find_listings" in handle_.text and "not a JSON object" in shape.text
    assert "no such tool" in nested.text and "no such tool" in button.text and not read.is_error
    assert "editor role" in chat.last.results[0].text


async def test_skills_name_real_tools_and_older_prompts_keep_every_tool_in_the_request(staff):
    agent = (await staff.chat()).conversation.wiring.agent
    assert {name for names in agent.prompt.skill_tools.values() for name in names} == {*agent.skills.tools}
    older = PromptVersion("v2", {"merchant/system.md": built_in_prompts().files["merchant/system.md"]})
    plain = agent.with_prompt(Prompt.read("merchant", older, **agent.prompt.values))
    assert [spec.name for spec in plain.specs] == [tool.spec.name for tool in agent.tools]


# A request, and a tool that must load with it.
REQUESTS = [
    ("what are people complaining about?", "read_feedback"),
    ("Who's my best customer?", "customer_segment"),
    ("how much did we sell to each country", "sales_by_place"),
    ("What do I need to reorder this week?", "plan_reorder"),
    ("What will sales look like next month, can you predict?", "forecast_sales"),
    ("The Acme delivery arrived", "propose_order_update"),
    ("Send me this every Monday", "propose_schedule"),
    ("Tell me when the mug is under 20", "propose_alert"),
    ("재고가 20개 미만이면 알려줘", "propose_alert"),
    ("다음 달 매출 예측해 줘", "forecast_sales"),
    ("We only have 7 left, I just counted", "propose_stock_count"),
    ("Three got broken in the stockroom", "propose_stock_count"),
    ("The lamp now costs us 14.20", "propose_costs"),
    ("Add a new product: a linen apron at $32", "propose_products"),
    ("Put the bestsellers into Spanish", "propose_translation"),
    ("실사해 보니 재고가 7개예요", "propose_stock_count"),
    ("Make a coupon SPRING10 for 10% off", "propose_code"),
    ("Can you rewrite the mug's description?", "propose_listing_edit"),
    ("Is the chatbot paying for itself?", "assistant_results"),
    ("How much have you cost me this month?", "assistant_results"),
    ("챗봇이 매출에 효과가 있어?", "assistant_results"),
    ("email that to me please", "send_report"),
    ("forget what I said about margins", "forget"),
    ("이 상품 설명 좀 수정해 주세요", "propose_listing_edit"),
    ("신규 고객용 쿠폰 하나 만들어 주세요", "propose_code"),
]


async def test_a_request_retrieves_the_skill_that_has_its_tool(staff):
    skills = (await staff.chat()).conversation.wiring.agent.skills
    loaded = {text: "".join(skills.load_for(text, [])) for text, _ in REQUESTS}
    assert [(text, name) for text, name in REQUESTS if f"- {name}(" not in loaded[text]] == []
    assert skills.retrieve("thanks, that is all") == []


def test_tools_and_examples_may_be_written_as_yaml():
    front = "description: Gifts.\nname: gifts\ntools: [wrap, send]\nexamples: [A present]"
    skill = read_skill(f"---\n{front}\n---\nAsk.", "SKILL.md")
    assert (skill["tools"], skill["examples"]) == ("wrap\nsend", "A present")
