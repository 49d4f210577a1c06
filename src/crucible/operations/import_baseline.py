"""A baseline of crucible-bench, which names its claims only by id, filled in from the registry."""

from typing import Any

from crucible.base.files import StrPath
from crucible.inputs.crucible_bench import baseline_cells
from crucible.model.baseline import Baseline, Standing, damaged_baseline
from crucible.model.claim import Claim
from crucible.registry.layout import line_folder
from crucible.registry.reading import Registry


def converted_baseline(document: dict[str, Any], name: str, registry: StrPath) -> Baseline:
    cells = baseline_cells(document)
    if cells is None:
        raise damaged_baseline(name, "it does not match its seal")
    store = Registry(registry)
    revisions: dict[str, dict[str, list[Standing]]] = {}
    for thesis_id in dict.fromkeys(cell.thesis_id for cell in cells):
        thesis = store.thesis_with_id(thesis_id)
        claims = {claim.id: claim for claim in thesis.claims} if thesis else {}
        # What the registry does not know is still in the baseline, and so counts as dropped.
        unknown = f"a claim of the thesis {thesis_id}, which this registry lacks until it is imported"
        revisions.setdefault(thesis.name if thesis else thesis_id, {})[thesis_id] = [
            Standing(claims.get(cell.claim_id) or Claim(cell.claim_id, "", unknown), cell.status)
            for cell in cells
            if cell.thesis_id == thesis_id
        ]
    return Baseline({line: by_id[_newest(store, line, list(by_id))] for line, by_id in revisions.items()})


def _newest(store: Registry, line: str, thesis_ids: list[str]) -> str:
    """That tool goes on listing every revision of a thesis; here the newest stands for the line."""
    if len(thesis_ids) == 1:
        return thesis_ids[0]
    walked = (entry.thesis.id for entry in store.walk(line_folder(line)) if entry.is_assessment)
    return next((thesis_id for thesis_id in walked if thesis_id in thesis_ids), thesis_ids[0])
