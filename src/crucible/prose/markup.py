"""The text that a reader of a page sees, block by block."""

import re
from collections.abc import Iterator
from functools import cache
from html.parser import HTMLParser
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from crucible.prose.dialects import latex_to_markdown, rst_to_markdown

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Role = Literal["prose", "heading", "cell", "code"]

_MARKDOWN = {".md", ".markdown", ".mdown", ".mkd", ".qmd", ".rmd"}
_HTML = {".html", ".htm", ".xhtml"}
_DIALECTS = {".rst": rst_to_markdown, ".rest": rst_to_markdown, ".tex": latex_to_markdown}
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n(?=[\w-]+ ?[:=]).*?\n\1$", re.DOTALL | re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]{1,40}\]:?")

_ROLES: dict[str, Role] = {"pre": "code", "td": "cell", "th": "cell"}
_ROLES |= {f"h{level}": "heading" for level in range(1, 7)}
_BREAKS = {
    *_ROLES,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("figcaption", "figure", "footer", "header", "hr", "li", "main", "nav", "ol", "p", "section"),
    *("summary", "table", "tr", "ul"),
}
_UNSEEN = {"del", "s", "script", "strike", "style", "template", "title"}
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_VOID = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}


class Block(Struct, frozen=True):
    """A paragraph, heading, list item, table cell or code listing. Inline code keeps its backticks."""

    text: str
    line: int
    role: Role


class Markup:
    """A page, read as its name's extension says. Any other page is plain text with Markdown's marks."""

    def __init__(self, text: str, name: str) -> None:
        suffix = PurePath(name).suffix.lower()
        text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
        self._translate = _DIALECTS.get(suffix, str)
        self._links: dict[str, Any] = {}
        if suffix in _HTML:
            self.blocks = _read_html(text, own_lines=True)
        else:
            text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
            self.blocks = _read_html(self._render(self._translate(text), indented_code=suffix in _MARKDOWN))

    def readings(self, fragment: str) -> Iterator[str]:
        """What a fragment of this page may show: itself, or itself less its markup."""
        yield fragment
        # A leading ">" stays, since it may be a comparison.
        fragment = re.sub(r"(?m)^\s*(?:#{1,6}|[-*+•])\s+(?:\[[ xX]\] )?", "", fragment)
        for source in dict.fromkeys([fragment, self._translate(fragment)]):
            html = _markdown(False).renderInline(source, self._links)
            yield " ".join(block.text for block in _read_html(html))

    def _render(self, text: str, indented_code: bool) -> str:
        markdown = _markdown(indented_code)
        # Without this, a footnote of one word would be taken for the definition of a link.
        tokens = markdown.parse(_FOOTNOTE_MARK.sub("", text), self._links)
        for token in tokens:
            if token.map and token.type == "html_block":
                token.content = f'<wbr data-line="{token.map[0] + 1}">{token.content}'
            elif token.map:
                token.attrSet("data-line", token.map[0] + 1)
        return str(markdown.renderer.render(tokens, markdown.options, self._links))


@cache
def _markdown(indented_code: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    options = {"strikethrough_single_tilde": True, "maxNesting": 60}
    markdown = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    return markdown if indented_code else markdown.disable("code")


def _read_html(html: str, own_lines: bool = False) -> list[Block]:
    reader = _Reader(own_lines)
    # Some Pythons raise on an unknown "<![". The last comment ends one that was left open.
    reader.feed(html.replace("<![", "<!-[") + "<!-- -->")
    reader.close()
    reader.end_block()
    return reader.blocks


class _Reader(HTMLParser):
    def __init__(self, own_lines: bool) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._own_lines = own_lines
        self._parts: list[str] = []
        self._line = self._first_line = 1
        self._role: Role = "prose"
        self._unseen_tag = ""
        self._unseen_depth = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if self._unseen_depth:
            self._unseen_depth += tag == self._unseen_tag
            return
        if tag in _BREAKS:
            self.end_block()
            self._role = _ROLES.get(tag, self._role)
        if re.fullmatch(r"[0-9]{1,9}", line := given.get("data-line") or ""):
            self._line = int(line)
        if tag in _VOID:
            self._parts += " " if tag == "br" else ""
        elif tag in _UNSEEN or "hidden" in given or _UNSEEN_STYLE.search(given.get("style") or ""):
            self._unseen_tag, self._unseen_depth = tag, 1
        elif tag == "sup" and self._parts and self._parts[-1][-1:].isdigit():
            self._parts.append("^")
        elif tag == "code" and self._role != "code":
            self.handle_data("`")

    def handle_endtag(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= tag == self._unseen_tag
        elif tag in _BREAKS:
            self.end_block()
            self._role = "prose" if tag in _ROLES else self._role
        elif tag == "code" and self._role != "code":
            self.handle_data("`")

    def handle_data(self, data: str) -> None:
        if self._unseen_depth or not (self._parts or data.strip()):
            return
        if not self._parts:
            self._first_line = self.getpos()[0] if self._own_lines else self._line
        self._parts.append(data)

    def end_block(self) -> None:
        if text := " ".join("".join(self._parts).split()):
            self.blocks.append(Block(text, self._first_line, self._role))
        self._parts = []
