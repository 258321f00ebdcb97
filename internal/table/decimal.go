package table

import (
	"bytes"
	"errors"
	"slices"
)

var errNeedsDecimal = errors.New("the decimal mark is not known yet")

// A markEvidence is what one column of a block says about the decimal mark.
type markEvidence struct {
	doubtful     []byte // the first cell like 1,234
	line         int
	largestWhole float64
	padded       bool // a doubtful cell ends in 0
	money        bool
}

// groupsThousands reports whether cells like 1.130 stand beside whole numbers as thousands
// would. A writer of fractions pads all of them or none, and money has no third decimal.
func (e *markEvidence) groupsThousands() bool {
	return e.doubtful != nil && e.largestWhole < 1000 &&
		(e.largestWhole >= 100 || e.largestWhole > 0 && e.padded || e.money)
}

// detectDecimal finds the decimal mark in the first block that needs one. A cell
// like 1,5 or 1.234,5 in the wanted columns decides. If all are like 1,234, the
// other columns do, provided that they agree.
func detectDecimal(w *walker, wanted []int) (byte, error) {
	columns := make([]markEvidence, len(wanted))
	var pointNearby, commaNearby bool
	for w.next() {
		for j, column := range wanted {
			c, e := w.cell(column), &columns[j]
			q := splitQuantity(c.text)
			if c.bits > 0 || q.unit == clockUnit || w.err != nil {
				continue
			}
			point, comma := readsWith(q.digits, '.'), readsWith(q.digits, ',')
			switch whole, isBare := parseNumber(q.digits, 0); {
			case isBare && (q.unit == "" || isCurrency(q.unit)):
				e.largestWhole = max(e.largestWhole, whole)
			case point && !comma:
				return '.', nil
			case comma && !point:
				return ',', nil
			case point && !isBare:
				if e.doubtful == nil {
					e.doubtful, e.line = q.digits, w.line
				}
				e.padded, e.money = e.padded || q.digits[len(q.digits)-1] == '0', q.unit == "€"
			}
		}
		for i, text := range w.cells { // only a written mark counts: 192.168.100.200 says nothing
			if bytes.ContainsAny(text, ".,") && w.cell(i).bits == 0 {
				point, comma := readsWith(text, '.'), readsWith(text, ',')
				pointNearby = pointNearby || point && !comma && bytes.IndexByte(text, '.') >= 0
				commaNearby = commaNearby || comma && !point && bytes.IndexByte(text, ',') >= 0
			}
		}
	}
	j := slices.IndexFunc(columns, func(e markEvidence) bool { return e.groupsThousands() })
	if j < 0 {
		j = max(0, slices.IndexFunc(columns, func(e markEvidence) bool { return e.doubtful != nil }))
	}
	// 1.234 is nearly always a fraction, except where semicolons hint at decimal commas.
	e := columns[j]
	if w.sep != ';' && bytes.IndexByte(e.doubtful, '.') >= 0 && !e.groupsThousands() {
		pointNearby, commaNearby = true, commaNearby && w.sep != ','
	}
	switch {
	case pointNearby && !commaNearby, e.doubtful == nil:
		return '.', nil
	case commaNearby && !pointNearby:
		return ',', nil
	}
	withPoint, _ := parseNumber(e.doubtful, '.')
	withComma, _ := parseNumber(e.doubtful, ',')
	return 0, lineErrorf(e.line, "%s is ambiguous; pass --decimal . to read it as %g, or --decimal , to read it as %g",
		quote(e.doubtful), withPoint, withComma)
}
