"""The definition of a source: how its evidence is collected and read."""

from typing import Annotated

from msgspec import Meta, Struct

from crucible.model.judge import Judge

Text = Annotated[str, Meta(min_length=1)]
Runs = Annotated[int, Meta(ge=1, le=100_000)]


class UntilDecided(Struct, frozen=True, forbid_unknown_fields=True):
    """Run the command until its claims are decided, at most this many times."""

    max: Runs


class Source(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Named evidence. Paths and commands are relative to the thesis file's folder."""

    file: Annotated[Text, Meta(description="A path or glob.")] | None = None
    run: Text | Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    python: Annotated[Text, Meta(description="module:function, called in a child process.")] | None = None
    judge: Judge | None = None
    format: Text | None = None
    pattern: Annotated[Text, Meta(description="A regular expression with named groups.")] | None = None
    units: dict[str, str] = {}
    key: Annotated[Text, Meta(description="The column that pairs rows across sources.")] | None = None
    cluster: Annotated[Text, Meta(description="The column whose rows are not independent.")] | None = None
    inputs: Annotated[tuple[Text, ...], Meta(description="Further files that the result depends on.")] = ()
    timeout: Annotated[float, Meta(gt=0, le=1e6, description="Seconds.")] = 3600.0
    ok_exit: Annotated[tuple[int, ...], Meta(description="Exit codes that still yield evidence.")] = (0,)
    repeat: Runs | UntilDecided = 1

    @property
    def needs(self) -> tuple[str, ...]:
        """The sources that must be collected first."""
        return (self.judge.rows,) if self.judge else ()
