"""Thousands of events at random, in reviews that are linked and that pass threads to each other."""

import random

from gitreview.model import events
from gitreview.model.ids import imported_id
from gitreview.workflow.session import Session

ADA = events.Author("Ada", "ada@example.com")
BOB = events.Author("Bob", "bob@example.com")


def tangle(seed, reviews=250):
    """Most reviews keep to themselves. The list is shuffled."""
    chance, made = random.Random(seed), []

    def add(kind, review, **fields):
        ts = f"2026-06-15T10:00:{chance.randrange(60):02}.000Z"
        author, clock = chance.choice((ADA, BOB)), chance.randrange(9)
        made.append(kind(v=1, review=review, clock=clock, ts=ts, author=author, **fields))

    def other():
        return f"r_{chance.randrange(reviews + 5)}"

    for number in range(reviews):
        review = f"r_{number}"
        threads = tuple(f"t_{number}_{n}" for n in range(chance.randrange(9)))
        if chance.random() < 0.95:
            add(events.StartReview, review, name=f"work-{number}")
        if chance.random() < 0.1:
            add(events.Link, review, other=other())
        if chance.random() < 0.3:
            kind = chance.choice((events.CloseReview, events.CloseReview, events.DeleteReview))
            add(kind, review, threads=threads[chance.randrange(2) :])
        for thread in threads:
            add(events.AddThread, review, thread=thread, comment=f"c_{thread}", body="Why, @bob?")
            if chance.random() < 0.6:
                answer = {"comment": f"a_{thread}", "body": f"Not in {thread}."}
                add(events.Outcome, review, thread=thread, outcome="skipped", **answer)
            if chance.random() < 0.5:
                add(events.Resolve, other() if chance.random() < 0.03 else review, thread=thread)
            if chance.random() < 0.02:
                add(events.Transfer, other(), thread=thread)
            if chance.random() < 0.02:
                remote = events.Origin("github", "github.com", thread)
                add(events.Delivered, review, subject=f"c_{thread}", remote=remote, thread=thread)
                echo = {"thread": imported_id("t", remote), "comment": f"e_{thread}"}
                add(events.Reply, chance.choice((review, other())), body="And?", **echo)
    chance.shuffle(made)
    return made


def write(repo, shared, private=()):
    with Session(repo.path).writing() as ctx:
        ctx.store.append(shared, private, (), ADA, "Add events")
