"""A policy: which branches are protected by what rules, and who the people are."""

from collections import defaultdict
from fnmatch import fnmatchcase
from typing import NamedTuple

from gitreview.workflow.gate.rules import syntax
from gitreview.workflow.gate.rules.syntax import CONFIG, SIGNERS, BadPolicy, Section, Setting

_KEYS = {
    "branch": ("approvals", "codeOwners", "signed", "selfApproval"),
    "team": ("member",),
    "person": ("login", "alias"),
}
_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


class Rules(NamedTuple):
    approvals: int = 1
    code_owners: bool = False
    signed: bool = True
    self_approval: bool = False


class Policy:
    """A person goes by one email here, whichever of their addresses or keys was used."""

    def __init__(self, config: bytes, signers: bytes | None) -> None:
        self._same: dict[str, str] = {}
        self._teams: dict[str, list[str]] = defaultdict(list)
        self._logins: dict[str, str] = {}
        # As in git, sections of one name are one section, and a key's last value holds.
        by_branch: dict[str, list[Setting]] = defaultdict(list)
        for section in syntax.sections(config):
            self._take(section, by_branch)
        self.branches = [(name, _rules(settings)) for name, settings in by_branch.items()]
        if signers is None and any(rules.signed for _, rules in self.branches):
            message = f"{CONFIG} wants signatures, and there is no {SIGNERS}"
            raise BadPolicy("bad_policy", message, "Make it with `git review policy add`.")
        self.signers = list(syntax.signers(signers or b""))
        holders: dict[str, str] = {}
        for signer in self.signers:
            self._join(holders.setdefault(signer.key, signer.email), signer.email)

    def rules_for(self, branch: str) -> Rules | None:
        """Where several sections fit, the strictest value of each key."""
        fitting = [rules for pattern, rules in self.branches if fnmatchcase(branch, pattern)]
        if not fitting:
            return None
        return Rules(
            max(rules.approvals for rules in fitting),
            any(rules.code_owners for rules in fitting),
            any(rules.signed for rules in fitting),
            all(rules.self_approval for rules in fitting),
        )

    def person(self, email: str) -> str:
        email = email.lower()
        while email in self._same:
            email = self._same[email]
        return email

    def emails_of(self, email: str) -> set[str]:
        person = self.person(email)
        return {person, *(each for each in self._same if self.person(each) == person)}

    @property
    def listed(self) -> set[str]:
        """The people who have a key."""
        return {self.person(signer.email) for signer in self.signers}

    def keys_of(self, email: str) -> list[syntax.Signer]:
        person = self.person(email)
        return [signer for signer in self.signers if self.person(signer.email) == person]

    def login_of(self, email: str) -> str | None:
        person = self.person(email)
        return next((name for name, of in self._logins.items() if self.person(of) == person), None)

    @property
    def teams(self) -> dict[str, list[str]]:
        return {name: sorted(self.named(f"@{name}")) for name in self._teams}

    def named(self, name: str) -> set[str]:
        """Who is meant by an email, `@login`, `@team` or `@org/team`."""
        if not name.startswith("@"):
            return {self.person(name)}
        name = name[1:].lower()
        if name in self._logins:
            return {self.person(self._logins[name])}
        members = self._teams.get(name) or self._teams.get(name.rpartition("/")[2], [])
        return set(map(self.person, members))

    def _join(self, one: str, other: str) -> None:
        if (one := self.person(one)) != (other := self.person(other)):
            self._same[other] = one

    def _take(self, section: Section, by_branch: dict[str, list[Setting]]) -> None:
        line, kind, name, settings = section
        if kind not in _KEYS or not name:
            cause = 'a section is [branch "NAME"], [team "NAME"] or [person "EMAIL"]'
            raise BadPolicy.at(CONFIG, line, cause)
        for setting in settings:
            if setting.key.lower() not in map(str.lower, _KEYS[kind]):
                cause = f"unknown key '{setting.key}'; a {kind} has {', '.join(_KEYS[kind])}"
                raise BadPolicy.at(CONFIG, setting.line, cause)
        if kind == "branch":
            by_branch[name.removeprefix("refs/heads/")] += settings
        elif kind == "team":
            if (name := name.lower().removeprefix("@")) in self._logins:
                raise BadPolicy.at(CONFIG, line, f"@{name} is a login already")
            self._teams[name] += (syntax.email(CONFIG, s.line, s.value) for s in settings)
        else:
            self._take_person(syntax.email(CONFIG, line, name), settings)

    def _take_person(self, email: str, settings: list[Setting]) -> None:
        for line, key, value in settings:
            login = value.lower().removeprefix("@")
            if key.lower() == "alias":
                self._join(email, syntax.email(CONFIG, line, value))
            elif login in self._teams or self._logins.setdefault(login, email) != email:
                raise BadPolicy.at(CONFIG, line, f"@{login} is a team or someone else already")


def _rules(settings: list[Setting]) -> Rules:
    approvals, flags = 1, {}
    for line, key, value in settings:
        if key.lower() == "approvals":
            if not (value.isascii() and value.isdecimal() and len(value) < 4 and int(value)):
                raise BadPolicy.at(CONFIG, line, f"{key} is a number from 1 to 999")
            approvals = int(value)
        elif value.lower() in (*_TRUE, *_FALSE):
            flags[key.lower()] = value.lower() in _TRUE
        else:
            raise BadPolicy.at(CONFIG, line, f"{key} is true or false")
    return Rules(
        approvals,
        flags.get("codeowners", False),
        flags.get("signed", True),
        flags.get("selfapproval", False),
    )
