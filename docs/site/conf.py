"""Sphinx's settings for the manual's site. docs/development.md has the command that builds it."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = html_title = "Snakery"
extensions = ["myst_parser", "generated"]

# The site is built from the whole repository, so that a link works here as it does in a clone.
include_patterns = ["*.md", "docs/*.md", "benchmarks/*.md", "benchmarks/results/*.md"]
root_doc = "README"
myst_heading_anchors = 3
smartquotes = False  # It would turn the -- of an option into a dash.
highlight_language = "text"
suppress_warnings = ["misc.highlighting_failure"]

html_theme = "furo"
html_copy_source = html_show_copyright = html_use_index = False
html_static_path = ["manual.css"]
html_css_files = ["manual.css"]
