"""The timestamp authority that `register` and `sign` were told to ask, if any."""

from typing import TYPE_CHECKING

from crucible.base.errors import InputError
from crucible.base.files import StrPath

if TYPE_CHECKING:
    from crucible.trust.timestamps import Authority


def authority_for(tsa: str | None, tsa_root: StrPath | None) -> "Authority | None":
    if tsa is None and tsa_root is None:
        return None
    if tsa is None or tsa_root is None:
        raise InputError("a timestamp needs both --tsa URL and --tsa-root CERTIFICATE. There is no default.")
    from crucible.trust.timestamps import Authority

    return Authority(tsa, tsa_root)
