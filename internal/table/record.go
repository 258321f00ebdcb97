package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
)

const (
	noSeparator = '\x1f' // marks a one-column file; encoding/csv wants some separator
	spaceRuns   = ' '    // any run of spaces and tabs separates
)

// splitter walks the records of a block. It allocates only for records that
// need encoding/csv.
type splitter struct {
	sep      byte
	rest     []byte
	nextLine int

	// The current record, valid until the next call of next.
	line  int
	raw   []byte
	cells [][]byte // unquoted and trimmed
	err   error    // set when the record is malformed; it then has no cells

	csv      *csv.Reader
	csvInput bytes.Buffer
}

func newSplitter(b block, sep byte) *splitter {
	return &splitter{sep: sep, rest: b.text, nextLine: b.line}
}

// next moves to the next record, which may be an empty line.
func (s *splitter) next() bool {
	if len(s.rest) == 0 {
		return false
	}
	s.line, s.raw, s.err = s.nextLine, firstLine(s.rest), nil
	if !s.splitSimple() && s.err == nil {
		s.err = s.splitQuoted()
		s.nextLine += countLines(s.raw)
	}
	if s.err != nil {
		s.cells, s.err = s.cells[:0], lineErrorf(s.line, "%w", s.err)
	}
	s.skip(len(s.raw))
	return true
}

// skip passes a line of n bytes.
func (s *splitter) skip(n int) {
	s.rest = s.rest[min(n+1, len(s.rest)):]
	s.nextLine++
}

// splitSimple splits a line in place. It gives up on quotes that do more than
// wrap a cell.
func (s *splitter) splitSimple() bool {
	s.cells = s.cells[:0]
	if len(s.raw) > 1<<16 { // growing by steps would leave garbage of several times the size
		s.cells = slices.Grow(s.cells, min(bytes.Count(s.raw, []byte{s.sep})+1, maxCells))
	}
	for rest := s.raw; len(s.cells) < maxCells; {
		var end int
		if s.sep == spaceRuns {
			rest = trim(rest)
			end = indexBlank(rest)
		} else {
			end = bytes.IndexByte(rest, s.sep)
		}
		cell := rest
		if end >= 0 {
			cell, rest = rest[:end], rest[end+1:]
		}
		if cell = trim(cell); len(cell) > 0 && cell[0] == '"' {
			if len(cell) < 2 || bytes.IndexByte(cell[1:], '"') != len(cell)-2 {
				return false
			}
			cell = trim(cell[1 : len(cell)-1])
		}
		if s.cells = append(s.cells, cell); end < 0 {
			return true
		}
	}
	s.err = errTooManyCells()
	return false
}

// splitQuoted hands one record to encoding/csv. Lazy quotes let 5" stand in a
// bare cell, but would run a damaged cell on into later rows, so the record is
// delimited and checked first. Padding after a closing quote is dropped.
func (s *splitter) splitQuoted() error {
	s.csvInput.Reset()
	pos, end := 0, len(s.raw)
	for {
		open := openingQuote(s.rest[:end], pos, s.sep)
		if open < 0 {
			break
		}
		closed := afterClosingQuote(s.rest, open)
		if closed < 0 {
			return fmt.Errorf("the quote in %s is never closed; close or delete it", quote(s.raw))
		}
		s.writeUnquoted(s.rest[pos:open])
		s.csvInput.Write(s.rest[open:closed])
		if pos = closed; pos > end {
			end = pos + len(firstLine(s.rest[pos:]))
		}
		for pos < end && isPadding(s.rest[pos], s.sep) {
			pos++
		}
		if pos < end && !separates(s.rest[pos], s.sep) {
			return fmt.Errorf(`text follows the closing quote in %s; write a quote inside a quoted cell as ""`,
				quote(s.rest[open:end]))
		}
	}
	s.writeUnquoted(s.rest[pos:end])
	if s.sep == spaceRuns {
		s.csvInput.Truncate(len(bytes.TrimRight(s.csvInput.Bytes(), " ")))
	}
	if s.csv == nil {
		s.csv = csv.NewReader(&s.csvInput)
		s.csv.Comma, s.csv.TrimLeadingSpace = rune(s.sep), s.sep == spaceRuns
		s.csv.LazyQuotes, s.csv.ReuseRecord, s.csv.FieldsPerRecord = true, true, -1
	}
	if s.csvInput.Len() > maxCells && bytes.Count(s.csvInput.Bytes(), []byte{s.sep}) >= maxCells {
		return errTooManyCells()
	}
	fields, err := s.csv.Read()
	s.raw, s.cells = s.rest[:end], s.cells[:0]
	for _, field := range fields {
		s.cells = append(s.cells, trim([]byte(field)))
	}
	return err
}

// writeUnquoted copies the text between quoted cells, less the padding before
// the next one.
func (s *splitter) writeUnquoted(text []byte) {
	for len(text) > 0 && isPadding(text[len(text)-1], s.sep) {
		text = text[:len(text)-1]
	}
	if s.sep == spaceRuns && bytes.IndexByte(text, '\t') >= 0 {
		text = bytes.ReplaceAll(text, []byte{'\t'}, []byte{' '})
	}
	s.csvInput.Write(text)
}

func errTooManyCells() error {
	return fmt.Errorf("the row has more than the limit of %d cells; put each value on its own line", maxCells)
}

// lastRecordEnd returns the offset after the last newline outside quotes, or 0.
func lastRecordEnd(text []byte, sep byte) int {
	if sep == 0 {
		return bytes.LastIndexByte(text, '\n') + 1
	}
	end := 0
	for pos := 0; pos >= 0; {
		open := openingQuote(text, pos, sep)
		if open < 0 {
			open = len(text)
		}
		if i := bytes.LastIndexByte(text[pos:open], '\n'); i >= 0 {
			end = pos + i + 1
		}
		pos = afterClosingQuote(text, open)
	}
	return end
}

// openingQuote finds the first quote at or after pos that begins a cell, or -1.
func openingQuote(text []byte, pos int, sep byte) int {
	for ; ; pos++ {
		i := bytes.IndexByte(text[pos:], '"')
		if i < 0 {
			return -1
		}
		pos += i
		before := pos - 1
		for before >= 0 && isPadding(text[before], sep) {
			before--
		}
		if before < 0 || text[before] == '\n' || separates(text[before], sep) {
			return pos
		}
	}
}

// afterClosingQuote returns the offset after the quoted cell at open, or -1.
func afterClosingQuote(text []byte, open int) int {
	for pos := open + 1; pos < len(text); pos++ {
		i := bytes.IndexByte(text[pos:], '"')
		if i < 0 {
			break
		}
		if pos += i + 1; pos == len(text) || text[pos] != '"' {
			return pos
		}
	}
	return -1
}

func firstLine(text []byte) []byte {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end]
	}
	return text
}

func isBlank(c byte) bool        { return c == ' ' || c == '\t' }
func separates(c, sep byte) bool { return c == sep || sep == spaceRuns && c == '\t' }
func isPadding(c, sep byte) bool { return isBlank(c) && !separates(c, sep) }

func indexBlank(text []byte) int {
	for i, c := range text {
		if isBlank(c) {
			return i
		}
	}
	return -1
}

// trim drops spaces and tabs around a cell.
func trim(cell []byte) []byte {
	for len(cell) > 0 && isBlank(cell[0]) {
		cell = cell[1:]
	}
	for len(cell) > 0 && isBlank(cell[len(cell)-1]) {
		cell = cell[:len(cell)-1]
	}
	return cell
}

// filledWidth counts cells up to the last one that is not empty.
func filledWidth(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}
