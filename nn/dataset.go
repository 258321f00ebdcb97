package nn

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
)

// A Shape is the size of an image. Its pixels are stored as in CIFAR-10 and PyTorch: a channel
// after another, each by rows.
type Shape struct {
	Channels int `json:"channels"`
	Height   int `json:"height"`
	Width    int `json:"width"`
}

func (s Shape) size() int { return s.Channels * s.Height * s.Width }

func (s Shape) check() error {
	const maxSize = 1 << 28
	if min(s.Channels, s.Height, s.Width) < 1 || float64(s.Channels)*float64(s.Height)*float64(s.Width) > maxSize {
		return fmt.Errorf("an image of %d×%d pixels and %d channels is not supported: "+
			"give positive sizes with a product of at most %d",
			s.Width, s.Height, s.Channels, maxSize)
	}
	return nil
}

func (s Shape) checkImages(images [][]uint8) error {
	for i, image := range images {
		if len(image) != s.size() {
			return fmt.Errorf("image %d has %d values, not the %d of %d×%d pixels and %d channels: resize it",
				i, len(image), s.size(), s.Width, s.Height, s.Channels)
		}
	}
	return nil
}

// A Dataset is labelled images of one shape. This package neither copies nor changes the pixels,
// so the images may be slices of one buffer. They must not change while a [Trainer] uses them.
type Dataset struct {
	Shape  Shape
	Images [][]uint8
	// Labels holds an index into Classes for each image.
	Labels  []int
	Classes []string
}

func (d *Dataset) check() error {
	if d == nil || len(d.Images) == 0 {
		return errors.New("there are no images: give at least one")
	}
	if len(d.Labels) != len(d.Images) {
		return fmt.Errorf("there are %d images and %d labels: give one label an image", len(d.Images), len(d.Labels))
	}
	if len(d.Classes) < 2 {
		return fmt.Errorf("a classifier needs at least 2 classes, not %d: add images of another class", len(d.Classes))
	}
	for i, label := range d.Labels {
		if label < 0 || label >= len(d.Classes) {
			return fmt.Errorf("image %d has label %d: use labels from 0 to %d", i, label, len(d.Classes)-1)
		}
	}
	if err := d.Shape.check(); err != nil {
		return err
	}
	return d.Shape.checkImages(d.Images)
}

// splitStream keeps the split apart from the weights (stream 0) and epoch k's order (stream k).
const splitStream = math.MaxUint64

// Split holds out a seeded share of each class for validation. Each class keeps a training
// image, and at least one image is held out. The parts share their pixels with d.
func (d *Dataset) Split(share float64, seed uint64) (train, validation *Dataset, err error) {
	if err := d.check(); err != nil {
		return nil, nil, err
	}
	if !(share > 0 && share < 1) {
		return nil, nil, fmt.Errorf("cannot hold out a share of %g: give one between 0 and 1, such as 0.1", share)
	}
	members := make([][]int, len(d.Classes))
	for _, i := range rand.New(rand.NewPCG(seed, splitStream)).Perm(len(d.Images)) {
		members[d.Labels[i]] = append(members[d.Labels[i]], i)
	}
	held, seen, taken := make([]bool, len(d.Images)), 0, 0
	for _, class := range members {
		// Rounding the running total keeps the share right when there are many small classes.
		seen += len(class)
		due := max(1, int(math.Round(share*float64(seen))))
		for _, i := range class[:max(0, min(due-taken, len(class)-1))] {
			held[i] = true
			taken++
		}
	}
	if taken == 0 {
		return nil, nil, errors.New("no class has an image to spare for validation: add images, or give a test split")
	}
	train, validation = &Dataset{Shape: d.Shape, Classes: d.Classes}, &Dataset{Shape: d.Shape, Classes: d.Classes}
	for i, image := range d.Images {
		part := train
		if held[i] {
			part = validation
		}
		part.Images, part.Labels = append(part.Images, image), append(part.Labels, d.Labels[i])
	}
	return train, validation, nil
}

// fingerprint identifies the images, their order, their labels and the names of the classes.
func (d *Dataset) fingerprint() string {
	hash := sha256.New()
	classes := fmt.Sprintf("%q", d.Classes)
	hash.Write(fmt.Appendln(nil, d.Shape.Channels, d.Shape.Height, d.Shape.Width, d.Labels, classes))
	for _, image := range d.Images {
		hash.Write(image)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// A channelScale standardises the pixels of one channel.
type channelScale struct {
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"`
}

// channelScales returns each channel's mean and standard deviation, which is 1 for a constant one.
func (d *Dataset) channelScales() []channelScale {
	scales, area := make([]channelScale, d.Shape.Channels), d.Shape.Height*d.Shape.Width
	for c := range scales {
		var sum, squares uint64
		for _, image := range d.Images {
			for _, pixel := range image[c*area:][:area] {
				sum += uint64(pixel)
				squares += uint64(pixel) * uint64(pixel)
			}
		}
		count := float64(area) * float64(len(d.Images))
		mean := float64(sum) / count
		scales[c] = channelScale{Mean: mean, Deviation: 1}
		if variance := float64(squares)/count - mean*mean; variance > 0 {
			scales[c].Deviation = math.Sqrt(variance)
		}
	}
	return scales
}
