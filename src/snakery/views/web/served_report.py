"""Add to a report what only a served page can have: a link to the replays, and a heartbeat."""

from pathlib import Path

from snakery.storage import files
from snakery.views.web.bundle import bundle, script_hash
from snakery.views.web.embedded_games import without_games
from snakery.views.web.templates import template

MAX_BYTES = 1 << 30
MARK, POLICY = b"<!-- served -->", b"default-src 'none'"
"""Both are in base_report.html.jinja. A report from an older Snakery has no mark."""


def served_report(path: Path) -> bytes:
    report = without_games(files.read_bytes(path, MAX_BYTES))
    if MARK not in report:
        return report
    script = bundle("views/web/scripts/served_page.js")
    bar = template("report_bar.html.jinja").render(script=script)
    # A report quotes students' text, so only this one script may run in it.
    policy = POLICY + b"; connect-src 'self'; script-src %b" % script_hash(script).encode()
    return report.replace(POLICY, policy, 1).replace(MARK, bar.encode(), 1)
