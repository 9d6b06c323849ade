"""The files that make up the page."""

import importlib.util
import json
import posixpath
import re
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote

STATIC = Path(__file__).parent / "static"
# Not the system's own list, where scripts may be plain text that a browser will not run.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_LINKS = (
    r'<link rel="stylesheet" href="static/(.+?)">|<script src="static/(.+?)"></script>'
    r'|<script type="module" src=".+?"></script>'
)


def asset(name: str) -> Path | None:
    """plotly.js comes from the installed Python package, so nothing is fetched from elsewhere."""
    if name == "plotly.min.js":
        package = importlib.util.find_spec("plotly")
        return (
            Path(package.origin).parent / "package_data" / name
            if package and package.origin
            else None
        )
    return _own_files().get(name)


@cache
def _own_files() -> dict[str, Path]:
    files = (file for file in STATIC.rglob("*") if file.suffix in MEDIA_TYPES)
    return {file.relative_to(STATIC).as_posix(): file for file in files}


def in_one_file(entry: str, data: str) -> str:
    """Give the page with all that it needs inside. It begins with `entry`, which reads `data`."""

    def text_of(name: str) -> str:
        file = asset(name)
        assert file is not None
        return file.read_text(encoding="utf-8")

    # A module in a data: address cannot import by a relative path, so each gets a bare name.
    modules: dict[str, str] = {}
    wanted = [entry]

    def bare(importer: str, found: re.Match[str]) -> str:
        wanted.append(posixpath.normpath(posixpath.join(posixpath.dirname(importer), found[1])))
        return f'from "{wanted[-1]}"'

    for name in wanted:
        if name not in modules:
            code = re.sub(r'from "(\.[^"]+)"', partial(bare, name), text_of(name))
            modules[name] = f"data:text/javascript;charset=utf-8,{quote(code)}"

    def inlined(link: re.Match[str]) -> str:
        style, script = link.groups()
        if style:
            return f"<style>{text_of(style)}</style>"
        if script:
            return f"<script>{text_of(script)}</script>"
        return (
            f'<script id="held" type="application/json">{data}</script>'
            f'<script type="importmap">{json.dumps({"imports": modules})}</script>'
            f'<script type="module">import "{entry}";</script>'
        )

    return re.sub(_LINKS, inlined, text_of("index.html"))
