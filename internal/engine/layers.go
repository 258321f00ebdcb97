package engine

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// DefaultLayers is the network of Li, Lin & Montúfar, "Affine natural proximal learning".
const DefaultLayers = "conv32,pool,conv32,pool,dense512,dense512"

// Limits on a network. Anything larger is refused before memory is taken.
const (
	MaxLayers = 64
	MaxWidth  = 1 << 16 // filters, units, classes or channels
	MaxKernel = 15      // side of a filter
	MaxSide   = 4096    // of an image
	MaxBatch  = 1 << 16
	MaxBytes  = 4 << 30 // weights, momentum and the activations of a batch
)

// Kind says what a layer does.
type Kind int

const (
	Conv  Kind = iota + 1 // zero-padded convolution with stride 1, then ReLU
	Pool                  // 2×2 max pooling; an odd last row or column is dropped
	Dense                 // fully connected, then ReLU
)

// A Layer is one hidden layer. Dense layers come after all others.
type Layer struct {
	Kind   Kind
	Width  int // filters of Conv, units of Dense
	Kernel int // odd side of the filters of Conv
}

// String is the layer as ParseLayers reads it.
func (l Layer) String() string {
	switch {
	case l.Kind == Pool:
		return "pool"
	case l.Kind == Dense:
		return fmt.Sprintf("dense%d", l.Width)
	case l.Kernel == 3:
		return fmt.Sprintf("conv%d", l.Width)
	}
	return fmt.Sprintf("conv%dx%d", l.Width, l.Kernel)
}

// FormatLayers is the inverse of ParseLayers.
func FormatLayers(layers []Layer) string {
	if len(layers) == 0 {
		return "none"
	}
	words := make([]string, len(layers))
	for i, l := range layers {
		words[i] = l.String()
	}
	return strings.Join(words, ",")
}

var layerPattern = regexp.MustCompile(`^(?:pool|dense(\d+)|conv(\d+)(?:x(\d+))?)$`)

// ParseLayers reads hidden layers separated by commas: conv32 (32 filters of
// 3×3), conv32x5 (of 5×5), pool and dense512. The output layer is not listed,
// so "none" is a linear classifier.
func ParseLayers(spec string) ([]Layer, error) {
	spec = strings.ToLower(strings.TrimSpace(spec))
	if spec == "none" {
		return []Layer{}, nil
	}
	var layers []Layer
	for _, word := range strings.SplitN(spec, ",", MaxLayers+1) {
		if len(layers) == MaxLayers {
			return nil, errTooDeep
		}
		match := layerPattern.FindStringSubmatch(strings.TrimSpace(word))
		switch {
		case match == nil:
			return nil, fmt.Errorf("cannot read the layer %.40q: "+
				"write conv32, conv32x5 (5×5 filters), pool or dense512, with commas between them", word)
		case match[1] != "":
			layers = append(layers, Layer{Kind: Dense, Width: number(match[1])})
		case match[3] != "":
			layers = append(layers, Layer{Kind: Conv, Width: number(match[2]), Kernel: number(match[3])})
		case match[2] != "":
			layers = append(layers, Layer{Kind: Conv, Width: number(match[2]), Kernel: 3})
		default:
			layers = append(layers, Layer{Kind: Pool})
		}
	}
	if err := checkLayers(layers); err != nil {
		return nil, err
	}
	return layers, nil
}

// number reads digits. Too many give the largest int, which the limits refuse.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

var errTooDeep = errors.New("too many layers: use at most " + strconv.Itoa(MaxLayers))

func checkLayers(layers []Layer) error {
	if len(layers) > MaxLayers {
		return errTooDeep
	}
	for i, l := range layers {
		switch {
		case l.Kind < Conv || l.Kind > Dense:
			return fmt.Errorf("layer %d is of no known kind: use a convolution, pooling or a dense layer", i+1)
		case l.Kind != Pool && (l.Width < 1 || l.Width > MaxWidth):
			return fmt.Errorf("layer %d has a width out of range: use 1 to %d", i+1, MaxWidth)
		case l.Kind == Conv && (l.Kernel < 1 || l.Kernel > MaxKernel || l.Kernel%2 == 0):
			return fmt.Errorf("layer %d has filters of side %d: use an odd number from 1 to %d",
				i+1, l.Kernel, MaxKernel)
		case l.Kind != Dense && i > 0 && layers[i-1].Kind == Dense:
			return fmt.Errorf("layer %d (%v) follows a dense layer: put the dense layers last", i+1, l)
		}
	}
	return nil
}
