// Package kernel holds the float32 inner loops of the network engine, in
// AVX-512, AVX2 and plain Go. The assembly is written by the program in gen.
//
// Operands are addressed through tables of offsets, so the same product serves
// convolutions, dense layers and their transposes without copying anything.
// No list may be empty unless a kernel says so. The assembly checks no bounds. The portable set does,
// and is the definition of each kernel: test every caller with it.
package kernel

//go:generate go run -C gen . -out ../vector_amd64.s -stubs ../vector_amd64.go -pkg kernel

const (
	// Rows is the height of the tile of a product.
	Rows = 8
	// Columns is the width of that tile, and of a panel: a matrix whose rows
	// are Columns long and follow each other in memory.
	Columns = 32
	// Lanes divides the width of every Window.
	Lanes = 16
)

// A Set is one implementation of the kernels. Sets differ only by rounding.
type Set struct {
	Name string

	// Multiply writes a tile of a product with the panel b:
	// c[i·stride + j] = Σₖ a[rows[i] + terms[k]] · b[k·Columns + j].
	// Meanwhile it may bring Rows numbers of next into the cache for each term.
	// That is only a hint, and next may have any length.
	Multiply func(c []float32, stride int, a []float32, rows, terms []int32, b, next []float32)

	// Update applies the rule to Rows rows of the panels weights and momentum.
	// Their gradient is the product of Multiply, which never reaches memory.
	Update func(weights, momentum []float32, rule *Rule, a []float32, rows, terms []int32, b []float32)

	// Pool cuts the panel into one group of window rows for each cell. It
	// writes max(0, bias + the group's maximum) to out[cells[i]:], and the tag
	// of the first row with that maximum to the panel winners.
	Pool func(out []float32, cells, winners []int32, panel []float32, tags []int32, window int, bias []float32)

	// Gate is the derivative of ReLU. Row i of the panel becomes
	// gradient[cells[i]:] where out[cells[i]:] is positive, and zero elsewhere.
	// The rows are added to sum.
	Gate func(panel, sum, gradient, out []float32, cells []int32)

	// Select copies those of the first n values that are not zero and whose
	// key is want, and their tags, to the front of the kept slices, and counts
	// them. It may overwrite all n places. Lanes divides n.
	Select func(keptValues []float32, keptTags []int32, values []float32, tags, keys []int32, want int32, n int) int

	// Transpose writes dst[j·dstStride + i] = src[i·srcStride + j] for i and j below Rows.
	Transpose func(dst []float32, dstStride int, src []float32, srcStride int)

	// Add adds src to dst, whose length Lanes divides.
	Add func(dst, src []float32)

	// blocks cover a Window. They are ordered from the largest to one row of Lanes.
	blocks []block
}

// A block is Accumulate for a window of one size.
type block struct {
	height, width int
	accumulate    func(dst []float32, dstStride int, src []float32, srcStride int,
		values []float32, offsets []int32, step int)
}

// Available returns the sets that this processor can run, the fastest first.
func Available() []Set { return append(vectorSets(), portable()) }

// A Window is a rectangle of numbers, with the distance between its rows in
// the destination and in the source.
type Window struct{ Height, Width, DstStride, SrcStride int }

// Accumulate adds a weighted sum of windows of src to the window at dst:
// Σₑ values[e] · src[offsets[e]:], for e = 0, step, 2·step, … below len(values).
// There may be no values.
func (s *Set) Accumulate(dst, src []float32, w *Window, values []float32, offsets []int32, step int) {
	if len(values) == 0 {
		return
	}
	for y, x := 0, 0; y < w.Height; {
		b := s.largestBlock(w.Height-y, w.Width-x)
		b.accumulate(dst[y*w.DstStride+x:], w.DstStride, src[y*w.SrcStride+x:], w.SrcStride, values, offsets, step)
		if x += b.width; x == w.Width {
			y, x = y+b.height, 0
		}
	}
}

func (s *Set) largestBlock(height, width int) *block {
	i := 0
	for s.blocks[i].height > height || s.blocks[i].width > width {
		i++
	}
	return &s.blocks[i]
}

// A Rule is a step of SGD with momentum, as in PyTorch, on a scaled gradient.
// It is an alias so that the generated declarations can spell it out.
type Rule = struct {
	Scale, Momentum, Rate float32
	// Floor is the size below which momentum becomes zero. Without it the
	// momentum of an idle weight decays into denormals, which are slow.
	Floor float32
}

// Apply sets v ← Momentum·v + Scale·gradient, then w ← w − Rate·v.
func Apply(r *Rule, w, v *float32, gradient float32) {
	next := r.Momentum**v + r.Scale*gradient
	if max(next, -next) < r.Floor {
		next = 0
	}
	*v = next
	*w -= r.Rate * next
}
