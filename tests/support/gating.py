"""A team with keys and a policy, and statements written by hand."""

import json
import subprocess
from itertools import count

from gitreview.workflow.gate.rules.statements import NAMESPACE

from sandbox import NOTES
from teamwork import begin

POLICY = '[branch "main"]\n'
NAMES = ("ada", "bob", "carol", "dan", "eve")
_numbers = count()


def make_key(file, passphrase=""):
    options = "-q", "-t", "ed25519", "-C", "test", "-N", passphrase, "-f", file
    subprocess.run(["ssh-keygen", *options], check=True)


def signature(key, text, namespace=NAMESPACE):
    command = ["ssh-keygen", "-q", "-Y", "sign", "-n", namespace, "-f", key]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def codes(reasons):
    return {reason.code for reason in reasons}


class Team:
    """Ada, Bob, Carol and Dan are listed. Eve has a key and may push, but is not."""

    def __init__(self, ada, origin, keys):
        self.ada, self.origin, self.keys = ada, origin, keys
        ada.git("config", "review.signingKey", str(keys / "ada"))

    def __getattr__(self, name):
        if name not in NAMES:
            raise AttributeError(name)
        clone = self.origin.clone(name, f"--config=review.signingKey={self.keys / name}")
        setattr(self, name, clone)
        return clone

    def signers(self, names=NAMES[:4]):
        return "".join(f"{n}@example.com {(self.keys / f'{n}.pub').read_text()}" for n in names)

    def protect(self, policy=POLICY, **files):
        for name, text in {
            ".reviewconfig": policy,
            ".reviewsigners": self.signers(),
            **files,
        }.items():
            self.ada.write(name, text)
        self.root = self.ada.commit("Protect main")
        self.ada.git("push", "--quiet", "origin", "main")
        return self

    def hook(self):
        self.origin.review("hooks", "install", "pre-receive")
        return self

    def unhook(self):
        (self.origin.path / "hooks/pre-receive").unlink(missing_ok=True)

    def ask(self, branch="fix", by=None, start="origin/main", **files):
        by = by or self.ada
        by.git("fetch", "--quiet")
        head = begin(by, branch, start, **files)
        by.api.request()
        return head

    def give(self, who, verdict="approve", branch="fix"):
        who.api.fetch()
        who.on(branch).submit(verdict)
        who.api.push()

    def land(self, branch, **files):
        """Other work, through the gate."""
        self.ask(branch, self.dan, **(files or {branch: "Other work.\n"}))
        self.give(self.bob, branch=branch)
        return self.dan.api.merge().commit

    def check(self, who=None):
        who = who or self.ada
        who.api.fetch()
        return codes(who.api.check(target="main").reasons)

    def push(self, *refspecs, by=None):
        """What the hook says against a push. Nothing, if it was taken."""
        done = (by or self.ada).run("git", "push", "origin", *(refspecs or ["HEAD:main"]))
        assert bool(done.returncode) == ("pre-receive hook declined" in done.stderr), done.stderr
        return done.stderr if done.returncode else ""

    def verify(self, *span):
        """In a fresh clone."""
        clone = self.origin.clone(f"fresh{next(_numbers)}")
        clone.api.fetch()
        return clone.api.verify(*span)

    def refuses(self, *expected):
        """`check`, the hook and `verify` each hold these against Ada's HEAD, and no more."""
        assert self.check() == set(expected)
        said = self.hook().push()
        assert all(f"({code})" in said for code in expected), said
        self.unhook()
        assert not self.push()
        failed = [landing for landing in self.verify().landings if not landing.ok]
        assert set().union(*(codes(each.reasons) for each in failed)) >= set(expected)

    def accepts(self):
        assert self.check() == set()
        assert not self.hook().push()
        result = self.verify()
        assert result.ok
        assert result.landings[-1].to == self.origin.tip("main")
        return result.landings[-1]

    def state(self, kind, signer, key=None, namespace=NAMESPACE, **terms):
        """File a statement about Ada's HEAD by hand, and push it."""
        ada = self.ada
        ada.api.fetch()
        terms = {
            "kind": kind,
            "signer": f"{signer}@example.com",
            "review": ada.api.status().review.id,
            "subject": f"s_{next(_numbers)}",
            "target": "main",
            "tip": ada.tip("origin/main"),
            "base": ada.git("merge-base", "HEAD", "origin/main"),
            "commit": ada.tip("HEAD"),
            "tree": ada.tip("HEAD^{tree}"),
            **terms,
        }
        text = json.dumps(terms) + "\n"
        signed = signature(self.keys / (key or signer), text, namespace) if key != "" else ""
        self.plant("statement", text=text, signature=signed)

    def plant(self, op, **fields):
        self.ada.api.fetch()
        self.ada.plant_event(op, self.ada.api.status().review.id, **fields)
        self.ada.api.push()

    def statements(self, kind):
        """The events on the remote, by their ids."""
        ids = self.origin.git("ls-tree", "-r", "--object-only", NOTES).split()
        events = {id: json.loads(self.origin.git("cat-file", "blob", id)) for id in ids}
        stated = {id: each for id, each in events.items() if each["op"] == "statement"}
        return {id: each for id, each in stated.items() if json.loads(each["text"])["kind"] == kind}
