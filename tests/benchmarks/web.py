"""Time `git review web` in Chromium, on the diff of 500 files and 50,000 lines of ui.py."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import limits
import ui
from serving import Server, chromium
from timing import F

IDLE_SECONDS = 30
# The page's own clock is used, since the driver looks only now and then.
WATCH = """text => void (window.seen = new Promise(done => {
    const look = () => [...document.querySelectorAll('.code, .comment')].some(
        each => each.textContent.includes(text)) && (observer.disconnect(), done(Date.now()));
    const observer = new MutationObserver(look);
    observer.observe(document, {subtree: true, childList: true, characterData: true});
}))"""
SEND = """() => {
    const at = Date.now();
    document.querySelector('.composer [value=now]').click();
    return at;
}"""


def shown(page, text, cause):
    """Seconds from the time that `cause` gives to the text being in the page."""
    time.sleep(1.5)
    page.evaluate(WATCH, text)
    started = cause()
    return page.evaluate("window.seen") / 1000 - started


def one_run(browser, repo, thread, number, is_last):
    def reply():
        repo.agent.reply(thread.id, f"Answer{number}")
        return time.time()

    def edit():
        repo.replace(ui.path_of(0), "limit=0", f"limit=0, edit{number}=1")
        return time.time()

    page = browser.new_page(viewport={"width": 1400, "height": 900})
    f = ui.timed(subprocess.check_call, F)
    started = time.time()
    server = Server(repo)
    try:
        page.goto(server.address, wait_until="commit")
        page.wait_for_function("() => performance.getEntriesByName('first-contentful-paint')[0]")
        page.locator("ins.code").first.wait_for()
        paint = "performance.getEntriesByName('first-contentful-paint')[0].startTime"
        opening = page.evaluate(f"performance.timeOrigin + {paint}") / 1000 - started
        page.wait_for_load_state()
        page.get_by_role("button", name="Comment on line 6", exact=True).first.click()
        page.keyboard.type(f"Question{number}")
        sent = shown(page, f"Question{number}", lambda: page.evaluate(SEND) / 1000)
        times = [opening / f, sent / f, shown(page, f"Answer{number}", reply)]
        times.append(shown(page, f"edit{number}", edit))
        return f, times + ([most_elements(page), idle(server)] if is_last else [])
    finally:
        page.close()
        server.stop()


def most_elements(page):
    counts = []
    for step in range(21):
        page.evaluate(f"scrollTo(0, document.body.scrollHeight * {step / 20})")
        page.wait_for_timeout(500)
        counts.append(page.evaluate("document.querySelectorAll('*').length"))
    return max(counts)


def idle(server):
    """The server with the git processes that it starts, and Chromium's process for the page."""

    def used():
        pids = [server.process.pid, *renderers()]
        fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
        return sum(int(tick) for each in fields for tick in each[11:15]) / os.sysconf("SC_CLK_TCK")

    time.sleep(5)
    before = used()
    time.sleep(IDLE_SECONDS)
    return (used() - before) / IDLE_SECONDS * 100


def renderers():
    """Those that descend from this process."""
    table = subprocess.check_output(["ps", "-eww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split(maxsplit=2) for line in table.splitlines()]
    ours = {str(os.getpid())}
    for _ in range(5):
        ours |= {pid for pid, parent, _ in rows if parent in ours}
    return [pid for pid, _, args in rows if pid in ours and "--type=renderer" in args]


def measure(folder, runs):
    """The median of each of `limits.WEB`, and of F. Call it in a sealed environment."""
    if not (sys.platform == "linux" and shutil.which("chromium")):
        print("The browser is not measured: that needs Linux and `chromium`.", file=sys.stderr)
        return {}, 0
    repo, thread = ui.build(folder)
    with chromium() as browser:
        results = [one_run(browser, repo, thread, n, n == runs) for n in range(runs + 1)][1:]
    medians = {
        name: statistics.median(each[n] for _, each in results if n < len(each))
        for n, name in enumerate(limits.WEB)
    }
    return medians, statistics.median(f for f, _ in results)
