package images

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // for image.Decode
	_ "image/png"
	"io"
	"os"
	"regexp"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/monge-go/monge/internal/parallel"
)

const pngMagic, jpegMagic = "\x89PNG", "\xff\xd8\xff"

var pictureName = regexp.MustCompile(`\.(png|jpe?g)$`)

// A picture is a PNG or JPEG file whose header has passed the limits.
type picture struct {
	file *io.SectionReader
	header
	shape Shape // once upright
}

// measure reads what a picture declares, and unpacks nothing.
func measure(file io.Reader) (p picture, err error) {
	if p.file, err = rereadable(file); err != nil {
		return p, err
	}
	config, format, err := image.DecodeConfig(p.content())
	if errors.Is(err, image.ErrFormat) {
		return p, errors.New("it is not a PNG or JPEG image; convert or remove the file")
	} else if err != nil {
		return p, damaged("the image's header", err)
	}
	stored := Shape{Channels: 3, Height: config.Height, Width: config.Width}
	if isGrey(config.ColorModel) {
		stored.Channels = 1
	}
	if err := stored.check(); err != nil {
		return p, err
	}
	if format == "png" {
		p.header = pngHeader(p.content())
	} else {
		p.header = jpegHeader(p.content(), config.ColorModel)
	}
	p.shape = p.orientation.turned(stored)
	switch {
	case p.unpackedBytes() > maxUnpackedBytes:
		return p, fmt.Errorf("an image of %d×%d pixels in this encoding takes %d MiB to unpack, past the limit of %d; "+
			"save it smaller, or as a JPEG that is not progressive",
			stored.Width, stored.Height, p.unpackedBytes()>>20, maxUnpackedBytes>>20)
	case float64(p.file.Size()) < p.leastPacked*float64(stored.Width*stored.Height):
		return p, fmt.Errorf("the file is truncated: %d bytes cannot hold the %d×%d pixels that it declares; "+
			"copy or download it again", p.file.Size(), stored.Width, stored.Height)
	}
	return p, nil
}

// rereadable leaves an ordinary file on disk, and holds anything else in memory.
func rereadable(r io.Reader) (*io.SectionReader, error) {
	if file, size := onDisk(r); file != nil {
		return io.NewSectionReader(file, 0, size), nil
	}
	content, err := io.ReadAll(io.LimitReader(r, maxPipedBytes+1))
	if len(content) > maxPipedBytes {
		err = fmt.Errorf("a picture from a pipe is larger than the limit of %d MiB; pass it as a file",
			maxPipedBytes>>20)
	}
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), err
}

func onDisk(r io.Reader) (*os.File, int64) {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, info.Size()
		}
	}
	return nil, 0
}

func (p picture) content() *bufio.Reader {
	return bufio.NewReader(io.NewSectionReader(p.file, 0, p.file.Size()))
}

func (p picture) unpackedBytes() int64 {
	return int64(p.unpacked * float64(p.shape.Width*p.shape.Height))
}

func isGrey(model color.Model) bool {
	if palette, ok := model.(color.Palette); ok {
		return !slices.ContainsFunc(palette, func(c color.Color) bool {
			r, g, b, _ := c.RGBA()
			return r != g || g != b
		})
	}
	return model == color.GrayModel || model == color.Gray16Model
}

// A decoder unpacks pictures into one shape, on as many cores as its memory allows.
type decoder struct {
	shape  Shape
	memory *semaphore.Weighted
}

func newDecoder(shape Shape) decoder { return decoder{shape, semaphore.NewWeighted(maxUnpackedBytes)} }

// decode returns a picture upright, and the shape that it had.
func (d decoder) decode(ctx context.Context, file io.Reader) ([]uint8, Shape, error) {
	p, err := measure(file)
	if err == nil {
		err = d.memory.Acquire(ctx, p.unpackedBytes())
	}
	if err != nil {
		return nil, p.shape, err
	}
	defer d.memory.Release(p.unpackedBytes())
	stored, _, err := image.Decode(p.content())
	if err != nil {
		return nil, p.shape, damaged("the image", err)
	}
	// Turning comes last, when there are few pixels.
	return p.orientation.upright(p.orientation.turned(d.shape).pixels(stored), d.shape), p.shape, nil
}

// eachFile reads files on all cores. It returns how many come before the first that
// fails, and that one's error, so neither depends on the number of cores.
func eachFile(ctx context.Context, paths []string, read func(i int, file io.Reader) error) (int, error) {
	errs := make([]error, len(paths))
	var failed atomic.Int64 // an index that failed; nothing after it matters
	failed.Store(int64(len(paths)))
	parallel.Each(len(paths), func(i int) {
		if int64(i) > failed.Load() {
			return
		}
		if errs[i] = ctx.Err(); errs[i] == nil {
			errs[i] = withFile(paths[i], func(file io.Reader) error { return read(i, file) })
		}
		if errs[i] != nil {
			failed.Store(int64(i))
		}
	})
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return i, errs[i]
	}
	return len(paths), nil
}
