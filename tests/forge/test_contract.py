"""What the sync engine relies on in every forge. A new forge adds its server to `SERVERS`."""

import os
from contextlib import ExitStack

import pytest

from gitreview.forge import forges
from gitreview.forge.protocol import Position, Rejected, Uncertain
from gitreview.forge.snapshot import pending_comments
from gitreview.workflow.session import Session

LINES = Position("lib/cart.py", (11, 12))


class GitHubServer:
    """Ada's pull request from `fix`, which changes line 12 of the cart and adds `notes.txt`."""

    def __init__(self, request):
        self._hub = request.getfixturevalue("hub")
        request.getfixturevalue("pr")

    def sign_in(self, login):
        os.environ.update(self._hub.env(login))

    def lose_the_next_answer(self):
        self._hub.drop(write=1)


SERVERS = {"github": GitHubServer}


@pytest.fixture(params=SERVERS)
def server(request):
    return SERVERS[request.param](request)


@pytest.fixture
def connect(server, repo):
    """The forge of the current branch's pull request, as someone sees it."""
    with Session(repo.path).reading() as ctx, ExitStack() as stack:

        def as_user(login):
            server.sign_in(login)
            return stack.enter_context(forges.find(ctx, None, lambda _: None))

        yield as_user


def posted_thread(forge, body):
    forge.submit(forge.begin_review("summary", [(LINES, body)]), "comment", "summary")
    return forge.snapshot().threads[-1]


def test_the_branchs_request_and_its_code_are_found(connect, repo, origin):
    forge = connect("ada")
    request = forge.request
    assert (request.state, request.is_mine, connect("bob").request.is_mine) == ("open", True, False)
    assert (request.head_branch, request.base_branch) == ("fix", "main")
    assert request.head == repo.tip("fix") == origin.tip(forge.head_ref)
    assert forge.remotes_of(Session(repo.path).repo, request.head_repository) == ["origin"]
    patches = {file.path: file.patch for file in forge.files()}
    assert sorted(patches) == ["lib/cart.py", "notes.txt"]
    assert "\n+two\n" in patches["notes.txt"]


def test_a_review_is_its_writers_alone_until_it_is_submitted(connect, repo):
    bob, ada = connect("bob"), connect("ada")
    review = bob.begin_review("begun", [(LINES, "lines")])
    bob.add_to_review(review, Position("lib/cart.py", (12, 12), "old"), "old line")
    bob.add_to_review(review, Position("notes.txt"), "file")
    assert bob.snapshot().pending.id == review.id
    assert len(pending_comments(bob.threads())) == 3
    assert ada.snapshot() == ([], [], [], True)

    key = bob.submit(review, "request_changes", "summary").key
    seen = ada.snapshot()
    assert [(r.key, r.verdict, r.body, r.login, r.commit) for r in seen.reviews] == [
        (key, "request_changes", "summary", "bob", repo.tip("fix"))
    ]
    lines, old, file = seen.threads
    assert (lines.path, lines.side, lines.start_line, lines.line) == ("lib/cart.py", "new", 11, 12)
    assert (old.side, old.original_line, file.is_on_file) == ("old", 12, True)
    assert [(c.body, c.is_mine, c.is_bot) for c in lines.comments] == [("lines", False, False)]


def test_a_discarded_review_leaves_nothing(connect):
    forge = connect("bob")
    forge.discard(forge.begin_review("begun", [(LINES, "lines")]))
    assert forge.snapshot() == ([], [], [], True)


def test_a_line_outside_the_diff_does_not_cost_the_review(connect):
    forge = connect("bob")
    review = forge.begin_review("begun", [(Position("lib/cart.py", (1, 1)), "outside")])
    assert forge.snapshot().pending.id == review.id


def test_each_write_shows_in_the_next_snapshot_under_its_key(connect):
    forge, text = connect("bob"), "Done.\n\n<!-- gitreview: c_1 -->"
    thread = posted_thread(forge, "first")
    key, remark = forge.reply(thread, text), forge.remark(text)
    edited = forge.edit(thread.comments[0], "reworded")
    seen = forge.snapshot()
    first, reply = seen.threads[0].comments
    assert (reply.key, reply.body, reply.is_mine) == (key, text, True)
    assert [(each.key, each.body) for each in seen.remarks] == [(remark.key, text)]
    assert (first.key, first.body) == (thread.comments[0].key, "reworded")
    assert first.version == edited.version > 0
    forge.delete(reply)
    assert forge.threads()[0].comments == [first]


def test_a_thread_is_resolved_and_reopened_where_the_forge_says_it_can(connect):
    forge = connect("bob")
    thread = posted_thread(forge, "first")
    for kind, resolver in (("resolve", "bob"), ("unresolve", None)):
        if kind in forge.can_send:
            forge.set_resolved(thread, bool(resolver))
            (now,) = forge.threads()
            assert (now.key, now.is_resolved, now.resolver) == (
                thread.key,
                bool(resolver),
                resolver,
            )


def test_a_refusal_is_told_from_a_lost_answer(connect, server):
    forge = connect("ada")
    with pytest.raises(Rejected):
        forge.submit(forge.begin_review("begun", []), "approve", "My own work.")
    server.lose_the_next_answer()
    with pytest.raises(Uncertain):
        forge.remark("once")
    assert [remark.body for remark in forge.snapshot().remarks] == ["once"]
