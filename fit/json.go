package fit

import (
	"encoding/json"
	"math"

	"github.com/monge-go/monge/internal/family"
)

// A number is null in JSON when it is not finite or does not exist.
type number = *float64

func finite(x float64) number {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return nil
	}
	return &x
}

type storedComponent struct {
	family.Stored[json.RawMessage]
	StdErr         map[string]float64   `json:"stderr,omitempty"`
	Intervals      map[string][2]number `json:"intervals,omitempty"`
	WeightStdErr   number               `json:"weight_stderr,omitempty"`
	WeightInterval *[2]number           `json:"weight_interval,omitempty"`
	Fixed          []string             `json:"fixed,omitempty"`
}

type storedCandidate struct {
	Format     int               `json:"format"`
	Components []storedComponent `json:"components"`
	Status     Status            `json:"status"`
	Iterations int               `json:"iterations"`
	LogLik     number            `json:"loglik"`
	AIC        number            `json:"aic"`
	BIC        number            `json:"bic"`
}

type storedQuantile struct {
	Period   float64 `json:"period,omitempty"`
	At       float64 `json:"at"`
	Recorded bool    `json:"recorded,omitempty"`
	Value    number  `json:"value"`
	StdErr   number  `json:"stderr"`
	Lower    number  `json:"lower"`
	Upper    number  `json:"upper"`

	Basis      Basis       `json:"basis,omitempty"`
	FromData   bool        `json:"from_data,omitempty"`
	BeyondData bool        `json:"beyond_data,omitempty"`
	Data       *storedData `json:"data,omitempty"`
}

type storedData struct {
	Value number `json:"value"`
	Lower number `json:"lower"`
	Upper number `json:"upper"`
}

type storedSkip struct {
	Family string `json:"family"`
	Reason string `json:"reason"`
}

type storedResult struct {
	storedCandidate
	Verdict      Verdict           `json:"verdict"`
	N            float64           `json:"n"`
	Loss         Loss              `json:"loss"`
	Method       Method            `json:"method"`
	Truncate     *[2]number        `json:"truncate,omitempty"`
	Resolution   float64           `json:"resolution,omitempty"`
	W2           number            `json:"w2"`
	KS           number            `json:"ks"`
	CvM          number            `json:"cvm"`
	AD           number            `json:"ad"`
	G2           number            `json:"g2,omitempty"`
	DF           *int              `json:"df,omitempty"`
	PValues      map[Test]float64  `json:"p_values,omitempty"`
	Bootstrap    int               `json:"bootstrap,omitempty"`
	Quantiles    []storedQuantile  `json:"quantile,omitempty"`
	ReturnLevels []storedQuantile  `json:"return_level,omitempty"`
	Warnings     []string          `json:"warnings"`
	Diagnostics  []Diagnostic      `json:"diagnostics"`
	Candidates   []storedCandidate `json:"candidates"`
	Skipped      []storedSkip      `json:"skipped"`
}

func (c Candidate) stored() storedCandidate {
	s := storedCandidate{family.Format, nil, c.Status, c.Iterations, finite(c.LogLik), finite(c.AIC), finite(c.BIC)}
	for _, part := range family.SealedMixture(c.Model).Open() {
		s.Components = append(s.Components, storedComponent{Stored: part.Stored()})
	}
	return s
}

// MarshalJSON writes the result as a saved model with the fit's statistics beside it.
// Each entry of "candidates" is a saved model too.
func (r Result) MarshalJSON() ([]byte, error) {
	s := storedResult{
		storedCandidate: r.stored(), Verdict: r.Verdict, N: r.N, Loss: r.Loss, Method: r.Method,
		Resolution: r.Resolution, W2: finite(r.W2), Bootstrap: r.Bootstrap,
		Warnings: append([]string{}, r.Warnings...), Diagnostics: append([]Diagnostic{}, r.Diagnostics...),
		Candidates: make([]storedCandidate, len(r.Candidates)), Skipped: make([]storedSkip, len(r.Skipped)),
	}
	for i, c := range r.Candidates {
		s.Candidates[i] = c.stored()
	}
	for i, skip := range r.Skipped {
		s.Skipped[i] = storedSkip{skip.Name(), skip.Reason}
	}
	if r.Truncate != nil {
		s.Truncate = &[2]number{finite(r.Truncate.Low), finite(r.Truncate.High)}
	}
	s.addParameters(r.Parameters)
	s.addQuantiles(r.Quantiles)
	s.addStatistics(r.Statistics)
	return json.Marshal(&s)
}

func (s *storedResult) addParameters(parameters []Parameter) {
	for i, p := range parameters {
		if p.Component < 0 || p.Component >= len(s.Components) {
			continue
		}
		c, u := &s.Components[p.Component], p.Uncertainty
		switch weight := len(s.Components) > 1 && (i == 0 || parameters[i-1].Component != p.Component); {
		case p.Fixed:
			c.Fixed = append(c.Fixed, p.Name)
		case u != nil && weight:
			c.WeightStdErr, c.WeightInterval = &u.StdErr, &[2]number{finite(u.Low), finite(u.High)}
		case u != nil:
			if c.StdErr == nil {
				c.StdErr, c.Intervals = map[string]float64{}, map[string][2]number{}
			}
			c.StdErr[p.Name], c.Intervals[p.Name] = u.StdErr, [2]number{finite(u.Low), finite(u.High)}
		}
	}
}

func (s *storedResult) addQuantiles(quantiles []Quantile) {
	for _, q := range quantiles {
		stored := storedQuantile{
			Period: q.ReturnPeriod, At: q.Probability, Recorded: q.Recorded, Value: finite(q.Value),
			FromData: q.FromData, BeyondData: q.BeyondData,
		}
		if u := q.Uncertainty; u != nil {
			stored.StdErr, stored.Lower, stored.Upper, stored.Basis = finite(u.StdErr), finite(u.Low), finite(u.High), u.Basis
		}
		if own := q.Data; own != nil {
			stored.Data = &storedData{own.Value, finite(own.Low), finite(own.High)}
		}
		if q.ReturnPeriod > 0 {
			s.ReturnLevels = append(s.ReturnLevels, stored)
		} else {
			s.Quantiles = append(s.Quantiles, stored)
		}
	}
}

func (s *storedResult) addStatistics(statistics []Statistic) {
	for _, statistic := range statistics {
		switch value := finite(statistic.Value); statistic.Test {
		case KS:
			s.KS = value
		case CvM:
			s.CvM = value
		case AD:
			s.AD = value
		case G2:
			s.G2, s.DF = value, &statistic.DF
		}
		if statistic.P > 0 {
			if s.PValues == nil {
				s.PValues = map[Test]float64{}
			}
			s.PValues[statistic.Test] = statistic.P
		}
	}
}
