"""How often each report's claims are false, and how often a real effect is found.

python benchmarks/claims.py [STUDY...]
"""

import math
import os
import sys
import tempfile

from joblib import Parallel, delayed
from worlds import Trial, judge, trials


def target(trial: Trial) -> str:
    bounds = {"at least": trial.at_least, "at most": trial.at_most}
    return ", ".join(f"{side} {bound:g}" for side, bound in bounds.items() if math.isfinite(bound))


def main(studies: list[str]) -> bool:
    print("| Report | Claim | World | Measure | Runs | Mean (SE) | Target |")
    print("| --- " * 7 + "|")
    all_hold = True
    with Parallel(n_jobs=int(os.getenv("JOBS", "-1"))) as parallel:
        for study, listed in trials().items():
            for trial in listed if study in studies or not studies else ():
                values = parallel(delayed(trial.run)(seed) for seed in range(trial.runs))
                outcome = judge(trial, [float(value) for value in values])
                all_hold &= outcome.holds
                mean = f"{outcome.mean:.3f} ({outcome.standard_error:.3f})"
                verdict = target(trial) + ("" if outcome.holds else ": missed")
                cells = [study, trial.claim, trial.world, trial.measure, trial.runs, mean, verdict]
                print("|", " | ".join(map(str, cells)), "|", flush=True)
    return all_hold


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["CASEBRIEF_CACHE"] = cache
        sys.exit(not main(sys.argv[1:]))
