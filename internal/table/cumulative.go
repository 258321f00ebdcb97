package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/monge-go/monge/internal/buckets"
)

// A bucket counts all observations of its group up to le.
type bucket struct {
	group     int
	le, count float64
	at        place
}

// holdBuckets keeps the rows of a cumulative table, which may come in any order.
func (r *series) holdBuckets(p *part, b block, limit int) error {
	for i := range p.Len() {
		group, row := p.Row(i)
		r.buckets = append(r.buckets, bucket{group, row.Upper, row.Weight, r.place(b, b.line+int(p.lines[i]))})
	}
	if len(r.buckets) > limit/10 {
		return fmt.Errorf("there are more than the limit of %d cumulative buckets; split the file", limit/10)
	}
	return nil
}

// handOnBuckets turns the buckets into intervals, as Prometheus means them.
func (r *series) handOnBuckets(consume func(*Batch) error) error {
	slices.SortStableFunc(r.buckets, func(a, b bucket) int { return cmp.Or(a.group-b.group, cmp.Compare(a.le, b.le)) })
	batch := Batch{AreBounds: true}
	var below bucket
	for i, b := range r.buckets {
		isFirst := i == 0 || below.group != b.group
		if isFirst {
			below = bucket{le: math.Inf(-1)}
		}
		if buckets.DiffersByRounding(b.count, below.count) {
			b.count = below.count
		}
		var err error
		switch {
		case !isFirst && b.le == below.le:
			err = fmt.Errorf("le %g is also on %v; keep one histogram, or tell them apart with --by", b.le, below.at)
		case b.count < below.count:
			err = fmt.Errorf("the count falls from %.15g to %.15g at le %g, but a bucket includes those below it; "+
				"correct it, or give each bucket's own count under lower, upper and count", below.count, b.count, b.le)
		case (i+1 == len(r.buckets) || r.buckets[i+1].group != b.group) && !math.IsInf(b.le, 1):
			err = fmt.Errorf("the buckets end at le %g; add a row for +Inf with the count of all observations", b.le)
		}
		if err != nil {
			return lineError{b.at, err}
		}
		row := buckets.Interval(below.le, b.le, b.count-below.count)
		batch.Lower, batch.Upper = append(batch.Lower, row.Lower), append(batch.Upper, row.Upper)
		batch.Weight, batch.Groups, below = append(batch.Weight, row.Weight), append(batch.Groups, b.group), b
	}
	return consume(&batch)
}
