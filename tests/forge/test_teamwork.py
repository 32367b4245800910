"""Three people work at random, offline and on GitHub, and must end up with the same review.

TEAMWORK_RUNS and TEAMWORK_STEPS ask for more and longer runs, and TEAMWORK_SEED for others.
"""

import os
import re
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random

import msgspec
import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from fake_github import FakeGitHub
from old_database import DATABASE
from team import PEOPLE, Team, tip_text

RUNS = int(os.environ.get("TEAMWORK_RUNS", 2))
SEED = int(os.environ.get("TEAMWORK_SEED", 1))
# The last is in no diff, and so cannot be a thread on GitHub.
PLACES = [
    ("notes.txt", 2),
    ("lib/cart.py", 12),
    ("notes.txt", None),
    (None, None),
    ("README.md", 1),
]

ACTIONS = {
    "comment": 2,
    "reply": 3,
    "edit_or_delete": 3,
    "resolve_or_reopen": 2,
    "submit": 2,
    "purge": 2,
    "change_code": 2,
    "push_and_fetch": 3,
    "sync": 4,
    "work_on_github": 2,
}
DECK = list(Counter(ACTIONS).elements())
STEPS = int(os.environ.get("TEAMWORK_STEPS", len(DECK)))


def words(text):
    return re.findall(r"word\d+x", text)


def is_of_a_review(thread):
    """Made from the text of a GitHub review, which may retell comments that have no place there."""
    return "pullrequestreview" in (thread.url or "")


@dataclass(eq=False)
class Said:
    """A comment or a round's summary. Each wording is one word that no other has."""

    author: str
    wordings: list[str]
    opening: "Said | None" = None
    draft: bool = False
    hidden: bool = False
    is_summary: bool = False
    remote: object = field(default=None, repr=False)


