"""The table of built-in agents, which imports without Numba."""

from snakery.agents.options import FsmOptions, PerfectOptions, TacticianOptions
from snakery.agents.serpent_ladder.presets import PRESETS
from snakery.agents.spec import AgentSpec, TrainedSpec

EVERY_GAME = ()

AGENTS = {
    spec.name: spec
    for spec in (
        AgentSpec(
            "random",
            "Any move that is not fatal at once.",
            EVERY_GAME,
            "snakery.agents.baselines:Random",
        ),
        AgentSpec(
            "greedy",
            "The safe move that gets nearest to food; with none about, the fastest and clearest.",
            EVERY_GAME,
            "snakery.agents.baselines:Greedy",
        ),
        AgentSpec(
            "floodfill",
            "Greedy, among the moves that leave it the most room.",
            EVERY_GAME,
            "snakery.agents.baselines:Floodfill",
        ),
        AgentSpec(
            "handset",
            "A brain on the general sensors, with up to ten weights that were set by hand.",
            EVERY_GAME,
            "snakery.brains.hand_set:HandSet",
        ),
        TrainedSpec(
            "ppo",
            "A small network that PPO trained, on 10 x 10 in classic and 11 x 11 in Battlesnake.",
            ("classic", "sneks", "battlesnake"),
            "snakery.policies.ppo.agent:Ppo",
        ),
        AgentSpec(
            "tactician",
            "Searches ahead through its own and its rivals' moves.",
            ("battlesnake", "sneks"),
            "snakery.agents.tactician.agent:Tactician",
            TacticianOptions(),
        ),
        AgentSpec(
            "hamilton",
            "Follows one fixed loop through every cell.",
            ("classic",),
            "snakery.agents.hamilton:Hamilton",
        ),
        AgentSpec(
            "shortcut",
            "Follows that loop, skipping ahead where it is safe to.",
            ("classic",),
            "snakery.agents.hamilton:Shortcut",
        ),
        AgentSpec(
            "perfect",
            "Always fills the board, in as few moves as it can.",
            ("classic",),
            "snakery.agents.perfect.agent:Perfect",
            PerfectOptions(),
        ),
        AgentSpec(
            "fsm",
            "Future state maximisation: keeps its future lengths as varied as it can.",
            ("classic",),
            "snakery.agents.future_states.agent:Fsm",
            FsmOptions(),
        ),
    )
} | {
    name: AgentSpec(
        name,
        preset.summary,
        ("classic", "serpent") if preset.plays_classic else ("serpent",),
        "snakery.agents.serpent_ladder.agent:LadderAgent",
        preset.strategy,
    )
    for name, preset in PRESETS.items()
}
