"""The definition of a judge. It is hashed and stored, so it has no place for a key."""

import json
import re
from typing import Annotated, Any

from msgspec import Meta, Struct

Text = Annotated[str, Meta(min_length=1)]

# The columns that judging adds, which a panel's members may not be named after.
RUBRIC_COLUMNS = ("score",)
PAIRWISE_COLUMNS = ("score", "win", "loss", "agree")
DISSENT = "dissent"

_ENDPOINT = r"(?i)https?://([a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*|\[[0-9a-f:.]+\])(:(?P<port>\d{1,5}))?(/[a-z0-9_.~%/:-]*)?"
_FIXED_OPTIONS = ("model", "messages", "stream", "n")
_SECRET_OPTION = r"(?i)(.*[_-])?(api[_-]?key|key|secret|password|authorization|headers)"


def check_endpoint(endpoint: str) -> None:
    # The address is left out of the message, since the fault may be a key within it.
    match = re.fullmatch(_ENDPOINT, endpoint, re.ASCII)
    if not match or int(match["port"] or 0) > 65535:
        raise ValueError(
            "the endpoint must be a plain http:// or https:// address, such as http://localhost:8080/v1, "
            "with no user name, password or query. Keys come from the environment: see CRUCIBLE_API_KEYS"
        )


def is_callable_name(text: str) -> bool:
    module, _, function = text.partition(":")
    return all(part.isidentifier() for part in (*module.split("."), *function.split(".")))


class Member(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    """Who answers: a model at an endpoint, a command, or a Python callable."""

    model: Text | None = None
    endpoint: Annotated[Text, Meta(description="The base URL of an OpenAI-compatible API.")] | None = None
    options: Annotated[dict[str, Any], Meta(description="Sent in place of temperature = 0.")] | None = None
    run: Text | Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    python: Annotated[Text, Meta(description="module:function, called in a child process.")] | None = None

    def __post_init__(self) -> None:
        if [self.model, self.run, self.python].count(None) != 2:
            raise ValueError("a judge needs exactly one of 'model', 'run' and 'python', or else a 'panel'")
        if self.python is not None and not is_callable_name(self.python):
            raise ValueError(f"'python' is {self.python!r}. Write module:function")
        if self.model is None:
            if self.endpoint is not None or self.options is not None:
                raise ValueError("'endpoint' and 'options' go with 'model'. Remove them, or name a model")
        elif self.endpoint is None:
            raise ValueError("'model' needs an 'endpoint', such as http://localhost:8080/v1")
        else:
            check_endpoint(self.endpoint)
            _check_options(self.options or {})


class Judge(Member, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    """A model that scores the rows of another source."""

    rows: Annotated[Text, Meta(description="The source that gives the rows.")]
    rubric: Annotated[Text, Meta(description="What to judge, and what each score means.")]
    show: Annotated[tuple[Text, ...], Meta(description="The columns that the judge may see.")] = ()
    scale: Annotated[tuple[int, int], Meta(description="The lowest and the highest score.")] | None = None
    compare: Annotated[tuple[Text, Text], Meta(description="Two columns; a win is the first's.")] | None = (
        None
    )
    panel: dict[str, Member] = {}
    concurrency: Annotated[int, Meta(ge=1, le=64, description="Questions open at one time.")] = 4
    retries: Annotated[int, Meta(ge=0, le=20)] = 3
    reply_timeout: Annotated[float, Meta(gt=0, le=1e6, description="Seconds for each attempt.")] = 120.0

    def __post_init__(self) -> None:
        if self.panel:
            self._check_panel()
        else:
            Member.__post_init__(self)
        if not self.rubric.strip():
            raise ValueError("'rubric' is blank. Say what to judge")
        if (self.scale is None) == (self.compare is None):
            raise ValueError(
                "a judge needs either 'scale', such as [1, 5], or 'compare', such as ['new', 'old']"
            )
        if self.scale and not -(10**6) <= self.scale[0] < self.scale[1] <= 10**6:
            raise ValueError("'scale' must be [lowest, highest], such as [1, 5], within a million of 0")
        if not self.shown:
            raise ValueError("'show' is missing. List the columns that the judge may see")
        if len(set(self.shown)) < len(self.shown):
            raise ValueError("a column is named twice in 'show' and 'compare'. Name each once")

    def _check_panel(self) -> None:
        if any(getattr(self, key) is not None for key in Member.__struct_fields__):
            raise ValueError("with a 'panel', name the model, command or callable inside each member")
        if len(self.panel) < 2:
            raise ValueError("a 'panel' needs at least two members. Add one, or name the judge directly")
        taken = {*PAIRWISE_COLUMNS, DISSENT, *(f"{m}_{c}" for m in self.panel for c in PAIRWISE_COLUMNS)}
        for name in self.panel:
            if not name.isidentifier() or name in taken:
                raise ValueError(f"the panel's member {name!r} cannot name a column of its own. Rename it")

    @property
    def members(self) -> dict[str, Member]:
        """By name, in an order that does not depend on the file's. A lone judge is called "judge"."""
        return dict(sorted(self.panel.items())) or {"judge": self}

    @property
    def shown(self) -> tuple[str, ...]:
        return (*self.show, *(self.compare or ()))


class Reply(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    text: str
    cut_off: bool = False
    """The model did not reach its own end: a token limit or a filter stopped it."""
    model: str = ""
    """As the server names it, which is often more exact than the name asked for."""

    @property
    def answer(self) -> str:
        """The text without the thinking that some models put first."""
        text = self.text.strip()
        return text.partition("</think>")[2].strip() if text.startswith("<think>") else text


def _check_options(options: dict[str, Any]) -> None:
    for key in options:
        if key in _FIXED_OPTIONS:
            raise ValueError(f"crucible sets {key!r} itself. Remove it from 'options'")
        if re.fullmatch(_SECRET_OPTION, key):
            raise ValueError(f"'options' is sealed in the record. Remove {key!r}, and see CRUCIBLE_API_KEYS")
    try:
        json.dumps(options, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("'options' may hold only plain JSON values. Mend it") from None
