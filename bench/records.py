"""Times monge fit on censored rows against flexsurv. It exits with 1 if a target is missed."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import Score, build, run

ROWS = 1_000_000
# survival's survreg takes no entry times.
R_SCRIPT = """
suppressMessages(library(flexsurv))
rows <- read.csv(commandArgs(TRUE)[1], colClasses = "numeric")
seconds <- system.time(fit <- flexsurvreg(Surv(entry, exit, died) ~ 1, data = rows, dist = "weibull"))[["elapsed"]]
cat(seconds, sprintf("%.6f", fit$loglik))
"""


def late_entry(folder: Path, monge: Path, score: Score) -> None:
    rng, data, script = np.random.default_rng(1), folder / "late.csv", folder / "flexsurv.R"
    life, entry = 10 * rng.weibull(1.5, 2 * ROWS), rng.uniform(0, 8, 2 * ROWS)
    end = entry + rng.uniform(0, 15, 2 * ROWS)
    rows = np.c_[entry, np.minimum(life, end), life < end][life > entry][:ROWS]
    np.savetxt(data, rows, fmt="%.15g", delimiter=",", header="entry,exit,died", comments="")
    script.write_text(R_SCRIPT)
    printed = subprocess.run(["Rscript", script, data], capture_output=True, text=True, check=True).stdout
    seconds, loglik = map(float, printed.split())
    ours = run(monge, "fit", data, "--column=exit", "--event=died", "--entry=entry", "--family=weibull", "--json")
    ratio, ahead = seconds / ours.seconds, json.loads(ours.output)["loglik"] - loglik
    score.row(
        f"{ROWS:,} censored rows with entry times",
        f"{ours.seconds:.2f} s, {ours.megabytes:.0f} MB",
        f"`flexsurvreg`, {seconds:.1f} s",
        f"{ratio:.0f}×, log-likelihood {ahead:+.1g}",
        "5×",
        ratio >= 5 and ahead > -1e-5,
    )


def overlapping(folder: Path, monge: Path, score: Score) -> None:
    rng, data = np.random.default_rng(1), folder / "overlapping.csv"
    life = 10 * rng.weibull(1.5, ROWS)
    rows = np.c_[life * rng.uniform(0.5, 1, ROWS), life * rng.uniform(1, 1.6, ROWS)]
    np.savetxt(data, rows, fmt="%.15g", delimiter=",", header="lower,upper", comments="")
    ours = run(monge, "fit", data, "--family=weibull", "--quantile=0.99", "--json", repeats=3)
    work, memory = f"{ROWS:,} overlapping intervals", f"{ours.megabytes:.0f} MB"
    score.row(work, f"{ours.seconds:.2f} s", "", memory, "under 200 MB", ours.megabytes < 200)


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        monge, score = build("./cmd/monge", folder), Score()
        late_entry(folder, monge, score)
        overlapping(folder, monge, score)
    return int(score.missed)


if __name__ == "__main__":
    sys.exit(main())
