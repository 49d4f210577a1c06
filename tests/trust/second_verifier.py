"""A verifier written from docs/format.md, with the standard library alone.

It checks names, identities, seals, the chain, pins and stated verdicts. Run it on a registry or on a
bundle's folder: it prints the latest seals, or exits 3.
"""

import hashlib
import json
import math
import re
import sys
import unicodedata
from fractions import Fraction
from pathlib import Path

HEADER_KEYS = {
    *(
        "format",
        "kind",
        "started_at",
        "nonce",
        "parents",
        "height",
        "thesis_id",
        "thesis_seal",
        "thesis_file",
    ),
    *(
        "steelman",
        "pins",
        "attempt",
        "code",
        "platform",
        "path",
        "origin",
        "measurement_seal",
        "verdict_seal",
    ),
}


class Damaged(Exception):
    pass


def require(condition, what):
    if not condition:
        raise Damaged(what)


def digest(data):
    return hashlib.sha256(data).hexdigest()


def spelled(value):
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def identity(value):
    return digest(spelled(value).encode())


def slug(text):
    words = "-".join(re.findall("[a-z0-9]+", text.lower()))[:24].strip("-")
    return f"{words}-{digest(text.encode())[:12]}".lstrip("-")


def number(value):
    """None where it is absent or unusable."""
    if isinstance(value, str):
        return Fraction(value) if re.fullmatch("-?[0-9]{1,4000}/[1-9][0-9]{0,3999}", value) else None
    return None if value is None else Fraction(repr(float(value)))


def nearest_float(value):
    near = float(min(max(value, -sys.float_info.max), sys.float_info.max))
    return near if near or not value else math.ulp(0) * (1 if value > 0 else -1)


def check_thesis(thesis):
    claims = thesis["claims"]
    require(claims and len({claim["id"] for claim in claims}) == len(claims), "claim ids")
    for claim in claims:
        hashed = {"falsification": claim.get("falsification", ""), "text": claim["text"]}
        if "tolerance" in claim:
            tolerance = number(claim["tolerance"])
            hashed["tolerance"] = claim["tolerance"] if tolerance is None else nearest_float(tolerance)
        if "procedure" in claim:
            hashed |= claim["procedure"] | {key: claim[key] for key in claim.keys() & {"quoted_in"}}
        require(identity(hashed) == claim["sha256"], "claim hash")
    rows = sorted(({"id": claim["id"], "sha256": claim["sha256"]} for claim in claims), key=spelled)
    sealed = {"claims": rows, "disposition": thesis["disposition"], "title": thesis["title"]}
    require(identity(sealed) == thesis["seal"], "thesis seal")


def ladder(claim, measurement, pin):
    def lacking(what):
        return ["UNVERIFIABLE", what, None]

    prose = set(claim.get("falsification", "")) - set("\u115f\u1160\u2800\u3164\uffa0")
    if not any(unicodedata.category(character)[0] in "LNPS" for character in prose):
        return lacking("falsification")
    if measurement is None or ("spec" in measurement and "observed" not in measurement):
        return lacking("measurement")
    if measurement.get("unbound") or measurement.get("claim_sha256", claim["sha256"]) != claim["sha256"]:
        return lacking("binding")
    stored, given = measurement.get("deviation"), measurement.get("tolerance", claim.get("tolerance"))
    deviation, tolerance, fixed = number(stored), number(given), claim.get("tolerance", pin.get("tolerance"))
    if deviation is None or deviation < 0:
        return lacking("value")
    if tolerance is None or tolerance <= 0 or (fixed is not None and number(fixed) != tolerance):
        return lacking("tolerance")
    if "spec" in measurement and pin.get("spec", measurement["spec"]) != measurement["spec"]:
        return lacking("tolerance")
    if isinstance(stored, str) or isinstance(given, str):
        margin = (tolerance - deviation) / tolerance
    else:
        margin = (float(given) - float(stored)) / float(given)
    return ["MATCH" if deviation <= tolerance else "DRIFT", None, nearest_float(margin)]


def check_spec(measurement):
    spec = measurement["spec"]
    observed, predicted = number(measurement.get("observed")), number(spec["predicted"])
    divisor = predicted if spec["metric"] == "rel" else 1
    if observed is None or predicted is None or divisor == 0:
        require("deviation" not in measurement, "deviation")
    else:
        require(number(measurement.get("deviation")) == abs((observed - predicted) / divisor), "deviation")


def inherited(parents):
    def strictness(pin):
        spec = pin.get("spec")
        return number(pin["tolerance"]), spelled(
            [spec[k] for k in ("predicted", "observe", "metric")]
        ) if spec else ""

    pins = {}
    for claim in {claim for parent in parents for claim in parent}:
        rivals = sorted((parent[claim] for parent in parents if claim in parent), key=strictness)
        specs = [{"spec": pin["spec"]} for pin in rivals if "spec" in pin]
        pins[claim] = {"tolerance": rivals[0]["tolerance"]} | (specs[0] if specs else {})
    return pins


def pins_after(pins, claims, measurements):
    for claim, measurement in zip(claims, measurements, strict=False):
        pin = pins.get(claim["sha256"], {})
        if measurement is None or "procedure" in claim or "spec" in pin:
            continue
        if measurement.get("claim_sha256", claim["sha256"]) != claim["sha256"]:
            continue
        given = measurement.get("tolerance", claim.get("tolerance"))
        fixed = pin.get("tolerance", claim.get("tolerance"))
        if (number(given) or 0) <= 0 or (fixed is not None and number(fixed) != number(given)):
            continue
        if "spec" in measurement and "deviation" in measurement:
            pins[claim["sha256"]] = {"tolerance": given, "spec": measurement["spec"]}
        elif fixed is None:
            pins[claim["sha256"]] = {"tolerance": given}
    return pins


