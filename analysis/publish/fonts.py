"""Fonts for what Typst's own lack. The theme's filter refuses a character that none can draw."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from analysis.runtime.paths import cache_dir

# Typst's own fonts have Latin, Greek, Cyrillic, punctuation, arrows and mathematics.
UNCOMMON = re.compile("[^\0-\u052f\u2000-\u206f\u2190-\u22ff]")
EMOJI = re.compile("[\u2300-\u23ff\u25fb-\u27bf\u2934-\u2bff\U0001f000-\U0001faff]")
EMOJI_FONTS = "font-ttf-noto-emoji"


def font_variables(text: str) -> dict[str, str]:
    """The environment in which Typst can draw a text's symbols and emoji."""
    if not UNCOMMON.search(text):
        return {}
    from analysis.display.fonts import BUNDLED_FONTS, drawable

    folder = cache_dir("fonts")
    with FileLock(folder / "install.lock"):
        # Not matplotlib's whole folder: its last-resort font draws a box for every character.
        for font in BUNDLED_FONTS.glob("DejaVuSans*.ttf"):
            if not (folder / font.name).exists():
                shutil.copyfile(font, folder / font.name)
        emoji = "".join(set(EMOJI.findall(text)))
        if emoji and not _is_installed(folder / EMOJI_FONTS) and drawable([emoji]) != [emoji]:
            _install(folder / EMOJI_FONTS)
    folders = filter(None, [os.getenv("TYPST_FONT_PATHS"), str(folder)])
    return {"TYPST_FONT_PATHS": os.pathsep.join(folders)}


def _is_installed(prefix: Path) -> bool:
    return any(prefix.glob("conda-meta/*.json"))


def _install(prefix: Path) -> None:
    """A failure is no error yet: the computer may have an emoji font that only Typst can read."""
    print(f"Installing an emoji font into {prefix}. This happens once.", file=sys.stderr)
    command = [sys.executable, "-m", "analysis.publish.conda", EMOJI_FONTS, str(prefix)]
    subprocess.run(command, capture_output=True)
