package observed

import (
	"math"
	"slices"

	"github.com/monge-go/monge/internal/summary"
)

const (
	leastTie   = 5 // rows
	tieExcess  = 4 // times the rows at neighbouring values
	tieSteps   = 3 // of the recording step, that count as neighbouring
	tieSamples = 256
)

// HeaviestTie finds the value with the most rows among those that have far more than
// the values around them. Rounding alone makes no such tie.
func (r *Rows) HeaviestTie() (value, rows float64, found bool) {
	if !r.Counted() || r.Survey {
		return 0, 0, false
	}
	v := r.Points()
	reach := math.NaN()
	for i, w := range v.Weights {
		if w < leastTie || w <= rows {
			continue
		}
		if math.IsNaN(reach) {
			reach = (tieSteps + 0.5) * recordingStep(v)
		}
		x := v.Values[i]
		low, high := max(v.Index(x-reach), i-tieSteps), min(v.Index(x+reach), i+1+tieSteps)
		usual := max(v.Weight(min(low, i), i)/tieSteps, v.Weight(i+1, max(high, i+1))/tieSteps, 1)
		// The Chernoff bound for a Poisson count, against as many chances as there are values.
		surprise := w*math.Log(w/usual) - w + usual
		if w > tieExcess*usual && surprise > math.Log(float64(v.Len()))+3 {
			value, rows, found = x, w, true
		}
	}
	return value, rows, found
}

// recordingStep is the median gap between neighbouring values.
func recordingStep(v *summary.Sample) float64 {
	if v.Len() == 1 {
		return math.Inf(1)
	}
	var gaps []float64
	for i := 1; i < v.Len(); i += 1 + v.Len()/tieSamples {
		gaps = append(gaps, v.Values[i]-v.Values[i-1])
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}
