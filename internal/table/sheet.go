package table

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const sheetSeparator = '|'

// sheetText spells a sheet with one line for each row.
type sheetText struct {
	rows              *excelize.Rows
	pending           bytes.Buffer
	startsWithNumbers bool
}

// openSheet pads the rows that decide the layout to one width, as saving them would.
func openSheet(book *excelize.File, sheet string) (*sheetText, error) {
	const maxHeadCells = 1 << 22
	t := &sheetText{}
	if err := guarded(workbookFormat, func() (err error) { t.rows, err = book.Rows(sheet); return err }); err != nil {
		return nil, err
	}
	var head [][]string
	width := 2 // a separator marks a row as split
	for filled := 0; filled < maxSampleRows && filled*width < maxHeadCells; {
		cells, err := t.nextRow()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		if head, width = append(head, cells), max(width, len(cells)); len(cells) > 0 {
			filled++
		}
		t.startsWithNumbers = t.startsWithNumbers ||
			slices.ContainsFunc(cells, func(cell string) bool { return kindOf([]byte(cell)) == number })
	}
	for _, cells := range head {
		t.write(cells, width)
	}
	return t, nil
}

func (t *sheetText) nextRow() (cells []string, err error) {
	more := false
	err = guarded(workbookFormat, func() (err error) {
		if more = t.rows != nil && t.rows.Next(); more {
			cells, err = t.rows.Columns()
		} else if t.rows != nil {
			t.rows, err = nil, t.rows.Close()
		}
		return err
	})
	if err == nil && !more {
		err = io.EOF
	}
	return cells, err
}

func (t *sheetText) write(cells []string, width int) {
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
	if t.pending.Len() == 0 {
		cells, err := t.nextRow()
		if err != nil {
			return 0, err
		}
		t.write(cells, 2)
	}
	return t.pending.Read(p)
}
