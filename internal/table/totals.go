package table

import (
	"bytes"
	"math"
	"slices"
	"strconv"
)

const (
	maxSummaryRows = 12 // under a table
	minSummed      = 5  // values that it takes for a sum to be no accident
)

// A rowNote is what tells a row of data from a summary.
type rowNote struct {
	value    float64
	at       place
	text     string
	label    string // its first cell that is not a number
	shapes   string // of its other cells
	afterGap bool
}

// notes describes the rows of a part from one index up to another.
func (p *part) notes(b block, from, to int) (notes []rowNote) {
	if from >= to || p.text != nil && p.text.oneLine {
		return nil
	}
	w, before := p.walk(b), max(0, int(p.lines[from])-1)
	if w.index = before - 1; from > 0 && b.text != nil { // the row before shows a gap
		w.rest, w.nextLine = lastLines(b.text, int(p.lines[from-1])), b.line+int(p.lines[from-1])
	}
	for i, gap := from, false; i < to && w.next(); gap = w.isBlank {
		if w.line != b.line+int(p.lines[i]) {
			continue
		}
		n := rowNote{value: p.Lower[i], at: p.place(b, w.line), afterGap: gap}
		n.text = string(w.raw[:min(len(w.raw), 200)])
		for column, text := range w.cells[:min(len(w.cells), p.width, maxCompared/10)] {
			if s := shapeOf(text); column != p.value {
				if n.shapes += string(rune('0' + s)); n.label == "" && s > quantityShape {
					n.label = string(text[:min(len(text), 200)])
				}
			}
		}
		if n.text == "" {
			n.text = string(appendNumber(nil, n.value, 64))
		}
		notes, i = append(notes, n), i+1
	}
	return notes
}

// lastLines drops the first lines of text, from its end because few are left.
func lastLines(text []byte, dropped int) []byte {
	end := len(text)
	for range countLines(text) - dropped + 1 {
		if end = bytes.LastIndexByte(text[:end], '\n'); end < 0 {
			break
		}
	}
	return text[end+1:]
}

// A totalsCheck looks for rows that sum up others, among the first rows and the last.
type totalsCheck struct {
	head, tail []rowNote
	extent     *extent
}

func (t *totalsCheck) refuse(areValues bool) error {
	if len(t.head) == 0 || len(t.tail) == 0 {
		return nil
	}
	last := t.tail[len(t.tail)-1]
	fail := func(n rowNote, why string) error {
		return lineError{n.at, errSummary(n.text, why+"; delete it, or pass --all-rows if it is data")}
	}
	if areValues {
		if n, ok := t.findSum(); ok {
			return fail(n, ", as it is the sum or mean of other rows")
		}
		if n, ok := t.findStatistics(); ok {
			return fail(n, ", as it stands below the table with statistics of the rows above")
		}
	}
	isCategory := func(n rowNote) bool { return n.label == last.label && n.at != last.at }
	if summaryLabel([][]byte{[]byte(last.label)}) != nil && !slices.ContainsFunc(t.head, isCategory) &&
		!slices.ContainsFunc(t.tail, isCategory) {
		return fail(last, "")
	}
	return nil
}

// stepOf is the unit of a value's last digit.
func stepOf(v float64) float64 {
	_, fraction, _ := bytes.Cut(strconv.AppendFloat(nil, v, 'f', -1, 64), []byte("."))
	return math.Pow10(-len(fraction))
}

// findSum finds a row that is the sum of all others, or subtotals that close or open every run of rows.
func (t *totalsCheck) findSum() (rowNote, bool) {
	step, e := leastStep(t.head), t.extent
	mixed := slices.ContainsFunc(t.head, func(n rowNote) bool { return n.value*e.sum <= 0 && n.value != 0 })
	isSum := func(v, sum float64, terms int) bool { // each term may have been rounded
		size := math.Abs(sum)
		return size > 0 && math.Abs(v-sum) <= min(1e-3*size, step*math.Sqrt(float64(terms)))+1e-12*size
	}
	// Values of both signs often add up to one of themselves.
	isLikely := func(n rowNote) bool {
		return !mixed || math.Abs(n.value) > max(20*step, 3*math.Sqrt(e.squares/float64(e.count)))
	}
	if e.count > len(t.head) {
		for _, n := range []rowNote{t.head[0], t.tail[len(t.tail)-1]} {
			if isSum(n.value, e.sum-n.value, e.count) && isLikely(n) {
				return n, true
			}
		}
	}
	backwards := slices.Clone(t.head)
	slices.Reverse(backwards)
	for _, rows := range [][]rowNote{t.head, backwards, backwards[1:]} { // a grand total may follow runs that sums open
		var totals []rowNote
		sum, grand, terms, summed, rest := 0.0, 0.0, 0, 0, 0
		for i, n := range rows {
			isTotal := terms > 1 && isSum(n.value, sum, terms)
			isMean := terms > 2 && !isWhole(n.value) && math.Abs(n.value-sum/float64(terms)) <= stepOf(n.value)/2
			isCategory := func(other rowNote) bool { return other.label == n.label }
			switch {
			case (isTotal || isMean) && namesStatistic(n.label) && !slices.ContainsFunc(rows[:i], isCategory):
				return n, true
			case isTotal && isLikely(n):
				totals, grand, summed = append(totals, n), grand+sum, summed+terms
				sum, terms, rest = 0, 0, 0
			case rest > 0 || len(totals) == 0 || !isSum(n.value, grand, summed):
				if sum, rest = sum+n.value, rest+1; n.value != 0 {
					terms++
				}
			}
		}
		rest += len(t.head) - len(rows)
		covers := e.count == len(t.head) && 10*rest <= summed || len(totals) >= minSummed && rest < summed/len(totals)*3
		if covers && summed >= max(minSummed, 3*len(totals)) {
			return totals[0], true
		}
	}
	return rowNote{}, false
}
