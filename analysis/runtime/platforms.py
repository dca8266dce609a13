"""Where casebrief, or a part of it, can't work, and what to do there.

run.py reads this before anything is installed, perhaps with an old Python.
"""

import platform
import sys

# What pyproject.toml leaves out on some machines, by the name of the module.
LEFT_OUT = {
    "pikepdf": "Grading needs pikepdf, which on Apple silicon needs macOS 14. Update macOS and "
    "install casebrief again, or grade on another machine.",
    "distributed": '--scheduler needs Dask. In your clone, run: pip install ".[cluster]"',
}


def why_unsupported() -> str:
    """Nothing, if the reports can run here."""
    python = tuple(sys.version_info[:2])
    remedy = "Install Python 3.13 from python.org, and run this with it."
    if python < (3, 11):
        return f"casebrief needs Python 3.11 or later, not {python[0]}.{python[1]}. {remedy}"
    if sys.platform == "win32" and "AMD64" not in sys.version:
        return f"On Windows, casebrief needs the 64-bit (x64) Python, even on Arm. {remedy}"
    if sys.platform == "darwin":
        if int(platform.release().partition(".")[0]) < 22:
            return "casebrief needs macOS 13 or later. Update macOS, or use another machine."
        if platform.machine() == "x86_64" and python >= (3, 14):
            return f"On an Intel Mac, Numba has no release for Python 3.14 or later. {remedy}"
    return ""
