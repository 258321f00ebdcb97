"""Times the reading of CSV files against an earlier revision, and at ten times the size.

Usage: python bench/read.py REVISION. It exits with 1 if a target is missed.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Score, build, run

ROWS, ROUNDS = 1_000_000, 15
LAYOUTS = {
    "A list": ("x\n", "{1!r}\n"),
    "Two columns": ("id,x\n", "s{0},{1!r}\n"),
    "Three decimals": ("id,x\n", "s{0},{1:.3f}\n"),
    "R's write.csv": ('"","x"\n', '"{0}",{1!r}\n'),
}


def build_revision(revision: str, folder: Path) -> Path:
    folder.mkdir()
    archive = subprocess.run(["git", "archive", revision], cwd=ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "x"], cwd=folder, input=archive, check=True)
    subprocess.run(["go", "build", "-o", "parse", "./bench/parse"], cwd=folder, check=True)
    return folder / "parse"


def best(*commands: list[Path]) -> list[float]:
    """The commands take turns, so that a busy machine slows them alike."""
    rounds = [[run(*command, repeats=1).seconds for command in commands] for _ in range(ROUNDS)]
    return [min(seconds) for seconds in zip(*rounds, strict=True)]


def main() -> int:
    score, rng = Score(), random.Random(1)
    values = [rng.gauss(0, 10) for _ in range(ROWS)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours, theirs = build("./bench/parse", folder), build_revision(sys.argv[1], folder / "earlier")
        data, larger = folder / "data.csv", folder / "larger.csv"
        for layout, (header, row) in LAYOUTS.items():
            rows = "".join(row.format(i, x) for i, x in enumerate(values))
            data.write_text(header + rows)
            now, then = best([ours, data], [theirs, data])
            ratio = f"{now / then:.2f}× the time"
            score.row(layout, f"{now:.3f} s", f"{sys.argv[1]}, {then:.3f} s", ratio, "no slower", now <= then)
        larger.write_text(header + 10 * rows)
        small, large = run(ours, data), run(ours, larger)
    seconds, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    size, growth = f"{large.seconds:.2f} s, {large.megabytes:.0f} MB", f"{seconds:.1f}× time, {memory:.1f}× memory"
    score.row("Ten times the rows", size, f"{ROWS:,} rows", growth, "at most 12×", max(seconds, memory) <= 12)
    return int(score.missed)


if __name__ == "__main__":
    sys.exit(main())
