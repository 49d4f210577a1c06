"""The parts of an Inspect log that scores need, from a .json file or a .eval archive."""

import sys
import zlib
from io import BytesIO
from shutil import copyfileobj
from typing import Any

from msgspec import Struct

from crucible.expect.data import Lacking
from crucible.readers import File
from crucible.readers.tools.formats import Count, load_json, parse_json, wrong_format

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

MAX_MEMBER_BYTES = 200 * 2**20
"""Past this, Inspect splits a member into several Zstandard frames, and zipfile reads only the first."""


class Score(Struct, gc=False):
    value: Any = None


class Sample(Struct, gc=False):
    id: int | str
    epoch: int = 1
    scores: dict[str, Score] | None = None
    error: Any = None
    limit: Any = None
    total_time: Any = None


class Dataset(Struct, frozen=True):
    samples: Count | None = None
    sample_ids: list[int | str] | None = None
    """Those that were to run."""


class Config(Struct, frozen=True):
    epochs: Count | None = None
    epochs_reducer: list[str] | None = None

    @property
    def averages_epochs(self) -> bool:
        return (self.epochs or 1) == 1 or self.epochs_reducer in (None, ["mean"])


class Spec(Struct):
    task: str = ""
    model: str = ""
    dataset: Dataset = Dataset()
    config: Config = Config()


class ScorerResult(Struct):
    name: str
    metrics: dict[str, Score] = {}
    unscored_samples: Count | None = None


class Results(Struct):
    total_samples: Count = 0
    completed_samples: Count = 0
    scores: list[ScorerResult] = []


class Log(Struct):
    eval: Spec
    status: str = "started"
    invalidated: bool = False
    results: Results | None = None
    samples: list[Sample] | None = None


def load_log(file: File) -> Log:
    """Raises Lacking unless the evaluation ran to its end."""
    with open(file.path, "rb") as opened:
        archived = opened.read(2) == b"PK"
    log = _from_archive(file) if archived else load_json(file, "inspect", Log)
    if log.status != "success" or log.invalidated:
        state = "invalidated samples" if log.invalidated else f"the status {log.status[:40]!r}"
        problem = f"{file.name} has {state}, so it is not a whole evaluation."
        raise Lacking(
            "measurement", f"{problem} Finish it with `inspect eval-retry`, and read only the new log."
        )
    return log


def _from_archive(file: File) -> Log:
    """Reads the header and the summaries. The transcripts, which are most of the archive, stay packed."""
    try:
        with zipfile.ZipFile(file.path) as archive:
            names = set(archive.namelist())
            if "header.json" not in names and "_journal/start.json" in names:
                return Log(Spec())
            log: Log = _member(file, archive, "header.json", Log)
            if log.status == "success":
                log.samples = _member(file, archive, "summaries.json", list[Sample])
            return log
    except KeyError:
        raise wrong_format(file, "inspect", "the archive has no header.json or no summaries.json") from None
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, OSError, RuntimeError, ValueError):
        raise wrong_format(file, "inspect", "the archive is damaged or cut short") from None


def _member(file: File, archive: zipfile.ZipFile, name: str, shape: Any) -> Any:
    if archive.getinfo(name).file_size > MAX_MEMBER_BYTES:
        problem = f"{name} in {file.name} unpacks to more than {MAX_MEMBER_BYTES // 2**20} MiB."
        raise Lacking("measurement", f"{problem} Read it as JSON: `inspect log convert --to json`.")
    data = BytesIO()
    with archive.open(name) as member:
        # In small steps, so that unpacking stops at the stated size even if that size is false.
        copyfileobj(member, data, 4096)
    return parse_json(data.getvalue(), file, "inspect", shape)
