"""Freeze a repository, with the answers that it gives today.

    PYTHONPATH=tests/support python tests/promises/freezing.py tests/promises/NAME

Add a story and its folder when an operation or a table is added. Never make a folder again: later
releases must read the bytes that this one wrote.
"""

import gzip
import json
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

from fake_github import FakeGitHub
from forge_servers.gitlab import GitLabServer
from gating import NAMES, Team, make_key
from old_database import DATABASE, finding, old_file, old_pass
from sandbox import AVERAGE, CART, GUARDED, NOTES, Repo, sealed_environment

PRIVATE = ".git/review/private.git"


def local_work(repo):
    api, agent = repo.api, repo.agent
    api.start("first", base="main")
    api.rename_review(None, "cart")
    fixed = api.comment("lib/cart.py", lines=12, body="Empty cart?", priority="HIGH")
    asked = api.comment("lib/cart.py", lines=(6, 8), body="Größe: 总价", key="total")
    gone = api.comment("README.md", body="Never mind.")
    api.comment("lib/cart.py", lines=3, body="Higher.", suggest="TAX_RATE = 0.25")
    api.comment("lib/cart.py", lines=16, body="On the old side.", old=True)
    api.edit(fixed.id, "What of an empty cart?")
    api.delete(gone.id)
    api.move(asked.id, "lib/cart.py", lines=(7, 8))
    agent.reply(asked.id, "Which?", ask=True)
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    agent.address(fixed.id, "Guarded.")
    api.resolve(fixed.id)
    api.reopen(fixed.id, "One more look.")
    repo.review("purge", api.reply(fixed.id, "A secret.").comments[-1].id, "--yes")
    repo.commit("Guard the average")
    api.submit("request_changes", "Nearly.")
    for name, end in (("old", api.close_review), ("gone", api.delete_review)):
        api.start(name)
        agent.skip(api.comment(body=f"In {name}.").id, "Later.", not_addressed=True)
        end(name)
    api.reopen_review("old")
    api.close_review("old")


def work_that_changes_branch(repo):
    repo.git("switch", "--quiet", "--create", "scratch")
    repo.write("notes.txt", "one\ntwo\n").write("README.md", "# Store\n")
    repo.api.start("scratch", base="HEAD")
    repo.api.comment("notes.txt", lines=2, body="Follows the work.")
    repo.api.submit("approve")
    repo.git("switch", "--quiet", "--create", "fix")
    repo.api.status()
    repo.commit("Add notes")


def pull_request(repo, hub):
    origin = repo.clone("origin.git", "--bare")
    repo.git("remote", "add", "origin", "https://github.com/octo/shop")
    repo.git("config", f"url.{origin.path.as_uri()}.insteadOf", "https://github.com/octo/shop")
    repo.git("config", "review.github.writeInterval", "0")
    pr = hub.repository("octo/shop", origin.path).open_pull("fix", base="main", author="ada")
    old_pass(repo.path / DATABASE, [finding(901, "Number these lines from zero", path="notes.txt")])
    repo.review("import", "reviews-db")
    pr.add_thread("coderabbitai[bot]", "notes.txt", 1, "Number these lines from zero")
    pr.add_thread("bob", "notes.txt", 1, "Settled.").resolve("bob")
    pr.add_thread("bob", "notes.txt", 2, "Why two?")
    pr.add_review("bob", "APPROVED", "Good.")
    repo.review("pr", "pull", "1")
    repo.agent.skip(repo.api.threads().threads[-1].id, "It reads well.")
    repo.review("pr", "push", "1", "--yes")
    repo.review("reviews", "store", old_file(repo.path.parent / "f", [finding(7, "Stored.")], pr=2))
    old_pass(repo.path / DATABASE, [finding(902, "Only in the database.")], pr=3)


def private_work(repo):
    repo.api.comment("notes.txt", lines=1, body="A draft.", draft=True)
    repo.api.start("quiet", private=True)
    repo.api.comment("lib/cart.py", lines=1, body="Private.")


