package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

const parquetFormat = "a Parquet file"

func isParquetName(name string) bool {
	return slices.Contains([]string{".parquet", ".parq", ".pq"}, strings.ToLower(filepath.Ext(name)))
}

// A parquetFile is the columns of an open file, followed by those that its folders' names give.
type parquetFile struct {
	schema
	file       *parquet.File
	leaves     []*parquet.Column
	codecs     []codec // one for each leaf
	partitions []partition
	rows       int
}

func (s *stream) readParquet(path string) error {
	s.place = placeIn("row")
	return withParquet(path, nil, func(f *parquetFile) error {
		s.expected = estimate{f.rows, true}
		return s.readParquetRows(f)
	})
}

// withParquet calls use while the file is open.
func withParquet(path string, partitions []partition, use func(*parquetFile) error) error {
	file, size, err := openSized(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	f := &parquetFile{partitions: partitions}
	if err := guarded(parquetFormat, func() error { return f.open(file, size) }); err != nil {
		return err
	}
	return use(f)
}

func (f *parquetFile) open(file io.ReaderAt, size int64) error {
	opened, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	for _, group := range opened.RowGroups() {
		f.rows += int(group.NumRows())
	}
	if f.rows < 0 || int64(f.rows) != opened.NumRows() {
		return errors.New("the counts of rows disagree")
	}
	f.file = opened
	f.addLeaves(opened.Root())
	for _, p := range f.partitions {
		f.names, f.numeric = append(f.names, []byte(p.name)), append(f.numeric, false)
	}
	f.width = len(f.names)
	return nil
}

func (f *parquetFile) addLeaves(parent *parquet.Column) {
	for _, column := range parent.Columns() {
		if !column.Leaf() {
			f.addLeaves(column)
			continue
		}
		c := codecOf(column)
		f.leaves, f.codecs = append(f.leaves, column), append(f.codecs, c)
		f.names = append(f.names, []byte(strings.Join(column.Path(), ".")))
		f.numeric = append(f.numeric, c.number != nil && !c.null)
	}
}

// readParquetRows reads a file, which must have the columns of any that the stream has read.
func (s *stream) readParquetRows(f *parquetFile) error {
	if s.roles == nil {
		if err := s.assign(&f.schema); err != nil {
			return err
		}
	} else if !slices.EqualFunc(f.names, s.roles.names, bytes.Equal) {
		return errors.New("its columns differ from those of the first file; write the folder again with one schema")
	}
	var cursors []*parquetCursor
	defer func() {
		for _, c := range cursors {
			c.close()
		}
	}()
	return s.readTyped(parquetFormat, f.rows, func(i int) (cursor, error) {
		name, forNumbers := s.roles.describe(i), s.roles.holdsNumbers(i)
		switch {
		case i >= len(f.leaves) && forNumbers:
			return nil, fmt.Errorf("column %s comes from the folders' names, so only --by can use it; "+
				"choose another column", name)
		case i >= len(f.leaves):
			return f.partitions[i-len(f.leaves)], nil
		case f.leaves[i].MaxRepetitionLevel() > 0:
			return nil, fmt.Errorf("column %s holds lists; explode it to one value a row, or choose another column",
				name)
		case forNumbers && f.codecs[i].number == nil:
			return nil, fmt.Errorf("column %s holds %s, not numbers; cast it to double, or choose another column",
				name, f.leaves[i].Type())
		}
		cursors = append(cursors, &parquetCursor{codec: f.codecs[i], column: f.leaves[i]})
		return cursors[len(cursors)-1], guarded(parquetFormat, func() error { return verifyLZ4(f.file, f.leaves[i]) })
	})
}

// A parquetCursor reads a column a page at a time.
type parquetCursor struct {
	codec  codec
	column *parquet.Column
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader // nil at the end of a page
	unread []parquet.Value
	buffer [512]parquet.Value
}

func (c *parquetCursor) take() (*parquet.Value, error) {
	for len(c.unread) == 0 {
		if err := c.refill(); err != nil {
			return nil, fmt.Errorf("column %s: %w", strings.Join(c.column.Path(), "."), err)
		}
	}
	v := &c.unread[0]
	c.unread = c.unread[1:]
	return v, nil
}

func (c *parquetCursor) refill() (err error) {
	if c.pages == nil {
		c.pages = c.column.Pages()
	}
	if c.values == nil {
		parquet.Release(c.page)
		if c.page, err = c.pages.ReadPage(); err != nil {
			return err
		}
		c.values = c.page.Values()
	}
	n, err := c.values.ReadValues(c.buffer[:])
	if c.unread = c.buffer[:n]; errors.Is(err, io.EOF) {
		c.values, err = nil, nil
	} else if n == 0 && err == nil {
		err = io.ErrNoProgress
	}
	return err
}

func (c *parquetCursor) close() {
	if c.pages != nil {
		_ = c.pages.Close()
	}
}

func (c *parquetCursor) number() (float64, error) {
	v, err := c.take()
	if err != nil || v.IsNull() {
		return math.NaN(), err
	}
	return c.codec.number(v), nil
}

func (c *parquetCursor) appendLabel(dst []byte) ([]byte, error) {
	v, err := c.take()
	if err != nil || v.IsNull() {
		return dst, err
	}
	return c.codec.appendLabel(dst, v), nil
}
