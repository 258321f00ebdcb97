package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	sheetSeparator = '|'
	unsavedFormula = "="
	maxSheetRows   = 1 << 24 // sixteen times what Excel has
	maxSheetWidth  = 1 << 14
)

// sheetText spells a sheet with one line for each row.
type sheetText struct {
	*workbook
	xml               *xmlStream
	row               int
	merges            []merge // that are yet to start, by their first row
	active            []merge
	pending           bytes.Buffer
	startsWithNumbers bool
}

// A merge is the left column of a range of merged cells.
type merge struct {
	column, from, to int
	text             string
}

// openSheet pads the rows that decide the layout to one width, as saving them would.
func (b *workbook) openSheet(ctx context.Context, sheet sheetEntry, withMerges bool) (*sheetText, error) {
	const maxHeadCells = 1 << 22
	t := &sheetText{workbook: b}
	err := guarded(workbookFormat, func() (err error) {
		f := b.member(sheet.path)
		if f == nil {
			return errors.New("the sheet is absent")
		}
		if t.xml, err = openXML(f, b.limits.recordBytes); err == nil && withMerges {
			t.merges, err = findMerges(ctx, f, b.limits.recordBytes)
		}
		return err
	})
	var head [][]string
	var lines []int
	width, size := 2, 0 // a separator marks a row as split
	for err == nil && len(head) < maxSampleRows && len(head)*width < maxHeadCells && size < b.limits.recordBytes {
		var cells []string
		if cells, err = t.nextRow(); len(cells) > 0 {
			head, lines, width = append(head, cells), append(lines, t.row), max(width, len(cells))
		}
		for _, text := range cells {
			size, t.startsWithNumbers = size+len(text), t.startsWithNumbers || kindOf([]byte(text)) == number
		}
	}
	t.row = 0
	for i, cells := range head {
		t.write(cells, lines[i]-t.row-1, width)
		t.row = lines[i]
	}
	if err == io.EOF {
		err = nil
	}
	return t, err
}

var mergedRange = regexp.MustCompile(`mergeCell\s+ref=["']([A-Z]+\d+):([A-Z]+\d+)`)

// findMerges makes a quick pass of its own, as the ranges follow the cells. It also tests the checksum.
func findMerges(ctx context.Context, f *zip.File, limit int) (merges []merge, err error) {
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	tags := bufio.NewScanner(r)
	tags.Buffer(make([]byte, 64<<10), limit)
	tags.Split(func(data []byte, _ bool) (int, []byte, error) {
		if bytes.IndexByte(data, '>') < 0 {
			return 0, nil, nil
		}
		end := bytes.LastIndexByte(data, '>') + 1
		return end, data[:end], nil
	})
	for tags.Scan() && ctx.Err() == nil {
		if !bytes.Contains(tags.Bytes(), []byte("mergeCell")) {
			continue
		}
		for _, m := range mergedRange.FindAllSubmatch(tags.Bytes(), -1) {
			column, from := splitReference(string(m[1]))
			if _, to := splitReference(string(m[2])); to > from && column < maxSheetWidth {
				merges = append(merges, merge{column: column, from: from, to: to})
			}
		}
	}
	if errors.Is(tags.Err(), bufio.ErrTooLong) {
		return nil, refusef("a cell is longer than the limit of %d MiB; shorten it", limit>>20)
	}
	slices.SortFunc(merges, func(a, b merge) int { return a.from - b.from })
	return merges, cmp.Or(tags.Err(), ctx.Err())
}

// splitReference reads a name like B7, and counts columns from 0.
func splitReference(name string) (column, row int) {
	for ; len(name) > 0 && name[0] >= 'A' && name[0] <= 'Z'; name = name[1:] {
		column = min(26*column+int(name[0]-'A')+1, maxSheetWidth+1)
	}
	row, _ = strconv.Atoi(name) // 0 if there is none
	return column - 1, row
}

func (t *sheetText) nextRow() (cells []string, err error) {
	atEnd := false
	err = guarded(workbookFormat, func() error {
		start, err := t.xml.find("row")
		if atEnd = err == io.EOF; atEnd {
			return nil
		} else if err != nil {
			return err
		}
		_, row := splitReference(attribute(start, "r"))
		if t.row = max(row, t.row+1); t.row > maxSheetRows {
			return refusef("there are more than the limit of %d rows; save the sheet as CSV", maxSheetRows)
		}
		cells, err = t.readCells()
		return err
	})
	if atEnd {
		return nil, io.EOF
	}
	return t.fillMerged(cells), err
}

