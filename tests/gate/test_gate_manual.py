import re
import shutil

from manual_reader import PAGES, reading
from teamwork import begin


def test_the_page_on_protecting_a_branch(team, keys):
    for name in ("bob.pub", "carol.pub"):
        shutil.copy(keys / name, team.ada.path.parent)
    with reading("gate.md") as page:
        page.next_block(team.ada)
        begin(team.ada, "fix-average")
        page.next_block(team.ada)
        page.next_block(team.bob)
    (script,) = re.findall(r"```sh\n(git show.*?)```", PAGES["gate.md"], re.DOTALL)
    (event,) = team.statements("approve")
    done = team.bob.run("sh", "-ec", script, env={"ID": event, "OLD": "main~"})
    assert 'Good "git-review-statement-v1" signature for bob@example.com' in done.stdout
