"""The templates, and the words and small helpers that all of them may use."""

import hashlib
import re
import shlex
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from gitreview.display import team, words
from gitreview.model import suggestion
from gitreview.model.safety import safe
from gitreview.model.version import __version__
from gitreview.model.views import Thread
from gitreview.web import addresses
from gitreview.web.drawing import code, prose

_WEB = Path(__file__).parents[1]
_HUES = 5


def filled(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)


def compile_first_screen() -> None:
    for name in ("changes", "review", "base", "controls", "threads", "toolbar", "file"):
        _ENVIRONMENT.get_template(f"{name}.html")


def sentence(message: str) -> str:
    return message[:1].upper() + message[1:] + "." * (not message.endswith((".", "?", "!")))


def digest(thread: Thread) -> str:
    """Of all that a thread says, so that a page can tell which wording it showed."""
    said = repr([(comment.id, comment.body) for comment in thread.comments])
    return hashlib.sha256(said.encode(errors="replace")).hexdigest()[:12]


def _gist(body: str) -> str:
    return re.sub(r"\*\*|`|~~+|^#+ ", "", suggestion.headline(body)[:200])


def _with_commands(text: str) -> Markup:
    """Our own messages put what is to be typed between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(safe(text)))))


def _spelt_out(value: object) -> object:
    """A name or a path could otherwise reorder the text around it."""
    return safe(value) if isinstance(value, str) and not isinstance(value, Markup) else value


class _Compiled(FileSystemBytecodeCache):
    """Compiling takes an eighth of the time to the first screen. A full disk only loses that."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(_WEB / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_spelt_out,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
# Jinja refuses a temporary folder that is not the user's alone.
with suppress(OSError, RuntimeError):
    _ENVIRONMENT.bytecode_cache = _Compiled(pattern=f"gitreview-{__version__}-%s.cache")
_ENVIRONMENT.globals.update(
    words=words,
    team=team,
    count=words.count,
    addresses=addresses,
    icon=code.icon,
    excerpt=code.excerpt,
    prose=prose.comment,
    modules=sorted(file.name for file in (_WEB / "static").glob("*.js")),
)
_ENVIRONMENT.filters.update(
    sentence=sentence,
    digest=digest,
    gist=_gist,
    typed=lambda text: Markup("\n").join(map(safe, text.split("\n"))),
    with_commands=_with_commands,
    shell=shlex.quote,
    # HTML does not keep every character of an attribute.
    encoded=lambda path: quote(path or ""),
    hue=lambda email: sum(map(ord, email.lower())) % _HUES,
)
