package images

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/monge-go/monge/nn"
)

// An IDX file is two zeros, the type of its values, the number of its dimensions,
// their sizes as big-endian 32-bit numbers, and the values.
const idxMagic = "\x00\x00\x08" // unsigned bytes

// IDX does not state its classes. A label that one image has, this far above all others, is damage.
const strayLabelGap = 10

func idxName(split, content string) *regexp.Regexp {
	return regexp.MustCompile(`(` + split + `)[-_.]` + content + `[-_.]idx\d[-_.]ubyte(\.gz)?$`)
}

var (
	idxTrainingImages, idxTrainingLabels = idxName("train", "images"), idxName("train", "labels")
	idxTestImages, idxTestLabels         = idxName("t10k|test", "images"), idxName("t10k|test", "labels")
)

// An idxReader reads the items, images or labels, of an IDX file.
type idxReader struct {
	content io.Reader
	count   int
	item    []int // the sizes of the dimensions after the first
}

func openIDX(file io.Reader) (*idxReader, error) {
	content, err := unzipped(file)
	if err != nil {
		return nil, err
	}
	var head [4]byte
	if _, err := io.ReadFull(content, head[:]); err != nil {
		return nil, damaged("the header", err)
	}
	if string(head[:3]) != idxMagic || head[3] == 0 {
		return nil, fmt.Errorf("it starts with % x, not like an IDX file of unsigned bytes (00 00 08); "+
			"replace the file", head)
	}
	sizes := make([]int, head[3])
	for i := range sizes {
		var size uint32
		if err := binary.Read(content, binary.BigEndian, &size); err != nil {
			return nil, damaged("the header", err)
		}
		if size == 0 || size > math.MaxInt32 {
			return nil, fmt.Errorf("its header claims a size of %d, outside the limits of 1 to %d; replace the file",
				size, math.MaxInt32)
		}
		sizes[i] = int(size)
	}
	return &idxReader{content, sizes[0], sizes[1:]}, nil
}

// imageShape is the shape of the items.
func (r *idxReader) imageShape() (Shape, error) {
	if len(r.item) != 2 {
		return Shape{}, fmt.Errorf("it is an idx%d file, not one of grey images; use the idx3 file of images",
			len(r.item)+1)
	}
	shape := Shape{Channels: 1, Height: r.item[0], Width: r.item[1]}
	return shape, shape.check()
}

// each hands every item to visit, which must not keep it. Memory follows what the
// file holds, not what its header claims.
func (r *idxReader) each(noun string, size int, visit func(item []uint8) error) error {
	var item bytes.Buffer
	for i := range r.count {
		item.Reset()
		if _, err := io.CopyN(&item, r.content, int64(size)); err != nil {
			return damaged(fmt.Sprintf("%s %d of %d", noun, i+1, r.count), err)
		}
		if err := visit(item.Bytes()); err != nil {
			return err
		}
	}
	// Only a read past the end checks gzip's checksum.
	switch _, err := io.CopyN(io.Discard, r.content, 1); err {
	case io.EOF:
		return nil
	case nil:
		return fmt.Errorf("it holds more than the %d %ss that its header states; replace the file", r.count, noun)
	default:
		return damaged("its checksum", err)
	}
}

func readIDXLabels(ctx context.Context, file io.Reader) (labels []uint8, err error) {
	r, err := openIDX(file)
	if err != nil {
		return nil, err
	}
	if len(r.item) > 0 {
		return nil, fmt.Errorf("it is an idx%d file, which holds no labels; use the idx1 file of labels", len(r.item)+1)
	}
	err = r.each("label", 1, func(label []uint8) error {
		labels = append(labels, label[0])
		return ctx.Err()
	})
	return labels, err
}

// withoutGzipCopies drops each file that is also there unpacked.
func withoutGzipCopies(files []string) []string {
	all := slices.Sorted(slices.Values(files))
	return slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		plain, zipped := strings.CutSuffix(path, ".gz")
		_, unpacked := slices.BinarySearch(all, plain)
		return zipped && unpacked
	})
}

