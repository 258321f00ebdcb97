package engine

import (
	"fmt"
	"math"

	"github.com/monge-go/monge/internal/kernel"
)

// Shape is the size of an image.
type Shape struct{ Channels, Height, Width int }

// Size is the number of values in an image.
func (s Shape) Size() int { return s.Channels * s.Height * s.Width }

// Config describes a network.
type Config struct {
	Input    Shape
	Layers   []Layer // hidden layers; the output layer is added
	Classes  int
	MaxBatch int // the most images in one call of Forward
}

// Check reports why New would refuse the configuration.
func (c Config) Check() error {
	for _, size := range []struct {
		name         string
		value, limit int
	}{
		{"number of channels", c.Input.Channels, MaxWidth},
		{"image height", c.Input.Height, MaxSide},
		{"image width", c.Input.Width, MaxSide},
		{"number of classes", c.Classes, MaxWidth},
		{"batch size", c.MaxBatch, MaxBatch},
	} {
		if size.value < 1 || size.value > size.limit {
			return fmt.Errorf("the %s is %d: it must be from 1 to %d", size.name, size.value, size.limit)
		}
	}
	if err := checkLayers(c.Layers); err != nil {
		return err
	}
	side := min(c.Input.Height, c.Input.Width)
	for i, l := range c.Layers {
		if l.Kind != Pool {
			continue
		}
		if side /= 2; side == 0 {
			return fmt.Errorf("layer %d pools images of %d×%d pixels down to nothing: use fewer pool layers",
				i+1, c.Input.Width, c.Input.Height)
		}
	}
	if bytes := c.bytes(); bytes > MaxBytes {
		return fmt.Errorf("the network needs about %.3g GiB, over the limit of %d: "+
			"use more pooling, narrower layers, smaller images or a smaller batch", bytes/(1<<30), MaxBytes>>30)
	}
	return nil
}

// A stage is a layer with weights, or the input, with the poolings after it.
type stage struct {
	Layer
	pools int
	out   frame
}

// A frame is the layout of an image: by row, column and channel, inside a border of zeros.
type frame struct {
	Shape
	depth  int // places for channels
	border int
}

func (f frame) rowStride() int { return (f.Width + 2*f.border) * f.depth }
func (f frame) size() int      { return (f.Height + 2*f.border) * f.rowStride() }
func (f frame) at(y, x int) int {
	return (y+f.border)*f.rowStride() + (x+f.border)*f.depth
}

// stages lists the input, the hidden layers with weights, and the output layer.
func (c Config) stages() []stage {
	stages := []stage{{out: frame{Shape: c.Input, depth: c.Input.Channels}}}
	output := Layer{Kind: Dense, Width: c.Classes}
	for _, l := range append(c.Layers[:len(c.Layers):len(c.Layers)], output) {
		last := &stages[len(stages)-1]
		shape := Shape{l.Width, 1, 1}
		switch l.Kind {
		case Pool:
			last.pools++
			last.out.Height /= 2
			last.out.Width /= 2
			continue
		case Conv:
			last.out.border = l.Kernel / 2
			shape.Height, shape.Width = last.out.Height, last.out.Width
		}
		stages = append(stages, stage{Layer: l, out: frame{Shape: shape, depth: roundUp(l.Width, kernel.Columns)}})
	}
	return stages
}

// bytes estimates the memory of the network. The limit on it also keeps every offset within an int32.
func (c Config) bytes() float64 {
	stages, batch := c.stages(), float64(roundUp(c.MaxBatch, kernel.Columns))
	numbers := 0.0
	for i, s := range stages[1:] {
		in, depth := stages[i].out, float64(s.out.depth)
		inputs := float64(in.Height+2*in.border) * float64(in.Width+2*in.border) * float64(in.depth)
		if s.Kind == Conv {
			filter := float64(s.Kernel * roundUp(s.Kernel*in.depth, kernel.Lanes))
			numbers += (3+maxShares)*filter*depth + float64(c.MaxBatch)*(inputs+float64(s.out.Height*s.out.Width)*depth)
			numbers += maxWorkers * math.Ldexp(kernel.Columns, 2*s.pools) // scratch for a cell's patches
			if i > 0 {
				numbers += maxWorkers * 2 * inputs // and for gradients
			}
		} else {
			numbers += 2*(inputs+kernel.Rows)*depth + batch*(2*inputs+3*depth)
		}
	}
	return 4 * numbers
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// multiples returns 0, step, 2·step, …, n offsets in all.
func multiples(n, step int) []int32 {
	offsets := make([]int32, n)
	for i := range offsets {
		offsets[i] = int32(i * step)
	}
	return offsets
}
