"""A GitLab on loopback, written from the documentation of its API. It has never met the real one.

    with FakeGitLab() as lab:
        project = lab.project("octo/web/shop", origin.path)         # a bare repository
        lab.call("ada", "POST", f"/projects/{project.id}/merge_requests", title="Fix", ...)

Tests act through `call`, which is the API without HTTP, faults or a log. `lab.requests`,
`lab.writes` and the faults are those of the fake GitHub. An unknown route or parameter lands in
`lab.violations`, which must be empty when the block ends. Quick actions that ran are listed in
`lab.quick_actions`.
"""

from .lab import FakeGitLab

__all__ = ["FakeGitLab"]
