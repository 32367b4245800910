"""Begin and finish: text lands on the code, and with the readers, that it was begun for."""

import re
import shlex

import pytest

import gitreview
from gitreview import NewComment, NewReply, ReviewError
from gitreview.service import composing, page
from gitreview.service.service import Service

from sandbox import AVERAGE, CART, GUARDED, span
from teamwork import begin, give

SECRET = "Between us"


def typing(repo, *words, meanwhile, text=SECRET):
    """Run a command whose editor takes so long that a shell line runs before it is saved."""
    editor = f'f() {{ {meanwhile} >/dev/null; echo {shlex.quote(text)} > "$1"; }}; f'
    env = {"GIT_EDITOR": editor, "TMPDIR": str(repo.path.parent)}
    return repo.run("git", "review", *words, env=env)


def bodies_in(repo, review):
    return [t.body for t in gitreview.open(repo.path, review=review).threads().threads]


def test_a_comment_in_gits_editor_stays_on_its_code(repo):
    repo.write("later.py", "a = 1\nb = 2\nc = 3\n" + CART)
    done = typing(repo, "comment", "lib/cart.py:12", meanwhile="mv later.py lib/cart.py")
    (thread,) = repo.api.threads().threads
    assert (thread.snapshot, span(thread)) == (AVERAGE, ("lib/cart.py", 15, 15, "moved"))
    assert "lib/cart.py:15" in done.stdout


def test_a_bad_place_is_refused_before_the_typing(repo):
    done = typing(repo, "comment", "lib/cart.py:99", meanwhile="touch opened")
    assert "past the end" in done.stderr
    assert not (repo.path / "opened").exists()


@pytest.mark.parametrize(
    "switch", ["git switch -q other", "git switch -qc new", "git review start x"]
)
def test_private_text_stays_in_its_review(repo, switch):
    repo.git("branch", "other")
    repo.api.start("mine", private=True)
    assert "private" in typing(repo, "comment", meanwhile=switch).stdout
    assert bodies_in(repo, "mine") == [SECRET]
    assert SECRET not in repo.every_object()


@pytest.mark.parametrize("command", ["comment", "reply", "skip", "edit"])
def test_private_text_is_handed_back_after_a_publish(repo, command):
    repo.api.start("mine", private=True)
    thread = repo.api.comment(body="Hm.")
    target = [thread.id] * (command != "comment")
    done = typing(repo, command, *target, meanwhile="git review publish")
    assert (done.returncode, "has been shared since" in done.stderr) == (1, True)
    assert SECRET not in repo.every_object()
    repo.review(command, *target, "-F", re.search(r"`-F (\S+)`", done.stderr)[1])
    assert SECRET in repo.every_object()


@pytest.mark.parametrize("has_begun", [True, False])
def test_shared_text_stays_in_its_review_when_an_older_branch_is_checked_out(repo, has_begun):
    repo.git("branch", "other")
    if has_begun:
        repo.api.start()
    begun = composing.begin_comment(Service.open(repo.path), "README.md", (1, 1))
    repo.git("switch", "--quiet", "other")
    assert begun.finish(NewComment(body="Hm.")).review == "main"
    assert repo.api.status().name == "other"


@pytest.mark.parametrize("is_ignored_first", [True, False])
def test_a_file_that_was_ignored_at_either_moment_gives_a_private_thread(repo, is_ignored_first):
    repo.write(".env", "KEY=hunter2\n").write(".gitignore", ".env\n" * is_ignored_first)
    begun = composing.begin_comment(Service.open(repo.path), ".env", (1, 1))
    repo.write(".gitignore", ".env\n" * (not is_ignored_first))
    assert begun.finish(NewComment(body="Rotate it.")).private
    assert "hunter2" not in repo.every_object()


def test_a_reply_to_a_draft_is_not_shown_to_the_agent_by_a_submit_meanwhile(repo, fails):
    repo.api.start(private=True)
    thread = repo.api.comment(body="Hm.", draft=True)
    begun = composing.begin_reply(Service.open(repo.path), thread.id)
    repo.api.submit()
    with fails("published"):
        begun.finish(NewReply(thread=thread.id, body=SECRET))
    assert begun.finish(NewReply(thread=thread.id, body=SECRET, draft=True)).comments[-1].draft


