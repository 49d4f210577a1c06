"""Every command that the manual shows is run, page by page, in an empty folder.

A fence with title="NAME" writes that file, and `<!-- setup: COMMAND -->` runs unseen. In a console block,
each `$ command` must exit 0, or as its `# exits N` says, and must print each line shown; `...` stands for
anything. An sh block is for what needs the network or the checkout, so its crucible commands are only parsed.
"""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from crucible.cli import SECTIONS, crucible

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
GIT_IDENTITY = {
    f"GIT_{who}_{what}": "test@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}
VARYING = re.compile(r"\b[0-9a-f]{7,64}\b|\d{4}-\d\d-\d\d[ T][\d:.]+Z?|SHA256:[\w+/]+")

pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def steady(text):
    return VARYING.sub("#", " ".join(text.split()))


def shell(command, shown=()):
    done = subprocess.run(
        ["bash", "-c", command],
        env=os.environ | GIT_IDENTITY,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    code = re.search(r"# exits (\d+)", command)
    assert done.returncode == (int(code[1]) if code else 0), (command, done.stdout)
    for line in shown:
        pattern = ".*".join(re.escape(part.strip()) for part in steady(line).split("..."))
        assert re.search(pattern, steady(done.stdout)), (command, line, done.stdout)


@pytest.mark.skipif(os.name != "posix", reason="the manual's commands are for a POSIX shell")
@pages
def test_its_commands_do_what_it_shows(project, page):
    for token in tokens(page):
        if setup := token.type == "html_block" and re.match(r"<!-- setup:(.*)-->", token.content, re.DOTALL):
            shell(setup[1])
        elif file := token.type == "fence" and re.search('title="(.+)"', token.info):
            Path(file[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(file[1]).write_text(token.content, encoding="utf-8")
        elif token.type == "fence" and token.info == "console":
            for step in f"\n{token.content}".replace("\\\n", " ").split("\n$ ")[1:]:
                command, *shown = step.splitlines()
                if folder := re.fullmatch(r"cd (\S+)", command):
                    os.chdir(folder[1])
                else:
                    shell(command, shown)


@pages
def test_its_other_commands_parse(page):
    blocks = [
        token.content for token in tokens(page) if token.type == "fence" and token.info in ("sh", "yaml")
    ]
    for line in re.findall(
        r"^[ \t-]*(?:run: )?crucible (.*)", "\n".join(blocks).replace("\\\n", " "), re.MULTILINE
    ):
        name, *words = shlex.split(line, comments=True)
        known = {spelling for option in crucible.get_command(None, name).params for spelling in option.opts}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, line


@pages
def test_its_links_lead_somewhere(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    for target in filter(None, (child.attrGet("href") or child.attrGet("src") for child in inline)):
        path, _, anchor = target.partition("#")
        if "://" not in target:
            linked = page.parent / (path or page.name)
            assert linked.exists(), target
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
                ], target


def test_the_reference_names_every_command_and_option():
    text = "".join(
        (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("reference.md", "crucible-bench.md")
    )
    for name in (name for names in SECTIONS.values() for name in names):
        options = [
            option
            for option in crucible.get_command(None, name).params
            if not getattr(option, "hidden", False)
        ]
        spellings = [option.opts[-1] for option in options if option.opts[-1].startswith("--")]
        assert [word for word in (f"`{name}", *spellings) if word not in text] == [], name
