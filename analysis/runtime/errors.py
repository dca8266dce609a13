"""Mistakes that a user can put right. Each gets one message and no traceback."""

import difflib
import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from analysis.runtime.platforms import LEFT_OUT, why_unsupported


class CasebriefError(Exception):
    exit_status = 1

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class InputError(CasebriefError, ValueError):
    """A file or a value is wrong."""


class UsageError(CasebriefError, ValueError):
    """The call is wrong."""

    exit_status = 2


@contextmanager
def exit_on_mistakes() -> Iterator[None]:
    """End a command with the message and the exit status of a mistake, or of a full disk."""
    _write_utf8()
    if advice := why_unsupported():
        sys.exit(f"Error: {advice}")
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in LEFT_OUT:
            raise
        sys.exit(f"Error: {LEFT_OUT[error.name]}")
    except (CasebriefError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(getattr(error, "exit_status", 1))
    except KeyboardInterrupt:
        sys.exit(130)


def _write_utf8() -> None:
    """Python writes to a file or a pipe in Windows' old code page, which lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A space and a sentence that offers the closest choice; empty if none is close."""
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean {close[0]}?" if close else ""
