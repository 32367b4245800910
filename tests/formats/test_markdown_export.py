import pytest
from markdown_it import MarkdownIt

from sandbox import AVERAGE, GUARDED


def test_a_review(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty list?\n\nSee `total`.")
    repo.replace("lib/cart.py", AVERAGE, GUARDED)
    repo.agent.address(thread.id, "Returns 0.")
    repo.api.resolve(repo.api.comment(body="Settled.").id)
    assert repo.review("export", "markdown").split("\n\n") == [
        "# Review `main`",
        "1 open thread.",
        "## `lib/cart.py:12`",
        f"Thread `{thread.id}`, open, waits on the reviewer.",
        "The code has changed since the comment. It is now:",
        f"```py\n{GUARDED}\n```",
        "**Ada**:",
        "> Empty list?\n>\n> See `total`.",
        "**claude (for Ada)**, addressed:",
        "> Returns 0.",
    ]
    assert "## The whole review" in repo.json("export", "markdown", "--all")["markdown"]


def test_private_text_only_when_asked(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Shared.")
    repo.api.reply(thread.id, "secret reply", draft=True)
    repo.api.comment(body="secret draft", draft=True)
    repo.agent.comment(body="the agent's secret", draft=True)
    repo.write(".gitignore", ".env\n").write(".env", "KEY=secret\n")
    repo.api.comment(".env", lines=1, body="Rotate it.")
    done = repo.run("git", "review", "export", "markdown")
    assert ("secret" in done.stdout, "3 private comments left out" in done.stderr) == (False, True)
    assert repo.review("export", "markdown", "--private").count("secret") == 3


@pytest.mark.parametrize(
    "body",
    ["```\nnever closed", "<!-- hidden", "<details>", "![x](http://x.test/a)", "a\r# b\x1b[2J"],
)
def test_nothing_breaks_out_of_its_place(repo, body):
    code = "````\n# Not a heading\n```"
    repo.used_by("[a](b)*_c_").write("a`b.md", code + "\n")
    repo.api.comment("a`b.md", lines=(1, 3), body=body)
    repo.api.comment("lib/cart.py", lines=12, body="Next.")
    text = repo.review("export", "markdown")
    tokens = MarkdownIt().parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    assert [t.tag for t in tokens if t.type == "heading_open"] == ["h1", "h2", "h2"]
    assert [t.content for t in tokens if t.type == "fence" and not t.level] == [
        code + "\n",
        AVERAGE + "\n",
    ]
    kinds = {token.type for token in (*tokens, *inline)}
    assert kinds.isdisjoint({"html_block", "html_inline", "image", "link_open", "em_open"})
    assert ("a`b.md:1-3" in [t.content for t in inline], "\x1b" in text) == (True, False)
