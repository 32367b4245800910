"""Protect a branch, and prove that it was protected."""

from typing import Annotated

import typer

from gitreview.cli.arguments import Message, MessageFile, given_text
from gitreview.cli.opening import service
from gitreview.cli.render import gate as render
from gitreview.cli.terminal import emit


def policy() -> None:
    """Explain which branches are protected, and check the policy's files.

    The policy is .reviewconfig and .reviewsigners at the root. A change is judged by the files at
    its target's tip, so an edit holds only once it has landed.

    Examples:
      git review policy
      git review policy init
    """
    from gitreview.service import gate

    result = gate.policy(service())
    emit(result, lambda: render.policy(result))


def policy_init() -> None:
    """Write a policy that protects the default branch, and lists your key.

    Your key is review.signingKey, or else user.signingKey if gpg.format is ssh.

    Examples:
      git review policy init
    """
    from gitreview.service import gate

    result = gate.init_policy(service())
    emit(result, lambda: render.policy(result))


def policy_add(
    email: Annotated[str, typer.Argument(metavar="EMAIL", help="The one they use in git.")],
    key_file: Annotated[
        str, typer.Argument(metavar="KEYFILE", help="Their SSH public key, or - to read it.")
    ],
) -> None:
    """List a person's key in .reviewsigners.

    Examples:
      git review policy add bob@example.com bob.pub
    """
    from gitreview.service import gate

    result = gate.add_signer(service(), email, key_file)
    emit(result, lambda: render.policy(result))


def dismiss(
    email: Annotated[str, typer.Argument(metavar="EMAIL", help="Who requested changes.")],
    message: Message = None,
    file: MessageFile = None,
) -> None:
    """Lift someone's request for changes, with a reason.

    It is for a branch with a policy, when they cannot lift it themselves. Whoever asked for the
    review cannot do this. It is signed, and shows in `status`, `log` and `verify`.

    Examples:
      git review dismiss carol@example.com --review fix-cart -m "Fixed, and Carol is away."
    """
    from gitreview.service import gate

    result = gate.dismiss(service(), email, given_text(message, file) or "")
    emit(result, lambda: render.dismissed(result))


def verify(
    span: Annotated[
        str | None, typer.Argument(metavar="[RANGE]", help="A branch, or OLD..NEW.")
    ] = None,
) -> None:
    """Prove that a protected branch has moved only by reviewed changes.

    It judges each landing by the policy before it, from the commit that brought the policy, and
    exits with 1 if one fails. With no RANGE it is the default branch.

    Examples:
      git review fetch && git review verify
      git review verify v1.0..main
    """
    result = service().verify(span)
    emit(result, lambda: render.verification(result))
    raise typer.Exit(0 if result.ok else 1)
