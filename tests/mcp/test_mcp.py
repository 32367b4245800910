"""The MCP server, through the official SDK's client."""

import asyncio
import json
import os

import pytest
from mcp import Client, StdioServerParameters

from gitreview import NewComment

from sandbox import AVERAGE, CART, GUARDED
from teamwork import begin, give


def talk(folder, script, **options):
    async def run():
        server = StdioServerParameters(
            command="gitreview", args=["mcp"], env=dict(os.environ), cwd=folder
        )
        async with Client(server, **options) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                if result.is_error:
                    return result.content[0].text
                assert json.loads(result.content[0].text) == result.structured_content
                return result.structured_content

            await script(client, call)

    asyncio.run(run())


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["current", "legacy"])
def test_the_loop(repo, origin, options):
    async def script(client, call):
        tools = (await client.list_tools()).tools
        assert len(tools) == 9
        assert all(tool.description for tool in tools)
        assert {t.name for t in tools if t.annotations.open_world_hint} == {"inbox", "request"}

        waiting = asyncio.ensure_future(call("wait", timeout=120))
        assert await call("next_thread") == {"thread": None}
        id = repo.api.comment("lib/cart.py", lines=12, body="Empty?").id
        assert (await waiting)["threads"][0]["id"] == id
        place = {"id": id, "file": "lib/cart.py", "lines": [12, 12], "status": "open"}
        assert (await call("next_thread", paths=["lib"]))["thread"] == place | {
            "waitingOn": "author",
            "code": AVERAGE,
            "comments": [{"by": "Ada", "body": "Empty?"}],
        }
        repo.replace("lib/cart.py", AVERAGE, GUARDED)
        answer = await call("reply", thread=id, body="Guarded.", outcome="addressed")
        assert answer == place | {"waitingOn": "reviewer", "outcome": "addressed"}
        shown = await call("show_thread", thread=id[:6])
        assert (shown["code"], shown["codeThen"]) == (GUARDED, AVERAGE)
        assert (await call("wait", timeout=0))["timedOut"]

        own = await call("comment", body="Say more.", path="README.md", line=1, suggest="# Store")
        assert (await call("resolve", thread=own["id"]))["status"] == "resolved"
        assert (await call("resolve", thread=own["id"], reopen=True))["status"] == "open"
        assert repo.api.show(own["id"]).comments[0].agent == "agent"
        nit = repo.api.show((await call("comment", body="Say why.", nit=True, rev="HEAD"))["id"])
        assert (nit.blocking, nit.commit) == (False, repo.tip("HEAD"))

    talk(repo.path / "lib", script, **options)
    assert origin.tip() is None


def test_an_agent_requests_and_pushes_only_when_told_to(repo, origin, bob):
    head = begin(repo)

    async def script(_, call):
        made = await call("request", who=["bob@example.com"])
        assert (made["request"]["head"], made["pushed"], origin.tip("fix")) == (head, False, None)
        assert (await call("request", push=True))["pushed"]
        give(bob, "request-changes")
        [item] = (await call("inbox"))["items"]
        assert (item["review"], item["reason"]) == ("fix", "changes_requested")

    talk(repo.path, script)


def test_results_are_short_and_errors_say_what_to_do(repo, tmp_path):
    threads = repo.api.comment_batch([NewComment(body="x" * 5000)] * 30)
    for number in range(6):
        repo.api.reply(threads[0].id, f"Reply {number}")
    (tmp_path / "outside.txt").write_text("hush\n")

    async def script(_client, call):
        page = await call("list_threads")
        first = page["threads"][0]
        assert (len(page["threads"]), page["more"], first["commentsOmitted"]) == (25, 5, 3)
        assert first["comments"][0]["body"].endswith("[cut: see show_thread]")
        assert first["comments"][-1]["body"] == "Reply 5"
        assert len((await call("list_threads", offset=25))["threads"]) == 5
        assert len((await call("show_thread", thread=first["id"]))["comments"]) == 7
        assert "unknown_thread" in await call("reply", thread="t_none", body="Hello.")
        assert "which has 16 lines" in await call("comment", body="?", path="lib/cart.py", line=99)
        assert "outside" in await call("comment", body="?", path="../outside.txt", line=1)
        assert "not take file. It takes body, path" in await call("comment", body="?", file="a")

    talk(repo.path, script)
    assert len(repo.bodies()) == 30


def test_a_call_may_name_a_folder_of_the_project(repo):
    id = repo.api.comment("lib/cart.py", lines=12, body="Empty?").id
    first = repo.worktree("first")
    second = repo.worktree("second").write("lib/cart.py", "import math\n" + CART)
    other = repo.clone("other")

    async def script(_client, call):
        async def lines(folder):
            return (await call("show_thread", thread=id, folder=str(folder)))["lines"]

        assert await lines(second.path / "lib") == [13, 13]
        assert await lines("lib") == [12, 12]
        assert "other_repository" in await call("list_threads", folder=str(other.path))
        assert "is not a folder" in await call("list_threads", folder="gone")
        repo.git("worktree", "remove", str(first.path))
        assert await lines(repo.path) == [12, 12]

    talk(first.path, script)


def test_it_starts_outside_a_repository_and_says_so(repo, tmp_path):
    async def script(_client, call):
        assert "not in a git repository" in await call("list_threads")
        assert (await call("list_threads", folder="below"))["threads"] == []

    repo.clone("plain/below")
    talk(tmp_path / "plain", script)
