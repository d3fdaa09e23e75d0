"""What a study hands its reader: a report, its tables as CSV, and the replays."""

from itertools import chain

import jinja2

from snakery.arena.store import REPORT
from snakery.settings import values
from snakery.study import accounting, charts, outcomes, sweeps
from snakery.study.claims import Claim, Verdict
from snakery.study.estimates import Estimate, figure
from snakery.study.play import Study
from snakery.study.record import Record
from snakery.study.table import Row, as_csv

TABLES = {
    "scores": outcomes.score_table,
    "survival": outcomes.survival_table,
    "drifts": outcomes.drift_table,
    "area": outcomes.area_table,
    "accounts": accounting.accounts_table,
    "walls": accounting.wall_table,
    "thickness": accounting.thickness_table,
    "meals": accounting.meal_table,
    "thresholds": sweeps.threshold_table,
    "settings": sweeps.setting_table,
    "games": outcomes.game_table,
    "courses": outcomes.course_table,
    "sweep-games": sweeps.sweep_game_table,
}
DOCUMENTS = [*(f"{name}.csv" for name in (*TABLES, "claims")), REPORT]


def contents(study: Study, claims: list[Claim]) -> dict[str, bytes]:
    """Each file by its path in the folder. The report is last: if it is there, so are the rest."""
    tables = {name: list(rows(study)) for name, rows in TABLES.items()}
    tables["claims"] = [_claim_row(claim) for claim in claims]
    kept = chain(*study.ladder.values(), *(claim.exhibits for claim in claims))
    return {
        **{record.link: record.replay for record in kept},
        **{f"{name}.csv": as_csv(rows).encode("utf-8-sig") for name, rows in tables.items()},
        REPORT: _page(study, claims, tables).encode(),
    }


def _claim_row(claim: Claim) -> Row:
    return {
        "claim": claim.statement,
        "verdict": claim.verdict.value,
        "evidence": claim.evidence,
        "replays": " ".join(record.link for record in claim.exhibits),
    }


def _page(study: Study, claims: list[Claim], tables: dict[str, list[Row]]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("snakery.study", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["figure"] = figure
    templates.tests["estimate"] = lambda cell: isinstance(cell, Estimate)
    templates.tests["record"] = lambda cell: isinstance(cell, Record)
    return templates.get_template("report.html.jinja").render(
        plan=study.plan,
        settings=values(study.settings),
        claims=claims,
        verdicts=list(Verdict),
        tables=tables,
        charts=charts.draw(study),
    )
