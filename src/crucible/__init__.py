"""Pair each claim with the result that would refute it, measure it, and seal the verdict.

This module is the whole public interface. Each name loads on first use, which keeps start-up short.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from crucible.base.version import __version__ as __version__

if TYPE_CHECKING:
    from crucible.base.errors import CrucibleError as CrucibleError
    from crucible.base.errors import DamageError as DamageError
    from crucible.base.errors import InputError as InputError
    from crucible.model.challenge import Adversary as Adversary
    from crucible.model.challenge import Challenge as Challenge
    from crucible.model.claim import Claim as Claim
    from crucible.model.claim import make_claim as make_claim
    from crucible.model.measurement import Measurement as Measurement
    from crucible.model.thesis import Thesis as Thesis
    from crucible.model.thesis import make_thesis as make_thesis
    from crucible.model.verdict import Verdict as Verdict
    from crucible.model.verdict import verdict_for as verdict_for
    from crucible.operations.bundle import bundle as bundle
    from crucible.operations.check import check as check
    from crucible.operations.ci import ci as ci
    from crucible.operations.collect import collect as collect
    from crucible.operations.draft import draft as draft
    from crucible.operations.drift import drift as drift
    from crucible.operations.examples import examples as examples
    from crucible.operations.export import export as export
    from crucible.operations.importing import import_registry as import_registry
    from crucible.operations.log import log as log
    from crucible.operations.merge import merge as merge
    from crucible.operations.peek import peek as peek
    from crucible.operations.refine import refine as refine
    from crucible.operations.register import register as register
    from crucible.operations.replay import replay as replay
    from crucible.operations.report import report as report
    from crucible.operations.run import run as run
    from crucible.operations.sign import sign as sign
    from crucible.operations.steelman import steelman as steelman
    from crucible.operations.verify import verify as verify

_HOMES = {
    "CrucibleError": "base.errors",
    "DamageError": "base.errors",
    "InputError": "base.errors",
    "Adversary": "model.challenge",
    "Challenge": "model.challenge",
    "Claim": "model.claim",
    "make_claim": "model.claim",
    "Measurement": "model.measurement",
    "Thesis": "model.thesis",
    "make_thesis": "model.thesis",
    "Verdict": "model.verdict",
    "verdict_for": "model.verdict",
    "bundle": "operations.bundle",
    "check": "operations.check",
    "ci": "operations.ci",
    "collect": "operations.collect",
    "draft": "operations.draft",
    "drift": "operations.drift",
    "examples": "operations.examples",
    "export": "operations.export",
    "import_registry": "operations.importing",
    "log": "operations.log",
    "merge": "operations.merge",
    "peek": "operations.peek",
    "refine": "operations.refine",
    "register": "operations.register",
    "replay": "operations.replay",
    "report": "operations.report",
    "run": "operations.run",
    "sign": "operations.sign",
    "steelman": "operations.steelman",
    "verify": "operations.verify",
}
__all__ = sorted(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'crucible' has no attribute {name!r}")
        return getattr(import_module(f"crucible.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
