"""Install the wheel, and then the git repository, into a new environment, and try each there.

The second takes what is committed. Neither has the extras, and the package's folder is read-only.
"""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WITHOUT_EXTRAS = {
    "plot": ["compare", "kuhn", "--algorithm", "cfr", "--iterations", "5", "--plot", "x.png"],
    "openspiel": ["info", "openspiel:kuhn_poker"],
    "cluster": ["solve", "turn.toml", "--scheduler", "127.0.0.1:1"],
}


def try_out(folder, python, counterplay):
    def run(*command):
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    run(counterplay, "export", "kuhn", "--to", "kuhn.efg").check_returncode()
    for game in ("leduc", "turn.toml", "kuhn.efg"):
        done = run(counterplay, "solve", game, "--json")
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["converged"]
    for extra, arguments in WITHOUT_EXTRAS.items():
        done = run(counterplay, *arguments)
        assert (done.returncode, f"{extra!r} extra" in done.stderr) == (2, True), done.stderr
    frame = "import counterplay as cp; cp.solve('kuhn').strategy.to_frame()"
    assert "'pandas' extra" in run(python, "-c", frame).stderr

    serve = [counterplay, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(serve, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if "The page is at" in line).split()[4]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for path in ("", "static/core/store.js", "static/plotly.min.js", "api/catalogue"):
                assert direct.open(address + path).read()
        finally:
            server.terminate()


def set_writable(package, writable):
    for path in [package, *package.rglob("*")]:
        path.chmod((0o555 if path.is_dir() else 0o444) | 0o200 * writable)


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    (folder / "turn.toml").write_bytes((ROOT / "examples" / "turn.toml").read_bytes())
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    python = programs / "python"
    pip = [python, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    for source in (*folder.glob("*.whl"), f"git+{ROOT.as_uri()}"):
        subprocess.run([*pip, "install", "-c", ROOT / "constraints.txt", source], check=True)
        (package,) = folder.glob("env/**/site-packages/counterplay")
        set_writable(package, False)
        before = set(package.rglob("*"))
        try_out(folder, python, programs / "counterplay")
        assert set(package.rglob("*")) == before  # root may write even there
        set_writable(package, True)
        subprocess.run([*pip, "uninstall", "--yes", "counterplay"], check=True)
        print(f"Works: {source}", file=sys.stderr)
