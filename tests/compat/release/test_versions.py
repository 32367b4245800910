"""A bump changes the version's bytes and nothing else, in all files or none."""

import json
import os
from pathlib import Path
from unittest import mock

import pytest

from gitreview.compat.release import versions

# `@` stands where the version is. The same text elsewhere must stay.
FILES = [
    ("pyproject.toml", '[tool.x]\nversion = "1.0.0"\n[project] # 1.0.0\nversion = "@" # 1.0.0\n'),
    ("pyproject.toml", '[project]\nreadme = """\nversion = "1.0.0"\n"""\n"version"=\'@\''),
    ("pyproject.toml", 'project = { name = "é", version = "@" }\n'),
    ("pyproject.toml", '[project]\ndynamic = ["version"]\n[tool.poetry]\nversion = "@"\n'),
    ("pyproject.toml", '[tool.poetry]\nversion = "@"\n[project]\nversion = "@"\n'),
    ("package.json", '{\n\t"x": {"version": "1.0.0"},\n\t"version" : "@", "y": "\\u00e9"\n}'),
    ("setup.cfg", "[bump]\nversion = 1.0.0\n[metadata]\nname = 100%\nVersion: @  ; 1.0.0\n"),
    ("setup.cfg", '[metadata]\nversion = "@"\n'),
    ("Cargo.toml", '[dependencies.x]\nversion = "1.0.0"\n[package]\nversion = "@"\n'),
    ("Cargo.toml", '[package]\nversion.workspace = true\n[workspace.package]\nversion = "@"\n'),
    ("build.gradle", "/*\nversion '1.0.0'\n*/\ninclude 'a/*'\nversion '@' // 1.0.0\n/* */"),
    ("build.gradle.kts", 'val x = """\nversion = "1.0.0"\n"""\nversionCode = "3"\nversion = "@"\n'),
    ("a/b/__init__.py", '"""\n__version__ = "1.0.0"\n"""\nx = "é\\d"; __version__: str = "@"\n'),
    ("version.py", "class A:\n    __version__ = '1.0.0'\n__version__ = version = (\n'@')\n"),
]
PYPROJECT = '[project]\nversion = "1.0.0"\n'
MODULE = '__version__ = "1.0.0"\n'


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def detected(folder):
    return [row["path"] for row in versions.detect(folder)[0]["version_files"]]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.mark.parametrize(("name", "text"), FILES)
def test_only_the_version_changes(folder, name, text):
    forms = [("", "\n", "utf-8"), ("\ufeff", "\r\n", "utf-8"), ("", "\r", "latin-1")]
    for mark, newline, encoding in [*forms, ("\ufeff", "\r\n", "utf-16-be")]:
        saved = mark + text.replace("\n", newline)
        put(folder, {name: saved.replace("@", "1.0.0").encode(encoding)})
        (folder / name).chmod(0o751)
        row = {"path": name, "old_version": "1.0.0", "new_version": "1.10.0-rc.1"}
        assert versions.bump(folder, "1.10.0-rc.1", [])["updated"] == [row]
        assert contents(folder) == {
            folder / name: saved.replace("@", "1.10.0-rc.1").encode(encoding)
        }
        assert (folder / name).stat().st_mode & 0o777 == 0o751


def test_what_states_no_version_is_left_out(folder):
    files = {
        "pyproject.toml": '[project]\ndynamic = ["version"]\n',
        "package.json": '["1.0.0"]',
        "setup.cfg": "[metadata]\nversion = attr: shop.__version__\n",
        "Cargo.toml": "package = 3\n",
        "build.gradle": 'version = "${major}.0"\nversion = "1.0" + suffix\n',
        "a/__init__.py": "__version__ = find()\n",
        "b/__init__.py": "print 'old'\n",
    }
    put(folder, files | {f"{name}/version.py": MODULE for name in (".tox", "venv", "a/build")})
    assert versions.detect(folder) == ({"version_files": [], "count": 0}, [])
    assert versions.bump(folder, "2.0.0", [])["status"] == "failed"


