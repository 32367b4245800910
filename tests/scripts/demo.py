"""The review loop, run for real in scratch repositories: `make demo`."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from sandbox import AVERAGE, CART, GUARDED, Repo, sealed_environment


def say(text):
    print(f"\n\033[1m# {text}\033[m" if sys.stdout.isatty() else f"\n# {text}")


def run(repo, command):
    print(f"\n$ {command}", flush=True)
    subprocess.run(shlex.split(command), cwd=repo.path, check=True)


def demo(folder):
    ada = Repo.init(folder / "ada").write("README.md", "# Shop\n")
    ada.commit("Start")
    origin = ada.clone("origin.git", "--bare")
    ada.git("remote", "add", "origin", str(origin.path))
    ada.git("switch", "-c", "cart")

    say("Ada's agent has written lib/cart.py. It is not even tracked yet. She comments on it.")
    ada.write("lib/cart.py", CART)
    run(ada, 'git review comment lib/cart.py:12 -m "This divides by zero for an empty cart."')

    say("The agent reads what waits on it as JSON. These are some of the fields.")
    print("\n$ git review list --waiting author --json")
    (thread,) = ada.json("list", "--waiting", "author")["threads"]
    for field in ("id", "file", "range", "code", "body"):
        print(f"  {field}: {thread[field]}")

    say("It fixes the line, adds an import above it, and answers.")
    ada.replace("lib/cart.py", AVERAGE, GUARDED)
    ada.replace(
        "lib/cart.py", "TAX_RATE = 0.2", 'from decimal import Decimal\n\nTAX_RATE = Decimal("0.2")'
    )
    run(ada, f'git review address {thread["id"]} --agent claude -m "It returns 0 now."')

    say("The file is renamed, committed and pushed. So is the review.")
    (ada.path / "lib/cart.py").rename(ada.path / "lib/basket.py")
    ada.commit("Add the basket")
    ada.git("push", "--quiet", "origin", "cart")
    run(ada, "git review push")

    say("On a second clone, the thread is on its code, and shows what became of it.")
    bob = origin.clone("bob", "--branch", "cart")
    run(bob, "git review fetch")
    run(bob, f"git review show {thread['id']}")

    say("Bob accepts the fix and approves. The gate passes.")
    run(bob, "git review resolve --addressed")
    run(bob, "git review submit --approve")
    run(bob, "git review check --require-approval")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sealed = sealed_environment(Path(scratch) / "home")
        sealed |= {"TERM": os.environ.get("TERM", "dumb"), "GIT_PAGER": "cat"}
        os.environ.clear()
        os.environ.update(sealed)
        demo(Path(scratch))
