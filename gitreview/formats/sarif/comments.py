"""A report's results, as comments on this repository's files."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gitreview.checkout.files import CommitFiles
from gitreview.formats.results import SarifImport
from gitreview.formats.sarif import fixes, locations
from gitreview.formats.sarif.schema import (
    ArtifactLocation,
    Message,
    Notification,
    PhysicalLocation,
    Result,
    Rule,
    Run,
)
from gitreview.inputs import structs
from gitreview.model import limits, suggestion
from gitreview.model.events import Priority
from gitreview.model.ids import derived_id
from gitreview.workflow.core.context import Context

KEY = "sarif/"
_PRIORITIES: dict[str, Priority] = {"error": "HIGH", "warning": "MEDIUM"}
# At four bytes each, a message and its suggestion stay well inside a comment's limit.
_MOST_CHARS = 20_000


class Finding(NamedTuple):
    tool: str
    kind: str
    """The start of its key: the same for the same complaint, wherever it is made."""
    key: str
    path: str | None
    lines: tuple[int, int] | None
    stated: int | None
    """The first line as the report gives it, which the file may no longer have."""
    body: str
    priority: Priority


class Reader:
    def __init__(self, ctx: Context, files: CommitFiles, source: str, report: SarifImport) -> None:
        self._ctx = ctx
        self._files = files
        self._report = report
        self._written: int | None = None
        with suppress(OSError):
            self._written = os.stat(source).st_mtime_ns if os.path.isfile(source) else None
        self.stale: set[str] = set()
        """The files that may not be as the tool saw them."""

    def findings(self, runs: Sequence[Run]) -> list[Finding]:
        """Several runs may report the very same thing."""
        return list(dict(pair for run in runs for pair in self._of_run(run)).values())

    def _of_run(self, run: Run) -> Iterator[tuple[object, Finding]]:
        report, tool = self._report, _one_line(run.tool.driver.name) or "sarif"
        if not all(invocation.execution_successful for invocation in run.invocations):
            report.warnings.append(f"{tool} says that it failed, so findings may be missing")
        report.warnings += self._notices(tool, run)
        results = [result for result in run.results if result.is_problem]
        report.ignored += len(run.results) - len(results)
        places = [_place(result) for result in results]
        uris = [locations.address(run, place.artifact_location) for place in places]
        paths = locations.Paths(self._ctx, self._files, set(filter(None, uris)))
        if paths.other_root:
            report.warnings.append(f"{paths.other_root} is taken to be this repository's root")
        if outside := sorted(uri for uri, path in paths.found.items() if path is None):
            more = f" and {len(outside) - 1} more" * (len(outside) > 1)
            report.warnings.append(f"outside the work tree, and left out: {outside[0]}{more}")
        components = (*run.tool.extensions, run.tool.driver)
        rules = {rule.id: rule for component in components for rule in component.rules}
        for result, place, uri in zip(results, places, uris, strict=True):
            path = paths.found[uri] if uri else None
            if uri and path is None:
                report.ignored += 1
                continue
            finding = self._finding(tool, run, result, _rule(run, rules, result), path, uri)
            yield (finding, repr(place.region)), finding

    def _notices(self, tool: str, run: Run) -> list[str]:
        """A file that the tool could not read has no findings, which is not to say it is sound."""
        notices = [
            (notice, locations.address(run, _first_place(notice).artifact_location))
            for each in run.invocations
            for notice in each.tool_configuration_notifications + each.tool_execution_notifications
            if structs.word(notice.level) not in ("note", "none")
        ]
        paths = locations.Paths(self._ctx, self._files, {uri for _, uri in notices if uri}).found
        warnings = []
        for notice, uri in notices:
            line = _first_place(notice).region.start_line
            place = f" about {paths[uri] or uri}{f':{line}' if line else ''}" if uri else ""
            text = _filled(notice.message.text, notice.message) or notice.descriptor.id
            warnings.append(f"{tool} says{place}: {_one_line(text) or 'something went wrong'}")
        return list(dict.fromkeys(warnings))

    def _finding(
        self, tool: str, run: Run, result: Result, rule: Rule, path: str | None, uri: str | None
    ) -> Finding:
        files, region = self._files, _place(result).region
        name, message = _one_line(result.rule_id or rule.id), _message(run, rule, result)
        stated = locations.stated_lines(region, files.read(path) or b"") if path else None
        lines = locations.fitted(files, path, stated) if path else None
        text = files.lines(path)[lines[0] - 1 : lines[1]] if path and lines else []
        parts = [f"{name}: {message}" if name and message else name or message or "No message."]
        if stated and not lines:
            parts.append(f"Reported at line {stated[0]}.")
        if re.fullmatch(r"https?://\S{1,2000}", rule.help_uri):
            parts.append(rule.help_uri)
        if path and self._is_current(path, text, region.snippet.text) and lines:
            parts += self._suggestion(run, result, uri, path, lines)
        # A message may count things, or name another line, and both change as the code moves.
        gist = re.sub(r"\b\d+\b", "#", message)
        kind = f"{KEY}{derived_id('k', tool.lower(), name, gist)[2:]}/"
        code = derived_id("k", path or "", *("".join(line.split()) for line in text[:1]))[2:]
        usual = rule.default_configuration.level if result.kind == "fail" else "none"
        priority = _PRIORITIES.get(result.level or usual, "LOW")
        start = stated[0] if stated else None
        return Finding(tool, kind, kind + code, path, lines, start, "\n\n".join(parts), priority)

    def _is_current(self, path: str, text: Sequence[str], snippet: str | None) -> bool:
        signature = self._ctx.tree.signature(path) if self._ctx.tree else None
        is_newer = signature and self._written and signature[1] > self._written
        first = (snippet or "").strip().partition("\n")[0]
        if is_newer or "".join(first.split()) not in "".join("".join(text).split()):
            self.stale.add(path)
            return False
        return True

    def _suggestion(
        self, run: Run, result: Result, uri: str | None, path: str, lines: tuple[int, int]
    ) -> list[str]:
        # A notebook's lines may be counted within a cell.
        for fix in () if path.endswith(".ipynb") else result.fixes:
            changes = fix.artifact_changes
            if {locations.address(run, change.artifact_location) for change in changes} == {uri}:
                edits = [each for change in changes for each in change.replacements]
                new = fixes.replacement(edits, self._files.lines(path), lines)
                if new is not None and len(new) <= _MOST_CHARS:
                    return [*filter(None, [_one_line(fix.description.text)]), suggestion.fence(new)]
        return []


def _place(result: Result) -> PhysicalLocation:
    return _first_place(result, result.analysis_target)


def _first_place(
    of: Result | Notification, file: ArtifactLocation | None = None
) -> PhysicalLocation:
    found = next(filter(None, (location.physical_location for location in of.locations)), None)
    return found or PhysicalLocation(file or ArtifactLocation())


def _rule(run: Run, rules: dict[str, Rule], result: Result) -> Rule:
    if id := result.rule_id or result.rule.id:
        return rules.get(id) or Rule(id)
    index, listed = max(result.rule_index, result.rule.index), run.tool.driver.rules
    return listed[index] if 0 <= index < len(listed) else Rule()


def _message(run: Run, rule: Rule, result: Result) -> str:
    given = result.message
    stock = rule.message_strings.get(given.id) or run.tool.driver.global_message_strings.get(
        given.id
    )
    return _filled(given.text or given.markdown or (stock or rule.short_description).text, given)


def _filled(text: str, given: Message) -> str:
    def filled(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        return given.arguments[int(match[1])] if int(match[1]) < len(given.arguments) else match[0]

    # Most tools do not double their braces unless there are arguments.
    if given.arguments:
        text = re.sub(r"\{\{|\}\}|\{([0-9]{1,4})\}", filled, text[:_MOST_CHARS])
    text = text.replace("\r\n", "\n").strip()
    return text if len(text) <= _MOST_CHARS else text[:_MOST_CHARS] + "..."


def _one_line(text: str) -> str:
    return " ".join(text.split())[: limits.NAME_CHARS]
