"""The rules and the bot API as students read them: in brief, and then from Snakery's docs."""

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
from snakery.league.completion import first_request
from snakery.league.rules import Rules
from snakery.league.wording import in_browser
from snakery.rules.spec import GameSpec

INSTALLED, IN_CLONE = Path(__file__).with_name("docs"), Path(__file__).parents[3] / "docs"
LINK_TO_DOCS = re.compile(r"\[([^]]+)\]\((?!https?:)[^)]+\)")
CHANGED_RULES = "This is a custom mode. It starts from these rules, and may change any of them."


class Manual(NamedTuple):
    brief: list[str]
    """This league's rules, in a few sentences."""
    preface: Markup
    """The organiser's notes, and what a game of their own says of itself."""
    html: Markup
    """The reference."""
    titles: list[str]
    """The headings of its sections, whose ids are section-1, section-2 and so on."""


def manual_for(rules: Rules, notes: str) -> Manual:
    spec, settings = rules.spec, rules.runner.settings
    own = plugins.class_in_file(str(spec.file), spec.class_name) if spec.file else type(spec)
    about = "" if own.__module__.startswith("snakery.") else inspect.cleandoc(own.__doc__ or "")
    sections = (_section(*place.split("#")) for place in spec.manual_for(settings))
    docs = "\n\n".join([*sections, _sample_request(rules)])
    markdown, titles = MarkdownIt("js-default"), []  # This preset escapes any HTML.
    tokens = _for_browser(markdown, docs)
    for token, content in pairwise(tokens):
        if (token.type, token.tag) == ("heading_open", "h2"):
            titles.append(content.content)
            token.attrSet("id", f"section-{len(titles)}")
    html = markdown.renderer.render(tokens, markdown.options, {})
    preface = Markup(markdown.render(f"{notes}\n\n{about}"))
    return Manual(_brief(rules), preface, Markup(html.replace("<th></th>", "<td></td>")), titles)


def _brief(rules: Rules) -> list[str]:
    """A user's game that changes a built-in one may have inherited sentences that are false."""
    spec = rules.spec
    writer = type(spec).rules_in_brief
    is_inherited = writer.__module__.startswith("snakery.") and writer != GameSpec.rules_in_brief
    may_differ = is_inherited and (spec.runner or spec.has_own_step)
    return [CHANGED_RULES] * bool(may_differ) + [*spec.rules_in_brief(rules.runner.settings)]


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
    request = json.loads(first_request(rules))
    shown = pprint.pformat(request, width=76, compact=True, sort_dicts=False)
    return f"## A request\n\nThis is the first `game_state` of one game.\n\n```\n{shown}\n```"


def _section(page: str, title: str) -> str:
    text = ((INSTALLED if INSTALLED.is_dir() else IN_CLONE) / page).read_text("utf-8")
    found = re.search(rf"^## {re.escape(title)}\n.*?(?=^## |\Z)", text, re.M | re.S)
    assert found, f"{page} has no section {title!r}."
    return LINK_TO_DOCS.sub(r"\1", found[0])
