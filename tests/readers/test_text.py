from reading import cells, lacking


def test_each_match_is_a_row(read):
    log = "start\r\ntook \x1b[32m12\x1b[0m ms cold\r\ntook 7.5 ms\r\n"
    table = read("text", log, "took 1 ms", pattern=r"^took (?P<t>\S+) ms(?: (?P<how>\w+))?$")
    assert (table.rows(), cells(table, "t"), cells(table, "how")) == (3, [12, 7.5, 1], ["cold", None, None])


def test_a_match_that_is_no_number_is_reported_with_its_line(read):
    assert read("text", "t=1\n\nt=oops\n", pattern=r"t=(?P<t>\w+)").child("t").odd == "a, line 3 holds 'oops'"


def test_without_a_pattern_the_text_is_numbers(read):
    assert read("text", "  42\n").value == 42
    assert cells(read("text", "1\n\n2\n")) == [1, None, 2]
    assert "`pattern`" in lacking(lambda: read("text", "42 files\n"))


def test_a_pattern_needs_named_groups_for_columns(read):
    assert "no named group" in lacking(lambda: read("text", "1", pattern=r"(\d)").child("t"))
    assert "no regular expression" in lacking(lambda: read("text", "1", pattern="("))