def test_a_verdict_is_never_given_on_another_reviews_code(repo, fails):
    repo.git("switch", "--quiet", "--create", "fix")
    repo.replace("lib/cart.py", AVERAGE, GUARDED).commit()
    shown = page.read(service := Service.open(repo.path))
    begun = page.begin_verdict(service, shown)
    repo.git("switch", "--quiet", "main")
    for _ in range(2):
        with fails("code_changed") as refused:
            begun.finish("approve", "")
        begun.overrule(refused.value)
    repo.git("switch", "--quiet", "fix")
    begun.finish("approve", "")
    assert repo.api.check(require_approval=True).ok


def test_a_page_reads_its_files_late_and_as_they_were(repo):
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    shown = page.read(Service.open(repo.path))
    assert not shown.watcher.changed()
    repo.write("lib/cart.py", "gone\n")
    (file,) = shown.files
    assert (file.old_data.decode(), file.new_data.decode()) == (
        CART,
        CART.replace(AVERAGE, GUARDED),
    )
    assert shown.watcher.changed()


def test_a_page_is_compared_again_only_if_its_files_or_base_moved(repo):
    first = repo.git("rev-parse", "HEAD")
    repo.write("README.md", "Two.\n").commit()
    repo.replace("lib/cart.py", AVERAGE, GUARDED).api.start()
    shown = page.read(service := Service.open(repo.path))
    repo.api.comment(body="Hm.")
    later = page.read(service, earlier=shown)
    assert (later.compared is shown.compared, len(later.threads)) == (True, 1)
    repo.api.start(base=first)
    later = page.read(service, earlier=later)
    assert [file.path for file in later.files] == ["README.md", "lib/cart.py"]
    repo.write("README.md", "Six.\n")
    assert page.read(service, earlier=later).files[0].new_data == b"Six.\n"


@pytest.mark.parametrize("chosen", [None, "fix"])
def test_text_that_a_merge_overtakes(repo, bob, chosen):
    begin(repo)
    repo.api.request()
    give(bob)
    if not chosen:
        bob.api.checkout("fix")
    warnings = []
    service = Service.open(bob.path, review=chosen, warn=warnings.append)
    shown = page.read(service)
    verdict = page.begin_verdict(service, shown)
    comment = page.begin_comment(service, shown, None)
    repo.api.merge(method="squash")
    bob.api.fetch()
    with pytest.raises(ReviewError, match="takes no more verdicts"):
        verdict.finish("request_changes", "Wait.")
    assert len(bob.api.reviews()) == 1
    comment.finish(NewComment(body="Wait."))
    assert warnings == ["'fix' was merged, so this is in a new review of that name"]


@pytest.mark.parametrize("chosen", [None, "fix"])
def test_a_page_of_merged_code_refuses_a_verdict_as_the_command_does(repo, origin, fails, chosen):
    begin(repo)
    repo.api.request()
    repo.api.submit("approve")
    repo.api.merge()
    service = Service.open(repo.path, review=chosen)
    with fails("review_closed") as typed:
        service.submit("approve")
    with fails("review_closed") as begun:
        page.begin_verdict(service, page.read(service)).finish("approve", "")
    assert begun.value.args == typed.value.args
    assert len(repo.api.reviews()) == 1


def test_new_work_on_a_merged_branch_takes_a_verdict(repo, origin):
    begin(repo)
    repo.api.request()
    repo.api.submit("approve")
    repo.api.merge()
    service = Service.open(repo.write("more.txt", "New work.\n").path)
    page.begin_verdict(service, page.read(service)).finish("approve", "")
    assert len(repo.api.reviews()) == 2


def test_only_a_verdict_begun_after_a_review_closed_goes_to_the_next(repo, fails):
    repo.api.resolve(repo.api.comment(body="Hm.").id)
    service = Service.open(repo.path)
    begun = page.begin_verdict(service, page.read(service))
    repo.api.close_review()
    with fails("review_closed"):
        begun.finish("approve", "")
    page.begin_verdict(service, page.read(service)).finish("approve", "")
    assert len(repo.api.reviews()) == 2
