package table

import (
	"bytes"
	"slices"
	"strconv"
)

// headerFinder tells titles, the header and the data apart by comparing the first
// rows with the columns below them. When in doubt it takes a row for data, so that
// a bad cell is reported.
type headerFinder struct {
	sample
	columns int
	numeric []bool
}

func newHeaderFinder(s sample) headerFinder {
	return headerFinder{s, s.width(), numericColumns(s.numberRows)}
}

func (f headerFinder) isNumeric(column int) bool { return column < len(f.numeric) && f.numeric[column] }

// contents says whether a row has values and words where the data has numbers.
func (f headerFinder) contents(r row) (values, words bool) {
	unaligned := len(r.cells) < f.columns || len(f.numberRows) == 0
	for i, k := range r.kinds {
		values = values || f.isNumeric(i) && (k == number || k == garbled)
		words = words || k == word && (f.isNumeric(i) || unaligned)
	}
	return values, words
}

// find returns the index of the header row, or -1. It is doubtful when that row
// could be data, or a row above could be the header or data.
func (f headerFinder) find(column string) (header int, doubtful bool) {
	if header = f.findByName(column); header >= 0 {
		return header, false
	}
	valuesAbove := false
	for i, r := range f.rows {
		if r.comment && len(r.cells[0]) > 0 { // but "#,name,value" is a header
			continue
		}
		values, words := f.contents(r)
		if values && (r.kinds[0] == number || !words && len(r.cells) >= f.columns) {
			break
		}
		if values || !words {
			valuesAbove = valuesAbove || values && f.fit(r) == 0
			continue
		}
		if header < 0 || f.fit(r) > f.fit(f.rows[header]) {
			header, doubtful = i, valuesAbove
		} else if prose := f.rows[header].isProse(f.sep); f.fit(r) == f.fit(f.rows[header]) && (prose || r.afterGap) {
			header, doubtful = i, valuesAbove || !prose || !r.afterGap
		} else if len(f.numberRows) == 0 { // no number will come to end the search
			break
		}
	}
	if header < 0 || f.isTitle(header) {
		return -1, false
	}
	return header, doubtful || f.columns == 1 && mentionsNumber(f.rows[header].cells[0])
}

// mentionsNumber recognises text like "about 4.03", which may be a name or a bad value.
func mentionsNumber(cell []byte) bool {
	return slices.ContainsFunc(bytes.Fields(cell), func(field []byte) bool { return kindOf(field) == number })
}

// findByName finds the row that names the wanted numeric column above its values.
func (f headerFinder) findByName(column string) int {
	if column == "" {
		return -1
	}
	position, _ := strconv.Atoi(column)
	isPosition := 1 <= position && position <= f.columns
	for i, r := range f.rows {
		named := slices.ContainsFunc(matchName(r.cells, column), f.isNumeric)
		startsWithWord := r.kinds[0] == word && f.isNumeric(0)
		if named && len(r.cells) >= f.columns && (!isPosition || startsWithWord) && (i == 0 || r.kinds[0] != number) {
			return i
		}
		if !r.comment && r.kinds[0] == number {
			break
		}
	}
	return -1
}

// fit is highest, 0, for a row that has a cell for each column.
func (f headerFinder) fit(r row) int {
	excess := filledWidth(r.cells) - f.columns
	if excess > 0 && f.sep != spaceRuns { // the last columns may be empty
		return 0
	}
	if excess == -1 && f.hasRowNames(r) {
		return 0
	}
	return -max(excess, -excess)
}

// isTitle reports whether the best candidate is only a title over data with no header.
func (f headerFinder) isTitle(i int) bool {
	r := f.rows[i]
	gapBelow := i+1 < len(f.rows) && f.rows[i+1].afterGap
	return f.fit(r) < 0 && (gapBelow || r.isProse(f.sep) || len(r.cells) > f.columns)
}

// hasRowNames recognises R's write.table, whose header has no cell for the row names.
func (f headerFinder) hasRowNames(header row) bool {
	if len(header.cells) != f.columns-1 || len(f.numberRows) == 0 ||
		len(header.cells) == 1 && header.isProse(f.sep) && header.raw[0] != '"' {
		return false
	}
	first := f.numberRows[0]
	if bytes.HasPrefix(header.raw, []byte(`"`)) && bytes.HasPrefix(first.raw, []byte(`"`)) {
		return true
	}
	// With commas, a cell too many may also be a decimal comma, unless the numbers have points.
	distinct, points := map[string]bool{}, isBlank(f.sep)
	for _, r := range f.numberRows {
		if _, err := strconv.Atoi(string(r.cells[0])); err != nil && (r.kinds[0] != word || !isBlank(f.sep)) {
			return false
		}
		distinct[string(r.cells[0])], points = true, points || bytes.IndexByte(r.raw, '.') >= 0
	}
	return points && (len(distinct) == len(f.numberRows) || first.kinds[0] == word)
}

// firstDataRow returns the index of the first row below the titles of a file with no header.
func (f headerFinder) firstDataRow() int {
	for i, r := range f.rows {
		if values, words := f.contents(r); !r.comment &&
			(!words || values && (f.sep != spaceRuns || len(r.cells) == f.columns || r.kinds[0] == number)) {
			return i
		}
	}
	return len(f.rows)
}
