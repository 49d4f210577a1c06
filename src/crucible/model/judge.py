"""The definition of a judge."""

from msgspec import Struct


class Judge(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A model that scores the rows of another source."""

    rows: str
