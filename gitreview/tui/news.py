"""What to tell the reader when a page gives way to a newer one."""

from gitreview.display import words
from gitreview.display.words import count, who
from gitreview.service.page import Page


def news(before: Page, after: Page) -> str | None:
    """What others have said in between."""
    if before.review != after.review:
        return f"The active review is now '{after.name}'."
    known = {comment.id for thread in before.threads for comment in thread.comments}
    me = after.caller.email.lower(), after.caller.agent
    new = [
        (thread, comment)
        for thread in after.threads
        for comment in thread.comments
        if comment.id not in known and (comment.email.lower(), comment.agent) != me
    ]
    if not new:
        return None
    thread, comment = new[-1]
    more = f", and {count(len(new) - 1, 'more comment')} came" if len(new) > 1 else ""
    way = "w goes to what waits on you." if after.to_review else "T lists the threads."
    return f"{who(comment)} wrote on {words.place_of(thread)}{more}. {way}"
