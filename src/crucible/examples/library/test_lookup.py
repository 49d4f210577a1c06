from lookup import find


def test_finds_every_item() -> None:
    assert [find("aceg", letter) for letter in "aceg"] == [0, 1, 2, 3]


def test_finds_the_first_of_equal_items() -> None:
    assert find([1, 2, 2, 2, 3], 2) == 1


def test_misses_what_is_absent() -> None:
    assert [find([1, 3], number) for number in (0, 2, 4)] == [None, None, None]


def test_misses_in_an_empty_sequence() -> None:
    assert find([], 1) is None
