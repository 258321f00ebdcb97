package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errDirectory = errors.New("this is a directory; name a data file in it")

// source is an open input.
type source struct {
	text  io.Reader // without a byte-order mark; every line ends in \n
	size  int64     // about as many bytes as text holds; 0 when unknown
	close func()
}

func openSource(path string, stdin io.Reader) (source, error) {
	src, raw := source{close: func() {}}, stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return src, errOpen(err)
		}
		raw, src.close = file, func() { _ = file.Close() }
	}
	if raw == nil {
		return src, errEmpty
	}
	if file, ok := raw.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			if info.IsDir() {
				src.close()
				return src, errDirectory
			}
			src.size = info.Size()
		}
	}
	raw = bufio.NewReaderSize(raw, 64<<10) // the decoder reads only 4 KiB at a time
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			src.close()
			return src, errors.New("the name ends in .gz but this is not gzip data; rename it or compress it again")
		}
		raw, src.size = gzipReader{unzipped}, 0
	}
	src.text = &newlineReader{r: transform.NewReader(raw, unicode.BOMOverride(transform.Nop))}
	return src, nil
}

// openSized opens a file of a format that is not read from start to end.
func openSized(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, errOpen(err)
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("this format cannot be read from a pipe or a device; save it as a file first")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, errOpen(err)
	}
	return file, info.Size(), nil
}

func errOpen(err error) error {
	return fmt.Errorf("cannot open it: %w; check the path", withoutPath(err))
}

// withoutPath drops the path from a system error, as the message begins with it.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// gzipReader explains the decompressor's terse errors.
type gzipReader struct{ r io.Reader }

func (g gzipReader) Read(p []byte) (int, error) {
	n, err := g.r.Read(p)
	if err != nil && err != io.EOF {
		err = fmt.Errorf("the gzip data is cut short or damaged (%w); copy or compress the file again", err)
	}
	return n, err
}

// newlineReader turns CRLF and a lone CR into LF.
type newlineReader struct {
	r       io.Reader
	afterCR bool
}

func (r *newlineReader) Read(p []byte) (int, error) {
	n, err := r.r.Read(p)
	if !r.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	out := p[:0]
	for rest := p[:n]; len(rest) > 0; {
		if r.afterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		cr := bytes.IndexByte(rest, '\r')
		if r.afterCR = cr >= 0; !r.afterCR {
			out = append(out, rest...)
			break
		}
		out, rest = append(append(out, rest[:cr]...), '\n'), rest[cr+1:]
	}
	return len(out), err
}

// refuseBinary reports input that begins like something other than a table of text.
func refuseBinary(head []byte) error {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return errors.New("this is gzip data; gunzip it first, or pass a file whose name ends in .gz")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return errors.New("this is a spreadsheet or a zip archive, not text; save it as CSV")
	case bytes.HasPrefix(head, []byte(`{"format":`)):
		return errors.New("this is a saved model, not data; " +
			"name a data file, or draw one from the model with 'monge sample'")
	case bytes.IndexByte(head, 0) >= 0:
		return errors.New("this is binary data, not text; save it as CSV in UTF-8")
	}
	return nil
}
