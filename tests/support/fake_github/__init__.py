"""A GitHub on loopback that executes the published schema and checks the published description.

    with FakeGitHub() as hub:
        os.environ.update(hub.env("ada"))       # GITHUB_API_URL, GITHUB_GRAPHQL_URL, GH_TOKEN
        repo = hub.repository("octo/shop", origin.path)             # a bare repository
        pr = repo.open_pull(head="fix", base="main", author="ada")
        thread = pr.add_thread("bob", "lib/cart.py", 12, "Empty cart?")
        hub.fail_after(write=1)                 # the next write applies, then answers 502
        ...
        assert [(c.author, c.body) for c in thread.comments] == [...]

Accounts. Name one by its login anywhere; a new login is created, with write permission.
    hub.user("eve", permission="read")          # "write", "read" or "none"
    hub.user("coderabbitai[bot]")               # or bot=True
    user.token, user.delete(), repo.grant("eve", "write"), hub.env("ada", enterprise=True)

Repositories. Push with git; branches are read again at each request, or by `pr.refresh()`.
    repo.rename("octo/store"), fork = repo.fork("bob/shop", bare_path), fork.delete()
    repo.open_pull("fix", author="bob", fork=fork, title=, body=, draft=, maintainer_can_modify=)
    repo.releases                               # as REST objects; all but drafts have made a tag

Pull requests. These calls skip permissions and are not logged as requests.
    pr.add_thread(author, path, line, body, start_line=, side=, start_side=, review=, commit=)
        Line None is the whole file. A line outside the diff is accepted here.
    review = pr.add_review(author, "PENDING", body), review.submit("APPROVED"), review.dismiss()
    thread.reply(author, body, review=), thread.resolve(by), thread.unresolve()
    pr.add_comment(author, body), comment.edit(body), comment.delete(), review.edit(body)
    pr.requested = [hub.user("bob")]            # who is asked for a review
    pr.merge(), pr.close(), pr.reopen()
    pr.number, .url, .state, .head_oid, .base_oid, .threads, .reviews, .comments
    thread.comments, .resolved, .path, .line, .start_line, .original_line, .side, .outdated
    Comments and reviews have .author (a login), .body, .id (REST), .node_id and .url.
    review.state, review.comments, comment.pending. The lists include drafts, and `pr.reviews`
    includes the empty review that wraps each lone comment or reply, as on GitHub.

Requests. `hub.requests` and `hub.writes` list every attempt, refused or not, with .method, .path,
.operation (GraphQL name or REST operation id), .variables, .json, .is_write, .login, .headers and
.status.

Faults. Each takes `when=predicate(request)`, `write=n` (the n-th write from now, from 1) and
`times=` (1; None for ever), and returns an object with `.hits`. With neither, the next request.
    hub.fail(status, body, headers)             # not applied; a dict or list is sent as JSON
    hub.fail_after(502)                         # applied, then a non-JSON answer
    hub.drop(apply=True)                        # the connection closes without an answer
    hub.intercept(callback, apply=True)         # callback(request), then the answer or a drop
    hub.throttle("primary" | "secondary" | "disguised", seconds=1, status=None)
    hub.clear_faults()
    with hub.offline(): ...                     # connections are refused

Switches.
    hub.limits.remaining["graphql" | "core"] = 3    # counts down; refilled at hub.limits.reset
    hub.outside_diff = "null" | "hidden" | "works"  # addPullRequestReviewThread off the diff
    hub.refused_review_lingers = True           # a review refused for a line leaves an empty draft
    hub.reviews_follow_head = True              # a force-push moves a review's commit
    pr.diff_too_large = True                    # the diff answers 406
    pr.without_patch = {"big.json"}             # these files are listed without a patch

A request that breaks the schema or the description, one for something that is not faked, and a
bug in the fake all land in `hub.violations`, which must be empty when the block ends.
"""

__all__ = ["FakeGitHub"]


def __getattr__(name):
    # Imported late: `python -m fake_github.specs` must not find its module already loaded.
    if name != "FakeGitHub":
        raise AttributeError(name)
    from .hub import FakeGitHub

    return FakeGitHub
