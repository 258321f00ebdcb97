package fit

import (
	"encoding/json"
	"errors"
	"math"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/internal/numeral"
	"github.com/monge-go/monge/internal/observed"
)

// maxDigestRows is far more than a fit writes.
const maxDigestRows = 100_000

type storedDigest struct {
	Range     [2]number  `json:"range"`
	Rows      storedRows `json:"rows"`
	Entries   storedRows `json:"entries,omitempty"`
	RowsAYear float64    `json:"rows_a_year,omitempty"`
}

// storedRows are each a lower end, an upper end and a weight. An open end is null.
type storedRows []empirical.Interval

// MarshalJSON writes them out, since reflection would slow a fit of many groups.
func (rows storedRows) MarshalJSON() ([]byte, error) {
	text := append(make([]byte, 0, 32*len(rows)+2), '[')
	for i, row := range rows {
		if i > 0 {
			text = append(text, ',')
		}
		for j, x := range [...]float64{row.Lower, row.Upper, row.Weight} {
			if text = append(text, "[,,"[j]); math.IsInf(x, 0) {
				text = append(text, "null"...)
			} else {
				text = numeral.AppendExact(text, x)
			}
		}
		text = append(text, ']')
	}
	return append(text, ']'), nil
}

func (rows *storedRows) UnmarshalJSON(text []byte) error {
	var stored [][3]number
	err := json.Unmarshal(text, &stored)
	for _, row := range stored {
		lower, upper := orInf(row[0], -1), orInf(row[1], 1)
		*rows = append(*rows, empirical.Interval{Lower: lower, Upper: upper, Weight: orInf(row[2], 1)})
	}
	return err
}

func (r *Result) storedDigest() *storedDigest {
	if d := r.digest; d != nil {
		return &storedDigest{[2]number{finite(d.low), finite(d.high)}, d.Rows, d.Entries, r.rowsAYear}
	}
	return nil
}

func (r *Result) loadDigest(s *storedDigest) error {
	if s == nil {
		return nil
	}
	d := &digest{observed.Digest{Rows: s.Rows, Entries: s.Entries}, orInf(s.Range[0], -1), orInf(s.Range[1], 1)}
	if len(d.Rows)+len(d.Entries) > maxDigestRows || !(d.low < d.high) {
		return errors.New("its digest is too large, or has no range")
	}
	_, err := d.Expanded(d.low, d.high, observed.Design{})
	r.digest, r.rowsAYear = d, s.RowsAYear
	return err
}
