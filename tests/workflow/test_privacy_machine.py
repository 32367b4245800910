"""Two clones do things at random. Ada's private text stays home, and her drafts stay in sight."""

import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import gitreview
from gitreview import ReviewError

from sandbox import Repo

NAMES = st.sampled_from(["main", "side", "audit"])
BRANCHES = st.sampled_from(["main", "side"])


class Team(RuleBasedStateMachine):
    """What Ada expects is worked out from her own steps alone, never from the product's answers."""

    def __init__(self, folder):
        super().__init__()
        self.ada = Repo.init(Path(tempfile.mkdtemp(dir=folder)) / "ada")
        self.ada.write("README.md", "# Shop\n").commit()
        self.ada.git("branch", "side")
        self.origin = self.ada.clone("origin.git", "--bare")
        self.ada.git("remote", "add", "origin", self.origin.path.as_uri())
        self.bob = self.origin.clone("bob")
        self.numbers = count()
        self.branch, self.is_detached = "main", False
        self.private = set()
        """Branches that she made private, and None for the HEAD that is detached now."""
        self.secrets, self.drafts = set(), set()

    @property
    def place(self):
        return None if self.is_detached else self.branch

    @rule(name=st.none() | NAMES)
    def ada_goes_private(self, name):
        self.ada.api.start(name, private=True)
        self.private.add(self.place)

    @rule(name=NAMES)
    def ada_chooses_another_review(self, name):
        self.ada.api.start(name)
        self.private.discard(self.place)

    @rule(draft=st.booleans())
    def ada_comments(self, draft):
        body = f"text-{next(self.numbers)}."
        self.ada.api.comment("README.md", lines=1, body=body, draft=draft)
        assert body in self.ada.bodies()
        if draft or self.place in self.private:
            self.secrets.add(body)
        if draft:
            self.drafts.add(body)

    @rule()
    def ada_drafts_a_reply(self):
        for thread in self.ada.api.threads().threads[:1]:
            self.ada.api.reply(thread.id, body := f"text-{next(self.numbers)}.", draft=True)
            self.secrets.add(body)
            self.drafts.add(body)

    @rule(branch=BRANCHES)
    def ada_switches_branch(self, branch):
        self.ada.git("switch", "--quiet", branch)
        self.branch, self.is_detached = branch, False
        self.private.discard(None)

    @rule()
    def ada_detaches(self):
        if not self.is_detached and self.branch in self.private:
            self.private.add(None)
        self.ada.git("switch", "--quiet", "--detach")
        self.is_detached = True

    @rule(verb=st.sampled_from(["close", "rename", "delete"]), name=NAMES)
    def ada_changes_her_review(self, verb, name):
        before = self.drafts_in(self.ada.api)
        if change(self.ada.api, verb, name) and verb == "delete":
            self.drafts -= before - self.drafts_anywhere()

    @rule(
        verbs=st.lists(
            st.sampled_from(["close", "rename", "delete", "start", "comment"]),
            min_size=1,
            max_size=3,
        ),
        name=NAMES,
    )
    def bob_works_and_ada_fetches(self, verbs, name):
        self.ada.api.push()
        self.bob.api.fetch()
        before = self.drafts_in(self.ada.api)
        for verb in verbs:
            change(self.bob.api, verb, name)
        self.bob.api.push()
        self.ada.api.fetch()
        if "rename" not in verbs and "start" not in verbs:
            assert before <= self.drafts_in(self.ada.api)

    @invariant()
    def no_draft_is_out_of_sight(self):
        assert not self.drafts or self.drafts <= self.drafts_anywhere()

    def teardown(self):
        self.ada.api.push()
        self.ada.git("push", "--quiet", "--mirror", "--force", "origin")
        sent = self.origin.every_object()
        assert [secret for secret in self.secrets if secret in sent] == []

    def drafts_in(self, api):
        return {c.body for t in api.threads(drafts=True).threads for c in t.comments if c.draft}

    def drafts_anywhere(self):
        reviews = (gitreview.open(self.ada.path, review=r.id) for r in self.ada.api.reviews())
        return set().union(*map(self.drafts_in, reviews))


def change(api, verb, name):
    """False if it is refused, as to close a review with drafts is."""
    steps = {
        "close": api.close_review,
        "rename": lambda: api.rename_review(None, name),
        "delete": lambda: api.delete_review((api.status().review or api.start()).id),
        "start": lambda: api.start(name),
        "comment": lambda: api.comment(body="Hm."),
    }
    with suppress(ReviewError):
        return steps[verb]()
    return False


@pytest.mark.parametrize("examples", [3, pytest.param(40, marks=pytest.mark.soak)])
def test_private_text_stays_home_and_drafts_stay_in_sight(tmp_path, examples):
    limits = settings(max_examples=examples, stateful_step_count=20)
    run_state_machine_as_test(lambda: Team(tmp_path), settings=limits)
