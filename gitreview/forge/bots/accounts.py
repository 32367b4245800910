"""Which bot, if any, an account is."""

from collections.abc import Mapping

_SOURCES = {
    "coderabbitai": "coderabbit",
    "qodo-code-review": "qodo",
    "qodo-merge-pro": "qodo",
    "qodo-merge": "qodo",
    "qodo-free-for-open-source-projects": "qodo",
    "codiumai-pr-agent-pro": "qodo",
    "copilot-pull-request-reviewer": "copilot",
    "copilot": "copilot",
    "gemini-code-assist": "gemini",
    "cursor": "bugbot",
    "chatgpt-codex-connector": "codex",
    "greptile-apps": "greptile",
    "sourcery-ai": "sourcery",
}


def source_of(login: str | None, is_bot: bool | None, extra: Mapping[str, str]) -> str:
    """A known bot's name, "bot" or "human". `is_bot` is None if the account's type is unknown.

    `extra` maps lower-case logins to sources. It always wins, because a self-hosted bot may post
    from a person's account.
    """
    spelled = (login or "").lower()
    name = spelled.removesuffix("[bot]")
    for key in (spelled, name, f"{name}[bot]"):
        if name and key in extra:
            return extra[key]
    if is_bot is False:
        # Apps and people have separate namespaces, so a person can be called "cursor".
        return "human"
    return _SOURCES.get(name, "bot" if is_bot or name != spelled else "human")
