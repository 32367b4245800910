from hypothesis import given
from hypothesis import strategies as st

from gitreview.model import events as ev
from gitreview.model.fold import fold
from gitreview.model.ids import imported_id

from sandbox import blob_id

ADA = ev.Author("Ada", "ada@example.com")
AGENT = ev.Author("Ada", "ada@example.com", agent="claude")
BOB = ev.Author("Bob", "bob@example.com")
BOT = ev.Author("lint", login="lint", bot=True)


def entry(kind, clock, author=ADA, *, private=False, review="r_1", second=0, **fields):
    ts = f"2026-06-15T10:00:{second:02}.000Z"
    event = kind(v=1, review=review, clock=clock, ts=ts, author=author, **fields)
    return ev.Entry(blob_id(ev.encode(event)), event, private)


def on(kind, clock, author=ADA, **fields):
    return entry(kind, clock, author, **{"thread": "t_1", **fields})


def origin(id, version=0):
    return ev.Origin("github", "github.com", id, version)


def imported(kind, clock, id, body, version=0, root="1", **fields):
    ids = {"thread": imported_id("t", origin(root)), "comment": imported_id("c", origin(id))}
    return entry(kind, clock, BOB, origin=origin(id, version), body=body, **ids, **fields)


OPENING = on(ev.AddThread, 1, comment="c_1", body="Fix this.")
ADDRESSED = on(ev.Outcome, 2, AGENT, outcome="addressed", seen=("c_1",))


def thread(*entries):
    (only,) = fold(entries, "r_1").threads
    return only


def bodies(state):
    return [comment.body for comment in state.comments]


@st.composite
def any_entry(draw):
    def pick(*values):
        return draw(st.sampled_from(values))

    thread = {"thread": pick("t_1", "t_2", imported_id("t", origin("1")))}
    comment = {**thread, "comment": pick("c_1", "c_2", "c_3", imported_id("c", origin("1")))}
    said = {**comment, "body": pick("a", "b"), "origin": pick(None, origin("1"), origin("1", 1))}
    seen = {**thread, "seen": pick(None, (), ("c_1",), ("c_1", "c_2"))}
    kind, fields = pick(
        (ev.AddThread, {**said, "draft": pick(False, True)}),
        (ev.AddThread, said),
        (ev.Reply, {**said, "ask": pick(False, True)}),
        (ev.Edit, said),
        (ev.Delete, comment),
        (ev.Outcome, {**seen, **pick({}, said), "outcome": pick("addressed", "skipped")}),
        (ev.Resolve, {**seen, **pick({}, said)}),
        (ev.Reopen, seen),
        (ev.Observe, {**seen, "resolved": pick(False, True), "origin": origin("1", pick(1, 2))}),
        (ev.Move, {**thread, "anchor": ev.Anchor(pick("a.py", "b.py"))}),
        (ev.Transfer, thread),
        (ev.Delivered, {**thread, "subject": comment["comment"], "remote": origin("1")}),
        (ev.StartReview, {"name": pick("one", "two")}),
        (ev.RenameReview, {"name": pick("one", "two")}),
        (ev.CloseReview, {"threads": pick((), ("t_1",))}),
        (ev.ReopenReview, {}),
        (ev.DeleteReview, {"threads": pick((), ("t_2",))}),
        (ev.Link, {"other": pick("r_1", "r_2")}),
        (ev.Submit, {"round": pick("s_1", "s_2"), "verdict": pick("approve", "comment")}),
        (ev.Withdraw, {"round": "s_1"}),
    )
    where = {"private": pick(False, False, True), "review": pick("r_1", "r_1", "r_2")}
    return entry(kind, pick(1, 2, 3), pick(ADA, AGENT, BOT), second=pick(0, 1), **where, **fields)


@given(st.lists(any_entry(), min_size=4, max_size=25), st.randoms())
def test_arrival_order_and_duplicates_do_not_matter(entries, random):
    arrivals = entries + random.sample(entries, random.randrange(len(entries)))
    random.shuffle(arrivals)
    assert fold(arrivals, "r_1") == fold(entries, "r_1")


@given(any_entry())
def test_every_event_reads_back_from_one_line(entry):
    data = ev.encode(entry.event)
    assert data.count(b"\n") == 1
    assert ev.decode(data) == entry.event


def test_an_event_waits_for_its_thread():
    reply = on(ev.Reply, 2, BOB, comment="c_2", body="Agreed.")
    assert fold([reply], "r_1").threads == []
    assert bodies(thread(reply, OPENING)) == ["Fix this.", "Agreed."]


def test_the_clock_outranks_the_time():
    late = on(ev.Edit, 2, comment="c_1", body="First edit", second=59)
    early = on(ev.Edit, 3, comment="c_1", body="Second edit", second=1)
    assert bodies(thread(OPENING, late, early)) == ["Second edit"]


def test_a_reply_by_another_hands_the_thread_back():
    assert thread(OPENING, ADDRESSED).waiting_on == "reviewer"
    state = thread(OPENING, ADDRESSED, on(ev.Reply, 3, ADA, comment="c_2", body="Not quite."))
    assert (state.waiting_on, state.outcome) == ("author", None)


