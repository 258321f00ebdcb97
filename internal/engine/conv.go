package engine

import (
	"math"

	"github.com/monge-go/monge/internal/kernel"
)

// Work is cut into chunks that stay in the first-level cache.
const (
	chunkRows  = 64 // patches, going forward
	chunkCells = 64 // pooled pixels, going back
)

// sparseFilter is the size of filter from which it pays to skip zero gradients.
const sparseFilter = 128

// A conv is a convolution with its bias, ReLU and poolings. A patch is the
// input under a filter, and a cell is a pixel after pooling.
type conv struct {
	stage
	kernels *kernel.Set
	from    frame
	hidden  bool // whether weights before it need the gradient in its input
	in, out batch

	window  int     // patches in a cell
	patches []int32 // offsets in the input, cell by cell
	cells   []int32 // offsets in the output
	terms   []int32 // offsets within a patch of a filter's weights
	places  []int32 // offsets within a filter of the same
	filters []int32 // offsets of the filters of a panel
	winners []int32 // the patch of each maximum, by image, panel and cell

	toFilter, toPatch kernel.Window

	// These hold the filters, each laid out as a patch, and then the biases.
	weights, momentum []float32
	shares            [][]float32
	filterSize        int

	transposed []float32 // the filters by panel and term
}

func newConv(kernels *kernel.Set, from frame, s stage, maxBatch int, hidden bool) *conv {
	run := roundUp(s.Kernel*from.depth, kernel.Lanes)
	l := &conv{
		stage: s, kernels: kernels, from: from, hidden: hidden,
		window: 1 << (2 * s.pools), filterSize: s.Kernel * run,
		toFilter: kernel.Window{Height: s.Kernel, Width: run, DstStride: run, SrcStride: from.rowStride()},
		toPatch:  kernel.Window{Height: s.Kernel, Width: run, DstStride: from.rowStride(), SrcStride: run},
	}
	// Rounding the run up makes the last patch overhang its image.
	l.in.stride = roundUp(from.size(), kernel.Lanes) + kernel.Lanes
	l.in.values = make([]float32, maxBatch*l.in.stride)
	for y := range s.out.Height {
		for x := range s.out.Width {
			l.cells = append(l.cells, int32(s.out.at(y, x)))
			l.addPatches(y, x, s.pools)
		}
	}
	l.patches = append(l.patches, make([]int32, kernel.Rows)...) // to fill the last tile
	for y := range s.Kernel {
		for x := range s.Kernel {
			for c := range from.Channels {
				l.terms = append(l.terms, int32(y*from.rowStride()+x*from.depth+c))
				l.places = append(l.places, int32(y*run+x*from.depth+c))
			}
		}
	}
	l.filters = multiples(kernel.Columns, l.filterSize)
	l.winners = make([]int32, maxBatch*len(l.cells)*s.out.depth)
	size := (l.filterSize + 1) * s.out.depth
	l.weights, l.momentum = make([]float32, size), make([]float32, size)
	for range min(maxBatch, maxShares) {
		l.shares = append(l.shares, make([]float32, size))
	}
	l.transposed = make([]float32, len(l.terms)*s.out.depth)
	return l
}

// addPatches lists the patches of a cell in the order in which repeated pooling breaks ties.
func (l *conv) addPatches(y, x, pools int) {
	if pools == 0 {
		l.patches = append(l.patches, int32(l.from.at(y-l.from.border, x-l.from.border)))
		return
	}
	for i := range 4 {
		l.addPatches(2*y+i/2, 2*x+i%2, pools-1)
	}
}

func (l *conv) depth() int               { return l.stage.out.depth }
func (l *conv) biasPlace(filter int) int { return l.depth()*l.filterSize + filter }

// winnersOf returns the panel of winners that starts at a filter.
func (l *conv) winnersOf(image, filter int) []int32 {
	return l.winners[(image*l.depth()+filter)*len(l.cells):]
}

func (l *conv) forward(s *scratch, image int) {
	in, out := l.in.image(image), l.out.image(image)
	chunk := max(1, chunkRows/l.window)
	for f := 0; f < l.depth(); f += kernel.Columns {
		filters, bias, winners := l.transposed[f*len(l.terms):], l.weights[l.biasPlace(f):], l.winnersOf(image, f)
		for first := 0; first < len(l.cells); first += chunk {
			cells, patches := l.cells[first:min(first+chunk, len(l.cells))], l.patches[first*l.window:]
			for row := 0; row < len(cells)*l.window; row += kernel.Rows {
				l.kernels.Multiply(s.panel[row*kernel.Columns:], kernel.Columns, in,
					patches[row:], l.terms, filters, filters)
			}
			l.kernels.Pool(out[f:], cells, winners[first*kernel.Columns:], s.panel, patches, l.window, bias)
		}
	}
}

