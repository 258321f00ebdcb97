package table

import (
	"bytes"
	"errors"
	"math"
	"slices"
)

var errNeedsDecimal = errors.New("the decimal mark is not known yet")

// A textTable parses the blocks of a file whose layout is known.
type textTable struct {
	*layout
	roles *roles
	sheet bool
}

// A textPart is what one block holds.
type textPart struct {
	part
	mark   byte  // the decimal mark it was parsed with
	footer error // set when the last row that counts is like "Total"
	err    error
}

func (t *textTable) wants(column int) bool { return t.oneLine || t.roles.holdsNumbers(column) }

// isList reports whether the file has one value a line and nothing else.
func (t *textTable) isList() bool { return t.width == 1 && t.roles.lower == 0 && t.roles.areBare() }

// isStoredNumber recognises a sheet's numbers, which have a point whatever its text has.
func (t *textTable) isStoredNumber(cell []byte) bool {
	if !t.sheet {
		return false
	}
	_, n := parsePrefix(cell, '.')
	return n == len(cell)
}

// parse fills p from a block, and stops at the first error.
func (t *textTable) parse(b block, p *textPart) {
	p.reset()
	if p.Lower == nil && !t.oneLine {
		p.reserve(t.roles, countLines(b.text))
	}
	p.footer, p.err, p.gaps.countEmptyLines = nil, nil, t.width == 1
	var lastWithValue block
	for records, list := newSplitter(b, t.sep), t.isList() && !t.sheet; p.err == nil; {
		if list {
			p.addPlainLines(records)
		}
		rest, before := records.rest, p.Len()
		if !records.next() {
			break
		}
		if p.err = t.addRecord(p, records); p.err != nil && t.repeatsHeader(records.cells) {
			p.err = nil
		} else if p.Len() > before {
			lastWithValue = block{rest, records.line}
		}
	}
	if last := newSplitter(lastWithValue, t.sep); last.next() {
		label := summaryLabel(last.cells)
		isLabel := func(known []byte) bool { return bytes.Equal(known, label) }
		if label != nil && !slices.ContainsFunc(t.labels, isLabel) {
			p.footer = errSummary(last)
		}
	}
}

// repeatsHeader recognises the start of another file of the same columns, as cat joins them.
func (t *textTable) repeatsHeader(cells [][]byte) bool {
	isName := func(cell, name []byte) bool {
		if rest, marked := bytes.CutPrefix(cell, []byte("\ufeff")); marked { // the mark hides an opening quote
			cell = bytes.Trim(rest, `"`)
		}
		return bytes.EqualFold(unescape(cell), name)
	}
	return t.names != nil && slices.EqualFunc(cells[:filledWidth(cells)], t.names[:t.width], isName)
}

// addPlainLines is the fast path: it takes lines that are a bare number without
// looking for their ends first.
func (p *textPart) addPlainLines(records *splitter) {
	first, values := records.nextLine, p.Lower
	for {
		v, n := parsePrefix(records.rest, p.mark)
		if n == 0 || n == len(records.rest) || records.rest[n] != '\n' || math.IsInf(v, 0) {
			break
		}
		values = append(values, v)
		records.skip(n)
	}
	if p.Lower = values; records.nextLine > first {
		p.gaps.sawRows(first, records.nextLine)
	}
}

func (t *textTable) addRecord(p *textPart, r *splitter) error {
	filled := filledWidth(r.cells)
	switch {
	case r.err != nil:
		return r.err
	case filled == 0 && (t.width != 1 || !bytes.HasPrefix(r.raw, []byte(`""`))): // pandas writes a missing value as ""
		return nil
	case !t.sheet && t.overflows(r, filled): // in a sheet, a note beside the table shifts no cell
		return t.errOverflow(r, filled)
	case t.numeric[0] && isHashed(r.cells[0]):
		return errComment(r)
	}
	p.gaps.sawRows(r.line, r.nextLine)
	if !t.oneLine {
		return t.addCells(p, r.cells, r.line)
	}
	for i := range filled {
		if err := t.addCells(p, r.cells[i:], r.line); err != nil {
			return err
		}
	}
	return nil
}

func (t *textTable) addCells(p *textPart, cells [][]byte, line int) (err error) {
	r := t.roles
	var e entry
	if e.lower, err = t.number(cells, r.lower, p.mark, line); err != nil {
		return err
	}
	if r.areBare() && !math.IsNaN(e.lower) { // the usual case needs no more checks
		p.Lower = append(p.Lower, e.lower)
		return nil
	}
	if r.upper >= 0 {
		if e.upper, err = t.number(cells, r.upper, p.mark, line); err != nil {
			return err
		}
	}
	if r.weights >= 0 {
		if e.weight, err = t.number(cells, r.weights, p.mark, line); err != nil {
			return err
		}
	}
	if len(r.by) > 0 && (len(cells) > 1 || r.lower == 0 || r.upper == 0) { // a lone note is no group
		for _, column := range r.by {
			p.keys.addCell(unescape(cellAt(cells, column)))
		}
		p.keys.endKey()
	}
	return p.add(r, e, line)
}

// number reads a cell, and gives NaN if it is missing.
func (t *textTable) number(cells [][]byte, column int, mark byte, line int) (float64, error) {
	cell := cellAt(cells, column)
	if t.sheet && t.isStoredNumber(cell) {
		mark = '.'
	}
	v, ok := parseNumber(cell, mark)
	if ok && !math.IsInf(v, 0) {
		return v, nil
	}
	cell = bytes.TrimSpace(cell)
	problem := "is not a number; correct it, write NA if it is missing, or delete the row"
	switch {
	case isMissing(cell):
		return math.NaN(), nil
	case isInfinity(cell) && t.roles.upper >= 0 && column != t.roles.weights:
		if bytes.ContainsAny(cell, "-−") {
			return math.Inf(-1), nil
		}
		return math.Inf(1), nil
	case ok || isInfinity(cell):
		problem = "is not a finite number (at most 1.8e308); correct it, write NA if it is missing, or delete the row"
	case kindOf(cell) == number && mark == 0:
		return 0, errNeedsDecimal
	case kindOf(cell) == number:
		problem = wrongMark(mark)
	}
	if t.name(column) != "" || len(t.numeric) > 1 && !t.oneLine {
		problem = "in column " + t.roles.describe(column) + " " + problem
	}
	return 0, lineErrorf(line, "%s %s", quote(cell), problem)
}
