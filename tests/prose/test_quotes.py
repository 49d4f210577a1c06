import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crucible.prose.markup import Markup
from crucible.prose.quotes import Page

QUOTED = [
    ("a.md", "It is **3x\nfaster**.", "It is 3x faster"),
    ("a.md", "\ufeffIt is 3x\r\nfaster.\r\n", "It is 3x faster."),
    ("a.md", "It is 3x faster.", "It is **3x**   _faster_"),
    ("a.md", "It is **3x faster** than json.", "faster** than json"),
    ("a.md", "It is [3x faster](bench.md 'title') than `json`.", "It is 3x faster than json."),
    ("a.md", "It is [3x faster][b].\n\n[b]: bench.md", "It is [3x faster][b]"),
    ("a.md", "> It is 3x\n> faster", "It is 3x faster"),
    ("a.md", "- It is 3x\n  faster\n- and small", "- It is 3x faster"),
    ("a.md", "| tool | time |\n|-|-|\n| quickj | 3 ms |", "| quickj | 3 ms |"),
    ("a.md", "| a | b |\n|-|-|\n| under 10 | 100 |", "under 10"),
    ("a.md", '<p align="center">It is <b>3x</b><br>faster</p>', "It is 3x faster"),
    ("a.md", "Under&nbsp;100&#8239;kB &amp; &lt; 5 ms", "Under 100 kB & < 5 ms"),
    ("a.md", "Under 100kB", "Under 100 kB"),
    ("a.md", "It’s “3× faster” — really…", 'It\'s "3x faster" -- really...'),
    ("a.md", "Cafe\u0301 opens in 5 s", "Café opens in 5 s"),
    ("a.md", "It is ~~2x~~ 3x faster", "It is 3x faster"),
    ("a.md", "It is ~3x faster and ~5x smaller", "~3x faster and ~5x smaller"),
    ("a.md", "It is 3x faster[^1] than json.\n\n[^1]: Measured", "3x faster than json"),
    ("a.md", "Sorts `Vec<u8>` 3x faster", "Sorts Vec<u8> 3x faster"),
    ("a.md", "```\n3x faster\n```", "3x faster"),
    ("a.md", "Not 13x faster but 3x faster", "3x faster"),
    ("a.md", "Since version 2. 3x faster.", "3x faster"),
    ("a.md", "It stays under 10. Always.", "under 10"),
    ("a.md", "Quick—3x faster", "3x faster"),
    ("a.md", "它比标准库\n快3倍以上", "比标准库快3倍"),
    ("a.txt", "Results\n\n    It is *3x*\n    faster.", "It is 3x faster"),
    ("a.rst", "It is `3x faster <https://example.org>`_ than :mod:`json`.", "It is 3x faster than json."),
    ("a.rst", "Title\n~~~~~\n\n``loads`` beats ujson_ by 3x [#]_.", "loads beats ujson by 3x."),
    ("a.rst", ".. note:: It is 3x\n   faster.", "It is 3x faster"),
    ("a.rst", "It is 3x faster than json", "It is 3x faster than :mod:`json`"),
    ("a.html", "<body>\n    <p>It is <em>3x</em>\n faster</p>", "It is 3x faster"),
    ("a.tex", r"It is \textbf{3$\times$ faster}~\cite{a} on 95\% of inputs", "3x faster on 95% of inputs"),
]
NOT_QUOTED = [
    *[("a.md", f"It is {n}x faster", "3x faster") for n in ("13", "1.3", "1,3", ".3", "2-3", "2–3", "1/3")],
    *[("a.md", f"under {n}", "under 10") for n in ("100", "10.5", "10,000", "10 000", "10k", "10%", "10²")],
    ("a.md", "under 10<sup>3</sup>", "under 10"),
    ("a.md", "under 10<sup>3</sup>", "under 103"),
    ("a.md", "**1**3x faster", "3x faster"),
    ("a.md", "off by -5 ms", "5 ms"),
    ("a.md", "1 0x faster", "10x faster"),
    ("a.md", "needs 10 MB/s", "needs 10 MB"),
    ("a.md", "needs 10 Mb", "needs 10 MB"),
    ("a.md", "It is unsafe", "safe"),
    ("a.md", "It is non-blocking", "blocking"),
    ("a.md", "It can't fail", "It can"),
    ("a.md", "< 99% right", "> 99% right"),
    ("a.md", "<!-- 3x faster -->", "3x faster"),
    ("a.md", "Fast <!-- 3x faster --> enough", "3x faster"),
    ("a.md", "<!--\n\n3x faster\n\nnever closed", "3x faster"),
    ("a.md", "[//]: # (3x faster)", "3x faster"),
    ("a.md", "~~3x faster~~", "3x faster"),
    ("a.md", "~~3x faster~~", "~~3x faster~~"),
    ("a.md", "It is <del>3x <del>or</del> faster</del>", "faster"),
    ("a.md", "<s>\n\n3x faster\n\n</s>", "3x faster"),
    ("a.md", "[speed](a.md '3x faster') ![3x faster](a.png)", "3x faster"),
    ("a.md", "Anything", "<b></b>"),
    ("a.rst", ".. It was\n   3x faster\n\nNo more.", "3x faster"),
    ("a.html", "<script>// 3x faster</script><p hidden>3x faster</p>", "3x faster"),
    ("a.html", '<span style="text-decoration: line-through">3x faster</span>', "3x faster"),
    ("a.tex", "Fast. % 3x faster", "3x faster"),
]


@pytest.mark.parametrize(("name", "page", "claim"), QUOTED)
def test_markup_and_white_space_do_not_hide_a_quote(name, page, claim):
    assert Page(page, name).quotes(claim)


@pytest.mark.parametrize(("name", "page", "claim"), NOT_QUOTED)
def test_cut_changed_or_unseen_text_is_no_quote(name, page, claim):
    assert not Page(page, name).quotes(claim)


PIECES = [*"*_`~<>[]()|#-:.&\\{}$%\n\n  ", "<!--", "-->", "<![", "<b>", "</s>", "..", "::", "3x", "é", "10"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["a.md", "a.rst", "a.html", "a.tex"]))
def test_a_page_quotes_each_of_its_own_blocks(text, name):
    page = Page(text, name)
    for block in Markup(text, name).blocks:
        assert page.quotes(block.text) or not any(map(str.isalnum, block.text))
