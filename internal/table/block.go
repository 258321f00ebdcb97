package table

import (
	"bytes"
	"io"
	"slices"
)

// blockReader cuts text into blocks. The cuts depend on the text alone, not on
// the sizes of the reads or the number of threads.
type blockReader struct {
	text io.Reader
	limits
	size    int64  // about as many bytes as the text holds; 0 when unknown
	sep     byte   // 0 if quotes mean nothing
	escapes bool   // a quote inside quotes is written \"
	line    int    // where pending starts
	pending []byte // read but not yet handed out
	err     error  // what ended the reading
}

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

// fill reads until size bytes are pending or the text ends.
func (r *blockReader) fill(size int) {
	r.pending = slices.Grow(r.pending, max(0, size-len(r.pending)))
	for len(r.pending) < size && r.err == nil {
		var n int
		n, r.err = r.text.Read(r.pending[len(r.pending):size])
		r.pending = r.pending[:len(r.pending)+n]
	}
	if r.escapes {
		r.pending = doubleEscapedQuotes(r.pending)
	}
}

// grow reads more of the unfinished record at pending[start:], unless it is too long.
func (r *blockReader) grow(start int) error {
	if len(r.pending)-start > r.recordBytes {
		return lineErrorf(r.line+countLines(r.pending[:start]),
			"the row is longer than the limit of %d MiB; close any open quote, or put each value on its own line",
			r.recordBytes>>20)
	}
	r.fill(min(2*len(r.pending), start+r.recordBytes+1))
	return nil
}

// head returns the first whole lines without consuming them, and whether they
// are all there is.
func (r *blockReader) head() (text []byte, complete bool, err error) {
	for r.fill(r.sampleBytes); err == nil; err = r.grow(len(text)) {
		text = r.pending[:bytes.LastIndexByte(r.pending, '\n')+1]
		switch {
		case r.err == io.EOF:
			return r.pending, true, nil
		case r.err != nil:
			return nil, false, withoutPath(r.err)
		case countLines(text) >= minSampleRows || len(text) > r.recordBytes:
			return text, false, nil
		}
	}
	return nil, false, err
}

// start skips the first offset bytes of the head.
func (r *blockReader) start(offset int, sep byte) {
	r.sep, r.line = sep, r.line+countLines(r.pending[:offset])
	r.pending = r.pending[offset:]
}

// next returns the next block, or io.EOF. It takes over the memory of spare.
func (r *blockReader) next(spare block) (block, error) {
	r.fill(r.blockBytes)
	end := lastRecordEnd(r.pending, r.sep)
	for end == 0 && r.err == nil {
		if err := r.grow(0); err != nil {
			return block{}, err
		}
		end = lastRecordEnd(r.pending, r.sep)
	}
	if r.err == io.EOF {
		end = len(r.pending)
	}
	if end == 0 {
		return block{}, withoutPath(r.err)
	}
	b := block{text: r.pending[:end], line: r.line}
	r.line += countLines(b.text)
	r.pending = append(spare.text[:0], r.pending[end:]...)
	return b, nil
}

func doubleEscapedQuotes(text []byte) []byte {
	return bytes.ReplaceAll(text, []byte(`\"`), []byte(`""`))
}
