"""The web application in this process, asked as our own pages ask it."""

import asyncio
from html.parser import HTMLParser
from urllib.parse import unquote

import httpx

from gitreview.model.comparison import WHOLE
from gitreview.web.app import application
from gitreview.web.keys import Keys
from gitreview.web.live import Live
from gitreview.web.site import Site

PORT = 8040
ORIGIN = f"http://127.0.0.1:{PORT}"


class Client:
    def __init__(self, repo, agent="", wanted=WHOLE, review="fix"):
        site = Site(repo.path, None, agent)
        site.begin_with(wanted)
        self.review = review
        self.keys = Keys(site.service, PORT, by_agent=bool(agent))
        self.app = application(site, self.keys, Live(site))
        self.headers = {"Cookie": f"{self.keys.cookie_name}={self.keys.cookie}", "Origin": ORIGIN}

    def ask(self, method, address, headers=None, **options):
        async def ask():
            transport = httpx.ASGITransport(self.app)
            async with httpx.AsyncClient(transport=transport, base_url=ORIGIN) as client:
                sent = self.headers if headers is None else headers
                return await client.request(method, address, headers=sent, **options)

        return asyncio.run(ask())

    def get(self, address, **query):
        response = self.ask("GET", address, params=query or None)
        if response.is_redirect:
            return self.get(response.headers["location"])
        return response

    def part(self, name, **query):
        return self.get(f"/parts/{name}", review=self.review, **query)

    def post(self, action, **body):
        return self.ask("POST", f"/api/{action}", params={"review": self.review}, json=body)

    def shown(self, path, lines=None, side="new"):
        """What a page would record on beginning a comment there."""
        self.get(f"/changes/{self.review}")
        (head,) = elements(self.part("file", file=path).text, "header", "data-new-blob")
        shown = {"path": path, "side": side, "lines": lines, "blob": head[f"data-{side}-blob"]}
        return shown | self.post("begin", shown=shown).json()["shown"]

    def files(self, address):
        return [
            unquote(e["data-path"])
            for e in elements(self.get(address).text, "section", "data-path")
        ]


def elements(html, tag=None, having=None):
    """The attributes of each element, as a browser would parse them, with its name as `tag`."""
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: found.append(dict(attributes, tag=name))
    parser.feed(html)
    return [e for e in found if tag in (None, e["tag"]) and (having is None or having in e)]
