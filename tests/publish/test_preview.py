"""One preview, followed in Chromium through an author's afternoon."""

import http.client
import re
import subprocess
from contextlib import closing, suppress
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from analysis.publish.preview.server import Screen, serving
from analysis.publish.preview.watch import Watch
from analysis.runtime.errors import InputError
from tests.publish.browser import chromium
from tests.support import SCRIPTS

LONG = {"timeout": 90_000}
FILLER = "A paragraph.\n\n" * 80
DOCUMENT = f"""---
title: Afternoon
---

```{{python}}
#| tags: [parameters]
factor = 1
```

```{{python}}
import sys, time
from pathlib import Path
print("imported before:", "tabulate" in sys.modules)
print("left over:", "total" in globals())
import pandas as pd, tabulate
import helper
from analysis.runtime.report import Report
report = Report(globals())
with open("runs.log", "a") as log:
    log.write("x")
total = factor * helper.RATE * int(Path("count.txt").read_text())
report.write_csv("total.csv", pd.DataFrame({{"total": [total]}}))
report.record(total=total)
```

{FILLER}The first wording gives `{{python}} total`.

{FILLER}"""


@pytest.fixture
def author(tmp_path):
    for name, text in {"day.qmd": DOCUMENT, "helper.py": "RATE = 1", "count.txt": "7"}.items():
        (tmp_path / name).write_text(text)
    command = [SCRIPTS / "casebrief", "preview", "day.qmd", "-P", "factor:2"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:

        def edit(old, new, name="day.qmd"):
            text = (tmp_path / name).read_text()
            assert old in text
            (tmp_path / "saving").write_text(text.replace(old, new))
            (tmp_path / "saving").replace(tmp_path / name)

        address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
        yield SimpleNamespace(process=process, address=address, edit=edit)
        process.kill()


def test_the_page_follows_each_save(author, tmp_path):
    def runs():
        return len((tmp_path / "runs.log").read_text())

    with chromium() as browser:
        page, trouble = browser.new_page(), []
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.goto(author.address)
        main, error = page.locator("main"), page.locator("#draft-error")
        expect(main).to_contain_text("The first wording gives 14.", **LONG)
        expect(main).to_contain_text(re.compile(r"imported before: False"))
        expect(page.locator("#draft-banner")).to_contain_text("Draft. A preview writes no CSV")

        page.evaluate("scrollTo({top: 2500, behavior: 'instant'})")
        author.edit("first wording", "second wording")
        expect(main).to_contain_text("The second wording gives 14.", **LONG)
        page.wait_for_load_state()
        assert (page.evaluate("scrollY"), runs()) == (2500, 1)

        author.edit("report.record(total=total)", "raise ValueError('<b>odd</b>')")
        expect(error).to_contain_text("day.qmd, line 23: ValueError: <b>odd</b>", **LONG)
        expect(main).to_contain_text("The second wording gives 14.")

        author.edit("raise ValueError('<b>odd</b>')", "time.sleep(3600)")
        expect(page.locator("#draft-step")).to_have_text("Running cell 3 of 3", **LONG)
        author.edit("time.sleep(3600)", "total += 1")
        expect(main).to_contain_text("The second wording gives 15.", **LONG)
        expect(main).to_contain_text(re.compile(r"imported before: True\s+left over: False"))
        expect(error).to_be_hidden()

        author.edit("RATE = 1", "RATE = 3", "helper.py")
        expect(main).to_contain_text("gives 43.", **LONG)
        author.edit("7", "8", "count.txt")
        expect(main).to_contain_text("gives 49.", **LONG)
        page.wait_for_load_state()
        assert (page.evaluate("scrollY"), trouble) == (2500, [])

        family = psutil.Process(author.process.pid).children(recursive=True)
        author.process.kill()
        expect(page.locator("#draft-step")).to_contain_text("The preview has stopped", **LONG)
    assert family
    for survivor in psutil.wait_procs(family, timeout=20)[1]:
        with suppress(psutil.NoSuchProcess):
            assert survivor.status() == psutil.STATUS_ZOMBIE, survivor.cmdline()
    left = {path.name for path in tmp_path.iterdir()} - {"__pycache__"}
    assert left == {"day.qmd", "helper.py", "count.txt", "runs.log"}


def fetch(port, path="/", host=None):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", path, headers={"Host": host} if host else {})
        with connection.getresponse() as response:
            return response.status, response.read()


def test_only_the_page_is_served_and_only_under_this_computers_name(tmp_path, monkeypatch):
    (tmp_path / "data.csv").write_text("private")
    monkeypatch.chdir(tmp_path)
    screen = Screen()
    screen.show(b"<body>private</body>", [])
    with serving(screen, 0) as address:
        port = urlsplit(address).port
        (bound,) = [at.laddr for at in psutil.Process().net_connections() if at.laddr.port == port]
        assert bound.ip == "127.0.0.1"
        assert b"private" in fetch(port)[1]
        assert fetch(port, host=f"localhost:{port}")[0] == 200
        for path in ("/data.csv", "/../data.csv", "/banner.html"):
            assert fetch(port, path)[0] == 404
        for host in (f"other.example:{port}", f"localhost.example:{port}", "localhost"):
            for path in ("/", "/status"):
                status, body = fetch(port, path, host)
                assert status == 403 and b"private" not in body
        with pytest.raises(InputError, match=f"port {port}"), serving(screen, port):
            pass


def test_a_module_written_again_unchanged_is_no_edit(tmp_path):
    module, watch = tmp_path / "helper.py", Watch()
    module.write_text("RATE = 1")
    watch.add([module, tmp_path])
    module.write_text("RATE = 1")
    (tmp_path / "__pycache__").mkdir()
    assert not watch.has_changed()
    (tmp_path / "missing.csv").touch()
    assert watch.has_changed()
