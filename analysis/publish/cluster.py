"""Send a batch's runs to a Dask cluster, through joblib."""

import logging
import pickle
import sys
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from distributed import Client, KilledWorker
from distributed.comm import get_address_host_port
from joblib import Parallel, delayed
from joblib._dask import DaskDistributedBackend

from analysis.publish.batch import Batch, Outcome, surroundings
from analysis.publish.cluster_worker import Order, carry_out, own_source
from analysis.runtime.errors import InputError, UsageError

PATIENCE = 30  # Seconds to wait for the scheduler, and then for its first worker.
AGAIN = "Running again redoes only the runs that are missing."


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """With one, joblib would do the work here."""
        return max(2, super().effective_n_jobs(n_jobs))

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Future[Any]:
        """joblib's own waits for ever on a task that Dask has given up."""

        def report_error(done: Future[Any]) -> None:
            if error := done.exception():
                callback(error)

        future: Future[Any] = super().submit(func, callback)
        future.add_done_callback(report_error)
        return future


def attempt_on_cluster(
    batch: Batch, runs: Mapping[str, dict[str, Any]], address: str
) -> Generator[Outcome, None, None]:
    """Each run's outcome as it ends. Dask gives a lost worker's runs to another."""
    with _connect(address) as client, _token_in(batch.out) as token:
        # In the function, not its arguments: joblib scatters those, and they die with a worker.
        order = Order(
            pickle.dumps(batch), surroundings(), [token, batch.document.path], own_source()
        )
        attempt, stale = delayed(partial(carry_out, order)), []
        for name, values in runs.items():
            if skipped := batch.skip(name, values):
                yield skipped
            else:
                stale.append(attempt(name, values))
        parallel = Parallel(
            n_jobs=-1,
            backend=_Backend(client=client),
            batch_size=1,
            pre_dispatch="all",  # So that workers which join later find work.
            return_as="generator_unordered",
        )
        try:
            for outcome, warnings in parallel(stale):
                print(warnings, end="", file=sys.stderr)
                yield outcome
        except KilledWorker:
            raise InputError(f"One run was on several workers when they died. {AGAIN}") from None
        except CancelledError:
            raise InputError(f"The scheduler {address} went away. {AGAIN}") from None
        except ImportError as error:
            raise InputError(f"A worker needs this casebrief installed: {error}") from None


@contextmanager
def _connect(address: str) -> Iterator[Client]:
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # It logs tracebacks.
    try:
        get_address_host_port(address)  # A client with a bad one hangs as it closes.
    except (ValueError, NotImplementedError):
        raise UsageError(f"--scheduler takes tcp://HOST:PORT, not {address!r}.") from None
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, TypeError) as error:
        raise InputError(f"Can't reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise InputError(f"The scheduler {address} has no worker.") from None
        yield client


@contextmanager
def _token_in(folder: Path) -> Iterator[Path]:
    """A worker that can't see this file would write to a folder of its own with the same name."""
    folder.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(prefix=".casebrief-cluster-", dir=folder) as file:
        yield Path(file.name)
