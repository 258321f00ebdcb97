package table

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// openArrays opens an .npz archive. Each array is a column, or several named like a.1 and a.2.
func (o *opener) openArrays(archive *zip.Reader) (*source, error) {
	var columns schema
	var owners []*array // of each column
	var skipped error
	for _, member := range archive.File {
		a := &array{name: strings.TrimSuffix(member.Name, ".npy"),
			open: func() (io.Reader, error) { return member.Open() }}
		if err := a.readHeader(int64(min(member.UncompressedSize64, 1<<62))); err != nil {
			skipped, a.columns, a.holds = cmp.Or(skipped, inFile(member.Name, err)), 1, listColumn
		}
		if len(owners)+a.columns > maxCells {
			return nil, fmt.Errorf("the arrays have more than the limit of %d columns; save fewer", maxCells)
		}
		for i := range a.columns {
			name := a.name
			if a.columns > 1 {
				name += "." + strconv.Itoa(i+1)
			}
			columns.addColumn(name, a.holds)
			owners = append(owners, a)
		}
	}
	if !slices.ContainsFunc(columns.types, func(t columnType) bool { return t != listColumn }) {
		return nil, cmp.Or(skipped, errEmpty)
	}
	return o.columnar(columns, func(wanted []int) ([]segment, error) {
		first := owners[wanted[0]]
		for _, column := range wanted {
			if a := owners[column]; a.rows != first.rows {
				return nil, fmt.Errorf("the arrays %s and %s have %d and %d rows; choose arrays of one length",
					quote(first.name), quote(a.name), first.rows, a.rows)
			}
		}
		return []segment{readySegment(first.rows, func(column int) columnReader {
			return owners[column].column(column - slices.Index(owners, owners[column]))
		})}, nil
	}), nil
}
