package table

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

const (
	maxSampleRows  = 1000
	minSampleRows  = 16        // taken even from a very wide file
	maxSampleBytes = 256 << 10 // once there are minSampleRows
)

// row is a record of the sample.
type row struct {
	raw        []byte
	cells      [][]byte
	kinds      []kind
	line       int
	start, end int  // offsets in the head
	afterGap   bool // an empty row precedes it
	comment    bool // it starts with #, which cells leave out
	err        error
}

// sample is the first rows that are not empty, as one separator splits them.
type sample struct {
	sep        byte
	rows       []row
	numberRows []row // those that the separator splits into cells, one of them a number
}

// trySeparator takes a sample whose very wide rows are cut short, or none if the head lacks the separator.
func trySeparator(head []byte, sep byte) sample {
	if sep != noSeparator && bytes.IndexByte(head, sep) < 0 {
		return sample{}
	}
	return takeSample(head, 0, sep, true)
}

func takeSample(head []byte, start int, sep byte, skims bool) sample {
	s := sample{sep: sep}
	records := &splitter{sep: sep, rest: head[start:], nextLine: 1 + countLines(head[:start]), skims: skims}
	for taken, cells, gap := 0, 0, false; len(records.rest) > 0; {
		r := row{start: len(head) - len(records.rest), line: records.nextLine, afterGap: gap}
		if taken >= maxSampleRows || taken >= minSampleRows && r.start > maxSampleBytes ||
			taken > 1 && cells > maxCells {
			break
		}
		from, line := records, firstLine(records.rest)
		if r.comment = len(s.numberRows) == 0 && isComment(line, sep); r.comment {
			from = &splitter{sep: sep, rest: trim(line)[1:]} // a stray quote must not reach the next line
			records.skip(len(line))
		}
		from.next()
		if cells += len(from.cells); skims && len(from.cells) >= skimmedCells {
			from.cells = from.cells[:skimmedCells]
		}
		r.raw, r.cells, r.err, r.end = from.raw, slices.Clone(from.cells), from.err, len(head)-len(records.rest)
		if r.err != nil { // harmless in a title, and reported later in the data
			r.cells = [][]byte{r.raw}
		}
		if isFurniture(r.raw) {
			continue
		}
		if gap = filledWidth(r.cells) == 0; gap {
			continue
		}
		r.kinds = make([]kind, len(r.cells))
		for i, cell := range r.cells {
			r.kinds[i] = kindOf(cell)
		}
		if s.rows = append(s.rows, r); r.comment {
			continue
		}
		taken++
		if (sep == noSeparator || len(r.cells) > 1) && slices.Contains(r.kinds, number) {
			s.numberRows = append(s.numberRows, r)
		}
	}
	return s
}

var furniture = regexp.MustCompile(
	`^\s*([-=+|:\s]*(---|===|-[ :]?\|)[-=+|:\s]*|\(\d+ \pL[\pL ()]*\)|\d+ rows? in set .*|[\[\]])\s*$`)

// isFurniture recognises what programs print around a table: a rule, a count like "(24 rows)", a bracket or a fence.
func isFurniture(line []byte) bool {
	line = trim(line)
	return bytes.HasPrefix(line, []byte("```")) ||
		len(line) > 0 && len(line) < maxCellBytes && strings.IndexByte("-=+|:)[]", line[len(line)-1]) >= 0 &&
			furniture.Match(line)
}

func isComment(line []byte, sep byte) bool {
	first, _, _ := bytes.Cut(trim(line), []byte{sep})
	return isHashed(trim(first)) && (len(first) == 1 || first[1]-'0' > 9) // "#12" is a label
}

// width returns the usual number of cells in a data row, without the empty ones
// that trailing separators leave.
func (s sample) width() int {
	rows := s.numberRows
	if len(rows) == 0 {
		rows = s.rows
	}
	seen, usual, filled := map[int]int{}, 1, 1
	for _, r := range rows {
		if seen[len(r.cells)]++; seen[len(r.cells)] > seen[usual] {
			usual = len(r.cells)
		}
		filled = max(filled, filledWidth(r.cells))
	}
	return min(usual, filled)
}

// numericColumns marks the columns in which at least a fifth of the filled cells are numbers.
func numericColumns(rows []row) []bool {
	var numbers, filled []int
	for _, r := range rows {
		for i, k := range r.kinds {
			if i == len(filled) {
				numbers, filled = append(numbers, 0), append(filled, 0)
			}
			if k != missing {
				filled[i]++
			}
			if k == number {
				numbers[i]++
			}
		}
	}
	numeric := make([]bool, len(filled))
	for i := range numeric {
		numeric[i] = numbers[i] > 0 && 5*numbers[i] >= filled[i]
	}
	return numeric
}

// lastTextRow returns the last row above the first number, if it could be a header.
func (s sample) lastTextRow() (found row, ok bool) {
	for _, r := range s.rows {
		if len(s.numberRows) == 0 || r.line >= s.numberRows[0].line {
			break
		}
		if !r.comment && slices.Contains(r.kinds, word) && !slices.Contains(r.kinds, number) {
			found, ok = r, true
		}
	}
	return found, ok
}

// isProse tells a title from a header: it has spaces where a header seldom does.
func (r row) isProse(sep byte) bool {
	if filledWidth(r.cells) == 1 {
		return bytes.Contains(r.cells[0], []byte(" "))
	}
	return sep == ',' && bytes.Contains(r.raw, []byte(", "))
}
