"""Files that git converts with `working-tree-encoding`."""

import codecs

import pytest

from sandbox import span

CASES = [
    ("UTF-16", lambda text: text.encode("utf-16"), "買い物", "かご"),
    ("UTF-16", lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"), "один", "два"),
    ("UTF-16LE", lambda text: text.encode("utf-16-le"), "plain", "text"),
    ("UTF-16LE-BOM eol=crlf", lambda text: text.replace("\n", "\r\n").encode("utf-16"), "é", "ü"),
    ("SHIFT-JIS", lambda text: text.encode("shift_jis"), "表示", "かご"),
    ("windows-1251", lambda text: text.encode("cp1251"), "plain", "два"),
    ("windows-1252", lambda text: text.encode("cp1252"), "5 €", "“6 €”"),
]


@pytest.mark.parametrize(("rule", "encoded", "old", "new"), CASES)
def test_git_converts_both_ways(repo, rule, encoded, old, new):
    repo.write(".gitattributes", f"*.txt working-tree-encoding={rule}\n")
    repo.write("f.txt", encoded(f"first\n{old}\nlast\n")).commit()
    thread = repo.api.comment("f.txt", lines=2, suggest=new)
    assert (thread.snapshot, thread.private) == (old, False)

    repo.write("f.txt", encoded(f"above\nfirst\n{old}\nlast\n"))
    (listed,) = repo.api.threads().threads
    assert (span(listed)[:3], listed.code) == (("f.txt", 3, 3), old)
    assert repo.api.apply(thread.id)[0].code == new
    assert (repo.path / "f.txt").read_bytes() == encoded(f"above\nfirst\n{new}\nlast\n")


def test_text_that_the_encoding_cannot_hold_is_refused(repo, fails):
    repo.write(".gitattributes", "*.txt working-tree-encoding=windows-1251\n")
    thread = repo.write("f.txt", "один\n".encode("cp1251")).api.comment(
        "f.txt", lines=1, suggest="買"
    )
    with fails("bad_encoding"):
        repo.api.apply(thread.id)
    assert (repo.path / "f.txt").read_bytes() == "один\n".encode("cp1251")


def test_a_filter_is_not_run_and_still_keeps_the_text_private(repo):
    repo.git("config", "filter.rot.clean", "tr a-z n-za-m")
    repo.write(".gitattributes", "*.txt working-tree-encoding=UTF-16 filter=rot\n")
    thread = repo.write("f.txt", "secret\n".encode("utf-16")).api.comment(
        "f.txt", lines=1, body="?"
    )
    assert (thread.snapshot, thread.private) == ("secret", True)
