package empirical

import (
	"fmt"
	"slices"
)

// Records are observations in the order in which they were made, as columns of one length.
// All but Lower may be nil.
type Records struct {
	// A row lies in (Lower, Upper], as in an [Interval]. With no Upper, Lower has exact values.
	Lower, Upper []float64
	// Entry is a value that each row had to exceed to be seen at all, such as its age on joining a study,
	// or its deductible. It is −Inf for a row that had none.
	Entry []float64
	// Weight is 1 when nil.
	Weight []float64
	// Time is when each row was recorded, in days since the start of 1970 on the recorder's own clock.
	Time []float64
}

// FromRecords returns the data of these rows. It does not keep or change the columns.
func FromRecords(r Records) (*Data, error) {
	for _, column := range [][]float64{r.Upper, r.Entry, r.Weight, r.Time} {
		if column != nil && len(column) != len(r.Lower) {
			return nil, fmt.Errorf("the columns have %d and %d rows, and must be of one length", len(r.Lower), len(column))
		}
	}
	if r.Upper == nil && r.Weight == nil {
		return FromValues(r.Lower)
	}
	rows := slices.Repeat([]Interval{{Weight: 1}}, len(r.Lower))
	for i, x := range r.Lower {
		if rows[i].Lower, rows[i].Upper = x, x; r.Upper != nil {
			rows[i].Upper = r.Upper[i]
		}
		if r.Weight != nil {
			rows[i].Weight = r.Weight[i]
		}
	}
	return fromRows(rows)
}
