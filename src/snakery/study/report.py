"""Building a study's files: the HTML report, its tables as CSV, and the replays."""

from functools import partial
from itertools import chain

from msgspec.structs import replace

from snakery.agents.built_in import AGENTS
from snakery.replay import Replay
from snakery.rules.serpent.game import WITH_TALLIES
from snakery.settings import values
from snakery.storage.output_folder import REPORT
from snakery.study import charts, predicted_costs, score_tables, sweeps, thesis_tables
from snakery.study.claims import Claim, Verdict
from snakery.study.estimates import format_number
from snakery.study.game_record import GameRecord
from snakery.study.plan import StudySize
from snakery.study.play import Study
from snakery.study.table_rows import Row, as_csv
from snakery.views.web.templates import template

TABLES = {
    "scores": score_tables.score_table,
    "survival": score_tables.survival_table,
    "drifts": score_tables.drift_table,
    "area": score_tables.area_table,
    "accounts": predicted_costs.accounts_table,
    "walls": predicted_costs.wall_table,
    "thickness": predicted_costs.thickness_table,
    "meals": predicted_costs.meal_table,
    "thresholds": sweeps.threshold_table,
    "settings": sweeps.setting_table,
    "games": score_tables.game_table,
    "courses": score_tables.time_series_table,
    "sweep-games": sweeps.sweep_game_table,
    "thesis": thesis_tables.overall_table,
    "thesis-kinds": thesis_tables.kind_table,
    "thesis-tuning": thesis_tables.tuning_table,
    "thesis-games": thesis_tables.game_table,
}
FILE_NAMES = [*(f"{name}.csv" for name in (*TABLES, "claims")), REPORT]


def contents(study: Study, claims: list[Claim]) -> dict[str, bytes]:
    """Each file by its path in the folder. The report is last: if it is there, so are the rest."""
    tables = {name: found for name, rows in TABLES.items() if (found := list(rows(study)))}
    tables["claims"] = [_claim_row(claim) for claim in claims]
    examples = chain(*(claim.examples for claim in claims))
    return {
        **{record.link: record.replay for record in chain(*study.everyone.values())},
        **{record.link: _with_tallies(record.replay) for record in examples},
        **{f"{name}.csv": as_csv(rows) for name, rows in tables.items()},
        REPORT: _page(study, claims, tables).encode(),
    }


def _with_tallies(replay: bytes) -> bytes:
    return replace(Replay.from_bytes(replay), annotations=WITH_TALLIES).to_bytes()


def _claim_row(claim: Claim) -> Row:
    return {
        "claim": claim.statement,
        "verdict": claim.verdict.value,
        "evidence": claim.evidence,
        "replays": " ".join(record.link for record in claim.examples),
    }


def _page(study: Study, claims: list[Claim], tables: dict[str, list[Row]]) -> str:
    return template("report.html.jinja", "snakery.study").render(
        plan=study.plan,
        settings=values(study.settings),
        claims=claims,
        verdicts=list(Verdict),
        tables=tables,
        charts=charts.draw(study),
        format_number=format_number,
        agents={agent: AGENTS[agent].summary for agent in study.plan.ladder}
        | dict.fromkeys(study.players, "One of your players."),
        players=list(study.players),
        notes=study.notes,
        at_edge=thesis_tables.chosen_at_edge(study),
        colors={
            agent: charts.in_page_colors(color) for agent, color in charts.colors(study).items()
        },
        symbols={agent: marker[1] for agent, marker in charts.MARKERS.items()},
        full=StudySize(),
        places=sweeps.place_table(study),
        describe=partial(_described, study),
    )


def _described(study: Study, record: GameRecord) -> str:
    """Say whose game a claim links to, what was changed in it, and how it went."""
    trial = record.trial
    changes = (
        f" with {label}"
        for label, games in study.plan.variants.items()
        if trial in games.get(trial.agent, ())
    )
    holders = (
        f"holding {name}, where thickness {kind}"
        for kind, games in study.thesis.games.items()
        for name, records in games.items()
        if any(record is own for own in records)
    )
    game = f"{next(holders, trial.agent + next(changes, ''))}, game {trial.number + 1}"
    end = "cut off" if record.censored else f"ended ({record.end})"
    return f"{game}: {record.score:,} points, {end} at tick {record.ticks:,}"
