"""Precision and recall of `crucible draft` on the READMEs of packages that it was not tuned on.

    python benchmarks/draft_accuracy.py [FOLDER]

The pinned packages are installed into FOLDER, or a temporary one. Only their metadata is read.
"""

import subprocess
import sys
import tempfile
import tomllib
from importlib.metadata import distributions
from pathlib import Path

from scipy.stats import binomtest

import crucible
from crucible.prose.quotes import Page

LABELS = tomllib.loads(Path(__file__).with_name("draft_labels.toml").read_text(encoding="utf-8"))


def readme(package, folder):
    """Its text, and a file name that says which markup it has."""
    version = LABELS[package]["version"]
    place = folder / f"{package}-{version}"
    if not any(distributions(name=package, path=[str(place)])):
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:"]
        subprocess.run([*install, "--no-compile", "--target", place, f"{package}=={version}"], check=True)
    metadata = next(iter(distributions(name=package, path=[str(place)]))).metadata
    is_markdown = "markdown" in metadata.get("Description-Content-Type", "")
    return metadata["Description"], "README.md" if is_markdown else "README.rst"


def share(name, hits, total):
    low, high = binomtest(hits, total).proportion_ci()
    return f"{name:10}{hits / total:.2f}  ({hits} of {total}; 95% interval {low:.2f} to {high:.2f})"


def main(folder):
    drafted = right = labelled = found = 0
    errors = []
    print(f"{'package':20}{'claims':>8}{'drafted':>9}{'found':>7}")
    for package, entry in LABELS.items():
        text, name = readme(package, folder)
        page, labels = Page(text, name), entry["claims"]
        if lost := [label for label in labels if not page.quotes(label)]:
            sys.exit(f"The README of {package} does not hold {lost}. Mend the labels.")
        (folder / name).write_text(text, encoding="utf-8")
        texts = [claim.text for claim in crucible.draft(folder / name, write=False).claims]
        missed = [label for label in labels if not any(label in text for text in texts)]
        extra = [text for text in texts if not any(label in text for label in labels)]
        errors += [f"missed  {package}: {label}" for label in missed]
        errors += [f"extra   {package}: {text[:90]}" for text in extra]
        drafted, right = drafted + len(texts), right + len(texts) - len(extra)
        labelled, found = labelled + len(labels), found + len(labels) - len(missed)
        print(f"{package:20}{len(labels):8}{len(texts):9}{len(labels) - len(missed):7}")
    print("", *errors, "", share("precision", right, drafted), share("recall", found, labelled), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        folder.mkdir(parents=True, exist_ok=True)
        main(folder)
