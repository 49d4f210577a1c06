"""Count a real binary search's comparisons, seal the result, and show that a flipped verdict is caught."""

import tempfile
from pathlib import Path

import crucible

SIZE = 1024


def comparisons(items: list[int], wanted: int) -> int:
    low, high, count = 0, len(items) - 1, 0
    while low <= high:
        middle = (low + high) // 2
        count += 1
        if items[middle] == wanted:
            break
        if items[middle] < wanted:
            low = middle + 1
        else:
            high = middle - 1
    return count


def main() -> None:
    items = list(range(SIZE))
    worst = max(comparisons(items, wanted) for wanted in range(-1, SIZE + 1))
    claims, measurements = [], {}
    for most in (11, 3):
        claim = crucible.make_claim(
            f"binary search over {SIZE} sorted elements makes at most {most} comparisons",
            f"a search that makes more than {most}",
            tolerance=0.5,
        )
        claims.append(claim)
        measurements[claim.id] = crucible.Measurement(
            deviation=max(0, worst - most), method="comparison count"
        )
    claims.append(crucible.make_claim("binary search is more elegant than linear search", ""))

    with tempfile.TemporaryDirectory() as registry:
        thesis = crucible.make_thesis("Binary search", claims)
        print(f"the longest search makes {worst} comparisons")
        for verdict in crucible.run(thesis, measurements=measurements, registry=registry).verdicts:
            print(f"{verdict.status:12}  {verdict.claim.text}")
        print("verified", crucible.verify(registry).ok)

        (entry,) = Path(registry).glob("lines/*/latest/*.jsonl")
        entry.write_bytes(entry.read_bytes().replace(b'"DRIFT"', b'"MATCH"'))
        print("flipped the DRIFT to MATCH in the stored record")
        print("verified", crucible.verify(registry).ok)


if __name__ == "__main__":
    main()
