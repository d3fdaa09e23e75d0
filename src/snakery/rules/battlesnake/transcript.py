"""What a game has besides its rules: who plays, how they look, and what they said."""

import colorsys
import re
import uuid
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from snakery.core.seeds import derive
from snakery.frame import Color
from snakery.rules.battlesnake.api_json import Customizations, Point, Request, Text
from snakery.style import ColorConfig

PALETTE = ColorConfig()
HEX_COLOR = re.compile(r"#?([0-9a-f]{3}|[0-9a-f]{6})", re.I)
DARKEST = 0.35
"""A bot's colour is made at least this light, so that it shows on a dark board."""


class Profile(Struct):
    id: Text
    name: Text
    customizations: Customizations = Customizations()
    squad: Text = ""


class Items(Struct, array_like=True):
    """The food and the hazards after a turn. The hazards are None if the map drew none."""

    food: list[Point]
    hazards: list[Point] | None


class Transcript(Struct, omit_defaults=True):
    """A replay stores this. Shouts and latencies are by the tick that shows them, then by seat."""

    game_id: Text
    profiles: list[Profile]
    shouts: dict[int, dict[int, Text]] = {}
    latencies: dict[int, dict[int, Text]] = {}
    items: dict[int, Items] = {}
    """In a game that another engine played, what its map drew, in place of our own draws."""

    @classmethod
    def new(cls, serial: int, seats: int) -> "Transcript":
        ids = [uuid.UUID(int=derive(serial, n) << 64 | serial, version=4) for n in range(seats + 1)]
        return cls(str(ids[-1]), [Profile(str(ids[n]), f"snake {n + 1}") for n in range(seats)])

    @classmethod
    def starting_at(cls, start: Request) -> "Transcript":
        snakes = start.board.snakes
        profiles = [Profile(s.id, s.name, s.customizations, s.squad) for s in snakes]
        transcript = cls(start.game.id, profiles)
        transcript.note_request(0, start)
        return transcript

    @property
    def ids(self) -> list[str]:
        return [profile.id for profile in self.profiles]

    def note_request(self, tick: int, request: Request) -> None:
        ids = self.ids
        for snake in request.board.snakes:
            said = {"shout": snake.shout, "latency": str(snake.latency or "")}
            self.note(tick, ids.index(snake.id), said)

    def note(self, tick: int, seat: int, said: Mapping[str, str]) -> None:
        if shout := said.get("shout"):
            self.shouts.setdefault(tick, {})[seat] = shout
        if said.get("latency", "0") != "0":
            self.latencies.setdefault(tick, {})[seat] = said["latency"]
        if look := {name: said[name] for name in Customizations.__struct_fields__ if name in said}:
            profile = self.profiles[seat]
            profile.customizations = replace(profile.customizations, **look)

    def colors(self) -> Sequence[Color]:
        """Each bot's own colour, unless it has none or an earlier seat has the same."""
        colors: list[Color] = []
        for seat, profile in enumerate(self.profiles):
            choices = _color_of(profile.customizations.color), *PALETTE.snek_options[seat:]
            colors.append(next(color for color in choices if color and color not in colors))
        return colors


def _color_of(text: str) -> Color | None:
    if not (found := HEX_COLOR.fullmatch(text.strip())):
        return None
    digits = found[1] if len(found[1]) == 6 else "".join(2 * digit for digit in found[1])
    hue, lightness, saturation = colorsys.rgb_to_hls(*(n / 255 for n in bytes.fromhex(digits)))
    red, green, blue = colorsys.hls_to_rgb(hue, max(lightness, DARKEST), saturation)
    return round(255 * red), round(255 * green), round(255 * blue)
