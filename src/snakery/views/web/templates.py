"""Load Jinja templates, which escape whatever is filled in."""

import functools

import jinja2

from snakery.safe_text import printable
from snakery.views.web.bundle import bundle
from snakery.views.web.links import game_label, moment

SHARED_TEMPLATES = "snakery.views.web"


@functools.cache
def template(name: str, package: str = SHARED_TEMPLATES) -> jinja2.Template:
    """Load a template from `package`. It may also include or extend the shared ones."""
    loader = jinja2.ChoiceLoader(
        [jinja2.PackageLoader(home, ".") for home in (package, SHARED_TEMPLATES)]
    )
    templates = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["printable"] = printable
    templates.globals |= {"bundle": bundle, "moment": moment, "game_label": game_label}
    return templates.get_template(name)
