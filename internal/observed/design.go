package observed

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/monge-go/monge/empirical"
)

// A WeightKind says what a row's weight is.
type WeightKind string

// The kinds. Without one, the weights themselves decide.
const (
	Counts WeightKind = "counts" // how often the row was seen
	Survey WeightKind = "survey" // how many of a population a sampled row stands for
)

const (
	// Fewer rows than leastSurvey, or whole weights with a mean below surveyWeight, are taken for counts.
	leastSurvey, surveyWeight = 30, 10
	// serialBatches of consecutive rows are taken to be independent of each other.
	serialBatches = 30
)

// ErrWeightKind reports weights that could be of either kind.
var ErrWeightKind = errors.New("the weights are large, and the rows are no table of frequencies, so they may be " +
	"survey weights, which carry far less certainty than counts; say whether they are counts or survey weights")

// A Design is how the rows were sampled, if not as independent draws. The rows then come in clusters
// that are independent: single rows of a survey, or batches of a series.
type Design struct {
	Survey, Serial bool
	// Declared says that the user gave the kind of the weights.
	Declared bool
	// Effective is the number of independent rows that would say as much, or 0 if there is no design.
	Effective float64
}

// source is the rows in their own order, and the way from those to these.
type source struct {
	*empirical.Records
	how   Recording
	units Units
}

// design takes rows in their own units.
func (r *Rows) design(data *empirical.Data, how Recording) (d Design, err error) {
	records, kind := data.Records(), how.WeightKind
	if records == nil {
		return d, nil
	}
	d.Serial, d.Declared = data.Serial() && !how.Independent, kind != ""
	if d.Survey = kind == Survey && records.Weight != nil; kind == "" && looksSampled(data) {
		if d.Survey = !r.Counted(); !d.Survey && r.Total >= surveyWeight*float64(len(records.Lower)) {
			return d, ErrWeightKind
		}
		d.Survey = d.Survey && !r.Shares()
	}
	if d.Survey { // Kish's
		squares := 0.0
		for _, w := range records.Weight {
			squares += (w / r.Total) * (w / r.Total)
		}
		d.Effective = 1 / squares
	}
	if d.Serial = d.Serial && (d.Survey || !r.Shares()); d.Serial {
		d.Effective = serialSize(*records, r.Total, d.Effective)
	}
	return d, nil
}

// looksSampled reports whether weighted rows are individuals, and no table in which each value or bucket stands once.
func looksSampled(data *empirical.Data) bool {
	records := data.Records()
	values, _ := data.Points()
	if records.Weight == nil || len(records.Lower) < leastSurvey || len(values) == 0 {
		return false
	}
	if 2*(len(values)+len(data.Intervals())) < len(records.Lower) {
		return true
	}
	table := Rows{Values: values, Weights: slices.Repeat([]float64{2}, len(values))}
	return table.changed().ApparentGrid().Step == 0
}

// serialSize compares the batches' shares below the median with those of independent rows.
// It is at most the total, or a limit if that is not 0.
func serialSize(records empirical.Records, total, limit float64) float64 {
	n := len(records.Lower)
	var some []float64
	for i := 0; i < n; i += 1 + n/1000 {
		some = append(some, records.Lower[i])
	}
	slices.Sort(some)
	median, top := some[len(some)/2], some[len(some)-1]
	shares := make([]float64, batches(n))
	for b := range shares {
		weight := 0.0
		for i := b * n / len(shares); i < (b+1)*n/len(shares); i++ {
			row := records.Row(i)
			if weight += row.Weight; row.Lower < median || row.Lower == median && median < top {
				shares[b] += row.Weight
			}
		}
		shares[b] /= max(weight, math.SmallestNonzeroFloat64)
	}
	mean, variance := stat.MeanVariance(shares, nil)
	if limit == 0 {
		limit = total
	}
	if size := mean * (1 - mean) / variance * float64(len(shares)); size < limit {
		return size
	}
	return limit
}

func batches(rows int) int { return min(serialBatches, rows/10) }

// Clusters is the number of independent parts of the rows in their own order, or 0 if they have no design.
func (r *Rows) Clusters() int {
	switch {
	case r.source.Records == nil || r.Effective == 0:
		return 0
	case r.Serial:
		return batches(r.Ordered())
	}
	return r.Ordered()
}

// Ordered is the number of rows in their own order. Cluster c begins at row c·Ordered/Clusters.
func (r *Rows) Ordered() int { return len(r.source.Lower) }

// Row is one of those as the likelihood sees it, with its entry.
func (r *Rows) Row(i int) (row empirical.Interval, entry float64) {
	s := r.source
	row, entry = s.how.capped(s.Row(i)), math.Inf(-1)
	if row.Lower == row.Upper {
		row.Lower, row.Upper = row.Lower-s.how.Resolution/2, row.Upper+s.how.Resolution/2
	}
	if s.Entry != nil {
		entry = s.units.Working(s.Entry[i] - s.how.Resolution/2)
	}
	row.Lower, row.Upper = s.units.Working(row.Lower), s.units.Working(row.Upper)
	return row, entry
}

// resampledRecords draws clusters again, or observations with their entries. It is nil if that leaves no data.
func (r *Rows) resampledRecords(rng *rand.Rand) *Rows {
	records, n := *r.source.Records, r.Ordered()
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = records.Row(i).Weight
	}
	if clusters := r.Clusters(); clusters == 0 {
		multinomial(weights, math.Round(r.Total), rng)
	} else {
		draws := slices.Repeat([]float64{1}, clusters)
		multinomial(draws, float64(clusters), rng)
		for c, count := range draws {
			for i := c * n / clusters; i < (c+1)*n/clusters; i++ {
				weights[i] *= count
			}
		}
	}
	records.Weight, records.Time = weights, nil
	data, err := empirical.FromRecords(records)
	if err != nil {
		return nil
	}
	rows, err := r.source.how.rows(data)
	if err != nil {
		return nil
	}
	rows.Design = r.Design
	return rows.In(r.source.units)
}
