"""Which kind of forge a host is, and where a Gitea, a Forgejo or a GitLab is found."""

import re
from typing import NamedTuple

from gitreview.forge.hosting.remotes import Remote, ranked_urls
from gitreview.git import preferences
from gitreview.git import remote as network
from gitreview.git.repository import Repository
from gitreview.model.errors import RepositoryError

NAMES = {"github": "GitHub", "gitea": "Gitea", "forgejo": "Forgejo", "gitlab": "GitLab"}
_KNOWN = {
    "github.com": "github",
    "gitlab.com": "gitlab",
    "codeberg.org": "forgejo",
    "gitea.com": "gitea",
}
_FLAGS = re.IGNORECASE | re.ASCII
_HOST = r"(?P<host>[a-z0-9_][\w.-]*)"
_PATH = r"(?:(?!\.\.?/)[\w.+-]+/)+(?!\.\.?(?:/|\Z))[\w.+-]+?"
REPOSITORY = re.compile(_PATH, _FLAGS)
_REMOTE_URL = re.compile(
    rf"(?:(?P<scheme>[a-z+]+)://)?(?:[^@/]+@)?{_HOST}(?(scheme)(?P<port>:\d{{1,5}})?/|:/?)"
    rf"(?P<path>{_PATH})(?:\.git)?/?",
    _FLAGS,
)
_PULL_URL = re.compile(
    rf"(?:(?P<scheme>https?)://)?{_HOST}(?P<port>:\d{{1,5}})?/(?P<path>{_PATH})"
    r"/(?P<word>pulls|-/merge_requests)/(?P<number>[1-9]\d{0,8})(?:[/?#].*)?",
    _FLAGS,
)
_SITE_URL = re.compile(rf"https?://{_HOST}(?::\d{{1,5}})?(?:/[\w.-]+)*", _FLAGS)


class Site(NamedTuple):
    kind: str
    url: str
    """Of its front page, with no slash at the end."""

    @property
    def address(self) -> str:
        return self.url.split("/")[2]

    @property
    def host(self) -> str:
        return self.address.partition(":")[0]


def kind_of(address: str) -> str | None:
    """What is known of this very host. `review.forge` speaks for those of which nothing is."""
    host = address.partition(":")[0]
    if host.endswith((".github.com", ".ghe.com")):
        return "github"
    keys = (f"review.{name}.forge" for name in dict.fromkeys((address, host)))
    return _KNOWN.get(host) or next(filter(None, map(_kind_in, keys)), None)


def default_kind() -> str | None:
    return _kind_in("review.forge")


def _kind_in(key: str) -> str | None:
    values = preferences.settings(key)
    kind = values[-1].strip().lower() if values else ""
    if kind and kind not in NAMES:
        hint = f"Set it to one of {', '.join(NAMES)}."
        raise RepositoryError("bad_config", f"{key} is '{values[-1]}'", hint)
    return kind or None


def named_pull(text: str) -> tuple[Site, str, int] | None:
    """The site, repository and number in a URL that is shaped like Gitea's or GitLab's."""
    if (url := _PULL_URL.fullmatch(text.strip())) is None:
        return None
    kinds = ("gitea", "forgejo") if url["word"].lower() == "pulls" else ("gitlab",)
    host, scheme = url["host"].lower(), (url["scheme"] or "https").lower()
    known = kind_of(_address(scheme, host, url["port"]))
    if known not in (None, *kinds):
        return None
    kind = known or next((each for each in kinds if each == default_kind()), kinds[0])
    found = _split(kind, scheme, host, url["port"], url["path"])
    return (*found, int(url["number"])) if found else None


def of_remotes(repo: Repository, typed: Site | None = None) -> dict[Site, list[Remote]]:
    """The remotes that are on a forge other than GitHub, the likeliest home first."""
    found: dict[Site, list[Remote]] = {}
    for text, name in ranked_urls(repo).items():
        url = _REMOTE_URL.fullmatch(text)
        if url and (place := _place(repo, url, typed)):
            site, repository = place
            found.setdefault(site, []).append(Remote(name, site.address, repository))
    return found


def remotes_of(repo: Repository, site: Site, *repositories: str) -> list[str | None]:
    """The names of the remotes for any of these repositories."""
    wanted = {name.lower() for name in repositories}
    rows = (rows for each, rows in of_remotes(repo, site).items() if each.host == site.host)
    names = (remote.name for row in rows for remote in row if remote.repository.lower() in wanted)
    return list(dict.fromkeys(names))


def _place(repo: Repository, url: re.Match[str], typed: Site | None) -> tuple[Site, str] | None:
    scheme, host, port = (url["scheme"] or "ssh").lower(), url["host"].lower(), url["port"]
    is_ssh = "ssh" in scheme
    if scheme not in ("http", "https"):
        scheme, port = "https", None
    kind = kind_of(_address(scheme, host, port))
    if is_ssh and kind is None:
        real = network.ssh_host_name(repo, url["host"]).lower()
        # Its own name for SSH on port 443.
        real = "gitlab.com" if real == "altssh.gitlab.com" else real
        kind = kind_of(real)
        # A name with a dot may well be the forge's, and lead SSH to a bare IP address.
        host = real if kind or "." not in host else host
    kind = kind or (typed.kind if typed and typed.host == host else default_kind())
    if kind is None or kind == "github" or host.startswith("github.com-"):
        return None
    return _split(kind, scheme, host, port, url["path"])


def _split(
    kind: str, scheme: str, host: str, port: str | None, path: str
) -> tuple[Site, str] | None:
    """Part an address into the site, which may be in a folder of its host, and the repository."""
    if host in _KNOWN:
        root = f"https://{host}"
    elif configured := _configured_url(_address(scheme, host, port), host):
        root = configured
        path = path.removeprefix("/".join([*root.split("/")[3:], ""]))
    else:
        # On GitLab, a longer path means groups within groups.
        folders = [] if kind == "gitlab" else path.split("/")[:-2]
        root = "/".join([f"{scheme}://{_address(scheme, host, port)}", *folders])
        path = path.removeprefix("/".join([*folders, ""]))
    return (Site(kind, root), path) if "/" in path else None


def _address(scheme: str, host: str, port: str | None) -> str:
    is_usual = (scheme, port) in (("https", ":443"), ("http", ":80"))
    return host if is_usual else host + (port or "")


def _configured_url(*names: str) -> str | None:
    for key in (f"review.{name}.url" for name in dict.fromkeys(names)):
        if values := preferences.settings(key):
            if match := _SITE_URL.fullmatch(url := values[-1].strip().rstrip("/")):
                return url[: match.end("host")].lower() + url[match.end("host") :]
            hint = "Give the address of the forge's front page, such as https://example.com/git."
            raise RepositoryError("bad_config", f"{key} is no usable address", hint)
    return None
