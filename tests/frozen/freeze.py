"""Makes the frozen files that the present formats still lack. From the clone: python tests/frozen/freeze.py

Run it when a format's version is raised, or a kind of task or run is added. What it has made for a release is never
changed or removed.
"""

import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from servers import serving
from support import codetrial

from codetrial.records.database import FORMAT_VERSION
from codetrial.tasks import load_tasks, native, writer

HERE = Path(__file__).parent
SOURCES = HERE / "sources"


def model(request):
    if "def sign" in request.texts[0]:
        return (SOURCES / "reply.md").read_text()
    if "wrong_detail" in request.texts[0]:
        return "wrong_detail"
    return f"```python\ndef middle(v): return {'sorted(v)[len(v) // 2]' if request.texts[1:] else 'v[0]'}\n```"


def freeze_tasks(folder):
    folder.mkdir(exist_ok=True)
    for name in "tasks", "kinds":
        if not (folder / f"{name}.toml").exists():
            shutil.copy(SOURCES / f"{name}.toml", folder)
            writer.write_tasks(load_tasks(folder / f"{name}.toml"), folder / f"{name}.jsonl")


def freeze_runs(folder):
    with serving(model) as server:
        asked = f"--model openai:scripted --base-url {server.url()}"
        repair = "--repair 2 --resample --temperature 1 --label-causes"
        runs = {
            "judged": ["judge samples.jsonl --tasks tasks.toml --out"],
            "solved": [f"run {asked} --tasks tasks.toml --only frozen/middle {repair} --out"],
            "suites": [
                "tests assess calc_buggy.py --fixed calc.py --suite reply.md --ratings ratings.csv --out",
                f"tests generate calc.py --by model {asked} --out generated --run",
            ],
            "kinds": ["judge kinds-samples.jsonl --tasks kinds.toml --out", "efficiency --tasks kinds.toml"],
            "lines": ["tests assess calc.py --suite reply.md --out"],
        }
        for name, commands in runs.items():
            if not (run := folder / name).exists():
                for command in commands:
                    # By relative names, so that no record holds a path of this machine.
                    codetrial(*command.split(), run, cwd=SOURCES)
                codetrial("export", run, "--out", run / "export.jsonl")
    shutil.rmtree(SOURCES / "generated", ignore_errors=True)


freeze_tasks(HERE / f"tasks-{native.FORMAT.partition('/')[2]}")
freeze_runs(HERE.absolute() / f"runs-{FORMAT_VERSION}")
