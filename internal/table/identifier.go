package table

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
)

// countsUp reports whether a column is whole numbers that rise.
func (r *roles) countsUp(i int) bool {
	sample := r.filled(i)
	for j, c := range sample {
		if v := c.plain(); !isWhole(v) || j > 0 && v <= sample[j-1].plain() {
			return false
		}
	}
	return true
}

func (r *roles) isNamedAsIdentifier(i int) bool {
	return hasWord(r.name(i), "id", "index", "idx", "nr", "uid") && r.holdsCounts(i)
}

// refuseIdentifier stops identifiers from being fitted because the real values do not read as numbers.
func (r *roles) refuseIdentifier(column int, named []int) error {
	own, isNamed := r.filled(column), r.isNamedAsIdentifier(column)
	if !isNamed && (len(own) < minEvidence || !r.holdsCounts(column)) {
		return nil
	}
	rises := len(own) > 0 && r.countsUp(column)
	isRowNumber := rises && own[len(own)-1].plain()-own[0].plain() < float64(len(own))
	for _, i := range named {
		t := r.typeOf(i)
		if i != column && (isNamed || t == emptyColumn && r.name(i) != "" && (isRowNumber || !r.complete) ||
			t == listColumn && rises || t == textColumn && r.mayHoldValues(i, isRowNumber)) {
			return fmt.Errorf("the only numeric column, %s, may be an identifier, and column %s does not "+
				"start with numbers; pass --column with the one to read", r.describe(column), r.describe(i))
		}
	}
	return nil
}

// mayHoldValues reports whether text is like measurements in an unknown spelling: fractions with
// something around them, formulas, or times in no order. Beside row numbers, any but words may be.
func (r *roles) mayHoldValues(column int, besideRowNumbers bool) bool {
	cells, alike := r.filled(column), 0
	falls := 0 // the time of day falls only at midnight
	for i := 1; i < len(cells); i++ {
		if cmp.Or(len(cells[i].text)-len(cells[i-1].text), bytes.Compare(cells[i].text, cells[i-1].text)) < 0 {
			falls++
		}
	}
	inOrder := 4*falls < len(cells)
	for _, c := range cells {
		if wrappedValue.Match(c.text) || !inOrder && clockDuration.Match(c.text) ||
			besideRowNumbers && !startsWithLetter.Match(c.text) {
			alike++
		}
	}
	return 2*alike > len(cells)
}

var (
	wrappedValue     = regexp.MustCompile(`^(=|[^\pL\d]*\d+[.,]\d+([^\d.,]|$))`)
	startsWithLetter = regexp.MustCompile(`^\pL`)
	thousands        = regexp.MustCompile(`^\d{1,3}([.,]\d{3})+$`)
)
