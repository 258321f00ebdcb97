package report

import (
	"errors"
	"math"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/numeral"
	"github.com/monge-go/monge/internal/observed"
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
	c, how := comparison{result: result, model: result.Model}, observed.Everything()
	if how.Resolution = result.Resolution; result.Truncate != nil {
		how.Low, how.High = result.Truncate.Low, result.Truncate.High
	}
	rows, err := observed.New(data, how)
	if err != nil {
		return c, err
	}
	limits := dist.Interval{Low: rows.Low, High: rows.High}
	if rows.Truncated() {
		if c.model, c.recorded = truncate(result.Model, limits); c.recorded == 0 {
			return c, errors.New("the model gives the range of truncation no probability")
		}
	}
	if quantile(result.Model, 0) == 0 && !discrete(result.Model) && rows.Outside(0, limits.High) == 0 {
		limits.Low = max(limits.Low, 0) // "at most 5" then has a place on the axis
	}
	c.sample = newSample(rows.Clipped(limits.Low, limits.High), limits)
	if _, high := c.sample.extent(scale{}); math.IsInf(high, 0) {
		return c, errors.New("no observation has a finite end")
	}
	c.marks = c.sample.marks()
	return c, nil
}

func (c comparison) truncated() bool { return c.recorded > 0 }

// digits are the significant digits that tell the model's values apart: more at an offset.
func (c comparison) digits() int {
	return numeral.DigitsBetween(quantile(c.model, 0.25), quantile(c.model, 0.75))
}
