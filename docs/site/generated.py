"""The parts of the site that are made as it is built: the sidebar, and reference from the code."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pygments.lexers import TextLexer
from sphinx.application import Sphinx
from typer.main import get_command

from snakery.cli import app as snakery_app
from snakery.cli.listing import Item, Section, rows_of, sections
from snakery.evolve.recipes import RECIPES

ROOT = Path(__file__).parents[2]
LINK = re.compile(r"\[([^]]+)\]\(([^)#]+\.md)\)")


def setup(app: Sphinx) -> None:
    app.add_lexer("csv", TextLexer)
    app.connect("source-read", fill_in)
    app.connect("env-get-outdated", lambda *_: ["README", "docs/commands", "docs/settings"])


def fill_in(app: Sphinx, page: str, source: list[str]) -> None:
    for name, parts in {"commands": commands, "settings": settings}.items():
        if (marker := f"<!-- generated: {name} -->") in source[0]:
            source[0] = source[0].replace(marker, "\n\n".join(parts()))
    if page == "README":
        source[0] += sidebar()
    elif page == "docs/README":
        source[0] = "---\norphan: true\n---\n" + source[0]
    elif page == "benchmarks/README":
        source[0] += toctree(LINK.findall(source[0].partition("\n## Results")[2]))


def sidebar() -> str:
    """It follows the table of contents, so the strict build refuses a page that is not in that."""
    groups = (ROOT / "docs/README.md").read_text("utf-8").split("\n## ")[1:]
    return "".join(toctree(LINK.findall(one), "docs/", one.partition("\n")[0]) for one in groups)


def toctree(links: Iterable[tuple[str, str]], folder: str = "", caption: str = "") -> str:
    entries = "\n".join(f"{title} <{folder}{path}>" for title, path in links)
    options = ":hidden:" + (f"\n:caption: {caption}" if caption else "")
    return f"\n```{{toctree}}\n{options}\n\n{entries}\n```\n"


def commands() -> Iterator[str]:
    group: Any = get_command(snakery_app)
    for name, command in group.commands.items():
        context = command.make_context(f"snakery {name}", [], resilient_parsing=True)
        records = [record for one in command.params if (record := one.get_help_record(context))]
        usage = " ".join([f"snakery {name}", *command.collect_usage_pieces(context)])
        usage = re.sub("[{}]", "", usage)
        records = [(re.sub(r" <(str|list\[str\])>$", "", name), text) for name, text in records]
        yield from (f"## {name}", command.help, f"```text\n{usage}\n```")
        if records:
            yield table(["Argument or option", "Meaning"], records)


def settings() -> Iterator[str]:
    recipes = [Item(r.name, r.summary, rows_of(r, r.setting_names())) for r in RECIPES.values()]
    advice = "These are the recipes of `snakery evolve classic`. `--list` shows another game's."
    for section in [*sections(), Section("Recipes", advice, recipes)]:
        yield from (f"## {section.title}", section.advice)
        for item in section.items:
            if item.name:
                yield from (f"### {item.name}", plain(item.summary))
            if item.rows:
                yield table(["Name", "Default", "Meaning"], item.rows)


def table(headings: list[str], rows: Iterable[Iterable[str]]) -> str:
    """The last column is text, and the others are code."""
    lines = [[*(f"`{cell}`" for cell in code), plain(text)] for *code, text in rows]
    lines = [headings, ["---"] * len(headings), *lines]
    return "\n".join("|" + "".join(cell.replace("|", r"\|") + "|" for cell in one) for one in lines)


def plain(text: str) -> str:
    return re.sub(r"([*<\[])", r"\\\1", text)
