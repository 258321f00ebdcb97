package report

import (
	"errors"
	"math"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/numeral"
)

// A comparison is a fit and its data, both as distributions of the values that could be recorded.
type comparison struct {
	result *fit.Result
	model  dist.Model
	// recorded is the share of the whole model within the range of truncation, or 0 if there is none.
	recorded float64
	sample   sample
	marks    []mark
}

func compare(data *empirical.Data, result *fit.Result) (comparison, error) {
	if data == nil || result == nil {
		return comparison{}, errors.New("there is no fit to show")
	}
	c := comparison{result: result, model: result.Model}
	limits := dist.Interval{Low: math.Inf(-1), High: math.Inf(1)}
	if result.Truncate != nil && *result.Truncate != (dist.Interval{}) {
		limits = *result.Truncate
		if c.model, c.recorded = truncate(result.Model, limits); c.recorded == 0 {
			return c, errors.New("the model gives the range of truncation no probability")
		}
	}
	if values, _ := data.Points(); quantile(result.Model, 0) == 0 && (len(values) == 0 || values[0] >= 0) {
		limits.Low = max(limits.Low, 0) // "at most 5" then has a place on the axis
	}
	if c.sample = newSample(data, limits, result.Resolution); c.sample.count == 0 {
		return c, errors.New("no observation lies within the model's range")
	}
	if _, high := c.sample.extent(scale{}); math.IsInf(high, 0) {
		return c, errors.New("no observation has a finite end")
	}
	c.marks = c.sample.marks()
	return c, nil
}

func (c comparison) truncated() bool { return c.recorded > 0 }

// digits are the significant digits that tell the model's values apart: more at an offset.
func (c comparison) digits() int {
	low, high := quantile(c.model, 0.25), quantile(c.model, 0.75)
	if offset := math.Abs(low) / (high - low); offset > 10 {
		return numeral.PlainDigits - 1 + int(min(math.Log10(offset), 12))
	}
	return numeral.PlainDigits
}
