"""`draft`: a thesis to start from, with the claims that some documents make."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from crucible.base.documents import decode_text
from crucible.base.errors import InputError
from crucible.base.files import StrPath, make_folder, read_input, write_failed
from crucible.model.claim import is_visible, normal
from crucible.model.source import Source
from crucible.prose.checkable import is_checkable, promises
from crucible.prose.quotes import Page
from crucible.prose.sentences import Sentence, sentences
from crucible.prose.skeleton import DraftedClaim, skeleton, slug
from crucible.prose.suggestions import Suggester
from crucible.prose.toolchains import MANIFESTS, toolchain

MAX_DOCUMENT_BYTES = 4 * 2**20


class Draft(Struct, frozen=True):
    path: str
    written: bool
    claims: list[DraftedClaim]
    text: str
    """The thesis, as TOML. It is empty where no claim was found."""

    def as_json(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))


class _Document(Struct, frozen=True):
    name: str
    """Relative to the thesis."""
    page: Page
    sentences: list[Sentence]


def draft(
    documents: StrPath | Sequence[StrPath],
    *,
    out: StrPath = "crucible.toml",
    write: bool = True,
    model: str | None = None,
    endpoint: str | None = None,
) -> Draft:
    """Write `out`, which must not exist yet. With `write=False`, or with no claim found, write nothing.

    With `model` and `endpoint`, the documents' other sentences are sent there, and the model picks more.
    """
    paths = [documents] if isinstance(documents, str | os.PathLike) else list(documents)
    out = os.fspath(out)
    if not paths:
        raise InputError("there is no document to draft from. Name one, such as README.md.")
    if (model is None) != (endpoint is None):
        raise InputError("--model and --endpoint go together. Give both, or neither.")
    if not out.lower().endswith(".toml"):
        raise InputError(f"{out}: a draft is TOML. Give --out a name that ends in .toml.")
    if write and os.path.lexists(out):
        raise _exists(out)
    folder = Path(os.path.realpath(os.path.dirname(out)))
    read = [_read(path, folder) for path in paths]
    proposals = _proposals(read, model, endpoint) if model is not None and endpoint is not None else set()
    root, manifests = _project(folder)
    suggester = Suggester(toolchain(manifests))
    claims = list(_claims(read, proposals, suggester))
    if not claims:
        return Draft(out, False, [], "")
    sources = {name: _from_folder(source, root) for name, source in suggester.sources.items()}
    text = skeleton(_title(read[0]), sources, claims)
    if write:
        _write_new(out, text)
    return Draft(out, write, claims, text)


def _read(path: StrPath, folder: Path) -> _Document:
    shown = os.fspath(path)
    if len(data := read_input(path)) > MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{shown} is over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB for a draft. Split it."
        )
    if data.startswith((b"%PDF-", b"PK\3\4")):
        raise InputError(f"{shown} is not text. Save it as Markdown or plain text, and draft from that.")
    try:
        place = os.path.join(os.path.realpath(os.path.dirname(shown)), os.path.basename(shown))
        name = Path(os.path.relpath(place, folder)).as_posix()
        name.encode()
    except ValueError:
        raise InputError(f"a thesis cannot hold the path to {shown}. Rename it, or move it nearer.") from None
    page = Page(decode_text(data, shown), name)
    return _Document(name, page, list(sentences(page.blocks)))


def _proposals(documents: list[_Document], name: str, endpoint: str) -> set[Sentence]:
    from crucible.operations.draft_model import proposed
    from crucible.sources.models import model_from

    if not endpoint.lower().startswith(("http://", "https://")) or not name:
        raise InputError("Give --model a name and --endpoint a URL, such as http://localhost:11434/v1.")
    others = {s.text: s for document in documents for s in document.sentences if not is_checkable(s)}
    with model_from(f"{name}@{endpoint}") as model:
        return set(proposed(model, list(others.values())))


def _claims(
    documents: list[_Document], proposals: set[Sentence], suggester: Suggester
) -> Iterator[DraftedClaim]:
    seen: set[str] = set()
    ids: Counter[str] = Counter()
    for document in documents:
        for sentence in document.sentences:
            text, from_model = normal(sentence.text), sentence in proposals
            if text in seen or not (from_model or is_checkable(sentence)) or not document.page.quotes(text):
                continue
            seen.add(text)
            name = slug(text, next((figure.start for figure in promises(text)), 0))
            ids[name] += 1
            name += f"-{ids[name]}" if ids[name] > 1 else ""
            test = suggester.suggest(text)
            yield DraftedClaim(
                name, text, test.falsification, document.name, sentence.line, test.expect, from_model
            )


def _title(document: _Document) -> str:
    headings = (block.text.replace("`", "") for block in document.page.blocks[:3] if block.role == "heading")
    return next(
        (text for text in headings if is_visible(text) and len(text) < 80), f"Claims of {document.name}"
    )


def _project(folder: Path) -> tuple[str, dict[str, str]]:
    """The way up to the nearest folder with manifests, within the repository, and their text."""
    here = Path(os.path.realpath(os.curdir))
    for steps, place in enumerate([folder, *folder.parents]):
        manifests = {}
        for name in MANIFESTS:
            if os.path.isfile(place / name):
                # They only hint at the tools, so one that cannot be read is no reason to stop.
                with suppress(InputError):
                    manifests[name] = "" if name == "uv.lock" else read_input(place / name).decode("latin-1")
        if manifests:
            return "../" * steps, manifests
        if here.is_relative_to(place) or os.path.lexists(place / ".git"):
            break
    return "", {}


def _from_folder(source: Source, root: str) -> Source:
    """Paths and commands start from the thesis's folder, which may lie below the project's."""
    if not root:
        return source
    return replace(
        source, run=source.run and f"cd {root} && {source.run}", file=source.file and root + source.file
    )


def _write_new(path: str, text: str) -> None:
    try:
        make_folder(os.path.dirname(os.path.abspath(path)))
    except OSError as error:
        raise write_failed(path, error) from None
    is_ours = False
    try:
        with open(path, "xb") as file:
            is_ours = True
            file.write(text.encode())
    except FileExistsError:
        raise _exists(path) from None
    except OSError as error:
        if is_ours:
            os.unlink(path)
        raise write_failed(path, error) from None


def _exists(path: str) -> InputError:
    return InputError(f"{path} is there already, and a draft never overwrites. Name another file with --out.")
