package sketch

import (
	"testing"

	"github.com/monge-go/monge/empirical"
)

func TestTheRowsOfAllGroupsAreLimited(t *testing.T) {
	for name, add := range map[string]func(*Groups, int) error{
		"values": func(g *Groups, group int) error { return g.AddValue(group, 1, 1) },
		"intervals": func(g *Groups, group int) error {
			return g.AddInterval(group, empirical.Interval{Upper: 1, Weight: 1})
		},
	} {
		g := &Groups{grid: 100, maxRows: 2}
		for i, group := range []int{0, 5, 5, 0, 3} {
			if err := add(g, group); (err != nil) != (group == 3) {
				t.Errorf("%s: row %d gave %v, and only the third group is too many", name, i, err)
			}
		}
	}
}

func TestDistinctIntervalsAreLimited(t *testing.T) {
	g := &Groups{maxRows: maxRows}
	for i := range MaxBuckets + 1 {
		err := g.AddInterval(0, empirical.Interval{Upper: float64(i), Weight: 1})
		if (err == errManyIntervals) != (i == MaxBuckets) {
			t.Fatalf("interval %d gave %v", i+1, err)
		}
	}
}
