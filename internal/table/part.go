package table

import "math"

// A part is the rows of one stretch of a file. Parts need nothing from each other, so
// until the stream takes one, its Groups are indices of its own keys.
type part struct {
	Batch
	keys keyList
	gaps gaps
}

// An entry is the numbers of one row. NaN is a missing cell.
type entry struct{ lower, upper, weight float64 }

func (p *part) reset() {
	p.Batch = Batch{Lower: p.Lower[:0], Upper: p.Upper[:0], Weights: p.Weights[:0], Groups: p.Groups[:0]}
	p.keys.reset()
	p.gaps = gaps{}
}

// reserve makes room for about so many rows, and a few more for later blocks.
func (p *part) reserve(r *roles, rows int) {
	rows += rows / 8
	if p.Lower = make([]float64, 0, rows); r.upper >= 0 {
		p.Upper = make([]float64, 0, rows)
	}
	if r.weights >= 0 {
		p.Weights = make([]float64, 0, rows)
	}
	if len(r.by) > 0 {
		p.Groups, p.keys.ends = make([]int, 0, rows), make([]int, 0, rows)
	}
}

// add checks and takes a row, whose group is the last of the keys. It ignores the
// fields of e that have no column.
func (p *part) add(r *roles, e entry, line int) error {
	if r.weights < 0 {
		e.weight = 1
	} else if e.weight < 0 || math.IsInf(e.weight, 0) {
		return lineErrorf(line, "the count %g in column %s is negative or infinite; correct it, or delete the row",
			e.weight, r.describe(r.weights))
	}
	if r.upper < 0 {
		e.upper = e.lower
	}
	if math.IsNaN(e.lower) {
		e.lower = math.Inf(-1)
	}
	if math.IsNaN(e.upper) {
		e.upper = math.Inf(1)
	}
	if math.IsInf(e.lower, -1) && math.IsInf(e.upper, 1) || math.IsNaN(e.weight) { // a missing value may be anywhere
		p.gaps.add(1, line)
		return nil
	}
	if e.lower > e.upper || e.lower == e.upper && math.IsInf(e.lower, 0) {
		return r.errEnds(e, line)
	}
	if p.Lower = append(p.Lower, e.lower); r.upper >= 0 {
		p.Upper = append(p.Upper, e.upper)
	}
	if r.weights >= 0 {
		p.Weights = append(p.Weights, e.weight)
	}
	if len(r.by) > 0 {
		p.Groups = append(p.Groups, p.keys.len()-1)
	}
	return nil
}

func (r *roles) errEnds(e entry, line int) error {
	switch {
	case r.upper < 0:
		return lineErrorf(line, "%g in column %s is not a finite number; correct it, or delete the row",
			e.lower, r.describe(r.lower))
	case e.lower > e.upper:
		return lineErrorf(line, "the lower end %g is above the upper end %g; "+
			"swap or correct them, and write -Inf for an open lower end", e.lower, e.upper)
	}
	return lineErrorf(line, "both ends are %g; "+
		"an open interval starts at -Inf or ends at Inf, so correct one end, or delete the row", e.lower)
}
