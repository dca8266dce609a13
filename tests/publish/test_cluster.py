"""A batch on a local Dask cluster: a scheduler and two worker processes, all on loopback."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from analysis.publish.cluster import _connect
from analysis.publish.cluster_worker import Order, carry_out, own_source
from analysis.runtime.errors import InputError, UsageError
from tests.support import SCRIPTS, run

DOCUMENT = """---
title: Runs
---

```{python}
#| tags: [parameters]
divisor = 1
```

```{python}
#| echo: false
import os, pathlib, time
from analysis.runtime.report import Report

report = Report(globals())
value = int(report.find_file("source").read_text()) / divisor
report.record(value=value)
if os.getenv("DOOMED"):
    pathlib.Path("midway").touch()
    time.sleep(600)
```

It is `{python} value`.
""".replace("divisor = 1", 'divisor = 1\nsource = "six.txt"')
BATCH = "render", "doc.qmd", "--params", "runs.csv", "--to", "pdf"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "doc.qmd").write_text(DOCUMENT)
    (tmp_path / "six.txt").write_text("6")
    (tmp_path / "runs.csv").write_text("run,divisor\na,2\nb,3\n")
    return tmp_path


@pytest.fixture
def start(tmp_path_factory):
    """Starts a part of the cluster, standing in another folder than the batch."""
    home, started = tmp_path_factory.mktemp("cluster"), []

    def start(part, *arguments, **variables):
        command = [sys.executable, "-m", f"distributed.cli.dask_{part}", *arguments]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        started.append(subprocess.Popen(command, cwd=home, env=os.environ | variables, **quiet))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def start_scheduler(start, file, **variables):
    start("scheduler", "--port", "0", "--scheduler-file", file, **variables)
    wait_until(lambda: file.exists() and file.read_text().endswith("}"))
    return json.loads(file.read_text())["address"]


def start_batch(folder, address):
    command = [SCRIPTS / "casebrief", *BATCH, "--scheduler", address]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=folder, text=True, **pipes)


def outputs(out):
    files = (path for path in out.rglob("*") if path.is_file())
    return {path.relative_to(out): path.read_bytes() for path in files}


def test_a_worker_killed_midway_changes_no_output(folder, start, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")  # Or the PDF would hold the time.
    address = start_scheduler(start, folder / "scheduler.json")
    worker = "worker", address, "--nthreads", "1", "--no-nanny"
    doomed = start(*worker, DOOMED="1")
    with start_batch(folder, address) as batch:
        try:
            wait_until(lambda: (folder / "midway").exists() or batch.poll() is not None)
            assert batch.poll() is None, batch.communicate()
            start(*worker)
            family = psutil.Process(doomed.pid).children(recursive=True)
            doomed.send_signal(signal.SIGKILL)
            lines, errors = batch.communicate(timeout=240)
        finally:
            batch.kill()
    assert (batch.returncode, lines.count(": done."), errors) == (0, 2, "")
    alive = psutil.wait_procs(family, timeout=1)[1]
    assert family and all(each.status() == psutil.STATUS_ZOMBIE for each in alive)

    assert run("casebrief", *BATCH, cwd=folder).stdout.count("up to date") == 2
    run("casebrief", *BATCH, "--out", "here", cwd=folder)
    assert outputs(folder / "_output") == outputs(folder / "here")
    assert json.loads((folder / "_output/b/doc.json").read_text())["value"] == 2


def test_an_unfit_worker_is_refused(tmp_path):
    with pytest.raises(InputError, match="another version"):
        carry_out(Order(b"", {}, [tmp_path], "other"), "a", {})
    with pytest.raises(InputError, match="doesn't share"):
        carry_out(Order(b"", {}, [tmp_path / "token"], own_source()), "a", {})


def test_a_run_that_dask_gives_up_ends_the_batch(folder, start):
    impatient = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    address = start_scheduler(start, folder / "scheduler.json", **impatient)
    worker = start("worker", address, "--nthreads", "1", "--no-nanny", DOOMED="1")
    with start_batch(folder, address) as batch:
        try:
            wait_until(lambda: psutil.Process(worker.pid).children() or batch.poll() is not None)
            worker.kill()
            errors = batch.communicate(timeout=120)[1]
        finally:
            batch.kill()
    assert batch.returncode == 1 and "when they died" in errors and "Traceback" not in errors


@pytest.mark.parametrize("address", ["http://127.0.0.1:0/status", "127.0.0.1", "127.0.0.1:port"])
def test_a_mistyped_address_is_refused_at_once(address):
    with pytest.raises(UsageError, match="tcp://HOST:PORT"), _connect(address):
        pass
