package table

import (
	"bytes"
	"math"
	"slices"
	"strconv"
)

const (
	maxSubheaders = 3
	minEvidence   = 5   // rows that it takes to say what a column is like
	maxCompared   = 200 // columns that settle any question about a row
)

// usualShape is that of nine in ten of a column's filled cells, and says whether every cell has it.
func usualShape(rows []row, column int) (usual shape, always bool) {
	var seen [wordShape + 1]int
	for _, r := range rows {
		seen[shapeOf(cellAt(r.cells, column))]++
	}
	for s := numberShape; s <= wordShape; s++ {
		if seen[s] > 0 && 10*seen[s] >= 9*(len(rows)-seen[emptyShape]) {
			return s, seen[s] == len(rows)
		}
	}
	return emptyShape, false
}

// countSubheaders counts the rows of units, formats or further names that follow a header.
func countSubheaders(rows []row) (count int) {
	for count < min(maxSubheaders, len(rows)-1) {
		below := rows[min(count+maxSubheaders, max(count+1, len(rows)-minEvidence)):]
		if !rows[count].comment && !isSubheader(rows[count], below, count > 0) {
			break
		}
		count++
	}
	return count
}

// isSubheader reports whether a row has no value, and is unlike the rows below in more than one bad cell.
func isSubheader(r row, below []row, followsOne bool) bool {
	words, others := 0, 0
	for i, text := range r.cells[:min(len(r.cells), maxCompared)] {
		usual, always := usualShape(below, i)
		recurs := func(other row) bool { return bytes.Equal(cellAt(other.cells, i), text) }
		switch s := shapeOf(text); {
		case s == emptyShape:
			if always {
				others++
			}
		case s == numberShape && string(text) != "1", s == usual && s != wordShape, // 1 is the unit of a ratio
			s == quantityShape && splitQuantity(text).side != 0, slices.ContainsFunc(below, recurs):
			return false
		case usual == numberShape && isUnitName(text):
			words += 2
		case usual == numberShape && s != numberShape:
			words++
		case usual != emptyShape && s != usual:
			others++
		}
	}
	return words > 0 && words+others > 1 || followsOne && others > 1
}

func hasUnits(r row) bool {
	return slices.ContainsFunc(r.cells, func(text []byte) bool { return kindOf(text) == word && isUnitName(text) })
}

// rowOfNames chooses among the rows of a header: the first that has a name which the options or the
// defaults look for, or else a full second row of words with no units, under headings of its columns.
func (o *opener) rowOfNames(rows []row) int {
	wanted := append([]string{o.Column, o.Weights, o.Lower, o.Time, o.Entry, o.Event, o.Censored}, o.By...)
	for _, names := range [][]string{wanted, {lowerName, boundName, countName}} {
		if i := slices.IndexFunc(rows, func(r row) bool { return hasName(r, names) }); i >= 0 {
			return i
		}
	}
	isNoName := func(text []byte) bool { return !startsWithLetter.Match(text) }
	if len(rows) > 1 && !hasUnits(rows[1]) && allDiffer(rows[1].cells) &&
		!slices.ContainsFunc(rows[1].cells, isNoName) {
		return 1
	}
	return 0
}

func isUnitName(text []byte) bool {
	_, known := unitNamed(text)
	return known || equalsAny(text[:min(3, len(text))], "deg", "utc") && len(text) <= 7 ||
		text[0] == '(' || text[0] == '[' || !isSpreadsheetError(text) && bytes.ContainsAny(text, "/°%^²³")
}

// numbersAsNames weighs a first row whose numbers are years, or count from 0 as pandas names
// its columns: 0 if it is like the rows below, 1 if it could be either, and more for a header.
func numbersAsNames(rows []row) (evidence int) {
	first, below, next, numbersOdd, labelOdd := rows[0], rows[1:], 0, true, false
	for i, text := range first.cells[:min(filledWidth(first.cells), maxCompared)] {
		v, err := strconv.Atoi(string(text))
		isYear := 1800 <= v && v <= 2200
		switch {
		case err != nil && first.kinds[i] == number, err == nil && string(text) != strconv.Itoa(next) && !isYear:
			return 0
		case err != nil:
			usual, always := usualShape(below, i)
			labelOdd = labelOdd || always && evidence == 0 && usual != shapeOf(text) &&
				(len(text) == 0 || len(below) >= minEvidence)
		default:
			evidence, next = evidence+1, next+1
			numbersOdd = numbersOdd && standsApart(float64(v), below, i, isYear)
		}
	}
	switch {
	case evidence > 0 && labelOdd &&
		(numbersOdd || string(first.cells[filledWidth(first.cells)-1]) == strconv.Itoa(next-1)):
		return 2
	case numbersOdd:
		return evidence
	}
	return 0
}

// standsApart reports whether a column neither repeats a value nor counts on from it, and for
// a year, whether the column is far from it or has fractions.
func standsApart(v float64, below []row, column int, isYear bool) bool {
	var values []float64
	for _, r := range below {
		if x := (cell{text: splitQuantity(cellAt(r.cells, column)).digits}).plain(); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	if len(values) < minEvidence || slices.Contains(values, v) {
		return false
	}
	low, high := slices.Min(values), slices.Max(values)
	if slices.IsSorted(values) && v < low && low-v <= high-low {
		return false
	}
	wholes := len(slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !isWhole(x) }))
	return !isYear || max(low-v, v-high) > high-low || (v < low || v > high) && 4*wholes < len(values)
}
