#!/usr/bin/env python3
"""Score how well comment threads follow code from one release to the next.

Runs `git review` from PATH as a black box, or one of two built-in baselines.
Exit status: 0 thresholds hold, 1 a threshold is missed, 2 the run itself failed.
See docs/anchoring.md for the method and the figures.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ANCHOR_STATES = ("exact", "moved", "edited", "outdated")
COMMAND_TIMEOUT_S = 600
HUNK_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", re.MULTILINE)

Tree = dict[str, bytes]


class BenchError(Exception):
    """The run could not be completed, so there is no score."""


class Place(NamedTuple):
    """A range of lines in a file; 1-based, both ends included."""

    path: str
    start: int
    end: int

    def overlaps(self, other: Place) -> bool:
        return self.path == other.path and self.start <= other.end and other.start <= self.end


class Pair(NamedTuple):
    """Two releases of a package. The new one is laid out under `new_root`."""

    package: str
    old: str
    new: str
    new_root: str = ""
    files: str = ""
    """Both sides' texts as JSON, for a case that carries its own."""

    def trees(self) -> tuple[Tree, Tree]:
        if not self.files:
            return release(self.package, self.old), release(self.package, self.new, self.new_root)
        old, new = (json.loads(self.files)[side].items() for side in (self.old, self.new))
        return {p: text.encode() for p, text in old}, {p: text.encode() for p, text in new}


class Case(NamedTuple):
    id: str
    pair: Pair
    kind: str
    place: Place
    expected: Place | None


Answers = dict[str, Place | None]  # by case id; None stands for "outdated"
Tracker = Callable[[Sequence[Case], Tree, Tree], Answers]


def load_cases(path: Path) -> list[Case]:
    cases = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            row = json.loads(line)
            files = json.dumps(row["files"]) if "files" in row else ""
            pair = Pair(row["package"], row["old"], row["new"], row.get("new_root", ""), files)
            place = Place(row["path"], *row["range"])
            target = row["expected"]
            expected = Place(target["path"], *target["range"]) if target else None
            cases.append(Case(row["id"], pair, row["class"], place, expected))
        except (ValueError, KeyError, TypeError) as error:
            raise BenchError(f"{path}:{number}: bad case: {error!r}") from error
    if not cases:
        raise BenchError(f"{path}: no cases")
    return cases


def run(
    command: Sequence[str],
    cwd: Path | None = None,
    stdin: str = "",
    env: dict[str, str] | None = None,
) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env=env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=COMMAND_TIMEOUT_S,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise BenchError(str(error)) from error
    if done.returncode:
        detail = (done.stderr or done.stdout).strip()
        raise BenchError(f"`{' '.join(command)}` exited with {done.returncode}: {detail}")
    return done.stdout


def cache_dir() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base) / "gitreview-bench" / "wheels"


def release(package: str, version: str, root: str = "") -> Tree:
    """Return the Python files of a release. Wheels only, so none of its code is run."""
    wheel = cache_dir() / f"{package}-{version}.whl"
    if not wheel.exists():
        wheel.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=wheel.parent) as folder:
            options = "--no-deps --only-binary=:all: --platform=any --ignore-requires-python"
            pip = [sys.executable, "-m", "pip", "download", *options.split()]
            run([*pip, "--dest", folder, f"{package}=={version}"])
            next(Path(folder).glob("*.whl")).replace(wheel)
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.endswith(".py")]
        if any(name.startswith("/") or ".." in name.split("/") for name in names):
            raise BenchError(f"{wheel.name} holds a path outside its own folder")
        return {root + name: archive.read(name) for name in sorted(names)}


class Repo:
    """A throwaway repository, untouched by the user's git configuration."""

    def __init__(self, folder: str | Path, clone_of: Path | None = None) -> None:
        self.root = Path(folder)
        self.root.mkdir(exist_ok=True)
        self.env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        self.env.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
        if clone_of:
            self.git("clone", "--quiet", "--no-local", str(clone_of), ".")
        else:
            self.git("init", "--quiet", "--initial-branch=main")
        self.git("config", "user.name", "Bench")
        self.git("config", "user.email", "bench@example.com")

    def git(self, *args: str, stdin: str = "") -> str:
        return run(["git", *args], self.root, stdin, self.env)

    def commit(self, tree: Tree, message: str, replacing: Tree | None = None) -> None:
        for top in {path.split("/")[0] for path in replacing or {}}:
            entry = self.root / top
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        for path, content in tree.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message)


def track_with_product(cases: Sequence[Case], old: Tree, new: Tree) -> Answers:
    with tempfile.TemporaryDirectory() as folder:
        repo = reviewed_repo(Path(folder), cases, old)
        repo.commit(new, "New release", replacing=old)
        return listed(repo, cases)


