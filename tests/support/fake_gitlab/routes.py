"""The operations. A method's keyword parameters are those that the documentation gives it."""

from urllib.parse import unquote

from .model import MergeRequest, Refusal

ROUTES = []
PROJECT = r"/projects/(?P<project>[^/]+)"
REQUEST = rf"{PROJECT}/merge_requests/(?P<iid>\d+)"
DISCUSSION = rf"{REQUEST}/discussions/(?P<discussion>\w+)"


def route(method, pattern):
    def register(function):
        ROUTES.append((method, pattern, function))
        return function

    return register


def found(item):
    if item is None:
        raise Refusal(404, "404 Not found")
    return item


class Call:
    def __init__(self, lab, me, project=None, iid=None, discussion=None, note=None):
        self.lab, self.me = lab, me
        if project:
            self.project = found(lab.find_project(unquote(project)))
        if iid:
            self.request = found(self.project.requests.get(int(iid)))
            self.request.refresh()
        if discussion:
            listed = (each for each in self.request.discussions if each["id"] == discussion)
            self.discussion = found(next(listed, None))
        if note:
            self.note = found(
                next((n for n in self.discussion["notes"] if n["id"] == int(note)), None)
            )

    @route("GET", "/user")
    def user(self):
        return self.me

    @route("GET", "/users")
    def users(self, username):
        return [user for login, user in self.lab.users.items() if login.lower() == username.lower()]

    @route("GET", PROJECT)
    def show_project(self):
        return self.project.view()

    @route("GET", f"{PROJECT}/merge_requests")
    def list_requests(self, source_branch, state):
        listed = self.project.requests.values()
        return [
            each.view() for each in listed if (each.branch, each.state) == (source_branch, state)
        ]

    @route("POST", f"{PROJECT}/merge_requests")
    def create(self, source_branch, target_branch, title, description=None, target_project_id=None):
        given = locals()
        target = self.lab.find_project(str(target_project_id or self.project.id))
        for other in target.requests.values():
            if (other.source, other.branch, other.state) == (self.project, source_branch, "opened"):
                raise Refusal(409, ["Another open merge request already exists"])
        return MergeRequest(target, self.project, self.me, given).view() | {"diff_refs": None}

    @route("GET", REQUEST)
    def show(self):
        return self.request.view() | {"diff_refs": self.request.refs}

    @route("PUT", REQUEST)
    def set_reviewers(self, reviewer_ids):
        self.request.reviewers = [u for u in self.lab.users.values() if u["id"] in reviewer_ids]
        return self.show()

    @route("PUT", f"{REQUEST}/merge")
    def merge(self):
        request, git = self.request, self.project.storage.git
        parents = git("rev-parse", request.target), request.refs["head_sha"]
        tree = git("merge-tree", "--write-tree", *parents)
        request.merge_commit = git("commit-tree", tree, "-p", parents[0], "-p", parents[1], "-mM")
        git("update-ref", f"refs/heads/{request.target}", request.merge_commit)
        request.state = "merged"
        return self.show()

    @route("GET", f"{REQUEST}/versions")
    def versions(self):
        return self.request.versions

    @route("GET", f"{REQUEST}/diffs")
    def diffs(self):
        files = self.request.files().values()
        return [{"old_path": f.previous, "new_path": f.path, "diff": f"{f.patch}\n"} for f in files]

    @route("GET", f"{REQUEST}/discussions")
    def discussions(self):
        return self.request.discussions

    @route("POST", f"{REQUEST}/discussions")
    def discuss(self, body, position=None):
        if position:
            self.request.check(position)
        return self.request.add_note(self.me, body, position=position)

    @route("POST", f"{REQUEST}/notes")
    def remark(self, body, internal=False):
        return self.request.add_note(self.me, body, alone=True, internal=internal)["notes"][-1]

    @route("POST", f"{DISCUSSION}/notes")
    def reply(self, body):
        return self.request.add_note(self.me, body, self.discussion)["notes"][-1]

    @route("PUT", rf"{DISCUSSION}/notes/(?P<note>\d+)")
    def edit(self, body):
        self.require(self.note["author"] == self.me)
        self.note.update(body=self.request.without_commands(body), updated_at=self.lab.tick())
        return self.note

    @route("DELETE", rf"{DISCUSSION}/notes/(?P<note>\d+)")
    def delete(self):
        self.require(self.note["author"] == self.me)
        self.discussion["notes"].remove(self.note)
        if not self.discussion["notes"]:
            self.request.discussions.remove(self.discussion)

    @route("PUT", DISCUSSION)
    def resolve(self, resolved):
        self.require(self.me == self.request.author or self.is_developer())
        for note in (note for note in self.discussion["notes"] if note["resolvable"]):
            by = self.me if resolved else None
            note.update(resolved=resolved, resolved_by=by, updated_at=self.lab.tick())
        return self.discussion

    @route("GET", f"{REQUEST}/draft_notes")
    def drafts(self):
        return [each for each in self.request.drafts if each["author_id"] == self.me["id"]]

    @route("POST", f"{REQUEST}/draft_notes")
    def draft(self, note, position=None, in_reply_to_discussion_id=None):
        made = {"id": next(self.lab.ids), "author_id": self.me["id"], "note": note}
        made["discussion_id"] = in_reply_to_discussion_id
        made["position"] = position or {"position_type": "text", "new_path": None, "head_sha": None}
        self.request.drafts.append(made)
        return made

    @route("GET", f"{REQUEST}/approvals")
    def approvals(self):
        times = self.request.approved_at if self.lab.tells_approval_times else {}
        rows = ({"user": u, "approved_at": times.get(u["id"])} for u in self.request.approvers)
        return {"approved_by": list(rows)}

    @route("POST", f"{REQUEST}/approve")
    def approve(self, sha=None):
        if sha not in (None, self.request.refs["head_sha"]):
            raise Refusal(409, "SHA does not match HEAD of source branch")
        if self.me in self.request.approvers or not self.is_developer():
            raise Refusal(401, "401 Unauthorized")
        self.request.approvers.append(self.me)
        self.request.approved_at[self.me["id"]] = self.lab.tick()
        self.record("approved this merge request")
        return self.approvals()

    @route("POST", f"{REQUEST}/unapprove")
    def unapprove(self):
        self.request.approvers.remove(found(self.me if self.me in self.request.approvers else None))
        self.record("unapproved this merge request")
        return self.approvals()

    @route("POST", "/api/graphql")
    def graphql(self, query, variables):
        name = "mergeRequestRequestChanges"
        assert f"{name}(input: {{projectPath: $path, iid: $iid}})" in query
        if not self.lab.can_request_changes:
            return {"errors": [{"message": f"Field '{name}' doesn't exist on type 'Mutation'"}]}
        self.request = self.lab.find_project(variables["path"]).requests[int(variables["iid"])]
        if self.me not in self.request.reviewers:
            return {"data": {name: {"errors": ["Reviewer not found"]}}}
        self.record("requested changes")
        return {"data": {name: {"errors": []}}}

    def record(self, event):
        if self.lab.writes_system_notes:
            self.request.add_note(self.me, event, alone=True, system=True)

    def is_developer(self):
        return self.me["username"] not in self.lab.reporters

    def require(self, is_allowed):
        if not is_allowed:
            raise Refusal(403, "403 Forbidden")
