import json
from pathlib import Path

import pytest

from gitreview.forge.bots import parse_body, parse_inline

SAMPLES = Path(__file__).with_name("samples")
NAMES = sorted(path.name.removesuffix(".expected.json") for path in SAMPLES.glob("*.json"))
SPELLINGS = {
    "as written": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte order mark": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "blank lines around": lambda text: f"\n\n{text}\n\n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "trimmed lines": lambda text: "\n".join(line.rstrip() for line in text.split("\n")),
    "quoted": lambda text: "".join(f"> {line}" for line in text.splitlines(keepends=True)),
    "no emoji": lambda text: "".join(char for char in text if ord(char) < 0x2000),
    "open blocks": lambda text: text.replace("<details>", "<details open>"),
}


def parse(name, spelling="as written"):
    text = SPELLINGS[spelling]((SAMPLES / f"{name}.md").read_text(encoding="utf-8"))
    return (parse_inline if "inline" in name else parse_body)(name.split("-")[0], text)


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("name", NAMES)
def test_a_sample_parses_to_its_labels(name, spelling):
    labels = json.loads((SAMPLES / f"{name}.expected.json").read_text(encoding="utf-8"))
    parsed = parse(name, spelling)
    assert [
        {field: getattr(finding, field) for field in label}
        for finding, label in zip(parsed.findings, labels, strict=True)
    ] == labels
    assert parsed.shortfalls == []


@pytest.mark.parametrize("spelling", ["crlf", "quoted"])
@pytest.mark.parametrize("name", NAMES)
def test_bodies_and_keys_do_not_depend_on_line_ends_or_quoting(name, spelling):
    assert parse(name, spelling) == parse(name)
