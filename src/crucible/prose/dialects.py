"""The common marks of reStructuredText and LaTeX, respelled as Markdown. Line numbers are kept."""

import re

_RST_PROSE_DIRECTIVE = re.compile(
    r"\.\. (?:\[[^\]]*\]|(?:admonition|attention|caution|container|danger|epigraph|highlights|hint|important"
    r"|list-table|note|rubric|seealso|sidebar|table|tip|topic|warning)::) *"
)
_RST_CODE_DIRECTIVE = re.compile(r"\.\. (?:code|code-block|sourcecode|doctest|parsed-literal|math) ?::")
_RST_RULE = re.compile(r"([=\-~^\"'`#*+_.:])\1{2,}|[=+][-=+ ]{3,}")
_RST_INLINE = [
    (re.compile(r":(?:del|strike):`[^`]*`"), ""),
    (re.compile(r"(?::[\w:-]{1,40}:)?(?<!`)`([^`<]{1,300}?)\s<[^`<>]*>`_{0,2}"), r"\1"),
    (re.compile(r"(?<!`)`([^`]{1,300})`__?"), r"\1"),
    (re.compile(r":[\w:-]{1,40}:(?=`)| ?\[(?:#[\w-]*|\*|\d+)\]_"), ""),
    (re.compile(r"(?<=[^\W_])__?(?=[\s.,;:)]|$)(?![^`\n]{0,80}``(?:\W|$))"), ""),
]
_LATEX = [
    (re.compile(r"(?<!\\)%.*"), ""),
    (
        re.compile(
            r"\\(?:sout|st|cite[a-z]*|label|ref|documentclass|usepackage)(?:\[[^\]\n]*\])?\{[^{}\n]*\}"
        ),
        "",
    ),
    (re.compile(r"\\(?:begin|end)\{(?:verbatim|lstlisting|minted)\}.*"), "\0"),
    (re.compile(r"\\begin\{comment\}"), "<!--"),
    (re.compile(r"\\end\{comment\}"), "-->"),
    (re.compile(r"\\(?:begin|end)\{[^{}\n]*\}"), ""),
    (re.compile(r"\\(?:(?:sub)*section|title)\*?\{([^{}\n]*)\} *$", re.MULTILINE), r"# \1"),
    (re.compile(r"\\item\b"), "-"),
    (re.compile(r"\\times\b"), "×"),
    (re.compile(r"\\leq?\b"), "≤"),
    (re.compile(r"\\geq?\b"), "≥"),
    (re.compile(r"\\mu\b ?"), "µ"),
    (re.compile(r"``|''"), '"'),
    (re.compile(r"~|\\[,;: \\]|(?<!\\)&"), " "),
    (re.compile(r"\\(?:sim|approx)\b"), "≈"),
    (re.compile(r"\\[a-zA-Z]+\*?(?=\{)|(?<!\\)[{}$]"), ""),
    (re.compile("\0"), "```"),
]


def rst_to_markdown(text: str) -> str:
    lines: list[str] = []
    opened_at, is_code, in_table = None, False, False
    for line in text.expandtabs().split("\n"):
        body = line.strip()
        indent = len(line) - len(line.lstrip())
        if opened_at is not None and (not body or indent > opened_at):
            lines.append(_code(body) if is_code and body else "")
            continue
        opened_at = None
        in_table = bool(body) and (in_table or bool(re.match(r"=+ +=|\+[-=]+\+", body)))
        if in_table and not _RST_RULE.fullmatch(body):
            body = "".join(f"<td>{cell}</td>" for cell in re.split(r"\||  +", body))
        elif directive := _RST_PROSE_DIRECTIVE.match(body):
            body = body[directive.end() :]
        elif body == ".." or body.startswith(".. "):
            opened_at, is_code, body = indent, bool(_RST_CODE_DIRECTIVE.match(body)), ""
        elif body.startswith(">>>"):
            body = _code(body)
        elif _RST_RULE.fullmatch(body):
            body = "===" if lines and lines[-1] and not re.search("[ +]", body) else ""
        elif body.endswith("::"):
            opened_at, is_code, body = indent, True, body[:-1].removesuffix(" :").removeprefix(":")
        lines.append(body)
    return _respell("\n".join(lines), _RST_INLINE)


def latex_to_markdown(text: str) -> str:
    return _respell(text, _LATEX)


def _code(line: str) -> str:
    return f"<pre>{line.replace('&', '&amp;').replace('<', '&lt;')}</pre>"


def _respell(text: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text
