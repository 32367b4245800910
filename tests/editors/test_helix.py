"""Real Helix in tmux, with the manual's set-up."""

from sandbox import GUARDED


def test_a_review_in_helix(tmp_path, repo, program, documented, until):
    settings = tmp_path / "home" / ".config" / "helix"
    settings.mkdir(parents=True)
    (settings / "languages.toml").write_text(documented("toml"))
    terminal = program("tmux"), "-u", "-S", tmp_path / "tmux"

    def screen():
        return repo.run(*terminal, "capture-pane", "-p").stdout

    def keys(*names, then=""):
        repo.run(*terminal, "send-keys", *names)
        until(lambda: then in screen(), screen)

    def act(title, place):
        keys("Space", "a", then=title)
        keys(*["Down"] * place, "Enter")

    def type_in(text):
        until(lambda: "Save and close to send it" in screen(), screen)
        keys("i", text, then=text)
        keys("Escape", then="NOR")
        keys(":wbc", "Enter", then="def average")

    thread = repo.agent.comment("lib/cart.py", lines=12, body="Guard it.", suggest=GUARDED)
    command = program("hx", "helix"), "lib/cart.py:12"
    repo.run(*terminal, "new-session", "-d", "-x", "140", "-y", "40", *command)
    try:
        until(lambda: "claude (for Ada): Guard it." in screen(), screen)
        keys("Space", "k", then="waits on the author")
        keys("Escape")
        until(lambda: "waits on the author" not in screen(), screen)

        act('Reply to "Guard it.', 0)
        type_in("Good catch.")
        until(lambda: "Ada: Good catch." in screen(), screen)
        act("Apply the suggestion", 1)
        until(lambda: "[addressed]" in screen(), screen)
        keys(":w", "Enter")
        until(lambda: GUARDED in repo.read("lib/cart.py"), screen)
        act("Resolve", 1)
        until(lambda: repo.api.show(thread.id).status == "resolved", screen)

        keys(":7", "Enter", "x", "x")
        act("Comment on lines 7-8", 0)
        type_in("One line would do.")
        (made,) = until(lambda: repo.api.threads().threads, screen)
        assert (made.body, made.range.start_line, made.range.end_line) == (
            "One line would do.",
            7,
            8,
        )
    finally:
        repo.run(*terminal, "kill-server")
