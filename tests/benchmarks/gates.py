"""What the pre-receive hook adds to a push, and what `verify` takes for a landing.

Each landing is a squash onto a target that has moved, so that it needs a merge and two signatures.
"""

import subprocess

from gitreview.model import events
from gitreview.workflow.gate.rules.statements import NAMESPACE, Terms

import population
import timing
from gating import POLICY, make_key

LANDINGS = 1_000
SIGNERS = {"request": "ada", "approve": "bob"}


def make_commits(repo, total):
    """For each landing: its base, its approved commit and that one's tree, and the squash."""
    script, tips = "", [repo.tip("HEAD")] * 2
    for n in range(total):
        change = f"M 100644 inline landed/{n % 30}/{n}\ndata <<END\n{n}\nEND\n\n"
        for ref, mark, parent in (("asked", 2 * n + 1, tips[-2]), ("landed", 2 * n + 2, tips[-1])):
            script += f"commit refs/bench/{ref}/{n:05}\nmark :{mark}\n"
            script += f"committer Ada <ada@example.com> {1_800_000_000 + n} +0000\n"
            script += f"data <<END\n{ref}\nEND\nfrom {parent}\n{change}"
        tips.append(f":{2 * n + 2}")
    repo.git("fast-import", "--quiet", stdin=script)
    repo.git("pack-refs", "--all")
    asked, landed = (
        repo.git("for-each-ref", "--format=%(parent) %(objectname) %(tree)", f"refs/bench/{ref}/")
        for ref in ("asked", "landed")
    )
    pairs = zip(asked.splitlines(), landed.splitlines(), strict=True)
    return [(*one.split(), other.split()[1]) for one, other in pairs]


def make_statements(folder, landings):
    """For each landing, its request and its approval."""
    made = [[] for _ in landings]
    for kind, name in SIGNERS.items():
        files = [folder / f"{kind}-{n}" for n in range(len(landings))]
        for n, (base, commit, tree, _) in enumerate(landings):
            where = {"target": "main", "tip": base, "base": base, "commit": commit, "tree": tree}
            who = {"signer": f"{name}@example.com", "review": f"r_{n}", "subject": f"{kind}{n}"}
            files[n].write_text(Terms(kind=kind, **who, **where).text())
        signing = ["ssh-keygen", "-q", "-Y", "sign", "-n", NAMESPACE, "-f", folder / name]
        subprocess.run([*signing, *files], check=True)
        for n, file in enumerate(files):
            stamp = {"v": 1, "review": f"r_{n}", "clock": 1, "author": population.ADA}
            signed = {"text": file.read_text(), "signature": file.with_suffix(".sig").read_text()}
            made[n].append(events.Statement(**stamp, ts=events.now(), **signed))
    return made


def measure(repo, runs, clock):
    """Yields a name and a result for each row. `repo` has no remote yet."""
    (keys := repo.path.with_name("keys")).mkdir()
    for name in SIGNERS.values():
        make_key(keys / name)
    listed = (f"{n}@example.com {(keys / f'{n}.pub').read_text()}" for n in SIGNERS.values())
    repo.write(".reviewconfig", POLICY).write(".reviewsigners", "".join(listed)).commit()
    landings = make_commits(repo, LANDINGS + 2 * (runs + 1))
    statements = make_statements(keys, landings)
    population.write(repo, [each for pair in statements[:LANDINGS] for each in pair])
    repo.git("reset", "--quiet", "--hard", landings[LANDINGS - 1][-1])
    repo.api.status()
    whole = timing.measure(["git", "review", "verify"], repo.path, 1, None, clock)
    yield "`verify`, for each of 1,000 landings", whole._replace(ratio=whole.ratio / LANDINGS)

    origin = population.add_origin(repo)
    origin.review("hooks", "install", "pre-receive")
    waiting = zip(landings[LANDINGS:], statements[LANDINGS:], strict=True)

    def approve_next(mode):
        landing, stated = next(waiting)
        (origin.path / "hooks/pre-receive").chmod(mode)
        population.write(repo, stated)
        repo.api.push()
        repo.git("reset", "--quiet", "--hard", landing[-1])

    push = ["git", "push", "--quiet", "origin", "main"]
    origin.git("config", "advice.ignoredHook", "false")
    turns = [(push, lambda: approve_next(0o644)), (push, lambda: approve_next(0o755))]
    plain, hooked = timing.measure_in_turns(turns, repo.path, runs, clock)
    yield "What the hook adds to a push", hooked.less(plain)
