"""Snakery's own advice, without the options and commands that a league's readers cannot use."""

import re

COMMAND_LINE = r"(?:(?<![\w-])--[a-z]{3}|`snakery [a-z]|`validate`)"
REWORDED = {
    r"breakpoint\(\) and use --debug": "print() and press Try",
    r"If it plays with --debug": "If it plays when you press Try",
    r", or play with --debug( to use it)?": "",
    r"(, as)? with --limit \w+=\w+": "",
    r", or (run its server and )?give its URL": "",
    r", or say in bot.toml how its server runs": "",
    r", and `validate` fails for any": "",
    rf" \([^()]*{COMMAND_LINE}[^()]*\)": "",
}
SENTENCE = re.compile(r".+?(?:[.?!]\s+|\Z)", re.S)


def in_browser(text: str) -> str:
    """Reword advice for the browser, and drop any sentence that still needs a command line."""
    if not re.search(f"{COMMAND_LINE}|give its URL|bot.toml", text):
        return text
    for pattern, replacement in REWORDED.items():
        text = re.sub(pattern, replacement, text)
    return _without_sentences(COMMAND_LINE, text)


def for_organiser(text: str) -> str:
    """Drop the sentences about options that do not apply to `snakery league`."""
    return _without_sentences(r"--out\b|unconfined=true", text) or text


def _without_sentences(pattern: str, text: str) -> str:
    return "".join(one for one in SENTENCE.findall(text) if not re.search(pattern, one)).rstrip()
