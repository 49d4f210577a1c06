"""JSON, TOML and YAML: fields by name, items by position, lists as columns and tables."""

from collections.abc import Sequence
from functools import partial

from crucible.expect.data import Lacking, Node, Table
from crucible.readers import File, Options
from crucible.readers.files import document_in
from crucible.readers.joined import joined
from crucible.readers.values import node_of


def _read(format: str, files: Sequence[File], options: Options) -> Node:
    documents = [document_in(file, format) for file in files]
    if len(files) == 1:
        return node_of(documents[0], files[0].name)
    if all(isinstance(document, list) for document in documents):
        nodes = {
            file.name: node_of(rows, file.name) for file, rows in zip(files, documents, strict=True) if rows
        }
        tables = {name: node for name, node in nodes.items() if isinstance(node, Table)}
        if tables and len(tables) == len(nodes):
            return joined(list(tables.items()))
        if not tables:
            return node_of([item for document in documents for item in document], "the joined list")
    if all(isinstance(document, dict) for document in documents):
        return node_of(documents, f"the {len(files)} files from {files[0].name} on")
    raise Lacking(
        "measurement",
        f"{len(files)} files match ({files[0].name}, {files[1].name}), so it is ambiguous which one is meant;"
        " only objects, or lists of one kind, can be joined. Name one file.",
    )


read_json = partial(_read, "json")
read_toml = partial(_read, "toml")
read_yaml = partial(_read, "yaml")
