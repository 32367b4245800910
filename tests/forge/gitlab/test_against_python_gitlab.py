"""Our requests are those that python-gitlab makes for the same calls."""

import re

import gitlab
from gitlab.v4 import objects

from forge_fixtures import only


def shape(request):
    path = re.sub(r"/(\d+|[0-9a-f]{40})(?=/|$)", "/ID", request.path)
    query = sorted(request.query.keys() - {"per_page"})
    return request.method, path, tuple(query), tuple(sorted(request.json or ()))


@only("gitlab")
def test_each_request_has_its_twin(hosted, repo):
    lab, api = hosted.lab, repo.api
    lab.user("bob")
    repo.git("switch", "main")
    repo.write(".reviewconfig", '[person "bob@example.com"]\nlogin = bob\n').commit()
    hosted.push("main")
    repo.git("switch", "fix")
    api.request("bob@example.com", message="Guard the average")
    repo.review("pr", "create", "--yes")
    hosted.sign_in("bob")
    first = hosted.comment("bob", "notes.txt", 1, "typo")
    hosted.reply("bob", first, "regret")
    api = repo.used_by("Bob").api
    repo.review("pr", "pull")
    (thread,) = api.threads().threads
    api.edit(thread.comments[0].id, "corrected")
    api.delete(thread.comments[1].id)
    api.resolve(thread.id, body="Done.")
    api.comment("lib/cart.py", lines=(11, 12), body="Range", draft=True)
    api.submit("approve")
    api.submit("request_changes")
    repo.review("pr", "push", "--yes")
    ours = [request for request in lab.requests if not request.is_graphql]
    position = next(r.json["position"] for r in ours if "position" in (r.json or ()))

    lab.requests.clear()
    hosted.request.state = "closed"
    with gitlab.Gitlab(lab.url, oauth_token=lab.token("bob")) as client:
        client.auth()
        project = client.projects.get(hosted.repository)
        fields = {"source_branch": "fix", "target_branch": "main", "title": "T", "description": ""}
        made = project.mergerequests.create(fields)
        project.mergerequests.list(source_branch="fix", state="opened", get_all=True)
        request = project.mergerequests.get(made.iid)
        for manager in (request.discussions, request.draft_notes, request.diffs):
            manager.list(get_all=True)
        request.approvals.get()
        reviewers = [user.id for user in client.users.list(username="bob")]
        project.mergerequests.update(made.iid, {"reviewer_ids": reviewers})
        # It has no method for this one, and calls the versions `diffs`.
        client.http_list(f"{request.manager.path}/{request.iid}/diffs", get_all=True)
        request.notes.create({"body": "x"})
        discussion = request.discussions.create({"body": "x", "position": position})
        note = discussion.notes.create({"body": "x"})
        note.body, discussion.resolved = "y", True
        note.save()
        discussion.save()
        note.delete()
        request.approve(sha=request.sha)
        project.mergerequests.get(made.iid, lazy=True).unapprove()
    assert set(map(shape, ours)) == set(map(shape, lab.requests))
    assert ours[-1].headers["Authorization"] == lab.requests[-1].headers["Authorization"]
    known = objects.ProjectMergeRequestManager._create_attrs
    assert {*fields, "target_project_id"} <= {*known.required, *known.optional}
