"""GitHub's published schema and description. `python -m fake_github.specs` fetches them."""

import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from zlib import crc32

FOLDER = Path(__file__).resolve().parents[3] / ".tools" / "github"
SCHEMA_VERSION = "16.0.0"
DESCRIPTION_VERSION = "24.0.0"
SCHEMA = FOLDER / f"schema-{SCHEMA_VERSION}.json"
WANTED = re.compile(
    r"/user$|/rate_limit$|/repos/{owner}/{repo}($|/pulls|/issues|/contents|/releases$)"
)
# Only the wanted routes are kept, so another choice of them is another file.
DESCRIPTION = FOLDER / f"description-{DESCRIPTION_VERSION}-{crc32(WANTED.pattern.encode()):x}.json"


def present():
    return SCHEMA.exists() and DESCRIPTION.exists()


def fetch():
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not SCHEMA.exists():
        save(SCHEMA, unpack(f"@octokit/graphql-schema@{SCHEMA_VERSION}", "schema.json"))
    if not DESCRIPTION.exists():
        whole = unpack(f"@octokit/openapi@{DESCRIPTION_VERSION}", "generated/api.github.com.json")
        save(DESCRIPTION, operations(whole))


def unpack(package, name):
    """One JSON file of an npm package, without its prose."""
    with tempfile.TemporaryDirectory() as scratch:
        command = ["npm", "pack", "--loglevel=error", "--ignore-scripts", package]
        subprocess.run(command, cwd=scratch, stdout=subprocess.DEVNULL, check=True)
        with tarfile.open(next(Path(scratch).glob("*.tgz")), "r|gz") as archive:
            member = next(each for each in archive if each.name == f"package/{name}")
            return json.loads(archive.extractfile(member).read(), object_hook=without_prose)


def without_prose(mapping):
    if isinstance(mapping.get("description"), str):
        del mapping["description"]
    return mapping


def operations(whole):
    """The request half of each wanted operation, with references expanded."""

    def expand(value):
        if isinstance(value, list):
            return [expand(each) for each in value]
        if not isinstance(value, dict):
            return value
        if "$ref" in value:
            target = whole
            for key in value["$ref"].split("/")[1:]:
                target = target[key]
            return expand(target)
        return {key: expand(each) for key, each in value.items() if key != "examples"}

    return [
        {
            "id": operation["operationId"],
            "method": method.upper(),
            "path": path,
            "parameters": expand(operation.get("parameters", [])),
            "body": expand(operation.get("requestBody")),
        }
        for path, methods in whole["paths"].items()
        if WANTED.match(path)
        for method, operation in methods.items()
    ]


def save(path, value):
    aside = path.with_suffix(f".{os.getpid()}")
    aside.write_text(json.dumps(value, separators=(",", ":")))
    aside.replace(path)


if __name__ == "__main__":
    if present() or shutil.which("npm"):
        fetch()
    else:
        print("Without npm, GitHub's schema cannot be fetched. Its tests will be skipped.")
