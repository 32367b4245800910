"""What the sync engine relies on in every forge."""

from contextlib import ExitStack

import pytest

from gitreview.forge import forges
from gitreview.forge.protocol import Position, Rejected, Uncertain
from gitreview.forge.snapshot import pending_comments
from gitreview.workflow.session import Session

from forge_fixtures import every_forge, only

NOTHING = ([], [], [], True)


@pytest.fixture
def connect(server, repo):
    """The forge of the current branch's pull request, as someone sees it."""
    with Session(repo.path).reading() as ctx, ExitStack() as stack:

        def as_user(login):
            server.sign_in(login)
            return stack.enter_context(forges.find(ctx, None, lambda _: None))

        yield as_user


def marked(text):
    return f"{text}\n\n<!-- gitreview: c_{len(text)} -->"


def at(forge, path="lib/cart.py", lines=(11, 12), side="new"):
    return Position(next(file for file in forge.files() if file.path == path), lines, side)


def posted_thread(forge, body):
    review = forge.begin_review("begun", [])
    forge.add_to_review(review, at(forge), marked(body))
    forge.submit(review, "comment", "summary")
    return forge.snapshot().threads[-1]


@every_forge
def test_the_branchs_request_and_its_code_are_found(connect, repo):
    forge = connect("ada")
    request = forge.request
    assert (request.state, request.is_mine, connect("bob").request.is_mine) == ("open", True, False)
    assert (request.head_branch, request.base_branch, request.login) == ("fix", "main", "ada")
    assert request.head == repo.tip("fix")
    assert repo.git("ls-remote", "origin", forge.head_ref).startswith(request.head)
    assert forge.remotes_of(Session(repo.path).repo, request.head_repository) == ["origin"]
    patches = {file.path: file.patch for file in forge.files()}
    assert sorted(patches) == ["lib/cart.py", "notes.txt"]
    assert "\n+two\n" in patches["notes.txt"]


@every_forge
def test_a_review_is_read_back_as_it_was_posted(connect, server, repo):
    server.ask("bob")
    bob, ada = connect("bob"), connect("ada")
    review = bob.begin_review("begun", [])
    bob.add_to_review(review, at(bob), marked("lines"))
    bob.add_to_review(review, at(bob, lines=(12, 12), side="old"), marked("old line"))
    bob.add_to_review(review, at(bob, "notes.txt", None), marked("file"))
    assert len(bob.taken(review)) == 3
    if server.has_pending_reviews:
        assert bob.snapshot().pending.id == review.id
        assert len(pending_comments(bob.snapshot().threads)) == 3
        assert ada.snapshot()[:4] == NOTHING

    key = bob.submit(review, "request_changes", "summary").key
    seen = ada.snapshot()
    assert [(r.key, r.verdict, r.body, r.login, r.commit) for r in seen.reviews] == [
        (key, "request_changes", "summary", "bob", repo.tip("fix"))
    ]
    lines, old, file = seen.threads
    assert (lines.path, lines.side) == ("lib/cart.py", "new")
    assert (lines.original_start_line, lines.original_line) == (11, 12)
    assert (old.side, old.original_line, file.is_on_file) == ("old", 12, True)
    assert [(c.body, c.is_mine, bool(c.is_bot)) for c in lines.comments] == [
        (marked("lines"), False, False)
    ]


@only("github", "gitea")
def test_a_discarded_review_leaves_nothing(connect):
    forge = connect("bob")
    forge.discard(forge.begin_review("begun", [(at(forge), marked("lines"))]))
    assert forge.snapshot()[:4] == NOTHING


@every_forge
def test_a_line_outside_the_diff_does_not_cost_the_review(connect):
    forge = connect("bob")
    review = forge.begin_review("begun", [(at(forge, lines=(1, 1)), marked("outside"))])
    assert forge.submit(review, "comment", "summary").body == "summary"


@every_forge
def test_each_write_shows_in_the_next_snapshot_under_its_key(connect):
    forge, text = connect("bob"), marked("Done, too.")
    thread = posted_thread(forge, "first")
    key, remark = forge.reply(thread, text), forge.remark(text)
    edited = forge.edit(thread.comments[0], marked("reworded"))
    seen = forge.snapshot()
    first, reply = seen.threads[0].comments
    assert (reply.key, reply.body, reply.is_mine) == (key, text, True)
    assert [(each.key, each.body) for each in seen.remarks] == [(remark.key, text)]
    assert (first.key, first.body) == (thread.comments[0].key, marked("reworded"))
    assert (first.version, seen.threads[0].original_start_line) == (edited.version, 11)
    forge.delete(reply)
    assert forge.snapshot().threads[0].comments == [first]


@every_forge
def test_a_thread_is_resolved_and_reopened_where_the_forge_says_it_can(connect, server):
    forge = connect("bob")
    thread = posted_thread(forge, "first")
    for kind, resolver in (("resolve", "bob"), ("unresolve", None)):
        assert forge.can_send(kind) == server.can_resolve
        if server.can_resolve:
            forge.set_resolved(thread, bool(resolver))
            (now,) = forge.snapshot().threads
            assert (now.key, now.resolver) == (thread.key, resolver)
            assert now.is_resolved == bool(resolver)


@every_forge
def test_a_refusal_is_told_from_a_lost_answer(connect, server):
    forge = connect("ada")
    with pytest.raises(Rejected):
        forge.submit(forge.begin_review("begun", []), "request_changes", "My own work.")
    server.wire.drop(write=1)
    with pytest.raises(Uncertain):
        forge.remark("once")
    assert [remark.body for remark in forge.snapshot().remarks] == ["once"]
