import pytest

from snakery.study.plan import StudyPlan, StudySize
from snakery.study.play import play_study


@pytest.fixture(scope="session")
def study():
    """Long enough for some agents to die, and for others to trim at full thickness."""
    size = StudySize(games=12, sweep_games=12, sweep_ticks=20, tuning_games=1, jobs=2)
    return play_study(StudyPlan(size, 7, {"max_ticks": 900, "bonus_chance": 0.05}))
