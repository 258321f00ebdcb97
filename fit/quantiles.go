package fit

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/monge-go/monge/internal/diagnose"
	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/infer"
	"github.com/monge-go/monge/internal/model/mixture"
	"github.com/monge-go/monge/internal/numeral"
	"github.com/monge-go/monge/internal/parallel"
)

// quantiles fills in r's by the chosen model, and returns their estimates.
func (j *job) quantiles(r *Result) []estimate {
	for _, p := range j.Quantiles {
		r.Quantiles = append(r.Quantiles, Quantile{Probability: p})
	}
	for _, period := range j.ReturnPeriods {
		r.Quantiles = append(r.Quantiles, Quantile{Probability: 1 - 1/period, ReturnPeriod: period})
	}
	if j.rows.Truncated() {
		for _, q := range r.Quantiles {
			q.Recorded = true
			r.Quantiles = append(r.Quantiles, q)
		}
	}
	best, estimates := j.candidates[0], make([]estimate, len(r.Quantiles))
	for i := range r.Quantiles {
		q := &r.Quantiles[i]
		q.Value = best.Of.Units.Original(q.level().Of(best.Member))
		estimates[i] = estimate{best.Of.Quantile(best.Member, q.level()), best.Of.Units, q.Value, &q.Uncertainty}
	}
	return estimates
}

func (q Quantile) level() mixture.Level {
	if q.ReturnPeriod > 0 {
		return mixture.Level{P: 1 / q.ReturnPeriod, Upper: true, Recorded: q.Recorded}
	}
	return mixture.Level{P: q.Probability, Recorded: q.Recorded}
}

// answer widens the quantiles' intervals by the choice of model, and sets the data's own beside them.
// With no family named, the data have the last word.
func (j *job) answer(ctx context.Context, r *Result, verdict diagnose.Verdict) {
	if len(r.Quantiles) == 0 {
		return
	}
	rivals := j.rivals()
	parallel.Each(len(rivals), func(i int) { rivals[i].profiled() }) // before the quantiles all wait for it
	parallel.Each(len(r.Quantiles), func(i int) {
		q := &r.Quantiles[i]
		j.allowForChoice(ctx, q, rivals)
		if q.Recorded || !j.rows.Truncated() {
			j.compareWithData(q, r.Status, verdict)
		} else {
			low, high := j.rows.Extremes()
			q.BeyondData = q.Value < low || q.Value > high
		}
		if j.candidates[0].Member.Discrete() {
			q.toCounts()
		}
	})
	for _, c := range []struct {
		code    diagnose.Code
		holds   func(Quantile) bool
		message string
	}{
		{diagnose.AnswerFromData, func(q Quantile) bool { return q.FromData && !math.IsInf(q.Value, 0) },
			"the data do not bear the model out at %s, so the answer there is their own"},
		{diagnose.BeyondData, func(q Quantile) bool { return q.FromData && math.IsInf(q.Value, 0) },
			"the data give only a bound for %s, since they are open-ended there; " +
				"record a wider range, or name a family to extrapolate by"},
		{diagnose.BeyondData, func(q Quantile) bool { return q.BeyondData && !q.FromData },
			"the data do not reach %s, so the answer there rests on the shape of the model"},
	} {
		var names []string
		for _, q := range r.Quantiles {
			if c.holds(q) && !slices.Contains(names, q.name()) {
				names = append(names, q.name())
			}
		}
		if len(names) > 0 {
			r.note(diagnose.Say(c.code, c.message, strings.Join(names, ", ")))
		}
	}
}

// toCounts makes the intervals' ends whole numbers. The model's are those of a quantile whose ceiling is
// the count, and the data's are edges of cells.
func (q *Quantile) toCounts() {
	if u := q.Uncertainty; u != nil {
		u.Low, u.High = max(math.Ceil(u.Low), 0), math.Ceil(u.High)
	}
	if own := q.Data; own != nil {
		own.Low, own.High = max(math.Floor(own.Low+1), 0), math.Floor(own.High)
	}
}

func (q Quantile) name() string {
	if q.ReturnPeriod > 0 {
		return "return level " + numeral.Exact(q.ReturnPeriod)
	}
	return "quantile " + numeral.Exact(q.Probability)
}

// A rival is a candidate that the data cannot tell from the chosen one, with the z that it has left.
type rival struct {
	*candidate
	z float64
}

// rivals are measured from the best of the candidates that have the chosen size. A larger mixture that
// happens to fit better must not use up the others' share of the confidence.
func (j *job) rivals() (rivals []rival) {
	charged := func(c *candidate) float64 { return infer.Charged(c.LogLik, c.Of.Parameters(c.Size), c.Size) }
	best := math.Inf(1)
	for _, c := range j.candidates {
		if c.Size == j.candidates[0].Size && !math.IsInf(c.LogLik, 0) {
			best = min(best, charged(c))
		}
	}
	for _, c := range j.candidates[1:] {
		if z := infer.Remaining(charged(c) - best); z > 0 && !math.IsInf(c.LogLik, 0) {
			rivals = append(rivals, rival{c, z})
		}
	}
	return rivals
}

func (j *job) allowForChoice(ctx context.Context, q *Quantile, rivals []rival) {
	u := q.Uncertainty
	if u == nil || len(rivals) == 0 {
		return
	}
	others := make([]infer.Rival[family.Mixture], len(rivals))
	for i, c := range rivals {
		others[i] = infer.Rival[family.Mixture]{
			Information: c.profiled(), Member: c.Member, Target: c.Of.Quantile(c.Member, q.level()),
			Z: c.z, Shift: c.Of.Units.Shift, Scale: c.Of.Units.Scale,
		}
	}
	all := infer.Envelope(ctx, q.Value, infer.Interval{Low: u.Low, High: u.High}, others)
	u.Low, u.High, u.Basis = all.Low, all.High, FromCandidates
}

func (j *job) compareWithData(q *Quantile, status Status, verdict diagnose.Verdict) {
	best, own := j.candidates[0], diagnose.OwnQuantile(j.rows, q.Probability)
	q.Data, q.BeyondData = &DataQuantile{Low: own.Low, High: own.High}, own.Beyond()
	if value, known := own.Value(); known {
		q.Data.Value = &value
	}
	u := Uncertainty{math.Inf(1), math.Inf(-1), math.Inf(1), FromData}
	if q.Uncertainty != nil {
		u = *q.Uncertainty
	}
	a := own.Complete(diagnose.Answer{Value: q.Value, Low: u.Low, High: u.High})
	if !j.named() {
		a = own.Reconcile(a, best.Member.Transformed(best.Of.Units.Shift, best.Of.Units.Scale), verdict)
	}
	if q.Value, q.FromData, u.Low, u.High = a.Value, a.ValueFromData, a.Low, a.High; a.IntervalFromData {
		u.StdErr, u.Basis = math.Inf(1), FromData
	}
	// Where the likelihood has failed to give an interval, the data's own stands in.
	standsIn := j.Loss == Likelihood && (status != NotConverged || !j.named()) && !j.rows.Shares() &&
		best.Of.Parameters(best.Size) > 0 && (!math.IsInf(u.Low, 0) || !math.IsInf(u.High, 0))
	if q.Uncertainty != nil || standsIn || q.FromData {
		q.Uncertainty = &u
	}
}
