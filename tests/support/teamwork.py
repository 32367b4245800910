"""Steps that the tests of requests, the inbox and merging share."""

from sandbox import AVERAGE, GUARDED


def begin(repo, branch="fix", start=None, **files):
    """A branch with a commit for each file given, or with the usual fix."""
    repo.git("switch", "--quiet", "--no-track", "--create", branch, *filter(None, [start]))
    if not files:
        repo.replace("lib/cart.py", AVERAGE, GUARDED)
        return repo.commit("Guard the average\n\nAn empty cart divided by zero.")
    return [repo.write(name, text).commit(f"Write {name}") for name, text in files.items()][-1]


def give(reviewer, verdict="approve", branch="fix", body=""):
    """A verdict on a branch that is not checked out."""
    reviewer.api.fetch()
    reviewer.json("submit", "--review", branch, f"--{verdict}", *(["-m", body] if body else []))
    reviewer.api.push()


def advance(clone, name="other.txt", text="Other work.\n"):
    """Someone's clone, which is on main, pushes a commit there."""
    clone.git("pull", "--quiet", "--ff-only", "origin", "main")
    commit = clone.write(name, text).commit(f"Write {name}")
    clone.git("push", "--quiet", "origin", "main")
    return commit


def inbox(repo, **options):
    return {item.review: item.reason for item in repo.api.inbox(**options).items}


def review(repo, name="fix"):
    return [each for each in repo.api.reviews() if each.name == name][-1]


def states(repo, name="fix"):
    request = repo.json("status", "--review", name)["review"]["request"]
    return {each["email"].partition("@")[0]: each["state"] for each in request["reviewers"]}


def changed(repo, *args):
    return [each["file"] for each in repo.json("diff", *args)["files"]]