def test_replies_by_a_bot_or_the_answerer_do_not():
    own = on(ev.Reply, 3, AGENT, comment="c_2", body="Also tested.")
    bot = on(ev.Reply, 4, BOT, comment="c_3", body="Thanks!")
    assert thread(OPENING, ADDRESSED, own, bot).outcome.outcome == "addressed"


def test_an_outcome_does_not_answer_a_reply_that_it_never_saw():
    offline = on(ev.Reply, 2, BOB, comment="c_2", body="And the other case.")
    later = on(ev.Outcome, 9, AGENT, outcome="addressed", seen=("c_1",))
    assert thread(OPENING, offline, later).waiting_on == "author"


def test_a_reply_that_the_resolver_had_not_seen_is_surfaced():
    offline = on(ev.Reply, 2, BOB, comment="c_2", body="Wait.")
    state = thread(OPENING, offline, on(ev.Resolve, 9, seen=("c_1",)))
    assert (state.resolved, state.unseen, state.waiting_on) == (True, ("c_2",), "author")
    assert thread(OPENING, offline, on(ev.Resolve, 9, seen=("c_1", "c_2"))).waiting_on is None


def test_the_resolvers_parting_words_keep_the_outcome():
    thanks = on(ev.Reply, 4, ADA, comment="c_2", body="Thanks.")
    state = thread(OPENING, ADDRESSED, on(ev.Resolve, 3, seen=("c_1",)), thanks)
    assert (state.outcome.outcome, state.waiting_on) == ("addressed", None)


def test_private_events_never_change_shared_state():
    private = [
        on(ev.Resolve, 5, private=True),
        on(ev.Reply, 6, BOB, comment="c_2", body="Hmm.", private=True),
        on(ev.Edit, 7, comment="c_1", body="Changed", private=True),
        on(ev.Delete, 8, comment="c_1", private=True),
        on(ev.Move, 9, anchor=ev.Anchor("other.py"), private=True),
    ]
    state = thread(OPENING, ADDRESSED, *private)
    assert (state.resolved, state.waiting_on, state.anchor) == (False, "reviewer", None)
    assert bodies(state) == ["Fix this.", "Hmm."]


def test_two_clones_importing_the_same_thing_get_one_thread():
    state = thread(
        imported(ev.AddThread, 7, "1", "Newer", version=2),
        imported(ev.AddThread, 9, "1", "Older", version=1),
        imported(ev.Reply, 8, "3", "Third", second=30),
        imported(ev.Reply, 10, "2", "Second", second=20),
        imported(ev.Reply, 11, "3", "Third", second=30),
    )
    assert bodies(state) == ["Newer", "Second", "Third"]


def test_a_repeated_import_changes_no_state():
    id = imported_id("t", origin("1"))
    opening, reply = imported(ev.AddThread, 1, "1", "Why?"), imported(ev.Reply, 2, "2", "Well?")
    resolved = {"thread": id, "resolved": True, "origin": origin("1", 1)}
    history = [opening, reply, on(ev.Observe, 3, **resolved), on(ev.Reopen, 4, thread=id)]
    history.append(on(ev.Outcome, 5, thread=id, outcome="skipped"))
    state = thread(*history, imported(ev.Reply, 8, "2", "Well?"), on(ev.Observe, 9, **resolved))
    assert (state.resolved, state.waiting_on) == (False, "reviewer")


def test_a_delivery_joins_a_comment_to_its_imported_echo():
    echo = imported(ev.AddThread, 1, "1", "Fix this. (as posted)")
    answer = imported(ev.Reply, 2, "2", "Done.")
    state = thread(echo, answer, OPENING, on(ev.Delivered, 5, subject="c_1", remote=origin("1")))
    assert (state.id, bodies(state)) == ("t_1", ["Fix this.", "Done."])
    assert state.comments[0].remote == origin("1")


def test_linked_reviews_read_as_one_under_the_branchs_name():
    pull = ev.Pull("github.com", "o/r", 7)
    entries = [
        entry(ev.StartReview, 1, review="r_2", name="o/r#7", pull=pull),
        entry(ev.StartReview, 2, name="fix-cart"),
        entry(ev.Link, 3, review="r_2", other="r_1"),
        OPENING,
        on(ev.AddThread, 4, review="r_2", thread="t_2", comment="c_2", body="From GitHub"),
    ]
    review = fold(entries, "r_2")
    assert review == fold(entries, "r_1")
    assert (review.id, review.name, review.pull, len(review.threads)) == (
        "r_1",
        "fix-cart",
        pull,
        2,
    )


def test_closing_does_not_bury_a_thread_that_the_closer_never_saw():
    start = entry(ev.StartReview, 0, name="main")
    assert (
        fold([start, OPENING, entry(ev.CloseReview, 5, threads=("t_1",))], "r_1").phase == "closed"
    )
    assert fold([start, OPENING, entry(ev.CloseReview, 5)], "r_1").phase == "open"
