"""The rules and the bot API as students read them, taken from Snakery's own docs."""

import inspect
import json
import pprint
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from snakery import plugins
from snakery.bots.web_api import WebBotApi
from snakery.league.rules import Rules
from snakery.league.wording import in_browser

INSTALLED, IN_CLONE = Path(__file__).with_name("docs"), Path(__file__).parents[3] / "docs"
LINK_TO_DOCS = re.compile(r"\[([^]]+)\]\((?!https?:)[^)]+\)")
CUSTOM_MODE = (
    "**This is a custom mode.** It starts from the rules below, and may change any of them."
)


class Manual(NamedTuple):
    html: Markup
    titles: list[str]
    """The headings of its sections, whose ids are section-1, section-2 and so on."""


def manual_for(rules: Rules, notes: str) -> Manual:
    """The organiser's notes, what a game of their own says of itself, and the docs' sections."""
    spec = rules.spec
    own = plugins.class_in_file(str(spec.file), spec.class_name) if spec.file else type(spec)
    about = "" if own.__module__.startswith("snakery.") else inspect.cleandoc(own.__doc__ or "")
    if spec.runner:
        about = f"{CUSTOM_MODE}\n\n{about}"
    sections = (_section(*place.split("#")) for place in spec.manual)
    docs = "\n\n".join([*sections, _sample_request(rules)])
    markdown, titles = MarkdownIt("js-default"), []  # This preset escapes any HTML.
    tokens = markdown.parse(f"{notes}\n\n{about}") + _for_browser(markdown, docs)
    for token, content in pairwise(tokens):
        if (token.type, token.tag) == ("heading_open", "h2"):
            titles.append(content.content)
            token.attrSet("id", f"section-{len(titles)}")
    html = markdown.renderer.render(tokens, markdown.options, {})
    return Manual(Markup(html.replace("<th></th>", "<td></td>")), titles)


def _for_browser(markdown: MarkdownIt, docs: str) -> list[Token]:
    """Parse the docs, without what they say to people who have a command line."""
    tokens = [token for token in markdown.parse(docs) if token.info != "sh"]
    for token in tokens:
        if token.type == "inline":
            token.children = markdown.parseInline(in_browser(token.content))[0].children
    return tokens


def _sample_request(rules: Rules) -> str:
    if not isinstance(rules.spec.bot_api, WebBotApi):
        return ""
    request = json.loads(rules.spec.new(rules.runner.settings, 0).encoder()(0, 0))
    shown = pprint.pformat(request, width=76, compact=True, sort_dicts=False)
    return f"## A request\n\nThis is the first `game_state` of one game.\n\n```\n{shown}\n```"


def _section(page: str, title: str) -> str:
    text = ((INSTALLED if INSTALLED.is_dir() else IN_CLONE) / page).read_text("utf-8")
    found = re.search(rf"^## {re.escape(title)}\n.*?(?=^## |\Z)", text, re.M | re.S)
    assert found, f"{page} has no section {title!r}."
    return LINK_TO_DOCS.sub(r"\1", found[0])
