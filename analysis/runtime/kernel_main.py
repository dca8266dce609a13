"""Start an IPython kernel that imports its libraries at once, before any cell asks for them."""

import gc
import importlib
import os
import sys
from contextlib import suppress
from pathlib import Path

SET_UP_CELL_IMPORTS = ["matplotlib.pyplot", "pandas"]


def main() -> None:
    if not sys.flags.safe_path:
        del sys.path[0]  # This folder. IPython adds the document's once it has loaded.
    gc.disable()  # Imports make many objects and little garbage.
    from ipykernel.kernelapp import IPKernelApp

    app = IPKernelApp.instance()
    app.initialize(sys.argv[1:])
    listed = Path(os.getenv("CASEBRIEF_LIBRARIES", ""))
    earlier = listed.read_text("utf-8").split() if listed.is_file() else []
    for name in [*SET_UP_CELL_IMPORTS, *earlier]:
        with suppress(Exception):  # The cell that wants it will say what is wrong.
            importlib.import_module(name)
    gc.freeze()
    gc.set_threshold(2000, 10, 100)  # Else the cells' imports bring on several full collections.
    gc.enable()
    app.start()


if __name__ == "__main__":
    main()
