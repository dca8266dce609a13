"""One run of a batch on a cluster's worker.

It gets a process of its own, because a worker outlives edits and serves others too: the folder and
variables of one caller must not reach another's run.
"""

import os
import pickle
import sys
from pathlib import Path
from typing import Any, NamedTuple

from analysis.publish.batch import CHOOSING_VARIABLES, Outcome
from analysis.publish.watchdog import scratch
from analysis.runtime.digests import files_digest
from analysis.runtime.errors import InputError
from analysis.runtime.paths import PACKAGE


class Order(NamedTuple):
    """The pickled batch, the caller's variables, files that must be in sight, and their code."""

    batch: bytes
    variables: dict[str, str]
    shared: list[Path]
    source: str


def own_source() -> str:
    return files_digest(sorted(PACKAGE.rglob("*.py")), within=PACKAGE)


def carry_out(order: Order, name: str, values: dict[str, Any]) -> tuple[Outcome, str]:
    """The outcome, and the warnings. A worker that is unfit for any run stops the batch."""
    if order.source != own_source():
        raise InputError("A worker has another version of casebrief. Install this one there.")
    if unseen := [path.parent for path in order.shared if not path.exists()]:
        raise InputError(f"A worker doesn't share {unseen[0]}. It must see it under that name.")
    inherited = {k: v for k, v in os.environ.items() if k not in CHOOSING_VARIABLES}
    with scratch() as private:
        exchange, log = private.folder / "run.pickle", private.folder / "run.log"
        exchange.write_bytes(pickle.dumps((order.batch, name, values)))
        with log.open("wb") as file:
            status = private.start(
                [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(exchange)],
                cwd=order.variables["CASEBRIEF_CWD"],
                env=inherited | order.variables,
                stdout=file,
                stderr=file,
            ).wait()
        said = log.read_text("utf-8", "replace")
        if status:
            cause = f"Its process ended with status {status}. {said.strip()[-300:]}"
            return pickle.loads(order.batch).failure(name, cause), ""
        return pickle.loads(exchange.read_bytes()), said


def _attempt(exchange: Path) -> None:
    batch, name, values = pickle.loads(exchange.read_bytes())
    exchange.write_bytes(pickle.dumps(pickle.loads(batch).attempt(name, values)))


if __name__ == "__main__":
    _attempt(Path(sys.argv[1]))
