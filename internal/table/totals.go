package table

import (
	"bytes"
	"cmp"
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
	step, e, mixed := 1.0, t.extent, t.extent.low < 0 && t.extent.high > 0
	for _, n := range t.head[:min(len(t.head), 50)] {
		step = min(step, stepOf(n.value))
	}
	isSum := func(v, sum float64, terms int) bool { // each term may have been rounded
		size := math.Abs(sum)
		return size > 0 && math.Abs(v-sum) <= min(1e-3*size, step*math.Sqrt(float64(terms)))+1e-12*size
	}
	// Values of both signs often add up to one of themselves.
	isLikely := func(n rowNote) bool { return !mixed || math.Abs(n.value) > 3*math.Sqrt(e.squares/float64(e.count)) }
	if e.count > len(t.head) {
		for _, n := range []rowNote{t.head[0], t.tail[len(t.tail)-1]} {
			if isSum(n.value, e.sum-n.value, e.count) && isLikely(n) {
				return n, true
			}
		}
	}
	backwards := slices.Clone(t.head)
	slices.Reverse(backwards)
	for _, rows := range [][]rowNote{t.head, backwards} {
		var totals []rowNote
		sum, grand, terms, summed, rest := 0.0, 0.0, 0, 0, 0
		for i, n := range rows {
			isTotal := terms > 1 && isSum(n.value, sum, terms)
			isMean := terms > 2 && !isWhole(n.value) && math.Abs(n.value-sum/float64(terms)) <= stepOf(n.value)/2
			isNamed := isTotal && hasWord(n.label, "total", "subtotal", "sum") ||
				isMean && hasWord(n.label, "mean", "average")
			switch {
			case isNamed && !slices.ContainsFunc(rows[:i], func(other rowNote) bool { return other.label == n.label }):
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
		covers := rest == 0 && e.count == len(rows) || len(totals) >= minSummed && rest < summed/len(totals)*3
		if covers && summed >= max(minSummed, 3*len(totals)) {
			return totals[0], true
		}
	}
	return rowNote{}, false
}

// findStatistics finds last rows that are unlike the others, and hold their sum, mean, spread or range.
func (t *totalsCheck) findStatistics() (rowNote, bool) {
	for k := len(t.tail); k > 0; k-- {
		block := t.tail[len(t.tail)-k:]
		n, sum, squares := float64(t.extent.count-k), t.extent.sum, t.extent.squares
		if n < minSummed {
			continue
		}
		body := t.head[:min(len(t.head), int(n))]
		for _, row := range block {
			sum, squares = sum-row.value, squares-row.value*row.value
		}
		sd := math.Sqrt((squares - sum*sum/n) / (n - 1))
		// A match counts if it has digits enough to be no accident.
		holds := func(statistic, within float64) bool {
			return slices.ContainsFunc(block, func(row rowNote) bool {
				step := stepOf(row.value)
				return math.Abs(row.value-statistic) <= step/2+1e-9*math.Abs(statistic) && step <= within
			})
		}
		isUnlike := !slices.ContainsFunc(body, func(above rowNote) bool {
			return above.shapes != body[0].shapes ||
				slices.ContainsFunc(block, func(row rowNote) bool { return row.shapes == above.shapes })
		})
		isLabelled := block[0].label != "" &&
			!slices.ContainsFunc(body, func(above rowNote) bool { return above.label == block[0].label })
		isApart := isUnlike ||
			block[0].afterGap && !slices.ContainsFunc(body[1:], func(r rowNote) bool { return r.afterGap })
		within := sd / 50
		if isApart && isLabelled {
			within = math.Inf(1)
		}
		hasSum := math.Abs(sum) > 4*sd && math.Abs(sum) > 3*math.Abs(sum/n) && holds(sum, math.Abs(sum)/50)
		hasRange := isLabelled && k > 1 &&
			holds(slices.MinFunc(body, byValue).value, 1) && holds(slices.MaxFunc(body, byValue).value, 1)
		if isApart && (hasSum || hasRange || holds(sum/n, within) || holds(sd, within)) ||
			isLabelled && (hasSum && holds(n, 1) || k <= 4 && holds(sum/n, sd/200) && holds(sd, sd/200)) {
			return block[0], true
		}
	}
	return rowNote{}, false
}

func byValue(a, b rowNote) int { return cmp.Compare(a.value, b.value) }
