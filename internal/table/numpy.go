package table

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

const numPyFormat = "a NumPy array"

// An array is a .npy file seen as a table.
type array struct {
	file          io.ReaderAt
	start, size   int64 // of the elements, and of the file
	rows, columns int
	fortran       bool
	element       elementType
}

type elementType struct {
	bytes int
	open  func(r *npy.Reader, count, skip, stride int) cursor
}

func elementTypeOf(dtype string) (elementType, bool) {
	t, ok := map[string]elementType{
		"f4": {4, newArrayCursor[float32]}, "f8": {8, newArrayCursor[float64]},
		"i1": {1, newArrayCursor[int8]}, "i2": {2, newArrayCursor[int16]},
		"i4": {4, newArrayCursor[int32]}, "i8": {8, newArrayCursor[int64]},
		"u1": {1, newArrayCursor[uint8]}, "u2": {2, newArrayCursor[uint16]},
		"u4": {4, newArrayCursor[uint32]}, "u8": {8, newArrayCursor[uint64]},
	}[strings.Trim(dtype, `'<>|=`)]
	return t, ok
}

func (s *stream) readNumPy(path string) error {
	file, size, err := openSized(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	a, err := openArray(file, size)
	if err != nil {
		return err
	}
	if err := s.assign(&schema{numeric: slices.Repeat([]bool{true}, a.columns), width: a.columns}); err != nil {
		return err
	}
	s.place, s.expected = placeIn("row"), estimate{a.rows, true}
	return s.readTyped(numPyFormat, a.rows, a.column)
}

func openArray(file io.ReaderAt, size int64) (*array, error) {
	whole := io.NewSectionReader(file, 0, size)
	var header npy.Header
	err := guarded(numPyFormat, func() error {
		var start [12]byte // npy allocates whatever size a header of version 2 claims
		if _, err := file.ReadAt(start[:], 0); err == nil && start[6] == 2 &&
			int64(binary.LittleEndian.Uint32(start[8:])) > size {
			return io.ErrUnexpectedEOF
		}
		r, err := npy.NewReader(whole)
		if err == nil {
			header = r.Header
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	element, ok := elementTypeOf(header.Descr.Type)
	switch {
	case strings.HasPrefix(header.Descr.Type, "["):
		return nil, errors.New("this is a structured array; save one field of it, or the table as Parquet or CSV")
	case !ok:
		return nil, fmt.Errorf("the array's dtype is %s, not integers or floats of 32 or 64 bits; "+
			"save it after astype(float)", quote(strings.Trim(header.Descr.Type, "'")))
	}
	start, _ := whole.Seek(0, io.SeekCurrent) // it cannot fail
	a := &array{file: file, start: start, size: size, fortran: header.Descr.Fortran, element: element}
	return a, a.setShape(header.Descr.Shape)
}

// setShape ignores axes of length 1, so that a row is a list as a column is.
func (a *array) setShape(shape []int) error {
	axes := slices.DeleteFunc(slices.Clone(shape), func(length int) bool { return length == 1 })
	if len(axes) > 2 {
		return fmt.Errorf("the array has %d dimensions; save it after ravel() or reshape(-1, columns)", len(shape))
	}
	axes = append(axes, 1, 1)
	a.rows, a.columns = axes[0], axes[1]
	switch {
	case a.rows == 0 || a.columns == 0:
		return errEmpty
	case a.rows < 0 || a.columns < 0 || int64(a.rows) > (a.size-a.start)/int64(a.element.bytes)/int64(a.columns):
		return errDamaged(numPyFormat, fmt.Sprintf("%d bytes cannot hold the shape %v", a.size, shape))
	case a.columns > maxCells:
		return fmt.Errorf("the array has more than the limit of %d columns; save it transposed", maxCells)
	}
	return nil
}

func (a *array) column(i int) (cursor, error) {
	count, skip, stride, start := a.rows*a.columns, i, a.columns, a.start
	if a.fortran {
		count, skip, stride, start = a.rows, 0, 1, start+int64(i*a.rows*a.element.bytes)
	}
	headerAndElements := io.MultiReader(
		io.NewSectionReader(a.file, 0, a.start), io.NewSectionReader(a.file, start, a.size-start),
	)
	var r *npy.Reader
	err := guarded(numPyFormat, func() (err error) {
		r, err = npy.NewReader(bufio.NewReaderSize(headerAndElements, 64<<10))
		return err
	})
	return a.element.open(r, count, skip, stride), err
}

type element interface {
	float32 | float64 | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// An arrayCursor takes one element in every stride.
type arrayCursor[T element] struct {
	reader       *npy.Reader
	chunk        []T
	unread       int
	next, stride int // next is an index of chunk, or past it
}

func newArrayCursor[T element](r *npy.Reader, count, skip, stride int) cursor {
	return &arrayCursor[T]{reader: r, unread: count, next: skip, stride: stride}
}

func (c *arrayCursor[T]) take() (T, error) {
	for c.next >= len(c.chunk) {
		size := min(c.unread, 1<<13)
		c.next, c.unread, c.chunk = c.next-len(c.chunk), c.unread-size, slices.Grow(c.chunk[:0], size)[:size]
		if err := c.reader.Read(&c.chunk); err != nil {
			return 0, err
		}
	}
	c.next += c.stride
	return c.chunk[c.next-c.stride], nil
}

func (c *arrayCursor[T]) number() (float64, error) {
	v, err := c.take()
	return float64(v), err
}

func (c *arrayCursor[T]) appendLabel(dst []byte) ([]byte, error) {
	v, err := c.take()
	switch v := any(v).(type) {
	case float32:
		return appendNumber(dst, float64(v), 32), err
	case float64:
		return appendNumber(dst, v, 64), err
	case uint64:
		return strconv.AppendUint(dst, v, 10), err
	}
	return strconv.AppendInt(dst, int64(v), 10), err
}
