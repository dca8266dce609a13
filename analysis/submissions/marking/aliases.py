"""Aliases that stay the same from run to run, and that no student can work out."""

import hmac
import itertools
import secrets
from collections.abc import Collection
from contextlib import suppress

from analysis.runtime.paths import cache_dir

QUALITIES = (
    "agile bold brave brisk calm clever cosmic dapper deft eager early fabled gentle glad hardy "
    "jolly keen lively lunar mellow mighty nimble polar quick quiet rapid snowy solar steady "
    "stormy vivid witty"
)
ANIMALS = (
    "alpaca badger beaver bison camel condor dolphin egret falcon ferret gazelle gecko heron ibex "
    "iguana jaguar koala lemur llama lynx marmot narwhal ocelot osprey otter panda pelican puffin "
    "tapir toucan walrus zebra"
)


def class_secret(salt: bytes) -> bytes:
    """The grader's own random key, mixed with a `salt` so that each homework has new aliases."""
    key = secrets.token_bytes(32)
    with suppress(OSError):  # If it can't be kept, marks.csv still keeps the aliases.
        path = cache_dir("aliases") / "key"
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(key)
        key = path.read_bytes() or key
    return hmac.digest(key, salt, "sha256")


def new_alias(identity: str, secret: bytes, taken: Collection[str]) -> str:
    """One such as brisk-otter-42."""
    qualities, animals = QUALITIES.split(), ANIMALS.split()

    def alias(attempt: int) -> str:
        drawn = hmac.digest(secret, f"{attempt} {identity}".encode(), "sha256")
        quality, animal = qualities[drawn[0] % len(qualities)], animals[drawn[1] % len(animals)]
        return f"{quality}-{animal}-{10 + drawn[2] % 90}"

    return next(each for each in map(alias, itertools.count()) if each not in taken)
