package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

var errEmpty = errors.New("there is no data; check that this is the right file")

// layout is what the first rows say about the whole file.
type layout struct {
	schema
	sep       byte
	dataStart int      // offset in the head
	oneLine   bool     // the cells of the only row are a list
	labels    [][]byte // words like "total" that are ordinary data in this file
	warnings  []string
}

// layout finds the header, which names this column if it is not "", and the data.
func (s sample) layout(head []byte, complete bool, column string) (*layout, error) {
	finder := newHeaderFinder(s)
	lay := &layout{schema: schema{width: finder.columns}, sep: s.sep}
	var data []row
	if i, doubtful := finder.find(column); i >= 0 {
		header := s.rows[i]
		if header.err != nil {
			return nil, header.err
		}
		if finder.hasRowNames(header) {
			lay.names = append(lay.names, nil)
		}
		for _, cell := range header.cells {
			lay.names = append(lay.names, bytes.Clone(cell)) // the head's memory is reused
		}
		data, lay.dataStart, lay.width = s.rows[i+1:], header.end, filledWidth(lay.names)
		if len(data) == 0 && complete {
			return nil, lineErrorf(header.line, "there are no values below the header %s; "+
				"check that this is the right file", quote(header.raw))
		}
		if doubtful {
			lay.warnings = append(lay.warnings, fmt.Sprintf(
				"took %s on %s %d for the header; the values start below it",
				quote(header.raw), s.unit(), header.line))
		}
	} else {
		if data = s.rows[finder.firstDataRow():]; len(data) == 0 && complete {
			return nil, errEmpty
		} else if len(data) == 0 {
			return nil, fmt.Errorf("there is no data in the first %d %[2]ss; delete the %[2]ss above the table",
				countLines(head), s.unit())
		}
		lay.dataStart = data[0].start
		lay.oneLine = len(data) == 1 && data[0].kinds[0] != word && complete
	}
	lay.numeric = make([]bool, max(len(lay.names), lay.width))
	copy(lay.numeric, numericColumns(data))
	lay.labels = repeatedLabels(data)
	return lay, nil
}

// repeatedLabels returns the summary labels that rows of ordinary data follow.
func repeatedLabels(data []row) (labels [][]byte) {
	confirmed := 0
	for _, r := range data {
		if label := summaryLabel(r.cells); label != nil {
			labels = append(labels, bytes.Clone(label))
		} else if slices.Contains(r.kinds, number) {
			confirmed = len(labels)
		}
	}
	return labels[:confirmed]
}

// overflows reports whether a record, filled to this width, has cells beyond the last column.
func (l *layout) overflows(r *splitter, filled int) bool {
	return filled > l.width && len(r.cells) > len(l.numeric)
}

func (l *layout) errOverflow(r *splitter, filled int) error {
	return lineErrorf(r.line, "the row %s has %d cells, but the table has %s; "+
		"delete the extra cells, quote any that hold a separator, or name every column in the header",
		quote(r.raw), filled, plural(l.width, "column"))
}
