package observed_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/internal/observed"
	"github.com/monge-go/monge/internal/testkit"
)

// turnbullOf takes rows of lower end, upper end and weight.
func turnbullOf(t *testing.T, rows [][3]float64) []empirical.Interval {
	t.Helper()
	var intervals []empirical.Interval
	for _, row := range rows {
		intervals = append(intervals, empirical.Interval{Lower: row[0], Upper: row[1], Weight: row[2]})
	}
	data, err := empirical.FromIntervals(intervals)
	if err != nil {
		t.Fatal(err)
	}
	values, weights := data.Points()
	return observed.Turnbull(values, weights, data.Intervals(), nil)
}

func TestTurnbullMatchesKnownEstimates(t *testing.T) {
	inf := math.Inf(1)
	for name, c := range map[string]struct {
		rows, shares [][3]float64
		tolerance    float64
	}{
		"histogram": {
			[][3]float64{{-inf, 0, 1}, {0, 1, 6}, {2, inf, 3}},
			[][3]float64{{-inf, 0, 0.1}, {0, 1, 0.6}, {2, inf, 0.3}}, 1e-15,
		},
		// The steps of R's survival::survfit. At 13 an event comes before the censoring.
		"Kaplan-Meier": {
			[][3]float64{
				{9, 9, 1}, {13, 13, 1}, {13, inf, 1}, {18, 18, 1}, {23, 23, 1}, {28, inf, 1},
				{31, 31, 1}, {34, 34, 1}, {45, inf, 1}, {48, 48, 1}, {161, inf, 1},
			},
			[][3]float64{
				{9, 9, 0.0909090909}, {13, 13, 0.0909090909}, {18, 18, 0.1022727273}, {23, 23, 0.1022727273},
				{31, 31, 0.1227272727}, {34, 34, 0.1227272727}, {48, 48, 0.1840909091}, {161, inf, 0.1840909091},
			}, 1e-9,
		},
		// The product limit from the top: 1 of 1002 at 3, then 1 of 2 at 2.
		"nearly all left-censored": {
			[][3]float64{{1, 1, 1}, {2, 2, 1}, {3, 3, 1}, {-inf, 2.5, 999}},
			[][3]float64{{1, 1, 500.5 / 1002}, {2, 2, 500.5 / 1002}, {3, 3, 1.0 / 1002}}, 1e-15,
		},
		// R's fitdistrplus:::npmle, by Wang's method.
		"every kind": {
			[][3]float64{
				{-inf, 2, 1}, {-inf, 4, 1}, {1, 5, 1}, {2, 2, 1}, {2, 6, 1}, {4, 8, 1}, {3, inf, 1},
				{5, 5, 1}, {6, 10, 1}, {7, inf, 1}, {7, 9, 1}, {9, 12, 1}, {2.5, 3.5, 1},
			},
			[][3]float64{
				{2, 2, 0.2228534}, {3, 3.5, 0.1955015}, {5, 5, 0.1931973}, {7, 8, 0.2361143}, {9, 10, 0.1523335},
			}, 1e-5,
		},
	} {
		total := 0.0
		for _, row := range c.rows {
			total += row[2]
		}
		got := turnbullOf(t, c.rows)
		if !slices.EqualFunc(got, c.shares, func(g empirical.Interval, want [3]float64) bool {
			return g.Lower == want[0] && g.Upper == want[1] && testkit.Within(g.Weight/total, want[2], c.tolerance)
		}) {
			t.Errorf("%s: got %v of %v, want the shares %v", name, got, total, c.shares)
		}
	}
	if got := observed.Turnbull(nil, nil, nil, nil); got != nil {
		t.Errorf("no data give %v", got)
	}
}

// At the maximum, moving weight to any one class does not raise the likelihood.
func TestTurnbullMaximisesTheLikelihood(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 100 {
		left, unit := rng.Float64(), math.Pow(10, float64(trial%5-2)*50)
		rows := make([][3]float64, 1+rng.IntN(60))
		for i := range rows {
			x := float64(rng.IntN(20))
			rows[i] = [3]float64{x, x + float64(rng.IntN(5)), unit * (0.5 + rng.Float64())}
			if open := rng.Float64() < 0.6; open && rng.Float64() < left {
				rows[i][0] = math.Inf(-1)
			} else if open {
				rows[i][1] = math.Inf(1)
			}
		}
		classes := turnbullOf(t, rows)
		slopes, balance := make([]float64, len(classes)), 0.0
		for _, row := range rows {
			holds := func(c empirical.Interval) bool {
				return c.Upper <= row[1] && (c.Upper > row[0] || c.Lower == row[0] && row[0] == row[1])
			}
			within := 0.0
			for _, c := range classes {
				if holds(c) {
					within += c.Weight
				}
			}
			for j, c := range classes {
				if holds(c) {
					slopes[j] += row[2] / within
				}
			}
			balance += row[2]
		}
		for _, c := range classes {
			balance -= c.Weight
		}
		if steepest := slices.Max(slopes); !(math.Abs(steepest-1) < 2e-3) || !testkit.Within(balance, 0, 1e-10*unit) {
			t.Errorf("trial %d: the steepest slope is %v, want 1, and a weight of %v is lost", trial, steepest, balance)
		}
	}
}
