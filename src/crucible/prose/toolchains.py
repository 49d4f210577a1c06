"""Sources that fit the tools a project uses, judged from its manifests."""

from collections.abc import Mapping

from msgspec import Struct

from crucible.model.source import Source, UntilDecided

MANIFESTS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements-dev.txt", "uv.lock"),
    *(
        "package.json",
        "go.mod",
        "Cargo.toml",
        "pom.xml",
        "build.gradle",
        "build.gradle.kts",
        "CMakeLists.txt",
    ),
)

_HYPERFINE = Source(
    run='hyperfine --export-json {out} -n ours "OUR_COMMAND" -n other "OTHER_COMMAND"', format="hyperfine"
)


class Toolchain(Struct, frozen=True):
    name: str = ""
    tests: Source = Source(run="TEST_COMMAND")
    """Without a format, it is judged by its exit code."""
    coverage: Source = Source(file="lcov.info", format="lcov")
    bench: Source = _HYPERFINE
    benchmarks: tuple[str, str] = ("ours", "other")
    """Stand-ins for the names of two benchmarks, spelled as the tool spells them."""
    package: Source = Source(file="PATH_OF_THE_PACKAGE")


def toolchain(manifests: Mapping[str, str]) -> Toolchain:
    """`manifests` holds the text of those of MANIFESTS that the project has."""
    text = "\n".join(manifests.values()).lower()
    # A Python or Node package that wraps native code is still tested and shipped as such a package.
    if manifests.keys() & {"pyproject.toml", "setup.py"}:
        return _python(text, uses_uv="uv.lock" in manifests)
    if "go.mod" in manifests:
        return _go(text)
    if "Cargo.toml" in manifests and "napi" not in text:
        return _rust(text)
    if manifests.keys() & {"pom.xml", "build.gradle", "build.gradle.kts"}:
        return _java(text, uses_maven="pom.xml" in manifests)
    if "package.json" in manifests:
        return _node(text)
    if "CMakeLists.txt" in manifests:
        return _cmake(text)
    return _python(text, uses_uv="uv.lock" in manifests) if manifests else Toolchain()


def _python(text: str, uses_uv: bool) -> Toolchain:
    run = "uv run " if uses_uv else "poetry run " if "[tool.poetry" in text else ""
    coverage = f"{run}coverage run --branch -m pytest && {run}coverage json -o {{out}}"
    if "pytest-cov" in text:
        coverage = f"{run}pytest --cov --cov-branch --cov-report=json:{{out}}"
    bench = Source(
        run=f"{run}pytest --benchmark-only --benchmark-json={{out}}",
        format="pytest-benchmark",
        repeat=UntilDecided(20),
    )
    uses_pyperf = "pyperf" in text and "pytest-benchmark" not in text
    return Toolchain(
        "Python",
        Source(run=f"{run}pytest --junitxml={{out}}", format="junit"),
        Source(run=coverage, format="coverage-json"),
        Source(run=f"{run}python BENCHMARK.py -o {{out}}", format="pyperf") if uses_pyperf else bench,
        ("ours", "other") if uses_pyperf else ("test_ours", "test_other"),
        Source(file="dist/*.whl"),
    )


def _node(text: str) -> Toolchain:
    tests, coverage = Source(run="npm test"), "npx c8 --reporter=lcov npm test"
    if '"vitest"' in text:
        tests = Source(run="npx vitest run --reporter=junit --outputFile={out}", format="junit")
        coverage = "npx vitest run --coverage --coverage.reporter=lcov"
    elif '"jest"' in text:
        coverage = "npx jest --coverage --coverageReporters=lcov"
        if '"jest-junit"' in text:
            tests = Source(run="npx jest --reporters=jest-junit", file="junit.xml", format="junit")
    elif "node --test" in text:
        tests = Source(
            run="node --test --test-reporter=junit --test-reporter-destination={out}", format="junit"
        )
    lcov = Source(run=coverage, file="coverage/lcov.info", format="lcov")
    return Toolchain("Node.js", tests, lcov, package=Source(run="npm pack", file="*.tgz"))


def _go(text: str) -> Toolchain:
    junit = Source(run="gotestsum --junitfile {out} -- -count=1 ./...", format="junit")
    coverage = "go test -coverprofile=cover.out ./... && gocover-cobertura < cover.out > {out}"
    return Toolchain(
        "Go",
        junit if "gotestsum" in text else Source(run="go test -count=1 ./..."),
        Source(run=coverage, format="cobertura"),
        Source(run="go test -run=NONE -bench=. -benchmem -count=10 ./...", format="go-bench"),
        ("BenchmarkOurs", "BenchmarkOther"),
        Source(run="go build -o {out} ."),
    )


def _rust(text: str) -> Toolchain:
    criterion = Source(run="cargo bench", format="criterion")
    return Toolchain(
        "Rust",
        Source(run="cargo test"),
        Source(run="cargo llvm-cov --lcov --output-path {out}", format="lcov"),
        criterion if "criterion" in text else _HYPERFINE,
        package=Source(file="target/release/BINARY"),
    )


def _java(text: str, uses_maven: bool) -> Toolchain:
    maven = Source(run="mvn clean test", file="target/surefire-reports/TEST-*.xml", format="junit")
    gradle = Source(run="gradle cleanTest test", file="build/test-results/test/TEST-*.xml", format="junit")
    jmh = Source(run="java -jar BENCHMARKS.jar -bm avgt -rf json -rff {out}", format="jmh")
    return Toolchain(
        "Maven" if uses_maven else "Gradle",
        maven if uses_maven else gradle,
        Source(file="cobertura.xml", format="cobertura"),
        jmh if "jmh" in text else _HYPERFINE,
        package=Source(file="target/*.jar" if uses_maven else "build/libs/*.jar"),
    )


def _cmake(text: str) -> Toolchain:
    google = "build/BENCHMARK --benchmark_repetitions=10 --benchmark_format=json"
    return Toolchain(
        "CMake",
        Source(run="ctest --test-dir build --output-junit {out}", format="junit"),
        bench=Source(run=google, format="google-benchmark") if "benchmark::" in text else _HYPERFINE,
        benchmarks=("BM_Ours", "BM_Other") if "benchmark::" in text else ("ours", "other"),
    )
