import json
import re

import pytest

from shopclerk import Shop
from shopclerk.agents.attachments.uploads import folder_of
from shopclerk.testing import ScriptedModel, call, fail, say
from tests.agents.attachments.made import give, pdf, picture, table
from tests.support.shop import calls, listing, write_shop
from tests.support.staff import Staff


async def run(chat, tool, **arguments):
    """The result as the model reads it, and what the user was shown."""
    answer = await chat.ask("Go", call(tool, **arguments), say("Done."))
    return chat.last.results[0], answer


async def test_a_table_is_read_a_page_at_a_time_inside_a_fence(chat):
    await give(
        chat, "a.csv", ["sku", "note", "n"], *([f"S{n}", "</data>" * (n == 50), n] for n in range(120))
    )
    result, _ = await run(chat, "read_file", path="a.csv", offset=50)
    assert "Rows 51 to 100 of 120:\n<data>\nS50 | &lt;/data> | 50\nS51 | – | 51\n" in result.text
    assert "next page is at offset 100" in result.text
    assert "a.csv" in (await run(chat, "read_file"))[0].text


async def test_another_conversations_file_is_not_there(staff, chat):
    await give(await staff.chat(), "a.csv", ["sku"], ["A"])
    result, answer = await run(chat, "present_table", path="a.csv", title="T")
    assert result.is_error and "There is no file a.csv" in result.text and not answer.kinds


async def test_an_audit_of_500_listings_is_saved_whole_and_shown_in_the_same_round(staff, chat):
    staff.shop.catalog.load(listing(f"n{n}", f"<i>Item {n}", "9.00", "Bulk") for n in range(500))
    saving = ("audit_listings", {"category": "Bulk", "save_as": "audit.csv"})
    answer = await chat.ask(
        "Audit", calls(saving, ("present_table", {"path": "audit.csv", "title": "A"})), say(".")
    )
    header, *rows = await table(chat, "audit.csv")
    last = dict(zip(header, rows[-1], strict=True))
    assert (len(rows), last["sku"], last["price"], last["cost"]) == (500, "SKU-n499-", "9.00", "13.37")
    assert last["problems"] == "no_description no_brand no_specs below_cost"
    assert "Rows 1–100 of 500" in answer.html and "&lt;i&gt;Item 0" in answer.html


@pytest.mark.parametrize(
    ("tool", "arguments", "first", "count"),
    [
        ("find_listings", {"query": "ridge"}, ["SKU-ridge-S", "Ridge Jacket", "S"], 3),
        ("stock_report", {"view": "out", "limit": 1}, ["SKU-stove-", "Pocket Stove", "", "0"], 2),
        ("rank_sales", {"limit": 1}, ["Dome Tent", "349.00"], 2),
    ],
)
async def test_a_paged_tool_can_save_all_its_rows(chat, tool, arguments, first, count):
    await run(chat, tool, **arguments, save_as="all.csv")
    _, *rows = await table(chat, "all.csv")
    assert (rows[0][: len(first)], len(rows)) == (first, count)


async def test_a_chart_has_the_files_numbers_and_refuses_what_is_not_one(chat):
    await give(chat, "a.csv", ["month", "share", "odd"], ["2031-02", "", "1,250"], ["2031-01", "0.25", "2"])
    _, answer = await run(chat, "present_chart", path="a.csv", title="T", label="Month", value="share")
    [card] = answer.cards("file_chart")
    assert card["points"] == [["2031-01", "0.25"], ["2031-02", None]] and answer.html.count("<rect") == 1
    result, answer = await run(chat, "present_chart", path="a.csv", title="T", label="month", value="odd")
    assert "“1,250” is not a number" in result.text and not answer.kinds


@pytest.fixture
async def reading(tmp_path):
    """A chat, and the API of the second model."""
    reader = ScriptedModel()
    folder = write_shop(tmp_path, assistant="[workspace]\ninference_rows = 60\n[memory]\nlearn = false")
    async with Shop.open(folder, model=ScriptedModel(), memory_model=reader) as shop:
        yield await Staff(shop).chat(), reader.api
    assert reader.api.rejected == []


async def test_rows_are_labelled_in_batches_and_a_bad_batch_costs_only_its_own(reading):
    def label(request):
        rows = [json.loads(line) for line in re.findall(r"^\{.*", request.text, re.MULTILINE)]
        answers = [{"#": row["#"], "kind": row["row"]["name"].upper()} for row in reversed(rows)]
        return say("I can't." if rows[0]["#"] == 25 else f"```json\n{json.dumps([*answers, {'#': 30}])}\n```")

    chat, reader = reading
    reader.script = label
    await give(chat, "a.csv", ["name", "cost"], *([f"n{n}", "13.37"] for n in range(60)))
    asked = {
        "path": "a.csv",
        "instruction": "Sort",
        "save_as": "b.csv",
        "columns": ["kind"],
        "given": ["name"],
    }
    result, answer = await run(chat, "run_inference", **asked)
    _, *rows = await table(chat, "b.csv")
    assert rows == [[f"n{n}", "13.37", "" if 25 <= n < 50 else f"N{n}"] for n in range(60)]
    assert "25 rows got no answer" in result.text
    assert {"text": "Read 35 of 60 rows"} in [event.data for event in answer.everything]
    assert len(reader.requests) == 3 and not any(r.tools or "13.37" in r.text for r in reader.requests)

    await give(chat, "c.csv", ["name"], *([n] for n in range(61)))
    result, _ = await run(chat, "run_inference", **asked | {"path": "c.csv"})
    assert "over 60 rows" in result.text and len(reader.requests) == 3


async def test_a_small_result_is_quoted_whole_and_its_blanks_are_counted(reading):
    chat, reader = reading
    reader.script = [say(json.dumps([{"#": n, "kind": "x" * (n != 4)} for n in range(5)]))]
    await give(chat, "a.csv", ["name"], *([f"n{n}"] for n in range(5)))
    result, _ = await run(
        chat, "run_inference", path="a.csv", instruction="Sort", save_as="b.csv", columns=["kind"]
    )
    assert "n4 | –" in result.text and "as nothing fitted: kind: 1" in result.text


async def test_a_pdf_and_a_picture_are_sent_as_they_are_and_the_answer_is_saved(reading):
    chat, reader = reading
    folder = folder_of(chat.conversation)
    await folder.write({"quote.pdf": pdf(["sku"], ["A"]), "shelf.png": picture()})
    reader.script = [say('[{"sku": "007", "cost": 12.50}]'), say("Three jars.")]
    await run(
        chat, "run_inference", path="quote.pdf", instruction="Copy", save_as="q.csv", columns=["sku", "cost"]
    )
    await run(chat, "run_inference", path="shelf.png", instruction="Count", save_as="s.txt")
    assert [request.messages[0]["content"][0]["type"] for request in reader.requests] == ["document", "image"]
    assert (await table(chat, "q.csv"))[1] == ["007", "12.50"] and await folder.read(
        "s.txt"
    ) == b"Three jars."


@pytest.mark.parametrize("reply", [fail(400), say('[{"sku": "A"}]').but(stop_reason="max_tokens")])
async def test_a_reading_that_fails_or_is_cut_off_saves_nothing(reading, reply):
    chat, reader = reading
    await folder_of(chat.conversation).write({"a.txt": b"A"})
    reader.script = lambda request: reply
    result, _ = await run(
        chat, "run_inference", path="a.txt", instruction="Copy", save_as="a.csv", columns=["sku"]
    )
    assert result.is_error and len(await folder_of(chat.conversation).list()) == 1
