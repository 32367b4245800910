"""Auto-skip the findings of the review that is named, as a pull does once it has stored them."""

import sys

from gitreview.analytics.database import History
from gitreview.forge.skipping import skip_repeats
from gitreview.model.events import Pull
from gitreview.model.ids import review_id
from gitreview.store import queries
from gitreview.workflow.session import Session

with Session(None).reading() as ctx:
    with open(sys.argv[1]) as file:
        threads = queries.load_review(ctx.store, review_id(file.read(), 1)).threads
    skips = skip_repeats(History(ctx), Pull("github.com", "octo/shop", 1), threads)
    assert (len(threads), len(skips)) == (200, 100), len(skips)
