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
    given = {round.id for round in before.rounds}
    verdicts = [
        f"{who(round)} {words.VERDICTS[round.verdict]}."
        for round in after.rounds
        if round.id not in given and (round.email.lower(), round.agent) != me
    ][-2:]
    if not new:
        return " ".join(verdicts) or None
    thread, comment = new[-1]
    more = f", and {count(len(new) - 1, 'more comment')} came" if len(new) > 1 else ""
    way = "w goes to what waits on you." if after.yours else "T lists the threads."
    return " ".join([*verdicts, f"{who(comment)} wrote on {words.place_of(thread)}{more}. {way}"])
