"""Every limit that `speed.py` enforces. `docs/performance.md` says what the rows are."""

JUDGED, LARGEST = 100_000, 1_000_000

# In F, with `JUDGED` events. `make bench ARGS=--propose` prints this table from a measurement.
TIMES = {
    "The first `status`": 30,
    "`comment`": 1.5,
    "`reply`": 1.5,
    "`resolve`": 1.5,
    "`list` of 50 threads": 1.62,
    "`list` of 50, just after the edits": 1.67,
    "`list` of 500 threads": 1.97,
    "`list` of 500, just after the edits": 2.12,
    "`list` of 5,000 threads": 5.4,
    "`list` of 5,000, just after the edits": 6.4,
    "`reviews`": 2.42,
    "`status`": 1.96,
    "`comment` through a running MCP server": 0.18,
    "`reply` through a running MCP server": 0.15,
    "`fetch` of 10 events": 2.94,
    "What `fetch` adds to plain git": 1.5,
    "`push` of 10 events": 3,
    "What `push` adds to plain git": 1.5,
    "The first `db sync`": 50,
    "`db stats`": 1.31,
    "Auto-skip of 200 findings": 5,
    "`comment --batch` of 10,000": 17,
    "`inbox --no-fetch` with 200 requests": 2.08,
    "What finding a landing adds to `fetch`": 1.32,
    "`verify`, for each of 1,000 landings": 0.24,
    "What the hook adds to a push": 3,
    "From starting `ui` to the first drawn diff": 7.4,
    "Scrolling `ui` by five rows": 0.13,
    "From a stored reply to its appearing in `ui`": 0.72,
}

# In Chromium, on the diff that `ui` is measured on.
WEB = {
    "From starting `web` to the first drawn diff, in F": 9.2,
    "From **Send now** to the comment in the page, in F": 0.32,
    "From a stored reply to the page, in seconds": 1,
    "From an edit to the page, in seconds": 1,
    "Most elements at any of 21 scroll positions": 5_000,
    "An idle page and its server, in percent of a core": 2,
}

# With `LARGEST` events.
LARGEST_TIMES = {
    "The first `status`": 330,
    "What `fetch` adds to plain git": 1.5,
    "What `push` adds to plain git": 1.5,
}
MOST_GROWTH = 1.25
"""Of a write or a list, from `JUDGED` events."""
OVER_PLAIN_GIT_MB = 50
"""For `fetch` and `push`, which are bound by git's own walk of the tree."""

# At any size.
EVERYDAY_MB, BULK_MB = 150, 400
BYTES_PER_EVENT = 1024

# As a multiple of the same work without the large files, or with a tenth of the items.
MEMORY_AMONG_LARGE_FILES = 1.5
LONG_BATCH_TIME, LONG_BATCH_MEMORY = 10, 2.5