class Teamwork(RuleBasedStateMachine):
    def __init__(self, folder, tally):
        super().__init__()
        self.hub = FakeGitHub().__enter__()
        self.team = Team(Path(tempfile.mkdtemp(dir=folder)), self.hub)
        self.clones = self.team.clones
        self.tally = tally
        self.numbers = count()
        self.said = {}
        self.private = set()
        self.purged = set()
        self.purges = []
        self.decisions = defaultdict(set)

    def teardown(self):
        try:
            if sys.exception() is None:
                self.settle()
        finally:
            self.hub.__exit__()

    def did(self, action, *details):
        self.tally[action] += 1
        print(action, *details)

    def word(self, said):
        word = f"word{next(self.numbers)}x"
        said.wordings.append(word)
        self.said[word] = said
        if said.draft:
            self.private.add(word)
        return word

    def say(self, author, opening=None, draft=False):
        said = Said(author, [], draft=draft)
        said.opening = opening or said
        return self.word(said)

    def choose(self, dice, fits=lambda who, thread, comment: True):
        """Someone, and a comment that they can see. Ids are random, so they decide nothing."""
        for who in dice.sample(PEOPLE, len(PEOPLE)):
            found = {
                words(comment.body)[0]: (thread, comment)
                for thread in self.clones[who].api.threads(all=True).threads
                for comment in thread.comments
                if words(comment.body) and fits(who, thread, comment)
            }
            if found:
                word = dice.choice(sorted(found))
                return who, *found[word], self.said[word]
        return None

    def is_own(self, who, thread, comment):
        return self.said[words(comment.body)[0]].author == who and comment.author == who.title()

    @rule()
    def act(self):
        """One rule for all: given several, Hypothesis leaves most of them out of each run."""
        self.deck = self.deck or self.dice.sample(DECK, len(DECK))
        getattr(self, self.deck.pop())(self.dice)

    # Bits, because the numbers that Hypothesis draws change with the constants in our source.
    @initialize(bits=st.tuples(*[st.booleans()] * 24).map(bytes))
    def begin(self, bits):
        self.dice, self.deck = (dice := Random(f"{SEED} {bits}")), []
        self.open_on_github()
        for who in PEOPLE:
            if dice.random() < 0.7:
                self.did("pull", who)
                self.team.sync(who, send=False)
            self.open_thread(dice, who)

    def open_thread(self, dice, who):
        (path, line), draft = dice.choice(PLACES), dice.random() < 0.5
        word = self.say(who, draft=draft)
        self.did("draft" if draft else "comment", who, word, path, line)
        self.clones[who].api.comment(path, lines=line, body=word, draft=draft)

    def open_on_github(self):
        word = self.say("dave")
        self.did("open on GitHub", word)
        self.said[word].remote = self.team.pr.add_thread("dave", "notes.txt", 1, word).comments[0]

    def comment(self, dice):
        self.open_thread(dice, dice.choice(PEOPLE))

    def reply(self, dice):
        who, thread, _, to = self.choose(dice) or [None] * 4
        if who:
            word = self.say(who, to.opening, draft=thread.private or dice.random() < 0.3)
            self.did("reply", who, word, "to", to.wordings, self.said[word].draft)
            self.clones[who].api.reply(thread.id, word, draft=self.said[word].draft)

    def edit_or_delete(self, dice):
        who, _, comment, said = self.choose(dice, self.is_own) or [None] * 4
        if who and dice.random() < 0.8:
            self.did("edit", who, said.wordings)
            self.clones[who].api.edit(comment.id, self.word(said))
        elif who:
            self.did("delete", who, said.wordings)
            self.clones[who].api.delete(comment.id)
            said.hidden = True

    def resolve_or_reopen(self, dice):
        who, thread, _, said = self.choose(dice, lambda _, t, c: not c.private) or [None] * 4
        if who:
            api, is_open = self.clones[who].api, thread.status == "open"
            self.did("resolve" if is_open else "reopen", who, said.wordings)
            (api.resolve if is_open else api.reopen)(thread.id)
            if not is_of_a_review(thread):
                self.decisions[said.opening].add("resolved" if is_open else "open")

    def submit(self, dice):
        drafts = [said for said in self.said.values() if said.draft and not said.hidden]
        who = dice.choice([said.author for said in drafts] or PEOPLE)
        assert not self.private.intersection(words(self.clones[who].every_object()))
        word, verdict = self.say(who), dice.choice(["comment", "approve", "request_changes"])
        self.said[word].is_summary = True
        self.did("submit", who, word, verdict)
        self.clones[who].api.submit(verdict, word)
        for said in drafts:
            if said.author == who:
                said.draft = False
                self.private.discard(said.wordings[-1])

    def purge(self, dice):
        def is_itself(who, thread, comment):
            is_retold = is_of_a_review(thread) and comment.author.islower()
            return not is_retold or self.said[words(comment.body)[0]].is_summary

        who, _, comment, said = self.choose(dice, is_itself) or [None] * 4
        if who:
            rewrite = dice.random() < 0.3
            self.did("purge", who, said.wordings, rewrite)
            self.team.purge(who, comment.id, rewrite)
            said.hidden = True
            self.purged.add(word := words(comment.body)[0])
            self.purges.append((who, comment.id, word))
            assert self.reached_github(word) or word not in words(tip_text(self.clones[who]))

    def change_code(self, dice):
        if (who := dice.choice(PEOPLE)) == "ada":
            self.did("rebase")
            self.team.rebase()
        else:
            self.did("git fetch", who)
            self.team.update_code(who)

    def push_and_fetch(self, dice):
        pusher, fetcher = dice.sample(PEOPLE, 2)
        self.did("push", pusher)
        self.clones[pusher].api.push()
        self.did("fetch", fetcher)
        self.clones[fetcher].api.fetch()

    def sync(self, dice):
        def is_unsent(who, thread, comment):
            is_first = comment is thread.comments[0] and not comment.on_github
            return is_first and not comment.private and self.is_own(who, thread, comment)

        chosen = dice.random() < 0.5 and self.choose(dice, is_unsent)
        who = chosen[0] if chosen else dice.choice(PEOPLE)
        self.did("sync", who, chosen and chosen[3].wordings)
        self.team.sync(who, *([chosen[1].id] if chosen else []))

    def work_on_github(self, dice):
        threads = [thread for thread in self.team.pr.threads if words(thread.comments[0].body)]
        action = dice.choice(["open", "reply", "reply", "edit", "resolve"]) if threads else "open"
        if action == "open":
            self.open_on_github()
            return
        thread = dice.choice(threads)
        opening = self.said[words(thread.comments[0].body)[0]].opening
        self.did(f"{action} on GitHub", opening.wordings)
        if action == "reply":
            word = self.say("dave", opening)
            self.said[word].remote = thread.reply("dave", word)
        elif action == "edit":
            said = dice.choice([said for said in self.said.values() if said.remote])
            said.remote.edit(self.word(said))
        else:
            self.decisions[opening].add("open" if thread.resolved else "resolved")
            thread.unresolve() if thread.resolved else thread.resolve("dave")

    def settle(self):
        self.did("full exchange")
        self.team.share()
        for who in PEOPLE:
            self.team.update_code(who)
            self.team.sync(who)
        self.team.share()
        self.purge_again_what_reached_github()
        for who in PEOPLE:
            self.team.sync(who, send=False)
        self.team.share()
        self.tally["writes to GitHub"] += len(self.hub.writes)

        views = [self.view(who) for who in PEOPLE]
        self.check_nothing_private_left()
        self.check_nothing_is_on_github_twice()
        for who, view in zip(PEOPLE, views, strict=True):
            self.check_nothing_is_missing(who, *view)
        first, *others = [(shared(threads), rounds) for threads, rounds in views]
        assert others == [first, first], "the views differ"
        first, *others = map(self.team.history, PEOPLE)
        assert others == [first, first], "the histories differ"
        self.check_purged_text_is_gone()
        for repo in (self.team.origin, *self.clones.values()):
            repo.git("fsck", "--strict")

    def purge_again_what_reached_github(self):
        """A purge names the events that its clone had. Another may have pulled its own copy."""
        for who, id, word in self.purges:
            if self.reached_github(word):
                self.team.purge(who, id)

    def reached_github(self, word):
        return self.said[word].remote or any(word in r.body.decode() for r in self.hub.writes)

    def view(self, who):
        api = self.clones[who].api
        rounds = [(entry.id, entry.body) for entry in api.log() if entry.op == "submit"]
        return api.threads(all=True).threads, (rounds, api.status().verdicts)

    def check_nothing_is_missing(self, who, threads, rounds):
        shown = Counter(word for t in threads for c in t.comments for word in words(c.body))
        summaries = {word for _, body in rounds[0] for word in words(body or "")}
        expected = Counter(
            said.wordings[-1]
            for said in set(self.said.values())
            if not said.hidden and (said.author == who or not said.draft)
        )
        shown.update(word for word in summaries - set(shown) if self.said[word].is_summary)
        assert shown == expected, f"{who} has too little or too much"
        for thread in threads:
            for word in () if is_of_a_review(thread) else words(thread.body):
                if len(decided := self.decisions[self.said[word].opening]) == 1:
                    assert {thread.status} == decided, f"a decision on {word} is lost"

    def check_nothing_is_on_github_twice(self):
        there = Counter(self.said[word] for body in self.team.on_github() for word in words(body))
        assert [said.wordings for said, n in there.items() if n > 1] == [], "on GitHub twice"

    def check_nothing_private_left(self):
        places = [repo.every_object() for repo in (self.team.origin, *self.clones.values())]
        places += [request.body.decode() for request in self.hub.requests]
        places += self.databases()
        assert not self.private.intersection(words(" ".join(places))), "private text got out"

    def check_purged_text_is_gone(self):
        places = [tip_text(repo) for repo in (self.team.origin, *self.clones.values())]
        places += [repr(clone.api.log()) for clone in self.clones.values()]
        places += self.databases()
        assert not self.purged.intersection(words(" ".join(places))), "purged text is left"

    def databases(self):
        files = (clone.path / DATABASE for clone in self.clones.values())
        return [file.read_text("latin-1") for file in files]


def shared(threads):
    """Threads as they would be without the clone's own drafts."""
    found = []
    for thread in threads:
        if comments := [comment for comment in thread.comments if not comment.private]:
            found.append(msgspec.structs.replace(thread, comments=comments))
    return found


@pytest.mark.soak
def test_after_a_full_exchange_everyone_has_the_same_review(tmp_path, github_schema):
    tally = Counter()
    run_state_machine_as_test(
        seed(SEED)(lambda: Teamwork(tmp_path, tally)),
        settings=settings(
            max_examples=RUNS,
            stateful_step_count=STEPS,
            # Shrinking would take hundreds of runs. The steps are printed instead.
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    print(dict(tally))
    assert tally["full exchange"] >= RUNS
    assert tally["writes to GitHub"]
