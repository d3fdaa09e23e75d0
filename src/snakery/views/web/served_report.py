"""Add to a report what only a served page can have: a link to the replays, and a heartbeat."""

import base64
import hashlib
from pathlib import Path

from snakery.storage import files
from snakery.views.web.bundle import bundle
from snakery.views.web.templates import template

MAX_BYTES = 1 << 30
MARK, POLICY = b"<!-- served -->", b"default-src 'none'"
"""Both are in base_report.html.jinja. A report from an older Snakery has no mark."""


def served_report(path: Path) -> bytes:
    report = files.read_bytes(path, MAX_BYTES)
    if MARK not in report:
        return report
    script = bundle("views/web/scripts/served_page.js")
    bar = template("report_bar.html.jinja").render(script=script)
    # A report quotes students' text, so only this one script may run in it.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest())
    policy = POLICY + b"; connect-src 'self'; script-src 'sha256-%b'" % digest
    return report.replace(POLICY, policy, 1).replace(MARK, bar.encode(), 1)
