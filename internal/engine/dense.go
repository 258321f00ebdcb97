package engine

import "github.com/monge-go/monge/internal/kernel"

// normTerms is the number of inputs transposed at a time for the norm.
const normTerms = 128

// A dense is a fully connected layer. A group is Columns images of the batch.
type dense struct {
	kernels *kernel.Set
	from    frame
	hidden  bool // whether weights before it need the gradient in its input
	linear  bool // whether it is the output layer, which has no ReLU

	inputs int // with padding; the constant 1 of the bias follows them
	rows   int // of a panel of weights: the inputs and the constant, in whole tiles
	units  int
	depth  int // units with padding

	in, out                 batch
	inGradient, outGradient batch

	weights, momentum []float32 // by panel of units, then input
	byImage           []float32 // the gradient before ReLU, by panel of units, then image
	byUnit            []float32 // the same by group, then unit
	squares           []float64 // each group's part of the squared norm of the weight gradient

	// Tables of offsets.
	consecutive, panelRows []int32
	inImages, outImages    []int32
	unitWeights            []int32 // of the first input
}

// denseStride leaves room for the constant, and keeps images off each other's cache sets.
func denseStride(inputs int) int { return roundUp(inputs, kernel.Columns) + kernel.Lanes }

func newDenseBatch(inputs, maxBatch int) batch {
	stride := denseStride(inputs)
	return batch{make([]float32, roundUp(maxBatch, kernel.Columns)*stride), stride}
}

func newDense(kernels *kernel.Set, from frame, s stage, maxBatch int, hidden bool) *dense {
	images := roundUp(maxBatch, kernel.Columns)
	l := &dense{kernels: kernels, from: from, hidden: hidden, inputs: from.size(), units: s.Width, depth: s.out.depth}
	l.rows = roundUp(l.inputs+1, kernel.Rows)
	l.in = newDenseBatch(l.inputs, maxBatch)
	for i := range images {
		l.in.image(i)[l.inputs] = 1
	}
	if hidden {
		l.inGradient = newDenseBatch(l.inputs, maxBatch)
	}
	l.weights, l.momentum = make([]float32, l.rows*l.depth), make([]float32, l.rows*l.depth)
	l.byImage, l.byUnit = make([]float32, images*l.depth), make([]float32, images*l.depth)
	l.squares = make([]float64, images/kernel.Columns)
	l.consecutive, l.panelRows = multiples(l.rows, 1), multiples(l.depth, kernel.Columns)
	l.inImages, l.outImages = multiples(images, l.in.stride), multiples(images, denseStride(l.depth))
	for unit := range l.units {
		column := unit % kernel.Columns
		l.unitWeights = append(l.unitWeights, int32((unit-column)*l.rows+column))
	}
	return l
}

func (l *dense) panels() int { return l.depth / kernel.Columns }

// imagePanel returns the panel of byImage that starts at a unit.
func (l *dense) imagePanel(unit int) []float32 { return l.byImage[unit*len(l.inImages):] }

// weightsFrom returns weights to prefetch, wrapping round at the end.
func (l *dense) weightsFrom(i int) []float32 { return l.weights[i%len(l.weights):] }

// blockInputs is the size of a task going back. It has a tile for each panel, to fetch that
// panel's part of the next block.
func (l *dense) blockInputs() int { return roundUp(l.panels()*kernel.Rows, kernel.Columns) }

func (l *dense) forward(panel, count int) {
	unit := panel * kernel.Columns
	for i := 0; i < count; i += kernel.Rows {
		next := l.weightsFrom((unit + kernel.Columns + i%kernel.Columns) * l.rows) // four tiles fetch the next panel
		l.kernels.Multiply(l.out.image(i)[unit:], l.out.stride,
			l.in.values, l.inImages[i:], l.consecutive[:l.inputs+1], l.weights[unit*l.rows:], next)
	}
	for i := 0; i < count && !l.linear; i++ {
		out := l.out.image(i)[unit:][:kernel.Columns]
		for j, x := range out {
			out[j] = max(x, 0)
		}
	}
}

