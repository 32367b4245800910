"""The parts of SARIF 2.1 that we read."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from gitreview.inputs import structs
from gitreview.inputs.jsonfile import JsonFile

Level = Literal["error", "warning", "note", "none"]
Kind = Literal["fail", "review", "open", "informational", "pass", "notApplicable"]
Number = Annotated[int, Meta(ge=-1, lt=2**31)]

_HINT = "Give a SARIF 2.1 file, as `ruff check --output-format sarif` writes. Nothing was written."


class Part(Struct, rename="camel"):
    """An object of the format."""


class Message(Part):
    text: str = ""
    markdown: str = ""
    id: str = ""
    arguments: list[str] = []


class Content(Part):
    text: str | None = None
    binary: str | None = None


class ArtifactLocation(Part):
    uri: str | None = None
    uri_base_id: str | None = None
    index: Number = -1


class Artifact(Part):
    location: ArtifactLocation = field(default_factory=ArtifactLocation)


class Region(Part):
    start_line: Number | None = None
    end_line: Number | None = None
    start_column: Number | None = None
    end_column: Number | None = None
    char_offset: Number = -1
    char_length: Number = 0
    byte_offset: Number = -1
    byte_length: Number = 0
    snippet: Content = field(default_factory=Content)


class PhysicalLocation(Part):
    artifact_location: ArtifactLocation = field(default_factory=ArtifactLocation)
    region: Region = field(default_factory=Region)


class Location(Part):
    physical_location: PhysicalLocation | None = None


class Replacement(Part):
    deleted_region: Region = field(default_factory=Region)
    inserted_content: Content = field(default_factory=Content)


class Change(Part):
    artifact_location: ArtifactLocation = field(default_factory=ArtifactLocation)
    replacements: list[Replacement] = []


class Fix(Part):
    description: Message = field(default_factory=Message)
    artifact_changes: list[Change] = []


class Suppression(Part):
    status: Literal["accepted", "underReview", "rejected"] = "accepted"


class RuleReference(Part):
    id: str = ""
    index: Number = -1


class Result(Part):
    message: Message = field(default_factory=Message)
    rule_id: str = ""
    rule_index: Number = -1
    rule: RuleReference = field(default_factory=RuleReference)
    kind: Kind = "fail"
    level: Level | None = None
    locations: list[Location] = []
    analysis_target: ArtifactLocation | None = None
    suppressions: list[Suppression] = []
    baseline_state: str = ""
    fixes: list[Fix] = []

    @property
    def is_problem(self) -> bool:
        statuses = {suppression.status for suppression in self.suppressions}
        is_over = statuses == {"accepted"} or structs.word(self.baseline_state) == "absent"
        return self.kind not in ("pass", "notApplicable") and not is_over


class Configuration(Part):
    level: Level = "warning"


class Rule(Part):
    id: str = ""
    help_uri: str = ""
    short_description: Message = field(default_factory=Message)
    message_strings: dict[str, Message] = {}
    default_configuration: Configuration = field(default_factory=Configuration)


class Component(Part):
    name: str = ""
    rules: list[Rule] = []
    global_message_strings: dict[str, Message] = {}


class Tool(Part):
    driver: Component
    extensions: list[Component] = []


class Notification(Part):
    """What a tool says of its own run, such as that it could not parse a file."""

    message: Message = field(default_factory=Message)
    level: str = "warning"
    descriptor: RuleReference = field(default_factory=RuleReference)
    locations: list[Location] = []


class Invocation(Part):
    execution_successful: bool = True
    tool_configuration_notifications: list[Notification] = []
    tool_execution_notifications: list[Notification] = []


class Run(Part):
    tool: Tool
    results: list[Result] = []
    artifacts: list[Artifact] = []
    original_uri_base_ids: dict[str, ArtifactLocation] = {}
    invocations: list[Invocation] = []


class _Log(Part):
    runs: list[Run] = []


def read_runs(source: str) -> list[Run]:
    file = JsonFile(source, "bad_sarif", _HINT, "runs")
    if not (logs := file.objects_with("runs")):
        raise file.values[0].error("it has no `runs`")
    return [run for log in logs for run in log.read_as(_Log).runs]
