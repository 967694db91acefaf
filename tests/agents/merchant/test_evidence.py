import pytest

from shopclerk.agents.merchant import evidence
from shopclerk.testing import say


def test_a_result_lists_each_typed_number_once_and_no_year():
    sql = "SELECT 'Mar-Aug 2011', 30, 2015 FROM orders WHERE gap <= 30 AND n > 7 AND year(day) >= 2010"
    typed = evidence.typed_in(sql, "Mar-Aug 2011 | 30 | 2015 | 2010", {})
    text = evidence.result_for_model([], typed, evidence.compared_in(sql), read_data=True)
    assert [line.rpartition(": ")[2] for line in text.splitlines()[1:]] == ["2015", "30", "7"]
    assert evidence.all_typed([text]) == {30, 2015}


@pytest.mark.parametrize(
    ("asked", "said", "is_marked"),
    [
        ("ping me at refunds of $640", "There is an alert for a day's refunds over $640.", False),
        ("ping me at refunds of $640", "There is an alert for a day's refunds over $650.", True),
        ("ping me at refunds of $640", "An alert would help, as refunds were $640.", True),
        ("mugs 3 for 2", "That is 33% off each.", False),
        ("mugs 2+1", "That is 33.3% off each.", False),
        ("mugs 3 for 2", "That is 37% off each.", True),
        ("mugs 3 for 2", "Your margin is 33%.", True),
    ],
)
async def test_the_users_own_figure_may_be_offered_back_but_not_reported(staff, asked, said, is_marked):
    answer = await (await staff.chat()).ask(asked, say(said))
    assert (evidence.UNVERIFIED in answer.text) == is_marked
