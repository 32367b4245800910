"""Projects, merge requests and notes, each with the JSON that the API gives for it."""

import hashlib
import re

from fake_github.storage import Storage

# GitLab passes over what lies between two ``` lines, and takes any other line that starts so.
COMMAND = re.compile(r"(?ms)^```.+?\n```$|^/(?P<name>\w+)(?: [^\n]*)?(?:\s*\n|$)")


class Refusal(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


class Project:
    def __init__(self, lab, path, folder, parent=None):
        self.lab, self.id, self.path, self.parent = lab, next(lab.ids), path, parent
        self.storage, self.requests, self.old_paths = Storage(folder), {}, []

    def move(self, path):
        self.old_paths.append(self.path)
        self.path = path

    def view(self):
        parent = {"forked_from_project": self.parent.view()} if self.parent else {}
        return {"id": self.id, "path_with_namespace": self.path, **parent}


class MergeRequest:
    def __init__(self, project, source, author, given):
        self.lab, self.project, self.source, self.author = project.lab, project, source, author
        self.id, self.iid = next(self.lab.ids), len(project.requests) + 1
        self.branch, self.target = given["source_branch"], given["target_branch"]
        self.title = given["title"]
        self.description = self.without_commands(given.get("description"))
        self.state, self.created_at, self.merge_commit = "opened", self.lab.tick(), None
        self.versions, self.discussions, self.drafts = [], [], []
        self.reviewers, self.approvers, self.approved_at = [], [], {}
        self.refresh()
        project.requests[self.iid] = self

    def refresh(self):
        storage, head = self.project.storage, self.source.storage.branches().get(self.branch)
        if self.state != "opened" or head in (None, self.versions and self.refs["head_sha"]):
            return
        if self.source is not self.project:
            storage.git("fetch", "--quiet", str(self.source.storage.path), head)
        storage.git("update-ref", f"refs/merge-requests/{self.iid}/head", head)
        storage.git("update-ref", f"refs/keep-around/{head}", head)
        start = storage.branches()[self.target]
        self.refs = {"base_sha": storage.merge_base(start, head), "start_sha": start}
        self.refs["head_sha"] = head
        self.versions.insert(0, {"head_commit_sha": head, "created_at": self.lab.tick()})
        if self.lab.resets_approvals:
            self.approvers.clear()

    def files(self):
        return self.project.storage.files(self.refs["base_sha"], self.refs["head_sha"])

    def view(self):
        return {
            "id": self.id,
            "iid": self.iid,
            "web_url": f"{self.lab.url}/{self.project.path}/-/merge_requests/{self.iid}",
            "title": self.title,
            "description": self.description,
            "state": self.state,
            "created_at": self.created_at,
            "author": self.author,
            "reviewers": self.reviewers,
            "source_branch": self.branch,
            "target_branch": self.target,
            "source_project_id": self.source.id,
            "target_project_id": self.project.id,
            "project_id": self.project.id,
            "sha": self.refs["head_sha"],
            "merge_commit_sha": self.merge_commit,
            "squash_commit_sha": None,
        }

    def without_commands(self, text):
        def run(match):
            self.lab.quick_actions += filter(None, [match["name"]])
            return "" if match["name"] else match[0]

        return text and COMMAND.sub(run, text.replace("\r", "")).rstrip()

    def add_note(self, author, body, discussion=None, *, alone=False, position=None, **flags):
        if discussion is None:
            id = hashlib.sha1(str(next(self.lab.ids)).encode()).hexdigest()
            discussion = {"id": id, "individual_note": alone, "notes": []}
            self.discussions.append(discussion)
        elif not flags.get("system"):
            discussion["individual_note"] = False
            position = discussion["notes"][0].get("position")
            flags["internal"] = discussion["notes"][0]["internal"]
        now = self.lab.tick()
        note = {"id": next(self.lab.ids), "body": self.without_commands(body), "author": author}
        note |= {"created_at": now, "updated_at": now, "system": False, "internal": False, **flags}
        discussion["notes"].append(note | ({"position": position} if position else {}))
        for each in discussion["notes"]:
            each["resolvable"] = not (discussion["individual_note"] or each["system"])
            if each["resolvable"]:
                each.setdefault("resolved", False)
        return discussion

    def check(self, position):
        """An added line takes `new_line`, a removed one `old_line`, and an unchanged one both."""
        file = self.files().get(position.get("new_path"))
        is_current = all(position.get(name) == id for name, id in self.refs.items())
        if not (file and is_current and position.get("old_path") == file.previous):
            raise Refusal(400, "400 Bad request - Note {:position=>['is incomplete']}")
        if position["position_type"] == "file":
            return
        codes = {}
        for header, *rows in file.hunks:
            old, new = map(int, re.match(r"@@ -(\d+)\S* \+(\d+)", header.text).groups())
            for row in rows:
                digest = hashlib.sha1(file.path.encode()).hexdigest()
                codes[row.left, row.right] = f"{digest}_{old}_{new}"
                old, new = old + (row.left is not None), new + (row.right is not None)
        for end in (position, *position.get("line_range", {}).values()):
            code = codes.get((end.get("old_line"), end.get("new_line")))
            if code is None or end.get("line_code", code) != code:
                raise Refusal(400, "400 Bad request - Note {:line_code=>['must be valid']}")
