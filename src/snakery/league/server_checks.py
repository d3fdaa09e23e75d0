"""Checking that a machine can run a league's servers in confinement."""

import shlex
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from snakery.errors import InputError
from snakery.players.handins import Entry, ServerCommands, Workspace
from snakery.players.handins.languages import LANGUAGES
from snakery.players.limits import Limits
from snakery.players.servers.bubblewrap import why_no_confinement
from snakery.players.servers.building import ServerSetup

HAS_RUN = "The language is there."


def require_servers(
    languages: Sequence[str], limits: Limits, where: str, secret: Path | None = None
) -> None:
    """Refuse a machine on which a confined command cannot run a language, or can see `secret`.

    Each is tried alone, since a server is shown the folders of the programs that it runs.
    """
    if languages and (why := why_no_confinement()):
        raise InputError(f"With --language, bots are servers, which {where} cannot confine. {why}.")
    for language in (LANGUAGES[name] for name in languages):
        look = f" && test ! -e {shlex.quote(str(secret))}" if secret else ""
        command = f"{language.check} && echo '{HAS_RUN}'{look}"
        with closing(Workspace()) as workspace:
            root, commands = workspace.new_folder(), ServerCommands("", "", "", command)
            fault = ServerSetup(Entry("probe", root, root, server=commands), limits).build()
        if fault and secret and HAS_RUN in fault.trace:
            raise InputError(
                f"Bots could read {secret.parent}, since it lies among the libraries of the system "
                f"or of {language.title}: move it."
            )
        if fault:
            said = fault.trace.partition("\n")[0]
            raise InputError(
                f"A confined bot cannot run {language.title} on {where} ({said}): install "
                f"{language.needs}, or leave out --language {language.name}."
            )
