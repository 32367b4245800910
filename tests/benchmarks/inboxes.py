"""The inbox, and the search for what has landed, with 200 open requests."""

import shutil
from itertools import count

from gitreview.model import events
from gitreview.model.ids import derived_id

import population
import timing
from population import Maker, path, source
from sandbox import Repo

REQUESTS = 200
BOB = events.Author("Bob", "bob@example.com")


def commit_script(branch, parent, number):
    """For `git fast-import`: one request's work, on any parent."""
    files = {f"features/{number}.py": source(number), f"tests/{number}.txt": f"{number}\n"}
    script = f"commit refs/heads/{branch}\ncommitter Bob <{BOB.email}> 1780000000 +0000\n"
    script += f"data <<END\nWork {number} on {branch}\nEND\nfrom {parent}\n"
    return script + "".join(f"M 644 inline {n}\ndata {len(t)}\n{t}\n" for n, t in files.items())


def ask(origin, base):
    """Bob has asked Ada for each review, and each has a thread."""
    script = "".join(commit_script(f"work-{n}", base, n) for n in range(REQUESTS))
    origin.git("fast-import", "--quiet", stdin=script)
    heads = origin.git("rev-parse", *(f"work-{n}" for n in range(REQUESTS))).split()
    maker, batch = Maker(origin), []
    for number, head in enumerate(heads):
        name = f"work-{number}"
        fields = {"title": f"Change {path(number)}", "target": "main", "branch": name, "head": head}
        request = events.Request(
            **maker.stamp(name, 2, BOB),
            request=derived_id("q", name),
            reviewers=(population.ADA.email,),
            base=base,
            **fields,
        )
        batch += [maker.start(name), request, maker.finding(name, number)]
    population.write(origin, batch)


def measure(repo, runs, clock):
    """Yields a name and a result for each row. `repo` has no remote yet."""
    unasked = Repo(shutil.copytree(repo.path, repo.path.with_name("unasked") / "repo"))
    origin, quiet_origin = map(population.add_origin, (repo, unasked))
    maker, names, landing = Maker(repo), count(), count()

    def add_ten(clone):
        name = f"news-{next(names)}"
        population.write(clone, [maker.start(name), *(maker.finding(name, n) for n in range(9))])

    def squash_one():
        add_ten(origin)
        script = commit_script("main", "refs/heads/main^0", next(landing))
        origin.git("fast-import", "--quiet", stdin=script)

    ask(origin, repo.tip("HEAD"))
    assert len(repo.api.inbox().items) == REQUESTS
    inbox = ["git", "review", "inbox", "--no-fetch"]
    yield (
        "`inbox --no-fetch` with 200 requests",
        timing.measure(inbox, repo.path, runs, None, clock),
    )
    turns = [
        (["git", "-C", unasked.path, "review", "fetch"], lambda: add_ten(quiet_origin)),
        (["git", "review", "fetch"], squash_one),
    ]
    plain, searching = timing.measure_in_turns(turns, repo.path, runs, clock)
    assert len(repo.api.inbox().items) == REQUESTS - next(landing)
    yield "What finding a landing adds to `fetch`", searching.less(plain)
