package images

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// A batch has at most so many images and, unless one image is larger, so many bytes.
const batchImages, batchBytes = 256, 1 << 24

// A Batch is consecutive images, converted to one shape.
type Batch struct {
	Sources   []string // a path; for an image in a CIFAR-10 or IDX file, path#n with n from 1
	Originals []Shape
	Images    [][]uint8
}

// Stream hands visit the images at the paths, in order and a batch at a time.
// A path is a PNG, JPEG, CIFAR-10 or IDX file, a folder with such files at any depth, or "-" for stdin.
// The images before a faulty one are still visited.
func Stream(ctx context.Context, paths []string, stdin io.Reader, shape Shape, visit func(Batch) error) error {
	if err := shape.check(); err != nil {
		return err
	}
	s := streamer{decoder: newDecoder(shape), visit: visit, limit: max(1, min(batchImages, batchBytes/shape.bytes()))}
	var err error
	for i := 0; err == nil && i < len(paths); i++ {
		err = s.path(ctx, paths[i], stdin)
	}
	if s.flush() != nil {
		return s.visitErr
	}
	return err
}

type streamer struct {
	decoder
	limit    int
	batch    Batch
	visit    func(Batch) error
	visitErr error // kept apart, since it is no fault of the file being read
}

func (s *streamer) flush() error {
	if b := s.batch; len(b.Sources) > 0 && s.visitErr == nil {
		s.visitErr = s.visit(b)
		s.batch = Batch{}
	}
	return s.visitErr
}

func (s *streamer) add(source string, original Shape, pixels []uint8) error {
	b := &s.batch
	b.Sources = append(b.Sources, source)
	b.Originals = append(b.Originals, original)
	b.Images = append(b.Images, pixels)
	if len(b.Sources) < s.limit {
		return nil
	}
	return s.flush()
}

func (s *streamer) path(ctx context.Context, path string, stdin io.Reader) error {
	if path == "-" {
		if err := s.flush(); err != nil { // standard input may keep us waiting
			return err
		}
		return inFile("standard input", s.content(ctx, path, stdin))
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return s.file(ctx, path)
	}
	files, err := filesUnder(path)
	if err != nil {
		return err
	}
	pictures, records := matching(files, pictureName.MatchString), withoutGzipCopies(matching(files, holdsRecords))
	if len(pictures)+len(records) == 0 {
		return inFile(path, errors.New("found no images; name a folder with PNG, JPEG, CIFAR-10 or IDX files"))
	}
	err = s.pictures(ctx, pictures)
	for i := 0; err == nil && i < len(records); i++ {
		err = s.file(ctx, records[i])
	}
	return err
}

func holdsRecords(name string) bool {
	return cifarTraining.MatchString(name) || cifarTest.MatchString(name) ||
		idxTrainingImages.MatchString(name) || idxTestImages.MatchString(name)
}

func (s *streamer) pictures(ctx context.Context, paths []string) error {
	pixels, originals := make([][]uint8, s.limit), make([]Shape, s.limit)
	for group := range slices.Chunk(paths, s.limit) {
		good, readErr := eachFile(ctx, group, func(i int, file io.Reader) (err error) {
			pixels[i], originals[i], err = s.decode(ctx, file)
			return err
		})
		for i := range good {
			if err := s.add(group[i], originals[i], pixels[i]); err != nil {
				return err
			}
		}
		if readErr != nil {
			return readErr
		}
	}
	return nil
}

func (s *streamer) file(ctx context.Context, path string) error {
	return withFile(path, func(file io.Reader) error { return s.content(ctx, path, file) })
}

// content reads a file of any kind. CIFAR-10 has no signature, so it is known by its name,
// or on stdin by the lack of one.
func (s *streamer) content(ctx context.Context, path string, file io.Reader) error {
	r, n := bufio.NewReader(file), 0
	addRecord := func(record []uint8, from Shape) error {
		n++
		return errors.Join(s.add(fmt.Sprintf("%s#%d", path, n), from, s.shape.converted(record, from)), ctx.Err())
	}
	isPicture := startsWith(r, pngMagic) || startsWith(r, jpegMagic) || pictureName.MatchString(lowerName(path))
	isIDX := startsWith(r, idxMagic) || startsWith(r, gzipMagic) || strings.Contains(lowerName(path), "ubyte")
	switch {
	case isPicture:
		if disk, _ := onDisk(file); disk == nil || path == "-" {
			file = r // which has taken the first bytes
		}
		pixels, from, err := s.decode(ctx, file)
		if err != nil {
			return err
		}
		return s.add(path, from, pixels)
	case strings.HasSuffix(lowerName(path), ".bin") || path == "-" && !isIDX:
		return readCIFAR(r, func(record []uint8, _ int) error { return addRecord(record, cifarShape) })
	case isIDX:
		idx, err := openIDX(r)
		if err != nil {
			return err
		}
		from, err := idx.imageShape()
		if err != nil {
			return err
		}
		return idx.each("image", from.bytes(), func(record []uint8) error { return addRecord(record, from) })
	}
	return errors.New("it is not a PNG, JPEG, CIFAR-10 (.bin) or IDX file; convert it to one")
}
