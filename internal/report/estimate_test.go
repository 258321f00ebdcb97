package report

import (
	"testing"

	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/numeral"
)

func TestDigitsSuitTheInterval(t *testing.T) {
	for _, c := range []struct {
		value, stdErr, low, high float64
		want                     estimate
	}{
		{1.1612, 0.0101, 1.1414, 1.1813, estimate{"1.16", "0.010", "1.14", "1.18"}},
		{123456, 2040, 119500, 127500, estimate{"123,000", "2,000", "120,000", "128,000"}},
		{
			1e7 + 0.123, 0.05, 1e7 + 0.025, 1e7 + 0.221,
			estimate{"10,000,000.12", "0.050", "10,000,000.03", "10,000,000.22"},
		},
		{-0.001, 0.1, -0.197, 0.195, estimate{"0.0", "0.10", "-0.2", "0.2"}},
		{2.345e-9, 3e-11, 2.286e-9, 2.404e-9, estimate{"2.35e-9", "3.0e-11", "2.29e-9", "2.40e-9"}},
		{4.567e12, 2e11, 4.17e12, 4.96e12, estimate{"4.6e12", "2.0e11", "4.2e12", "5.0e12"}},
		{5.3, 9, 0.00123, 23456, estimate{"5.3", "9.0", "0.001", "23,000"}},
		{12.34, 8, 4.56, inf, estimate{"12", "8.0", "5", "∞"}},
		{12.34, inf, -inf, inf, estimate{"12.34", "", "-∞", "∞"}},
		{0, 0, 0, 0, estimate{"0", "0", "0", "0"}},
	} {
		u := &fit.Uncertainty{StdErr: c.stdErr, Low: c.low, High: c.high}
		if got := newEstimate(c.value, u, numeral.PlainDigits); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