def check_entry(files, folder, lines, parents):
    def load(path):
        require(path in files, f"{path} is missing")
        return json.loads(files[path])

    def pins_of(header):
        return load(f"pins/{header['pins']}.json") if "pins" in header else {}

    def subject(header):
        return header["thesis_seal"], header.get("code", {}).get("content")

    header = json.loads(lines[0])
    require(header["format"] == 1 and header.keys() <= HEADER_KEYS, "header")
    thesis = load(f"theses/{slug(header['thesis_id'])}/{header['thesis_file']}.json")
    check_thesis(thesis)
    require((thesis["id"], thesis["seal"]) == (header["thesis_id"], header["thesis_seal"]), "another thesis")
    require(slug(thesis["name"]) == folder, "another line")
    challenges, claims, pins = load(f"steelman/{header['steelman']}.json"), thesis["claims"], pins_of(header)
    require(
        header["height"] == 1 + max((parent["height"] for parent in parents.values()), default=0), "height"
    )

    measurements, attempt, seals = [], 0, [header.get("measurement_seal"), header.get("verdict_seal")]
    if header["kind"] == "registration":
        require(len(lines) == 1 and seals == [None, None], "a registration with results")
    else:
        require(header["kind"] == "assessment" and list(map(digest, lines[1:])) == seals, "seals")
        followed = {seal for parent in parents.values() for seal in parent["parents"]}
        same = [p for seal, p in parents.items() if seal not in followed and subject(p) == subject(header)]
        attempt = 1 + max((parent.get("attempt", 0) for parent in same), default=0)
        findings, verdicts = map(json.loads, lines[1:])
        measurements = findings["measurements"]
        sources = {name for claim in claims for name in claim.get("procedure", {}).get("sources", ())}
        require(findings.get("evidence", {}).keys() == sources, "sources")
        mismatched = {challenge["claim_id"] for challenge in challenges if challenge["kind"] == "mismatch"}
        for claim, measurement, (claim_id, *verdict) in zip(claims, measurements, verdicts, strict=True):
            require(
                claim_id == claim["id"] and not (claim_id in mismatched and verdict[0] == "MATCH"), "verdict"
            )
            if measurement and "spec" in measurement:
                check_spec(measurement)
            if "procedure" not in claim:
                require(verdict == ladder(claim, measurement, pins.get(claim["sha256"], {})), "verdict")
    require(header.get("attempt", 0) == attempt, "attempt")
    require(pins == pins_after(inherited(list(map(pins_of, parents.values()))), claims, measurements), "pins")


def check_line(files, folder):
    paths = [path.split("/") for path in files if path.startswith(f"lines/{folder}/")]
    require(
        all(len(p) == 4 and p[2] in ("latest", "history") and p[3][64:] == ".jsonl" for p in paths), "stray"
    )
    entries = {path[3][:64]: files["/".join(path)].splitlines(keepends=True) for path in paths}
    headers = {seal: json.loads(lines[0]) for seal, lines in entries.items()}
    pending, reached = [path[3][:64] for path in paths if path[2] == "latest"], set()
    while pending:
        if (seal := pending.pop()) not in reached:
            reached.add(seal)
            require(set(headers[seal]["parents"]) <= headers.keys(), "a parent is missing")
            check_entry(files, folder, entries[seal], {p: headers[p] for p in headers[seal]["parents"]})
            pending += headers[seal]["parents"]
    require(reached == entries.keys(), "a successor is missing")
    return reached - {parent for header in headers.values() for parent in header["parents"]}


def files_in(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


def check_registry(files, report=None):
    folders = ("lines", "theses", "steelman", "pins", "signatures", "timestamps", "evidence")
    files = {path: data for path, data in files.items() if path.split("/")[0] in folders and "/." not in path}
    digests = {path: digest(data) for path, data in files.items()}
    for path, actual in digests.items():
        require(path.rpartition("/")[2].partition(".")[0] == actual, f"{path} was changed")
    for path in files:
        if path.startswith(("signatures/", "timestamps/")):
            require(path.split("/")[1] in {report, *digests.values()}, f"{path} has lost its file")
    lines = {path.split("/")[1] for path in files if path.startswith("lines/")}
    require(lines, "nothing to check")
    return sorted(seal for folder in lines for seal in check_line(files, folder))


def check_bundle(files):
    litter = r"(.*/)?(\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*)"
    files = {path: data for path, data in files.items() if not re.fullmatch(litter, path)}
    manifest, rules = files.pop("SHA256SUMS"), files.pop(".gitattributes", None)
    require(rules in (None, b"* -text -ident -filter\n"), ".gitattributes")
    require(manifest == "".join(f"{digest(files[p])}  {p}\n" for p in sorted(files)).encode(), "manifest")
    report = files.pop("report.md")
    (seal,) = check_registry(
        {path.removeprefix("record/"): data for path, data in files.items()}, digest(report)
    )
    require(report.endswith(f"\n<!-- crucible entry {seal} -->\n".encode()), "report")
    return [seal]


def verify(root):
    """The latest seals."""
    try:
        return (check_bundle if (Path(root) / "record").is_dir() else check_registry)(files_in(Path(root)))
    except (ValueError, KeyError, TypeError, IndexError, AttributeError) as error:
        raise Damaged(f"malformed: {error!r}") from error


def verify_baseline(path):
    baseline = json.loads(Path(path).read_bytes())
    require(baseline.pop("seal") == identity(baseline), "baseline seal")


if __name__ == "__main__":
    try:
        print(*verify(sys.argv[1]), sep="\n")
    except Damaged as damage:
        print(damage, file=sys.stderr)
        sys.exit(3)
