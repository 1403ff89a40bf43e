import pytest

from worlds.errors import UserError
from worlds.seeds import parse_seeds


def test_ranges_and_lists_keep_their_order_and_drop_repeats():
    assert parse_seeds(" 8, 3 - 5,4,0") == [8, 3, 4, 5, 0]


@pytest.mark.parametrize(
    "text", ["", "1,", "a", "-3", "5-2", "1.5", "1-999999999", "99999999999", "٣"]
)
def test_a_bad_list_is_refused(text):
    with pytest.raises(UserError):
        parse_seeds(text)
