package table

import (
	"fmt"
	"math"
	"slices"
)

const (
	missingLevel = -1
	maxSpellings = 16 // remembered for each column
)

// binaryPart is what one block holds of a yes/no table. It numbers the levels in
// the order that it meets them, so that blocks need nothing from each other.
type binaryPart struct {
	lay        *binaryLayout
	mark       byte
	columns    []partColumn // one for each variable
	patterns   []uint64
	weights    []float64
	dropped    droppedRows
	zeroCounts bool
	err        error
	known      knownCells
}

type partColumn struct {
	levels    levels
	spellings []spelling
}

type spelling struct {
	cell  string
	level int
}

// levelOf returns the index of a cell's level, or missingLevel.
func (c *partColumn) levelOf(cell []byte, line int) int {
	for _, s := range c.spellings {
		if s.cell == string(cell) {
			return s.level
		}
	}
	index := missingLevel
	if !isMissing(cell) {
		index = c.levels.add(newLevel(cell, line))
	}
	if len(c.spellings) < maxSpellings {
		c.spellings = append(c.spellings, spelling{string(cell), index})
	}
	return index
}

// parse fills p from a block. It stops at the first error or third level.
func (p *binaryPart) parse(lay *binaryLayout, b block, mark byte) {
	*p = binaryPart{
		lay: lay, mark: mark, columns: make([]partColumn, len(lay.variables)),
		patterns: p.patterns[:0], weights: p.weights[:0],
	}
	pattern := make([]uint64, wordsFor(len(lay.variables)))
	for records, more := newSplitter(b, lay.sep), true; more; {
		p.addKnownRows(records, pattern)
		more = records.next() && p.addRecord(records, pattern)
	}
}

// addRecord reports whether to go on. pattern is scratch space.
func (p *binaryPart) addRecord(r *splitter, pattern []uint64) bool {
	filled := filledWidth(r.cells)
	switch {
	case r.err != nil:
		p.err = r.err
		return false
	case filled == 0:
		if p.lay.weights < 0 && len(r.cells) >= max(2, p.lay.width) {
			p.dropped.addBlank(r.line)
		}
		return true
	case p.lay.overflows(r, filled):
		if p.err = p.lay.errOverflow(r, filled); isComment(r.raw, r.sep) {
			p.err = errComment(r)
		}
		return false
	}
	p.dropped.sawRow()
	clear(pattern)
	complete := true
	for j, column := range p.lay.variables {
		switch level := p.columns[j].levelOf(cellAt(r.cells, column), r.line); level {
		case missingLevel:
			complete = false
		case 0, 1:
			pattern[j/64] |= uint64(level) << (j % 64)
		default:
			return false
		}
	}
	weight := 1.0
	if p.lay.weights >= 0 {
		if cell := cellAt(r.cells, p.lay.weights); isMissing(cell) {
			weight, complete = 0, false
		} else if weight, p.err = p.parseWeight(cell, r.line); p.err != nil {
			return false
		}
	}
	if !complete {
		p.dropped.add(1, r.line, weight)
		return true
	}
	p.known.learn(p.lay, r, pattern)
	p.addRow(pattern, weight)
	return true
}

func cellAt(cells [][]byte, column int) []byte {
	if column < len(cells) {
		return cells[column]
	}
	return nil
}

func (p *binaryPart) addRow(pattern []uint64, weight float64) {
	if weight == 0 {
		p.zeroCounts = true
		return
	}
	p.patterns, p.weights = append(p.patterns, pattern...), append(p.weights, weight)
}

func isWeight(v float64) bool { return v >= 0 && !math.IsInf(v, 0) }

func (p *binaryPart) parseWeight(cell []byte, line int) (float64, error) {
	v, ok := parseNumber(cell, p.mark)
	problem := "is not a finite number; correct it, or delete the row"
	switch {
	case ok && isWeight(v):
		return v, nil
	case ok && v < 0:
		problem = "is negative; correct it, or delete the row"
	case ok || !slices.ContainsFunc([]byte(".,"), func(mark byte) bool { return readsWith(cell, mark) }):
	case p.mark == 0:
		return 0, errNeedsDecimal
	default:
		problem = wrongMark(p.mark)
	}
	return 0, lineErrorf(line, "the count %s in column %s %s", quote(cell), p.lay.list([]int{p.lay.weights}), problem)
}

// droppedRows counts the incomplete rows in a stretch of the file. A row of bare
// separators is one of them only if data follows: spreadsheets leave such rows at the end.
type droppedRows struct {
	rows, firstLine    int
	weight             float64
	blanks, firstBlank int // since the last row with a value
	hasRows            bool
}

func (d *droppedRows) add(rows, line int, weight float64) {
	if d.rows == 0 {
		d.firstLine = line
	}
	d.rows, d.weight = d.rows+rows, d.weight+weight
}

func (d *droppedRows) addBlank(line int) {
	d.join(droppedRows{blanks: 1, firstBlank: line})
}

func (d *droppedRows) sawRow() {
	d.add(d.blanks, d.firstBlank, 0)
	d.blanks, d.hasRows = 0, true
}

// join appends the stretch that follows.
func (d *droppedRows) join(next droppedRows) {
	if next.hasRows {
		d.sawRow()
		d.add(next.rows, next.firstLine, next.weight)
	}
	if d.blanks == 0 {
		d.firstBlank = next.firstBlank
	}
	d.blanks += next.blanks
}

func (d *droppedRows) warning(counted bool) string {
	text, first := "dropped "+plural(d.rows, "incomplete row"), "first on"
	if counted && d.weight > 0 {
		text += fmt.Sprintf(" with a total count of %.10g", d.weight)
	}
	if d.rows == 1 {
		first = "on"
	}
	return fmt.Sprintf("%s (%s line %d)", text, first, d.firstLine)
}