func (t *sheetText) readCells() (cells []string, err error) {
	for column, size := -1, 0; ; {
		token, err := t.xml.token()
		if end, ok := token.(xml.EndElement); err != nil || ok && end.Name.Local == "row" {
			return cells, err
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "c" {
			continue
		}
		named, _ := splitReference(attribute(start, "r"))
		value, formula, err := t.xml.content("c")
		if column = max(named, column+1); err != nil || column >= maxSheetWidth {
			return nil, cmp.Or(err, errors.New("a cell lies beyond the last column"))
		}
		text := t.spell(start, string(value), formula)
		if size += len(text); size > t.limits.recordBytes {
			return nil,
				refusef("row %d is longer than the limit of %d MiB; shorten it", t.row, t.limits.recordBytes>>20)
		}
		if text != "" {
			cells = append(append(cells, make([]string, column-len(cells))...), text)
		}
	}
}

// spell gives a number all its digits, and a date or a time the spelling that any other container gives it.
func (t *sheetText) spell(start xml.StartElement, value string, formula []byte) string {
	style, _ := strconv.Atoi(attribute(start, "s")) // 0 if there is none
	switch kind := attribute(start, "t"); {
	case value == "" && kind != "str":
		return string(formula)
	case kind == "s":
		i, _ := strconv.Atoi(strings.TrimSpace(value))
		return string(t.texts[t.textEnds[i]:t.textEnds[i+1]]) // the caller guards against a bad index
	case kind == "b":
		return strings.ToUpper(strconv.FormatBool(value == "1"))
	case kind != "" && kind != "n" || style < 0 || style >= len(t.formats) || t.formats[style] == asNumber:
		return value
	}
	days, err := strconv.ParseFloat(value, 64)
	if err != nil || !(days >= 0 && days < 3e6) {
		return value
	}
	ms := int64(math.Round(days * secondsInDay * 1e3))
	if t.formats[style] == asClock {
		return strconv.FormatInt(ms/3600e3, 10) + time.UnixMilli(ms).UTC().Format(":04:05.999")
	}
	epoch := int64(excelEpoch)
	if t.from1904 {
		epoch -= 1462
	} else if days < 60 { // Excel counts a 29 February 1900
		epoch--
	}
	text := time.UnixMilli(ms - epoch*secondsInDay*1e3).UTC().Format(timestampLayout)
	return strings.TrimSuffix(text, " 00:00:00")
}

// fillMerged repeats a merged cell in every row of its range that has other cells.
func (t *sheetText) fillMerged(cells []string) []string {
	t.active = slices.DeleteFunc(t.active, func(m merge) bool { return m.to < t.row })
	for ; len(t.merges) > 0 && t.merges[0].from <= t.row; t.merges = t.merges[1:] {
		if m := t.merges[0]; m.from == t.row && m.column < len(cells) && len(t.active) < maxSheetWidth {
			m.text = cells[m.column]
			t.active = append(t.active, m)
		}
	}
	for _, m := range t.active {
		if len(cells) > 0 && m.from < t.row {
			cells = append(cells, make([]string, max(0, m.column+1-len(cells)))...)
			cells[m.column] = m.text
		}
	}
	return cells
}

// write adds a row after so many empty ones.
func (t *sheetText) write(cells []string, empty, width int) {
	t.pending.WriteString(strings.Repeat("\n", empty))
	for i, cell := range cells {
		if i > 0 {
			t.pending.WriteByte(sheetSeparator)
		}
		if strings.ContainsAny(cell, "\r\n") {
			cell = strings.Join(strings.Fields(cell), " ")
		}
		if strings.ContainsAny(cell, string(sheetSeparator)+`"`) {
			cell = quoteCell(cell)
		}
		t.pending.WriteString(cell)
	}
	for i := len(cells); 0 < i && i < width; i++ {
		t.pending.WriteByte(sheetSeparator)
	}
	t.pending.WriteByte('\n')
}

func (t *sheetText) Read(p []byte) (int, error) {
	if before := t.row; t.pending.Len() == 0 {
		cells, err := t.nextRow()
		if err != nil {
			return 0, err
		}
		t.write(cells, t.row-before-1, 2)
	}
	return t.pending.Read(p)
}
