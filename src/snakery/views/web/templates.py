"""The one way in which Snakery fills in HTML: whatever goes in is escaped."""

import functools

import jinja2

from snakery.text import printable

HOME = "snakery.views.web"


@functools.cache
def template(name: str, package: str = HOME) -> jinja2.Template:
    """A template that lies in `package`. It may include the files that lie here."""
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(home, ".") for home in (package, HOME)])
    templates = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["printable"] = printable
    return templates.get_template(name)
