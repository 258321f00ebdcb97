package images

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

var greyDot = Shape{Channels: 1, Height: 1, Width: 1}

// streamed lists the images at a path as single grey values.
func streamed(t *testing.T, path string, stdin []byte) (sources []string, values []uint8, err error) {
	err = Stream(t.Context(), []string{path}, bytes.NewReader(stdin), greyDot, func(b Batch) error {
		for i, source := range b.Sources {
			sources, values = append(sources, filepath.Base(source)), append(values, b.Images[i]...)
		}
		return nil
	})
	return sources, values, err
}

func TestStream(t *testing.T) {
	idx := zipped(idxFile([]uint32{2, 1, 1}, 5, 6))
	dir := files{
		"b.png": greyPNG(2, 2, 1), "a/c.png": greyPNG(1, 1, 2), "test_batch.bin": cifarFile(0),
		"t10k-images-idx3-ubyte.gz": idx, "notes.txt": nil,
	}.write(t)
	sources, values, err := streamed(t, dir, nil)
	must(err)
	equal(t, "sources", sources, []string{
		"b.png", "c.png", "t10k-images-idx3-ubyte.gz#1", "t10k-images-idx3-ubyte.gz#2", "test_batch.bin#1",
	})
	equal(t, "values", values, []uint8{1, 2, 5, 6, 18}) // 18 is the luma of (10, 20, 30)

	for want, stdin := range map[uint8][]byte{9: greyPNG(1, 1, 9), 5: idx, 18: cifarFile(0)} {
		_, values, err := streamed(t, "-", stdin)
		must(err)
		equal(t, "first value on standard input", values[0], want)
	}
}

func TestStreamStopsAtTheFault(t *testing.T) {
	dir := files{"1.png": greyPNG(1, 1, 1), "2.png": nil, "3.png": greyPNG(1, 1, 3)}.write(t)
	sources, _, err := streamed(t, dir, nil)
	equal(t, "sources", sources, []string{"1.png"})
	if err == nil || !strings.Contains(err.Error(), "2.png") {
		t.Errorf("got %v", err)
	}

	many := idxFile([]uint32{1000, 1, 1}, make([]byte, 1000)...)
	visits := 0
	refuse := func(Batch) error { visits++; return io.ErrClosedPipe }
	err = Stream(t.Context(), []string{"-"}, bytes.NewReader(many), greyDot, refuse)
	equal(t, "the visitor's error", err, io.ErrClosedPipe)
	equal(t, "visits", visits, 1)
}

func FuzzCIFAR(f *testing.F) {
	f.Add(cifarFile(3, 200))
	f.Add(cifarFile(1)[:100])
	f.Fuzz(func(t *testing.T, content []byte) {
		var again []byte
		err := readCIFAR(bytes.NewReader(content), func(pixels []uint8, label int) error {
			again = append(append(again, byte(label)), pixels...)
			return nil
		})
		whole := len(content) > 0 && len(content)%cifarRecord == 0
		if (err == nil) != whole || whole && !bytes.Equal(again, content) {
			t.Errorf("%d bytes read back as %d, with the error %v", len(content), len(again), err)
		}
	})
}

// rewrittenIDX reads a file of labels or of images, and writes what it read.
func rewrittenIDX(t *testing.T, content []byte) ([]byte, error) {
	if labels, err := readIDXLabels(t.Context(), bytes.NewReader(content)); err == nil {
		return labelFile(labels...), nil
	}
	r, err := openIDX(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	shape, err := r.imageShape()
	if err != nil {
		return nil, err
	}
	again := idxFile([]uint32{uint32(r.count), uint32(shape.Height), uint32(shape.Width)})
	err = r.each("image", shape.bytes(), func(pixels []uint8) error {
		again = append(again, pixels...)
		return nil
	})
	return again, err
}

func FuzzIDX(f *testing.F) {
	for _, content := range [][]byte{
		labelFile(1, 2), idxFile([]uint32{1, 2, 1}, 3, 4), idxFile([]uint32{2e9, 8000, 8000}),
	} {
		f.Add(content)
		f.Add(zipped(content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		again, err := rewrittenIDX(t, content)
		if err != nil {
			return
		}
		r, openErr := unzipped(bytes.NewReader(content))
		plain, readErr := io.ReadAll(r)
		if err := errors.Join(openErr, readErr); err != nil || !bytes.Equal(again, plain) {
			t.Errorf("accepted % x as % x (%v)", plain, again, err)
		}
	})
}
