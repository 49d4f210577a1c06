"""Which claims have left the page that they are quoted in."""

from crucible.base.documents import decode_text
from crucible.base.errors import InputError
from crucible.base.files import read_input
from crucible.inputs.thesis_file import Located
from crucible.prose.quotes import Page


def unquoted(located: Located) -> dict[str, str]:
    """By claim id: what is wrong and what to do. It is sealed, so it names the page as the claim does."""
    pages: dict[str, Page | None] = {}
    problems = {}
    for claim in located.thesis.claims:
        if (name := claim.quoted_in) is None:
            continue
        if name not in pages:
            try:
                pages[name] = Page(decode_text(read_input(located.beside(name)), name), name)
            except InputError:
                pages[name] = None
        if (page := pages[name]) is None:
            problems[claim.id] = (
                f"{name} cannot be read as UTF-8 text. Point 'quoted_in' at the claim's page."
            )
        elif not page.quotes(claim.text):
            problems[claim.id] = (
                f"{name} no longer holds this text. Make the page and the claim say the same."
            )
    return problems