// receive fills byImage and byUnit: from the caller's gradient in the output layer, and through ReLU in the others.
func (l *dense) receive(gradient []float32, count int) {
	for unit := 0; unit < l.depth; unit += kernel.Columns {
		panel := l.imagePanel(unit)
		if l.linear {
			for i := range count {
				copy(panel[i*kernel.Columns:][:kernel.Columns], gradient[i*l.units+unit:(i+1)*l.units])
			}
		} else {
			// The sums are not wanted, so they go where the transpose will overwrite them.
			l.kernels.Gate(panel, l.byUnit[unit*kernel.Columns:],
				l.outGradient.values[unit:], l.out.values[unit:], l.outImages[:count])
		}
		for i := 0; i < count; i += kernel.Columns {
			l.transpose(l.byUnit[i*l.depth+unit*kernel.Columns:], kernel.Columns,
				panel[i*kernel.Columns:], kernel.Columns, kernel.Columns)
		}
	}
}

// transpose turns Columns rows of the given width into columns.
func (l *dense) transpose(dst []float32, dstStride int, src []float32, srcStride, width int) {
	for i := 0; i < kernel.Columns; i += kernel.Rows {
		for j := 0; j < width; j += kernel.Rows {
			l.kernels.Transpose(dst[j*dstStride+i:], dstStride, src[i*srcStride+j:], srcStride)
		}
	}
}

// backward finds the gradient in a block of inputs, as (WGᵀ)ᵀ so that W is read where it lies.
func (l *dense) backward(s *scratch, block, count int) {
	start, end := block*l.blockInputs(), (block+1)*l.blockInputs()
	for first := start; first < min(end, l.inputs); first += kernel.Columns {
		for i := 0; i < count; i += kernel.Columns {
			for row := 0; row < kernel.Columns; row += kernel.Rows {
				next := l.weightsFrom(((first+row-start)/kernel.Rows*l.rows + end) * kernel.Columns)
				l.kernels.Multiply(s.panel[row*kernel.Columns:], kernel.Columns,
					l.weights[(first+row)*kernel.Columns:], l.panelRows, l.unitWeights, l.byUnit[i*l.depth:], next)
			}
			l.transpose(l.inGradient.image(i)[first:], l.inGradient.stride, s.panel, kernel.Columns, kernel.Columns)
		}
	}
}

// measure finds a group's part of ‖XᵀG‖² = ⟨XXᵀ, GGᵀ⟩. Both matrices are
// symmetric, so it pairs the group with itself, and twice with each one before.
func (l *dense) measure(s *scratch, group, count int) {
	const size = kernel.Columns
	first, square := group*size, 0.0
	outer, inner := s.values[:size*size], s.values[size*size:][:size*size]
	for other := 0; other <= first; other += size {
		for row := 0; row < size; row += kernel.Rows {
			l.kernels.Multiply(outer[row*size:], size,
				l.byUnit[first*l.depth+row:], l.consecutive, l.panelRows[:l.units], l.byUnit[other*l.depth:], l.byUnit)
		}
		times, width := 2.0, min(size, count-other)
		if other == first {
			times = 1
		}
		gram := l.inputGram(s, inner, first, other)
		for i := range min(size, count-first) {
			for j := i * size; j < i*size+width; j++ {
				square += times * float64(outer[j]) * float64(gram[j])
			}
		}
	}
	l.squares[group] = square
}

// inputGram returns the block of XXᵀ for the groups that start at two images.
func (l *dense) inputGram(s *scratch, part []float32, first, other int) (gram []float32) {
	gram = s.gram
	clear(gram)
	for k := 0; k < l.rows; k += normTerms {
		terms := l.consecutive[k:min(k+normTerms, l.rows)]
		l.transpose(s.panel, kernel.Columns, l.in.image(other)[k:], l.in.stride, len(terms))
		for row := 0; row < kernel.Columns; row += kernel.Rows {
			l.kernels.Multiply(part[row*kernel.Columns:], kernel.Columns,
				l.in.values, l.inImages[first+row:], terms, s.panel, s.panel)
		}
		l.kernels.Add(gram, part)
	}
	return gram
}

func (l *dense) update(panel, count int, rule *kernel.Rule) {
	unit := panel * kernel.Columns
	for row := 0; row < l.rows; row += kernel.Rows {
		i := unit*l.rows + row*kernel.Columns
		l.kernels.Update(l.weights[i:], l.momentum[i:], rule,
			l.in.values, l.consecutive[row:], l.inImages[:count], l.imagePanel(unit))
	}
}

// place finds a weight by its unit and its input's index by channel, row and column.
func (l *dense) place(unit, i int) int {
	area := l.from.Height * l.from.Width
	return int(l.unitWeights[unit]) + (i%area*l.from.depth+i/area)*kernel.Columns
}

func (l *dense) biasPlace(unit int) int { return int(l.unitWeights[unit]) + l.inputs*kernel.Columns }
