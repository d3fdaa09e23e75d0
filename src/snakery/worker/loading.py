"""Load a bot from its file, in a worker or under --debug."""

from pathlib import Path
from types import ModuleType

from snakery.bots.api import BotApi
from snakery.bots.checks import check_calls, subclasses_in
from snakery.bots.faults import BotError
from snakery.bots.importing import import_file
from snakery.rules.built_in import built_in_games


def load_bot(file: Path, api: BotApi) -> type:
    module = import_file(file)
    try:
        bot = api.find_class(module, file)
    except BotError as error:
        specs = built_in_games().values()
        others = [f"`{spec.name}`" for spec in specs if _is_written_for(module, spec.bot_api)]
        if others and not _is_written_for(module, api):
            error.fix = f"This is a bot for another game: run it in {' or '.join(others)}."
        raise
    check_calls(bot, file, api.method, *api.arguments)
    return bot


def _is_written_for(module: ModuleType, api: BotApi) -> bool:
    has_functions = api.functions and all(hasattr(module, name) for name in api.functions)
    return bool(has_functions or subclasses_in(module, api.base))