def test_ignored_copies_and_other_repositories_do_not_count(repo):
    repo.write("out/tracked/version.py", MODULE).write(":odd/version.py", MODULE).commit()
    repo.write(".gitignore", "out/\n").write("out/version.py", MODULE)
    repo.write("vendor/x/.git", "gitdir: elsewhere").write("vendor/x/version.py", MODULE)
    assert detected(repo.path) == [":odd/version.py", "out/tracked/version.py"]


def test_what_a_bump_leaves_behind_is_named(folder):
    crate = '[package]\nversion = "1.0.0"\n'
    put(folder, {"Cargo.toml": crate, "Cargo.lock": "", "cli/Cargo.toml": crate, "a/v.py": MODULE})
    put(folder.parent, {"outside.py": MODULE})
    (folder / "version.py").symlink_to("../outside.py")
    (folder / "a/version.py").symlink_to("v.py")
    done = versions.bump(folder, "2.0.0", [])
    assert [row["path"] for row in done["updated"]] == ["Cargo.toml", "a/version.py"]
    assert [row["path"] for row in done["skipped"]] == [
        "version.py",
        "cli/Cargo.toml",
        "Cargo.lock",
    ]
    assert (folder.parent / "outside.py").read_text() == MODULE
    assert (folder / "a/version.py").is_symlink()
    assert "2.0.0" in (folder / "a/v.py").read_text()


@pytest.mark.parametrize(
    "version", ["", " ", "v2.0", "V2", "2.0\n", '2"', "2'", "2\\", "$x", "2 #"]
)
def test_a_bad_version_changes_nothing(folder, fails, version):
    put(folder, {"pyproject.toml": PYPROJECT})
    with fails("bad_version"):
        versions.bump(folder, version, [])
    assert (folder / "pyproject.toml").read_text() == PYPROJECT


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", '{"version": "1.0.0",}'),
        ("package.json", '{"version": "1.0\\u002e0"}'),
        ("setup.cfg", "version = 1.0.0\n"),
        ("z/version.py", f"<<<<<<< HEAD\n{MODULE}"),
        ("z/version.py", f"{MODULE}\0"),
    ],
)
def test_one_bad_file_stops_all_unless_it_is_left_out(folder, fails, name, text):
    put(folder, {"pyproject.toml": PYPROJECT, name: text})
    before = contents(folder)
    for named in ([], ["pyproject.toml", name], ["pyproject.toml", "absent"]):
        with fails("bad_version_file") as caught:
            versions.bump(folder, "2.0.0", named)
        assert (named or [name])[-1] in caught.value.message
    assert contents(folder) == before
    assert len(versions.bump(folder, "2.0.0", ["./pyproject.toml"])["updated"]) == 1


@pytest.mark.parametrize("step", ["chmod", "replace"])
def test_a_write_that_fails_leaves_every_file_as_it_was(folder, step):
    put(folder, {"pyproject.toml": PYPROJECT, "a/version.py": MODULE, "z/version.py": MODULE})
    before, real = contents(folder), getattr(Path, step)

    def failing(file, argument):
        if file.parent.name == "z":
            raise OSError(28, "No space left on device", os.fspath(file))
        return real(file, argument)

    with mock.patch.object(Path, step, failing), pytest.raises(OSError, match=r"z/version\.py"):
        versions.bump(folder, "2.0.0", [])
    assert contents(folder) == before


def test_the_commands_need_no_repository_and_fail_in_json(repo, folder):
    put(folder, {"pyproject.toml": PYPROJECT, "package.json": "{"})
    done = repo.run("git", "review", "release", "detect-versions", cwd=folder)
    row = {"path": "pyproject.toml", "current_version": "1.0.0", "type": "pyproject"}
    assert json.loads(done.stdout) == {"version_files": [row], "count": 1}
    assert "package.json is left out" in done.stderr
    for cwd in (folder, repo.path):
        done = repo.run("git", "review", "release", "bump-version", "2.0.0", cwd=cwd)
        assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "failed")
    assert repo.run("git", "review", "release", "bump-version").returncode == 2
