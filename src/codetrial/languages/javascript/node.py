"""Finds out what the machine's Node.js is made of, so that a box can hold it and no more."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from codetrial.core.errors import HarnessError
from codetrial.core.limits import MIB
from codetrial.languages import tools
from codetrial.sandbox import View

_OLDEST = 18
ADVICE = f"Install Node.js, version {_OLDEST} or later (apt install nodejs, dnf install nodejs)."

_DESCRIBE = """JSON.stringify({
  version: process.versions.node,
  executable: process.execPath,
  libraries: process.report.getReport().sharedObjects.filter((path) => path.startsWith('/')),
})"""
_GLOBAL_MODULES = ("lib/node_modules", "lib/node", "lib/nodejs", "lib64/node_modules")
# Debian and Fedora keep these parts of Node itself outside its executable.
_EXTERNAL_PARTS = (
    *(f"/usr/share/nodejs/{name}" for name in ("acorn", "acorn-walk", "cjs-module-lexer", "minimatch", "undici")),
    *(f"/usr/lib/node_modules/{name}" for name in ("cjs-module-lexer", "undici")),
)

# V8 renames its options, and refuses those that it does not know.
_TUNING = (
    "--no-rehash-snapshot",  # A secret hash seed protects servers, and is a tenth of start-up.
    "--no-verify-snapshot-checksum",  # The snapshot is part of Node's own executable.
    "--interrupt-budget=500000",  # By default it optimises code that will end before that has paid.
)

ENVIRONMENT = {"OPENSSL_CONF": "/dev/null"}
"""Node stops if OpenSSL's configuration is there but may not be read."""


def runtime_flags(memory_bytes: int) -> tuple[str, ...]:
    """The heap leaves room for Node itself, so that garbage is collected before the host's limit is met."""
    heap = max(16, min(memory_bytes // MIB * 7 // 8, memory_bytes // MIB - 128))
    return (
        f"--max-old-space-size={heap}",
        "--stack-size=32768",  # In KiB. It must stay below the box's own limit.
        "--random-seed=1",
        "--v8-pool-size=1",
        "--no-global-search-paths",
    )


@dataclass(frozen=True, slots=True)
class NodeRuntime:
    executable: Path
    version: str
    view: View
    tuning: tuple[str, ...]

    @classmethod
    def find(cls) -> Self:
        """Asks `node` where it is, since that may be a version manager's script."""
        said = tools.run_trusted([tools.locate("node", ADVICE), "-p", _DESCRIBE], ADVICE)
        try:
            facts = json.loads(said.splitlines()[-1])
            release = int(facts["version"].partition(".")[0])
        except (ValueError, LookupError, TypeError):
            raise HarnessError(f"node is not Node.js. {ADVICE}") from None
        if release < _OLDEST:
            raise HarnessError(f"Node.js is of version {facts['version']}. {ADVICE}")
        executable = Path(facts["executable"])
        view = View.of(
            visible=[executable, *facts["libraries"], *_EXTERNAL_PARTS],
            hidden=[prefix / name for prefix in (executable.parent.parent, Path("/usr")) for name in _GLOBAL_MODULES],
        )
        known = tools.run_trusted([executable, "--v8-options"], ADVICE).split()
        tuning = tuple(flag for flag in _TUNING if flag.partition("=")[0].replace("--no-", "--") in known)
        return cls(executable, facts["version"], view, tuning)
