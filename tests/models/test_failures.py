from shopclerk.engine.model import HistoryRefused
from shopclerk.models.failures import broken, failure

NOISY = "Bad\r\nERROR forged \x1b[2J\u2028line " + "word " * 100_000


def test_a_providers_words_become_one_clean_short_line():
    for error in (failure(500, NOISY), failure(401, NOISY), broken(NOISY, None)):
        assert "Bad ERROR forged [2J line word" in error.detail
        assert error.detail.isprintable() and len(error.detail) < 700


def test_the_whole_message_decides_what_it_means():
    assert isinstance(failure(400, NOISY + "prompt is too long"), HistoryRefused)
