package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build" //nolint:staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const productArguments = "a []float32, rows, terms []int32, b []float32"

// product makes a tile in passes. After each, finish gets the pass's first row
// and its place in bytes along the rows. Register 2i+j holds vector j of row i.
// Meanwhile the streams are prefetched, from some bytes ahead.
func (s isa) product(streams []string, ahead int, finish func(row, column int)) {
	free := 2 * s.passRows
	for row := 0; row < rows; row += s.passRows {
		for column := 0; column < rowBytes; column += 2 * s.bytes {
			a, table := base("a"), base("rows")
			starts := make([]reg.Register, s.passRows)
			for i := range starts {
				starts[i] = offset(at(table, 4*(row+i)))
				LEAQ(element(a, starts[i], 0), starts[i])
				s.zero(s.v(2 * i))
				s.zero(s.v(2*i + 1))
			}
			terms, b := base("terms"), base("b")
			var fetched []reg.Register
			if row == 0 && column == 0 {
				for _, stream := range streams {
					fetched = append(fetched, base(stream))
				}
			}
			repeat(fmt.Sprintf("term_%d_%d", row, column), length("terms"), one, func() {
				term := offset(at(terms, 0))
				VMOVUPS(at(b, column), s.v(free))
				VMOVUPS(at(b, column+s.bytes), s.v(free+1))
				for i, start := range starts {
					x := s.v(free + 2 + i)
					VBROADCASTSS(element(start, term, 0), x)
					VFMADD231PS(s.v(free), x, s.v(2*i))
					VFMADD231PS(s.v(free+1), x, s.v(2*i+1))
				}
				for _, stream := range fetched {
					PREFETCHT1(at(stream, ahead))
					advance(stream, 4*rows)
				}
				advance(terms, 4)
				advance(b, rowBytes)
			})
			finish(row, column)
		}
	}
}

func (s isa) multiply() {
	begin("multiply"+s.name, "(c []float32, stride int, "+productArguments+", next []float32)")
	s.product([]string{"next"}, 0, func(row, column int) {
		c, stride := base("c"), inBytes("stride")
		for range row {
			ADDQ(stride, c)
		}
		for i := range s.passRows {
			VMOVUPS(s.v(2*i), at(c, column))
			VMOVUPS(s.v(2*i+1), at(c, column+s.bytes))
			ADDQ(stride, c)
		}
	})
	end()
}

func (s isa) update() {
	begin("update"+s.name,
		"(weights, momentum []float32, rule *struct{ Scale, Momentum, Rate, Floor float32 }, "+productArguments+")")
	s.product([]string{"weights", "momentum"}, 2*rows*rowBytes, func(row, column int) {
		weights, momentum, rule := base("weights"), base("momentum"), integer("rule")
		free := 2 * s.passRows
		scale, decay, rate, floor, zero, t := s.v(free), s.v(free+1), s.v(free+2), s.v(free+3), s.v(free+4), s.v(free+5)
		for i, field := range []operand.Op{scale, decay, rate, floor} {
			VBROADCASTSS(at(rule, 4*i), field)
		}
		s.zero(zero)
		for i := range free {
			v, place := s.v(i), (row+i/2)*rowBytes+column+i%2*s.bytes
			VMULPS(scale, v, v)
			VFMADD231PS(at(momentum, place), decay, v)
			VSUBPS(v, zero, t)
			VMAXPS(v, t, t)
			s.keepIf(notLess, t, floor, v, v)
			VMOVUPS(v, at(momentum, place))
			VFNMADD213PS(at(weights, place), rate, v)
			VMOVUPS(v, at(weights, place))
		}
	})
	end()
}

// accumulate sums windows, in as many passes along their rows as the registers need.
func (s isa) accumulate(height, width int) {
	begin(fmt.Sprintf("accumulate%dx%d%s", height, width, s.name),
		"(dst []float32, dstStride int, src []float32, srcStride int, values []float32, offsets []int32, step int)")
	for column := 0; column < 4*width; {
		vectors := min(s.sums/height, (4*width-column)/s.bytes)
		eachSum := func(starts []reg.Register, do func(sum operand.Op, start reg.Register, place int)) {
			for i := range height * vectors {
				do(s.v(i), starts[i/vectors], column+i%vectors*s.bytes)
			}
		}
		src := rowStarts("src", height)
		eachSum(src, func(sum operand.Op, _ reg.Register, _ int) { s.zero(sum) })
		values, offsets, step, e := base("values"), base("offsets"), integer("step"), GP64()
		XORQ(e, e)
		repeat(fmt.Sprint("entry_", column), length("values"), step, func() {
			window, value := offset(element(offsets, e, 0)), s.v(s.sums)
			VBROADCASTSS(element(values, e, 0), value)
			eachSum(src, func(sum operand.Op, start reg.Register, place int) {
				VFMADD231PS(element(start, window, place), value, sum)
			})
			ADDQ(step, e)
		})
		eachSum(rowStarts("dst", height), func(sum operand.Op, start reg.Register, place int) {
			VADDPS(at(start, place), sum, sum)
			VMOVUPS(sum, at(start, place))
		})
		column += vectors * s.bytes
	}
	end()
}

func rowStarts(slice string, height int) []reg.Register {
	starts, stride := []reg.Register{base(slice)}, integer(slice+"Stride")
	for i := range height - 1 {
		starts = append(starts, GP64())
		LEAQ(element(starts[i], stride, 0), starts[i+1])
	}
	return starts
}
