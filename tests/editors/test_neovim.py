"""Real Neovim, with the manual's set-up. The steps are in `neovim_steps.lua`."""

from pathlib import Path

from sandbox import CART, GUARDED, Repo


def test_a_review_in_neovim(tmp_path, program, documented):
    repo = Repo.init(tmp_path / "café shop").write("lib/my cart.py", CART.replace("\n", "\r\n"))
    repo.commit()
    (tmp_path / "link").symlink_to(repo.path)
    (tmp_path / "init.lua").write_text(documented("lua"))
    steps = Path(__file__).with_name("neovim_steps.lua")

    done = repo.run(
        *(program("nvim", "nvim"), "--headless", "-n", "-i", "NONE", "-u", tmp_path / "init.lua"),
        *("-l", steps, tmp_path / "link" / "lib" / "my cart.py"),
        env={"CLAUDECODE": "1"},
    )

    assert done.returncode == 0, done.stderr
    (thread,) = repo.api.threads(all=True).threads
    assert thread.status == "resolved"
    assert thread.snapshot == "    return total(items) / len(items)  # ∅ 🛒"
    assert [(comment.agent, comment.body[:21]) for comment in thread.comments] == [
        (None, "It divides by zero.\n\n"),
        ("claude", "Like this?\n```suggest"),
        (None, "Yes."),
    ]
    expected = "import math\n" + CART.replace(GUARDED[:36], GUARDED)
    assert repo.read("lib/my cart.py") == expected.replace("\n", "\r\n")