// backward adds an image's gradient in the weights to sum, and leaves that in the input in s.gradient.
func (l *conv) backward(s *scratch, image int, outGradient, sum []float32) {
	in, out := l.in.image(image), l.out.image(image)
	if l.hidden {
		clear(s.gradient[:l.from.size()])
	}
	for f := 0; f < l.depth(); f += kernel.Columns {
		for first := 0; first < len(l.cells); first += chunkCells {
			cells := l.cells[first:min(first+chunkCells, len(l.cells))]
			gated, winners := s.panel[:len(cells)*kernel.Columns], l.winnersOf(image, f)[first*kernel.Columns:]
			l.kernels.Gate(gated, sum[l.biasPlace(f):], outGradient[f:], out[f:], cells)
			for j := range min(kernel.Columns, l.Width-f) {
				values, patches, step := gated[j:], winners[j:], kernel.Columns
				if l.filterSize >= sparseFilter {
					values, patches, step = s.values[:dropZeros(s, values, patches)], s.offsets, 1
				}
				l.kernels.Accumulate(sum[(f+j)*l.filterSize:], in, &l.toFilter, values, patches, step)
			}
			if l.hidden {
				l.spread(s, l.weights[f*l.filterSize:], gated, winners,
					l.patches[first*l.window:][:len(cells)*l.window])
			}
		}
	}
}

// dropZeros copies the first column of two panels to the scratch lists, where the value is not zero, and counts them.
func dropZeros(s *scratch, values []float32, offsets []int32) int {
	count, keptValues, keptOffsets := 0, s.values, s.offsets
	for i := 0; i < len(values); i += kernel.Columns {
		keptValues[count], keptOffsets[count] = values[i], offsets[i]
		count += int(min(math.Float32bits(values[i]), 1)) // a branch here is unpredictable
	}
	return count
}

// spread adds to each patch of s.gradient the filters that it won, weighted by their gradients.
func (l *conv) spread(s *scratch, filters, gated []float32, winners, patches []int32) {
	// Listing many patches before summing any keeps the sums from waiting on the lists.
	var ends [chunkCells + 1]int
	for first := 0; first < len(patches); first += chunkCells {
		chunk := patches[first:min(first+chunkCells, len(patches))]
		for i, patch := range chunk {
			row, end := (first+i)>>(2*l.pools)*kernel.Columns, ends[i]
			ends[i+1] = end + l.kernels.Select(s.values[end:], s.offsets[end:],
				gated[row:], l.filters, winners[row:], patch, kernel.Columns)
		}
		for i, patch := range chunk {
			l.kernels.Accumulate(s.gradient[patch:], filters, &l.toPatch,
				s.values[ends[i]:ends[i+1]], s.offsets[ends[i]:], 1)
		}
	}
}

// sumShares gathers the gradient in the first share and returns its squared norm.
func (l *conv) sumShares(shares int) float64 {
	sum := l.shares[0]
	for _, share := range l.shares[1:shares] {
		l.kernels.Add(sum, share)
	}
	square := 0.0
	for f := range l.Width {
		filter, bias := sum[f*l.filterSize:], float64(sum[l.biasPlace(f)])
		square += bias * bias
		for _, place := range l.places {
			square += float64(filter[place]) * float64(filter[place])
		}
	}
	return square
}

func (l *conv) update(rule *kernel.Rule) {
	gradient := l.shares[0]
	for f := range l.Width {
		for _, place := range l.places {
			i := f*l.filterSize + int(place)
			kernel.Apply(rule, &l.weights[i], &l.momentum[i], gradient[i])
		}
		i := l.biasPlace(f)
		kernel.Apply(rule, &l.weights[i], &l.momentum[i], gradient[i])
	}
	l.transpose()
}

// transpose copies the filters to where the forward pass reads them.
func (l *conv) transpose() {
	for f := range l.Width {
		column := f % kernel.Columns
		filter, panel := l.weights[f*l.filterSize:], l.transposed[(f-column)*len(l.terms)+column:]
		for k, place := range l.places {
			panel[k*kernel.Columns] = filter[place]
		}
	}
}

// place finds a weight by its filter and its index by channel, row and column.
func (l *conv) place(filter, i int) int {
	area := l.Kernel * l.Kernel
	return filter*l.filterSize + int(l.places[i%area*l.from.Channels+i/area])
}
