"""The API of sneks-engine, on Snakery's compiled rules.

Import from here, or call `install()` and keep the old `sneks.engine...` import paths.
"""

from typing import TYPE_CHECKING

from snakery.lazy import lazy_names
from snakery.rules.sneks.bot_api.cell import Action, Cell, CellManager, Direction
from snakery.rules.sneks.bot_api.snek import Snek
from snakery.rules.sneks.bot_api.tick_view import Rival
from snakery.rules.sneks.modes import (
    ClassicConfig,
    SpaceConfig,
    SpaceGraphicsConfig,
    SpaceSnekConfig,
    SpaceWorldConfig,
    ToroidalConfig,
    ToroidalWorldConfig,
)
from snakery.rules.sneks.scoring import Criteria, NormalizedScore, Score
from snakery.rules.sneks.settings import (
    Bearing,
    Config,
    EntityConfig,
    GraphicsConfig,
    SnekConfig,
    WorldConfig,
)
from snakery.sneks.aliases import install
from snakery.sneks.script_helpers import Singleton, SwallowOutput
from snakery.style import ColorConfig, TailDecorationBehavior

if TYPE_CHECKING:  # These need Numba, which a bot's worker must not load.
    from snakery.sneks import registrar, runner  # noqa: F401
    from snakery.sneks.entities import Asteroid, DynamicEntity, Entity, FoodEntity, StaticEntity
    from snakery.sneks.entity_fields import BearingManager
    from snakery.sneks.graphics import Graphics
    from snakery.sneks.modes import Classic, Space, Toroidal
    from snakery.sneks.recorder import Recorder
    from snakery.sneks.registrar import (
        Submission,
        get_custom_snek,
        get_submission,
        get_submission_classes,
        get_submission_files,
        get_submission_name,
        get_submissions,
    )
    from snakery.sneks.runner import run
    from snakery.sneks.snek_entity import SnekEntity
    from snakery.sneks.validator import validate
    from snakery.sneks.world import World

__all__ = [
    "Action",
    "Asteroid",
    "Bearing",
    "BearingManager",
    "Cell",
    "CellManager",
    "Classic",
    "ClassicConfig",
    "ColorConfig",
    "Config",
    "Criteria",
    "Direction",
    "DynamicEntity",
    "Entity",
    "EntityConfig",
    "FoodEntity",
    "Graphics",
    "GraphicsConfig",
    "NormalizedScore",
    "Recorder",
    "Rival",
    "Score",
    "Singleton",
    "Snek",
    "SnekConfig",
    "SnekEntity",
    "Space",
    "SpaceConfig",
    "SpaceGraphicsConfig",
    "SpaceSnekConfig",
    "SpaceWorldConfig",
    "StaticEntity",
    "Submission",
    "SwallowOutput",
    "TailDecorationBehavior",
    "Toroidal",
    "ToroidalConfig",
    "ToroidalWorldConfig",
    "World",
    "WorldConfig",
    "get_custom_snek",
    "get_submission",
    "get_submission_classes",
    "get_submission_files",
    "get_submission_name",
    "get_submissions",
    "install",
    "run",
    "validate",
]

__getattr__ = lazy_names(__file__)
