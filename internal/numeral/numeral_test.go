package numeral

import (
	"math"
	"testing"
)

func TestSpellings(t *testing.T) {
	for _, c := range [][2]string{
		{Exact(1234567.25), "1234567.25"}, {Exact(3e-7), "3e-07"}, {Short(2./3, 3), "0.667"},
		{Fixed(-123456.789, 1), "-123,456.8"}, {Fixed(-999, 0), "-999"},
		{Significant(0.99996, 4), "1"}, {Significant(1200, 4), "1,200"}, {Significant(1.5e300, 4), "1.5e300"},
		{Given(100 * 0.999), "99.9"}, {Given(1e-7), "1e-7"}, {Given(2.5e12), "2.5e12"}, {Given(0.1 + 0.2), "0.3"},
		{Count(1234567), "1,234,567"}, {Count(2.5), "2.5"},
		{Percent(0.0171), "1.7%"}, {Percent(0.9996), "99.96%"}, {Percent(1), "100%"},
		{Score(-1034.04), "-1,034.0"}, {Score(-0.01), "0.0"}, {Score(math.Inf(1)), "∞"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
