package table

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"
)

// A layout is what the first rows of text say about the rest.
type layout struct {
	sep              byte
	width, columns   int // without and with the nameless ones at the end
	header           []byte
	headerLine       int
	isSheet          bool
	oneLine          bool // the cells of the only row are a list
	startsWithNumber bool
}

func (l *layout) next(w *walker) bool {
	if len(w.list) > 0 {
		w.cells, w.list = w.list[:1], w.list[1:]
		return true
	}
	if !w.splitter.next() {
		return false
	}
	filled := filledWidth(w.cells)
	// pandas writes a lone missing value as "".
	w.isBlank = w.err == nil && filled == 0 && (l.width != 1 || !bytes.HasPrefix(w.raw, []byte(`""`)))
	overflows := filled > l.width && len(w.cells) > l.columns && !l.isSheet // a note beside a sheet shifts no cell
	switch {
	case filled == 0:
	case (l.startsWithNumber || overflows) && isHashed(w.cells[0]):
		w.err = errComment(&w.splitter)
	case overflows:
		w.err = lineErrorf(w.line, "the row %s has %d cells, but the table has %s; "+
			"delete the extra cells, quote any that hold a separator, or name every column in the header",
			quote(w.raw), filled, plural(l.width, "column"))
	case l.oneLine:
		w.cells, w.list = w.cells[:1], w.cells[1:filled]
	case l.sep == spaceRuns && filled < l.width && !w.skims && bytes.Contains(w.raw, []byte("  ")):
		l.align(w)
	}
	return true
}

func (l *layout) cell(cells [][]byte, column int) cell {
	c := cell{text: cellAt(cells, column)}
	if l.isSheet { // its numbers have a point, whatever its text has
		if v, n := parsePrefix(c.text, '.'); n > 0 && n == len(c.text) {
			c.value, c.bits = v, 64
		}
	}
	return c
}

func cellAt(cells [][]byte, column int) []byte {
	if column < len(cells) {
		return cells[column]
	}
	return nil
}

var field = regexp.MustCompile(`\S+`)

// spans gives the first and last character of each word, as they stand on a screen.
func spans(line []byte) [][]int {
	found, at, offset := field.FindAllIndex(line, -1), 0, 0
	for _, span := range found {
		for i, end := range span {
			at, offset = at+utf8.RuneCount(line[offset:end]), end
			span[i] = at
		}
	}
	return found
}

// align puts each cell of a short row of aligned columns under the one name that it touches.
func (l *layout) align(w *walker) {
	names, words := spans(l.header), spans(w.raw)
	cells, column := make([][]byte, l.width), 0
	for i, word := range words {
		for column < len(names) && names[column][1] <= word[0] {
			column++
		}
		touches := func(j int) bool { return j < len(names) && names[j][0] < word[1] }
		if len(names) != l.width || len(words) != len(w.cells) || !touches(column) || touches(column+1) {
			if slices.ContainsFunc(w.cells, func(cell []byte) bool { return kindOf(cell) == number }) {
				w.err = lineErrorf(w.line, "the row %s has %d of %d cells, and its spaces do not say which are "+
					"left out; write NA for a missing value", quote(w.raw), len(w.cells), l.width)
			}
			return
		}
		cells[column] = w.cells[i]
		column++
	}
	w.cells = cells
}
