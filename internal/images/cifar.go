package images

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/monge-go/monge/nn"
)

// A CIFAR-10 record is a label byte, then a red, a green and a blue plane.
const cifarRecord = 1 + 3*32*32

var (
	cifarShape    = Shape{Channels: 3, Height: 32, Width: 32}
	cifarTraining = regexp.MustCompile(`^data_batch_\d+\.bin$`)
	cifarTest     = regexp.MustCompile(`^test_batch\.bin$`)
)

// readCIFAR hands each record to visit, which must not keep the pixels.
func readCIFAR(file io.Reader, visit func(pixels []uint8, label int) error) error {
	r := bufio.NewReaderSize(file, 16*cifarRecord)
	record := make([]uint8, cifarRecord)
	for n := 1; ; n++ {
		if _, err := io.ReadFull(r, record); err == io.EOF && n > 1 {
			return nil
		} else if err != nil {
			return damaged(fmt.Sprintf("image %d", n), err)
		}
		if err := visit(record[1:], int(record[0])); err != nil {
			return err
		}
	}
}

func (l *loader) cifar(ctx context.Context, dir string, files []string) (train, test *nn.Dataset, err error) {
	classes, err := cifarClasses(filepath.Join(dir, "batches.meta.txt"))
	if err != nil {
		return nil, nil, err
	}
	if train, err = l.cifarSplit(ctx, matching(files, cifarTraining.MatchString), classes); err != nil {
		return nil, nil, err
	}
	if batches := matching(files, cifarTest.MatchString); len(batches) > 0 {
		test, err = l.cifarSplit(ctx, batches, classes)
	}
	return train, test, err
}

// cifarClasses reads a name a line. Without the file, the classes are 0 to 9.
func cifarClasses(path string) (classes []string, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return strings.Split("0123456789", ""), nil
	}
	err = withFile(path, func(file io.Reader) error {
		lines := bufio.NewScanner(file)
		for lines.Scan() {
			switch name := className(strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))); {
			case len(classes) == 256 && name != "":
				return errors.New("it names more than 256 classes; list one for each label, a line each")
			case slices.Contains(classes, name):
				return fmt.Errorf("the class %.40q comes twice; give each its own name", name)
			case name != "":
				classes = append(classes, name)
			}
		}
		if err := lines.Err(); err != nil {
			return damaged("the class names", err)
		}
		if len(classes) < 2 {
			return errors.New("it names fewer than two classes; list one for each label, a line each")
		}
		return nil
	})
	return classes, err
}

func (l *loader) cifarSplit(ctx context.Context, batches, classes []string) (*nn.Dataset, error) {
	n := 0
	for _, path := range batches {
		info, err := os.Stat(path)
		if err != nil {
			return nil, inFile(path, err)
		}
		n += int(info.Size() / cifarRecord)
	}
	s, err := l.newSplit(cifarShape, n, classes)
	if err != nil {
		return nil, inFile(batches[0], err)
	}
	for _, path := range batches {
		first := len(s.Labels)
		err := withFile(path, func(file io.Reader) error {
			return readCIFAR(file, func(pixels []uint8, label int) error {
				if label >= len(classes) {
					return fmt.Errorf("image %d has the label %d, out of the range 0 to %d; "+
						"check that this is a CIFAR-10 batch, and that batches.meta.txt names every class",
						len(s.Labels)-first+1, label, len(classes)-1)
				}
				l.add(s, pixels, cifarShape, label)
				return ctx.Err()
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}
