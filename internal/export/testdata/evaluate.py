"""Evaluates exported models for run_test.go, which describes the files and the output."""

import runpy
import sys
from pathlib import Path

import numpy as np
from scipy import stats


def evaluate(folder: Path) -> None:
    model = runpy.run_path(str(folder / "model.py"))["model"]
    p, x = np.loadtxt(folder / "p"), np.loadtxt(folder / "x")
    counts = isinstance(model.dist, stats.rv_discrete)
    density, log_density = (model.pmf, model.logpmf) if counts else (model.pdf, model.logpdf)
    assert np.shape(model.ppf(0.3)) == np.shape(density(x[0])) == np.shape(model.rvs()) == ()
    assert model.isf([[0.1, 0.9]] * 3).shape == model.rvs(size=(3, 2)).shape == (3, 2)
    assert np.isnan(model.ppf([-1, 2, np.nan])).all()
    assert np.isclose(np.exp(model.logcdf(x[4])) + np.exp(model.logsf(x[4])), 1)
    results = {
        "quantile": np.maximum(model.ppf(p), model.support()[0]),  # for counts, SciPy puts 0 one step lower
        "inverse-survival": np.maximum(model.isf(p), model.support()[0]),
        "density": density(x),
        "log-density": log_density(x),
        "cdf": model.cdf(x),
        "survival": model.sf(x),
        "draws": model.rvs(size=2000, random_state=1),
    }
    for name, values in results.items():
        print(folder.name, name, *values.tolist())


for argument in sys.argv[1:]:
    evaluate(Path(argument))