// An idxPair is the files of a split.
type idxPair struct {
	imageFile, labelFile string
	labels               []uint8
}

// findIDX is nil if neither file is there.
func findIDX(ctx context.Context, files []string, imageName, labelName *regexp.Regexp) (*idxPair, error) {
	images, labels := matching(files, imageName.MatchString), matching(files, labelName.MatchString)
	switch found := slices.Concat(images, labels); {
	case len(found) == 0:
		return nil, nil
	case len(images) > 1 || len(labels) > 1:
		return nil, fmt.Errorf("%s: these are the files of several data sets; give each its own folder",
			strings.Join(found, ", "))
	case len(found) == 1:
		return nil, inFile(found[0], errors.New("its partner is missing; "+
			"a split needs both …-images-idx3-ubyte and …-labels-idx1-ubyte"))
	}
	pair := &idxPair{imageFile: images[0], labelFile: labels[0]}
	return pair, withFile(pair.labelFile, func(file io.Reader) (err error) {
		pair.labels, err = readIDXLabels(ctx, file)
		return err
	})
}

// classes are the labels that occur, in ascending order.
func (p *idxPair) classes() ([]uint8, error) {
	counts := map[uint8]int{}
	for _, label := range p.labels {
		counts[label]++
	}
	classes := slices.Sorted(maps.Keys(counts))
	if len(classes) < 2 {
		return nil, inFile(p.labelFile, fmt.Errorf("every label is %d; training needs two classes or more", classes[0]))
	}
	if top, next := classes[len(classes)-1], classes[len(classes)-2]; counts[top] == 1 && top-next > strayLabelGap {
		return nil, inFile(p.labelFile, fmt.Errorf(
			"image %d has the label %d, out of the range %d to %d of all others; correct it",
			slices.Index(p.labels, top)+1, top, classes[0], next))
	}
	return classes, nil
}

func (l *loader) idx(ctx context.Context, files []string) (train, test *nn.Dataset, err error) {
	files = withoutGzipCopies(files)
	pair, err := findIDX(ctx, files, idxTrainingImages, idxTrainingLabels)
	if err != nil {
		return nil, nil, err
	}
	classes, err := pair.classes()
	if err != nil {
		return nil, nil, err
	}
	if train, err = l.idxSplit(ctx, pair, classes); err != nil {
		return nil, nil, err
	}
	if pair, err = findIDX(ctx, files, idxTestImages, idxTestLabels); err == nil && pair != nil {
		test, err = l.idxSplit(ctx, pair, classes)
	}
	return train, test, err
}

func (l *loader) idxSplit(ctx context.Context, pair *idxPair, classes []uint8) (s *nn.Dataset, err error) {
	labels := make([]int, len(pair.labels))
	for i, label := range pair.labels {
		var known bool
		if labels[i], known = slices.BinarySearch(classes, label); !known {
			return nil, inFile(pair.labelFile, fmt.Errorf(
				"image %d has the label %d, out of the range of the training labels %v; use files of one data set",
				i+1, label, classes))
		}
	}
	names := make([]string, len(classes))
	for k, label := range classes {
		names[k] = strconv.Itoa(int(label))
	}
	err = withFile(pair.imageFile, func(file io.Reader) error {
		r, err := openIDX(file)
		if err != nil {
			return err
		}
		from, err := r.imageShape()
		if err != nil {
			return err
		}
		if r.count != len(labels) {
			return fmt.Errorf("its header states %d images, but %s has %d labels; use files of one data set",
				r.count, pair.labelFile, len(labels))
		}
		if s, err = l.newSplit(from, r.count, names); err != nil {
			return err
		}
		if from != l.shape && l.Width == 0 {
			l.warn("%s: converted its images from %v to %v, as the training images are", pair.imageFile, from, l.shape)
		}
		return r.each("image", from.bytes(), func(pixels []uint8) error {
			l.add(s, pixels, from, labels[len(s.Labels)])
			return ctx.Err()
		})
	})
	return s, err
}
