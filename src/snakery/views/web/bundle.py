"""Join JavaScript modules into one script, so that a page is a single file that works offline.

It knows the two forms that the modules use: `import { a } from "./b.js";` and `export` before a
declaration.
"""

import base64
import functools
import hashlib
import re
from pathlib import Path

PACKAGE = Path(__file__).parents[2]
IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|class|const) ([\w$]+))", re.MULTILINE)
COMMENTS_AND_INDENTS = re.compile(r"^\s*(?://.*\n|/\*\*(?s:.*?)\*/\n)?", re.MULTILINE)


@functools.cache
def bundle(entry: str) -> str:
    """`entry` is a path within the package. Each module keeps a scope of its own."""
    names: dict[Path, str] = {}
    scopes: list[str] = []

    def linked(path: Path) -> str:
        def imported(found: re.Match[str]) -> str:
            return f"const {found[1]} = {name_of((path.parent / found[2]).resolve())};"

        return IMPORT.sub(imported, path.read_text("utf-8"))

    def name_of(path: Path) -> str:
        if path not in names:
            source = linked(path)
            names[path] = f"module{len(names)}"
            exported = ", ".join(name for _, name in EXPORT.findall(source))
            body = EXPORT.sub(r"\1", source)
            scopes.append(
                f"const {names[path]} = (() => {{\n{body}return {{ {exported} }};\n}})();\n"
            )
        return names[path]

    main = linked(PACKAGE / entry)
    return COMMENTS_AND_INDENTS.sub("", "".join([*scopes, main]))


def script_hash(script: str) -> str:
    """The source by which a content security policy lets this one script run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
