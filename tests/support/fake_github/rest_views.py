"""The model as REST objects. They hold the fields a review client reads, not every one."""

from .discussion import IssueComment, Review, ReviewComment


def user(account):
    if account.deleted:
        return None
    kind = "Bot" if account.bot else "User"
    return {"login": account.rest_login, "id": account.id, "node_id": account.node_id, "type": kind}


def repository(item):
    if item is None or item.deleted:
        return None
    return {
        "id": item.id,
        "node_id": item.node_id,
        "name": item.name,
        "full_name": item.full_name,
        "owner": {"login": item.owner},
        "html_url": item.url,
        "default_branch": item.default_branch,
        "fork": item.parent is not None,
    } | ({"parent": repository(item.parent)} if item.parent else {})


def authored(item):
    return {
        "id": item.id,
        "node_id": item.node_id,
        "html_url": item.url,
        "user": user(item.user),
        "body": item.body,
    }


def dated(item):
    return authored(item) | {"created_at": item.created_at, "updated_at": item.updated_at}


def pull(item):
    def end(home, ref, sha):
        return {"label": f"{home.owner}:{ref}", "ref": ref, "sha": sha, "repo": repository(home)}

    return dated(item) | {
        "number": item.number,
        "title": item.title,
        "body": item.body or None,
        "state": "open" if item.state == "OPEN" else "closed",
        "draft": item.draft,
        "merged": item.state == "MERGED",
        "merged_at": item.merged_at,
        "closed_at": item.closed_at,
        "merge_commit_sha": item.merge_commit,
        "maintainer_can_modify": item.maintainer_can_modify,
        "changed_files": len(item.files()),
        "head": end(item.head_repository, item.head, item.head_oid),
        "base": end(item.repository, item.base, item.base_oid),
    }


def changed_file(file, with_patch):
    additions, deletions = file.count("+"), file.count("-")
    view = {
        "sha": file.blob,
        "filename": file.path,
        "status": file.status,
        "additions": additions,
        "deletions": deletions,
        "changes": additions + deletions,
    }
    if file.status == "renamed":
        view["previous_filename"] = file.previous
    if file.patch and with_patch:
        view["patch"] = file.patch
    return view


def review(item):
    view = authored(item) | {"state": item.state, "commit_id": item.shown_commit}
    return view if item.pending else view | {"submitted_at": item.submitted_at}


def review_comment(item):
    thread = item.thread
    view = dated(item) | {
        "pull_request_review_id": item.review.id,
        "path": thread.path,
        "diff_hunk": thread.diff_hunk,
        "commit_id": thread.commit,
        "original_commit_id": thread.original_commit,
    }
    if item.reply_to:
        view["in_reply_to_id"] = item.reply_to.id
    if item.pending:
        return view
    return view | {
        "subject_type": "file" if thread.original_line is None else "line",
        "line": thread.line,
        "side": thread.side,
        "start_line": thread.start_line,
        "start_side": thread.start_side,
        "original_line": thread.original_line,
        "original_start_line": thread.original_start_line,
    }


def post(item):
    return {IssueComment: dated, Review: review, ReviewComment: review_comment}[type(item)](item)
