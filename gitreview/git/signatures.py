"""Sign and check text with `ssh-keygen -Y`, and find the user's key as git does."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from gitreview.git.process import Result
from gitreview.git.repository import Repository
from gitreview.model.errors import RepositoryError

_LITERAL = ("key::", "ssh-", "ecdsa-sha2-", "sk-ssh-", "sk-ecdsa-")
_REJECTED = 255


def signing_key(repo: Repository) -> str | None:
    """A key file or, for a key in `ssh-agent`, perhaps the public key itself."""
    is_ssh = repo.setting("gpg.format") == "ssh"
    return repo.setting("review.signingkey") or (is_ssh and repo.setting("user.signingkey")) or None


def literal(key: str) -> str | None:
    return key.removeprefix("key::") if key.startswith(_LITERAL) and " " in key else None


def key_file(repo: Repository, key: str) -> Path:
    return repo.git.folder / os.path.expanduser(key)


def sign(repo: Repository, key: str, namespace: str, text: str, may_prompt: bool) -> str:
    """Without `may_prompt`, a passphrase cannot be asked for on the terminal."""
    with TemporaryDirectory(prefix="git-review-sign-") as name:
        file, options = Path(name, "statement"), ["-f", str(key_file(repo, key))]
        file.write_bytes(text.encode())
        if public := literal(key):
            Path(name, "key.pub").write_bytes(os.fsencode(public) + b"\n")
            options = ["-f", os.path.join(name, "key.pub"), "-U"]
        program = os.path.expanduser(repo.setting("gpg.ssh.program") or "ssh-keygen")
        # Only if its input is a terminal does it ask there. Otherwise it may use SSH_ASKPASS.
        typed = None if may_prompt and os.isatty(0) else b""
        command = [program, "-Y", "sign", "-n", namespace, *options, str(file)]
        result = _run(command, typed, is_detached=not may_prompt)
        if not result.returncode and (made := Path(name, "statement.sig")).is_file():
            return made.read_bytes().decode("ascii", "replace").replace("\r\n", "\n")
    said = result.stderr.decode(errors="replace").strip().splitlines() or ["it gave no signature"]
    raise RepositoryError(
        "signing_failed",
        f"could not sign with {key}: {said[-1]}",
        "Check `review.signingKey`. A key with a passphrase works everywhere after `ssh-add`.",
    )


def is_signed_by(keys: Iterable[str], namespace: str, text: str, signature: str) -> bool:
    """Each key is a line of an allowed-signers file, less its principal."""
    with TemporaryDirectory(prefix="git-review-verify-") as name:
        signers, signed = Path(name, "signers"), Path(name, "signature")
        signers.write_bytes("".join(f"signer {key}\n" for key in keys).encode(errors="replace"))
        signed.write_bytes(signature.encode())
        options = ["-f", str(signers), "-I", "signer", "-n", namespace, "-s", str(signed)]
        result = _run(["ssh-keygen", "-Y", "verify", *options], text.encode())
    if result.returncode not in (0, _REJECTED):
        # To take this for a bad signature would lift a veto.
        cause = result.stderr.decode(errors="replace").strip().partition("\n")[0]
        message = f"ssh-keygen could not check a signature: {cause or result.returncode}"
        raise RepositoryError("ssh_keygen_failed", message, "Install OpenSSH 8.2 or later.")
    return not result.returncode


def _run(command: list[str], stdin: bytes | None, is_detached: bool = False) -> Result:
    try:
        return subprocess.run(
            command, input=stdin, capture_output=True, start_new_session=is_detached, check=False
        )
    except FileNotFoundError as error:
        message = f"the program {command[0]} was not found"
        raise RepositoryError("ssh_keygen_missing", message, "Install OpenSSH.") from error


def public_half(repo: Repository, key: str) -> bytes:
    if public := literal(key):
        return os.fsencode(public)
    file = key_file(repo, key)
    for each in (file.with_name(f"{file.name}.pub"), file):
        if each.is_file() and b"PRIVATE KEY" not in (data := each.read_bytes()):
            return data
    result = _run(["ssh-keygen", "-y", "-f", str(file)], None if os.isatty(0) else b"")
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RepositoryError(
            "bad_key", f"could not read {key}: {cause}", "Check `review.signingKey`."
        )
    return result.stdout
