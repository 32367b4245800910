"""One person with an agent, then a team, played for real in scratch repositories: `make demo`."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import showcase
from sandbox import AVERAGE, CART, GUARDED, Repo, sealed_environment


def say(text):
    print(f"\n\033[1m# {text}\033[m" if sys.stdout.isatty() else f"\n# {text}")


def run(repo, command):
    print(f"\n$ {command}", flush=True)
    subprocess.run(shlex.split(command), cwd=repo.path, check=True)


def with_an_agent(ada):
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

    say("The file is renamed and committed. The thread is still on its code. Ada accepts the fix.")
    (ada.path / "lib/cart.py").rename(ada.path / "lib/basket.py")
    ada.commit("Add the basket")
    run(ada, f"git review show {thread['id']}")
    run(ada, "git review resolve --addressed")


def with_a_team(ada, bob):
    say("Now the team. Ada asks Bob for a review, which pushes her branch.")
    run(ada, "git review request bob@example.com")

    say("In his own clone, Bob finds it, and comments without checking it out.")
    run(bob, "git review inbox")
    run(bob, 'git review comment --review cart lib/basket.py:5 -m "Is 20% right everywhere?"')
    run(bob, "git review submit --review cart --request-changes")
    run(bob, "git review push")

    say("Ada answers, and asks for another look.")
    run(ada, "git review inbox")
    (thread,) = ada.json("list")["threads"]
    run(ada, f'git review reply {thread["id"]} -m "We sell in one country."')
    run(ada, "git review request")

    say("Bob approves and merges. The commit leads back to its review.")
    run(bob, "git review inbox")
    run(bob, f"git review resolve {thread['id']}")
    run(bob, "git review submit --review cart --approve")
    run(bob, "git review merge cart --squash")
    run(bob, "git review log main -n 3")


def in_the_browser(ada):
    ada.api.fetch()
    ada.git("switch", "--quiet", "--no-track", "--create", "discounts", "origin/main")
    ada.write("PLAN.md", showcase.PLAN).write("lib/discount.py", showcase.DISCOUNT)
    thread = ada.api.comment("lib/discount.py", lines=7, body="What if the code is unknown?")
    ada.replace("lib/discount.py", "CODES[code]", "CODES.get(code, 0)")
    ada.agent.address(thread.id, "It takes nothing off now.")
    say("Her agent has begun the next change. To review it, and the last, in your browser:")
    print(f"\n  cd {shlex.quote(str(ada.path))} && {shlex.quote(shutil.which('git-review'))} web")


def demo(folder):
    ada = Repo.init(folder / "ada").write("README.md", "# Shop\n")
    ada.commit("Start")
    origin = ada.clone("origin.git", "--bare")
    ada.git("remote", "add", "origin", str(origin.path))
    ada.git("switch", "-c", "cart")
    with_an_agent(ada)
    with_a_team(ada, origin.clone("bob"))
    in_the_browser(ada)


if __name__ == "__main__":
    # It is left in place, for the browser.
    scratch = Path(tempfile.mkdtemp(prefix="gitreview-demo-", dir=next(iter(sys.argv[1:]), None)))
    sealed = sealed_environment(scratch / "home")
    sealed |= {"TERM": os.environ.get("TERM", "dumb"), "GIT_PAGER": "cat"}
    os.environ.clear()
    os.environ.update(sealed)
    demo(scratch)