def track_without_blobs(cases: Sequence[Case], old: Tree, new: Tree) -> Answers:
    """List the threads in a clone that has the new release and none of its history."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        remote = root / "remote.git"
        author = Repo(root / "author")
        author.commit(new, "New release")
        author.git("clone", "--quiet", "--bare", ".", str(remote))

        reviewer = reviewed_repo(root / "reviewer", cases, old)
        reviewer.git("remote", "add", "origin", str(remote))
        reviewer.git("review", "push")

        clone = Repo(root / "clone", clone_of=remote)
        clone.git("review", "fetch")
        old_commit = reviewer.git("rev-parse", "HEAD")
        if not clone.git("cat-file", "--batch-check", stdin=old_commit).endswith(" missing\n"):
            raise BenchError("the old commit reached the clone")
        return listed(clone, cases, "--review", "bench")


def reviewed_repo(folder: Path, cases: Sequence[Case], old: Tree) -> Repo:
    """A repository of the old release, with one thread for each case."""
    batch = [
        {"path": c.place.path, "line": c.place.start, "end_line": c.place.end, "body": c.id}
        for c in cases
    ]
    repo = Repo(folder)
    repo.commit(old, "Old release")
    repo.git("review", "start", "bench")
    repo.git("review", "comment", "--batch", "-", "--json", stdin=json.dumps(batch))
    return repo


def listed(repo: Repo, cases: Sequence[Case], *options: str) -> Answers:
    answers = parse_threads(repo.git("review", "list", "--all", "--json", *options))
    missing = [case.id for case in cases if case.id not in answers]
    if missing:
        raise BenchError(f"{len(missing)} threads were not listed, among them {missing[0]}")
    return answers


def parse_threads(output: str) -> Answers:
    answers: Answers = {}
    try:
        for thread in json.loads(output)["threads"]:
            case_id = thread["body"].strip()
            if case_id in answers:
                raise ValueError(f"{case_id} is listed twice")
            if thread["anchor"] not in ANCHOR_STATES:
                raise ValueError(f"unknown anchor state {thread['anchor']}")
            if thread["anchor"] == "outdated":
                answers[case_id] = None
            else:
                start, end = thread["range"]["startLine"], thread["range"]["endLine"]
                if not 1 <= start <= end:
                    raise ValueError(f"{case_id} has the range {start}-{end}")
                answers[case_id] = Place(thread["file"], start, end)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BenchError(f"unexpected output from `git review list`: {error!r}") from error
    return answers


def track_with_snapshot(cases: Sequence[Case], old: Tree, new: Tree) -> Answers:
    """Baseline: the same lines, byte for byte, in the same file; the nearest match wins."""
    answers: Answers = {}
    for case in cases:
        path, start, end = case.place
        snapshot = old[path].split(b"\n")[start - 1 : end]
        lines = new.get(path, b"").split(b"\n")
        size = len(snapshot)
        hits = [i + 1 for i in range(len(lines)) if lines[i : i + size] == snapshot]
        ranked = sorted((abs(hit - start), hit) for hit in hits)
        answers[case.id] = Place(path, ranked[0][1], ranked[0][1] + size - 1) if hits else None
    return answers


def track_with_diff(cases: Sequence[Case], old: Tree, new: Tree) -> Answers:
    """Baseline: line mapping by `git diff -M`; outdated if a hunk touches the range."""
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(folder)
        repo.commit(old, "Old release")
        repo.commit(new, "New release", replacing=old)
        renames = repo.git("diff", "-M", "--diff-filter=R", "--name-status", "HEAD~", "HEAD")
        new_path = {path: path for path in new}
        for line in renames.splitlines():
            _, source, target = line.split("\t")
            new_path[source] = target
        patches = {
            path: repo.git("diff", "--unified=0", f"HEAD~:{path}", f"HEAD:{new_path[path]}")
            for path in {case.place.path for case in cases} & new_path.keys()
        }
    answers: Answers = dict.fromkeys(case.id for case in cases)
    for case in cases:
        path, start, end = case.place
        shift = line_shift(patches[path], start, end) if path in patches else None
        if shift is not None:
            answers[case.id] = Place(new_path[path], start + shift, end + shift)
    return answers


def line_shift(patch: str, start: int, end: int) -> int | None:
    """Return how far a patch pushes a range, or None if it changes the range."""
    shift = 0
    for header in HUNK_HEADER.finditer(patch):
        first, removed, added = (int(group or 1) for group in header.groups())
        if not removed:
            first += 1  # the header of a pure insertion names the line before it
        if first + removed <= start:
            shift += added - removed
        elif first <= end:
            return None
    return shift


BASELINES: dict[str, Tracker] = {"snapshot": track_with_snapshot, "diff": track_with_diff}


def track_all(cases: Sequence[Case], tracker: Tracker) -> Answers:
    by_pair: dict[Pair, list[Case]] = defaultdict(list)
    for case in cases:
        by_pair[case.pair].append(case)
    answers: Answers = {}
    for pair, group in by_pair.items():
        answers.update(tracker(group, *pair.trees()))
    return answers


def verdict(expected: Place | None, answer: Place | None) -> str:
    if answer is None:
        return "lost" if expected else "right"
    return "right" if expected and answer.overlaps(expected) else "misplaced"


def shares(cases: Sequence[Case], answers: Answers) -> dict[str, float]:
    """Percentages. `exact` is taken over the cases whose code lives on, if there are any."""
    counts = Counter(verdict(case.expected, answers[case.id]) for case in cases)
    result = {name: 100 * counts[name] / len(cases) for name in ("right", "lost", "misplaced")}
    living = [case for case in cases if case.expected]
    if living:
        result["exact"] = 100 * sum(answers[c.id] == c.expected for c in living) / len(living)
    return result


def by_class(cases: Sequence[Case]) -> dict[str, list[Case]]:
    return {k: [c for c in cases if c.kind == k] for k in sorted({c.kind for c in cases})}


def print_table(cases: Sequence[Case], answers: Answers) -> None:
    columns = ("right", "lost", "misplaced", "exact")
    print(f"{'class':<16}{'cases':>6}" + "".join(f"{name:>11}" for name in columns))
    for kind, group in {**by_class(cases), "all": list(cases)}.items():
        row = shares(group, answers)
        cells = (f"{row[name]:.1f}%" if name in row else "-" for name in columns)
        print(f"{kind:<16}{len(group):>6}" + "".join(f"{cell:>11}" for cell in cells))


def print_failures(cases: Sequence[Case], answers: Answers) -> None:
    def show(place: Place | None) -> str:
        return f"{place.path}:{place.start}-{place.end}" if place else "outdated"

    for case in cases:
        answer = answers[case.id]
        if (outcome := verdict(case.expected, answer)) != "right":
            print(
                f"{outcome} {case.id} ({case.kind}, {case.pair.old} to {case.pair.new}) "
                f"{show(case.place)}: expected {show(case.expected)}, got {show(answer)}"
            )


def missed_thresholds(
    cases: Sequence[Case], answers: Answers, args: argparse.Namespace
) -> list[str]:
    total = shares(cases, answers)
    weakest = min(shares(group, answers)["right"] for group in by_class(cases).values())
    holds = {
        "--min-right": total["right"] >= args.min_right,
        "--max-lost": total["lost"] <= args.max_lost,
        "--max-misplaced": total["misplaced"] <= args.max_misplaced,
        "--min-exact": total.get("exact", 0) >= args.min_exact,
        "--min-class-right": weakest >= args.min_class_right,
    }
    return [flag for flag, met in holds.items() if not met]


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="labelled cases, one JSON object a line")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--baseline", choices=BASELINES, help="score this, not `git review`")
    mode.add_argument(
        "--without-blobs", action="store_true", help="list in a clone that lacks the old release"
    )
    parser.add_argument("--failures", action="store_true", help="list each case that is not right")
    for flag, default, text in (
        ("--min-right", 0, "least share of right cases"),
        ("--max-lost", 100, "greatest share of lost cases"),
        ("--max-misplaced", 100, "greatest share of misplaced cases"),
        ("--min-exact", 0, "least share of exact ranges"),
        ("--min-class-right", 0, "least share of right cases in every class"),
    ):
        parser.add_argument(flag, type=float, default=default, metavar="PERCENT", help=text)
    return parser.parse_args()


def main() -> int:
    args = parse_args()
    started = time.monotonic()
    try:
        cases = load_cases(args.cases)
        product = track_without_blobs if args.without_blobs else track_with_product
        answers = track_all(cases, BASELINES.get(args.baseline, product))
    except (BenchError, OSError, zipfile.BadZipFile) as error:
        print(f"ERROR: {error}", file=sys.stderr)
        return 2
    if args.failures:
        print_failures(cases, answers)
    print_table(cases, answers)
    missed = missed_thresholds(cases, answers, args)
    status = f"FAIL ({', '.join(missed)})" if missed else "PASS"
    figures = ", ".join(f"{name} {value:.1f}%" for name, value in shares(cases, answers).items())
    print(f"{status}: {len(cases)} cases, {figures}, {time.monotonic() - started:.0f} s")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
