"""Time writes through a running MCP server, as its client sees them."""

import asyncio
import os
import statistics
import time

from mcp import Client, StdioServerParameters

from timing import F, Result, run


async def _timed(repo, runs):
    server = StdioServerParameters(
        command="gitreview", args=["mcp"], env=dict(os.environ), cwd=repo.path
    )
    async with Client(server) as client:

        async def call(name, **arguments):
            started = time.perf_counter()
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content
            return time.perf_counter() - started, result.structured_content

        rows = []
        for _ in range(3 * runs + 1):
            f = run(F, repo.path).seconds
            opening, thread = await call("comment", body="Why?", path="src/module_1.py", line=10)
            answer, _ = await call("reply", thread=thread["id"], body="Because.")
            rows.append((f, opening / f, answer / f))
        return [statistics.median(column) for column in zip(*rows[1:], strict=True)]


def measure(repo, runs):
    f, comment, reply = asyncio.run(_timed(repo, runs))
    return {"comment": Result(comment, None, f), "reply": Result(reply, None, f)}