def thaw(folder, place):
    repo = Repo.init(place)
    repo.git("fetch", "--quiet", "--update-head-ok", folder / "repository.bundle", "refs/*:refs/*")
    repo.git("switch", "--quiet", "--force", "fix")
    repo.git("init", "--quiet", "--bare", PRIVATE)
    repo.git("--git-dir", PRIVATE, "fetch", "--quiet", folder / "private.bundle", "refs/*:refs/*")
    return repo.write(DATABASE, gzip.decompress((folder / "reviews.db.gz").read_bytes()))


def questions(repo):
    yield from (["reviews"], ["db", "stats"], ["db", "report"], ["db", "search", "cart"])
    for review in repo.json("reviews")["reviews"]:
        for command in (["list", "--all"], ["log"], ["status"]):
            yield [*command, "--review", review["id"]]
    for table in ("reviews", "comments", "review_info", "threads", "thread_comments"):
        yield ["db", "query", f"SELECT * FROM {table} ORDER BY 1, 2"]
    yield ["db", "query", "SELECT key, status, body, skip_reason FROM findings ORDER BY key"]


def one_person(repo):
    repo.git("switch", "--quiet", "--create", "cart")
    local_work(repo)
    work_that_changes_branch(repo)
    with FakeGitHub() as hub:
        os.environ.update(hub.env("ada"))
        pull_request(repo, hub)
    private_work(repo)
    return []


def a_team(repo):
    """A signed stack whose parent lands, and whose child is on GitLab. Returns more questions."""
    origin, keys = repo.clone("origin.git", "--bare"), Path.home()
    repo.git("remote", "add", "origin", origin.path.as_uri())
    for name in NAMES:
        make_key(keys / name)
    team = Team(repo, origin, keys).protect()
    team.ask("lower", a="1\n")
    team.ask("fix", start="lower", **{"notes.txt": "one\ntwo\n"})
    team.give(team.carol, "request_changes", "lower")
    team.give(team.bob, "approve", "lower")
    team.bob.review("dismiss", "carol@example.com", "--review", "lower", "-m", "She is away.")
    team.bob.api.merge("lower", method="squash")
    repo.api.fetch()
    repo.review("comment", "notes.txt:1", "--nit", "-m", "A capital?")
    repo.review("comment", "--rev", "HEAD", "-m", "Say why.")
    with ExitStack() as stack:
        lab = GitLabServer(SimpleNamespace(getfixturevalue=lambda _: origin), repo, stack)
        lab.sign_in("ada")
        lab.open_pull()
        lab.ask("bob")
        lab.comment("bob", "notes.txt", 2, "Why two?")
        repo.review("pr", "pull")
    repo.git("fetch", "--quiet", "origin", "main:main")
    repo.api.comment("notes.txt", lines=1, body="A draft.", draft=True)
    return [["verify", "main"], ["log", "main"]]


STORIES = {"format-1": one_person, "format-1-team": a_team}


def without_wording(answer):
    """Messages and hints may be reworded."""
    if isinstance(answer, dict):
        return {k: without_wording(v) for k, v in answer.items() if k not in ("message", "hint")}
    return list(map(without_wording, answer)) if isinstance(answer, list) else answer


def freeze(folder, scratch):
    repo = Repo.init(scratch / "ada").write("lib/cart.py", CART).write("README.md", "# Shop\n")
    repo.commit("Add the cart")
    more = STORIES[folder.name](repo)
    repo.review("db", "sync")
    folder.mkdir()
    refs = "--branches", "--glob=refs/review/versions", NOTES
    repo.git("bundle", "create", "--quiet", folder / "repository.bundle", *refs)
    repo.git("--git-dir", PRIVATE, "bundle", "create", "--quiet", folder / "private.bundle", NOTES)
    (folder / "reviews.db.gz").write_bytes(gzip.compress((repo.path / DATABASE).read_bytes()))
    copy = thaw(folder, scratch / "copy")
    lines = (
        json.dumps([words, without_wording(copy.json(*words))], ensure_ascii=False)
        for words in (*questions(copy), *more)
    )
    (folder / "expected.jsonl").write_text("".join(f"{line}\n" for line in lines), "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sealed = sealed_environment(Path(temporary) / "home")
        os.environ.clear()
        os.environ.update(sealed)
        freeze(Path(sys.argv[1]).resolve(), Path(temporary))
