package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:staticcheck // instructions read as assembly
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPS. The negated ones hold for NaN.
const (
	less       = operand.U8(1)
	notEqual   = operand.U8(4)
	notLess    = operand.U8(5)
	notAtLeast = operand.U8(9)
)

// compare returns the mask of "x predicate y".
func (s isa) compare(predicate operand.U8, x, y operand.Op) operand.Op {
	var mask operand.Op = reg.Y15
	if s == avx512 {
		mask = reg.K1
	}
	VCMPPS(predicate, y, x, mask)
	return mask
}

// keepIf sets dst to src where "x predicate y" holds, and to zero elsewhere.
func (s isa) keepIf(predicate operand.U8, x, y, src, dst operand.Op) {
	if mask := s.compare(predicate, x, y); s == avx512 {
		VMOVUPS_Z(src, mask, dst)
	} else {
		VANDPS(src, mask, dst)
	}
}

// blend copies the masked lanes of src to dst.
func (s isa) blend(mask, src, dst operand.Op) {
	if s == avx512 {
		VMOVUPS(src, mask, dst)
	} else {
		VBLENDVPS(mask, src, dst, dst)
	}
}

func (s isa) pool() {
	begin("pool"+s.name,
		"(out []float32, cells, winners []int32, panel []float32, tags []int32, window int, bias []float32)")
	out, cells, winners := base("out"), base("cells"), base("winners")
	panel, tags, bias := base("panel"), base("tags"), base("bias")
	vectors := rowBytes / s.bytes // register j holds maxima, and vectors+j their tags
	zero, tag, x := s.v(8), s.v(9), s.v(10)
	s.zero(zero)
	repeat("cell", length("cells"), one, func() {
		for j := range vectors {
			VMOVUPS(at(panel, j*s.bytes), s.v(j))
			VBROADCASTSS(at(tags, 0), s.v(vectors+j))
		}
		repeat("row", integer("window"), one, func() {
			VBROADCASTSS(at(tags, 0), tag)
			for j := range vectors {
				VMOVUPS(at(panel, j*s.bytes), x)
				s.blend(s.compare(less, s.v(j), x), tag, s.v(vectors+j))
				VMAXPS(s.v(j), x, s.v(j))
			}
			advance(tags, 4)
			advance(panel, rowBytes)
		})
		cell := offset(at(cells, 0))
		for j := range vectors {
			VADDPS(at(bias, j*s.bytes), s.v(j), x)
			VMAXPS(x, zero, x) // in this order NaN survives
			VMOVUPS(x, element(out, cell, j*s.bytes))
			VMOVUPS(s.v(vectors+j), at(winners, j*s.bytes))
		}
		advance(cells, 4)
		advance(winners, rowBytes)
	})
	end()
}

func (s isa) gate() {
	begin("gate"+s.name, "(panel, sum, gradient, out []float32, cells []int32)")
	panel, sum, gradient, out, cells := base("panel"), base("sum"), base("gradient"), base("out"), base("cells")
	vectors := rowBytes / s.bytes
	zero, g := s.v(8), s.v(9)
	s.zero(zero)
	for j := range vectors {
		VMOVUPS(at(sum, j*s.bytes), s.v(j))
	}
	repeat("cell", length("cells"), one, func() {
		cell := offset(at(cells, 0))
		for j := range vectors {
			s.keepIf(notAtLeast, zero, element(out, cell, j*s.bytes), element(gradient, cell, j*s.bytes), g)
			VMOVUPS(g, at(panel, j*s.bytes))
			VADDPS(g, s.v(j), s.v(j))
		}
		advance(cells, 4)
		advance(panel, rowBytes)
	})
	for j := range vectors {
		VMOVUPS(s.v(j), at(sum, j*s.bytes))
	}
	end()
}

func (s isa) add() {
	begin("add"+s.name, "(dst, src []float32)")
	dst, src := base("dst"), base("src")
	repeat("vector", length("dst"), operand.U8(s.bytes/4), func() {
		VMOVUPS(at(dst, 0), s.v(0))
		VADDPS(at(src, 0), s.v(0), s.v(0))
		VMOVUPS(s.v(0), at(dst, 0))
		advance(dst, s.bytes)
		advance(src, s.bytes)
	})
	end()
}

func selectAVX512() {
	begin("selectAVX512",
		"(keptValues []float32, keptTags []int32, values []float32, tags, keys []int32, want int32, n int) int")
	keptValues, keptTags := base("keptValues"), base("keptTags")
	values, tags, keys := base("values"), base("tags"), base("keys")
	want, zero, x, count, found := reg.Z0, reg.Z1, reg.Z2, GP64(), GP64()
	VPBROADCASTD(Load(Param("want"), GP32()), want)
	avx512.zero(zero)
	XORQ(count, count)
	repeat("vector", integer("n"), operand.U8(lanes), func() {
		VPCMPEQD(at(keys, 0), want, reg.K1)
		VCMPPS(notEqual, at(values, 0), zero, reg.K1, reg.K1)
		for _, move := range [][2]reg.Register{{values, keptValues}, {tags, keptTags}} {
			VMOVUPS(at(move[0], 0), x)
			VCOMPRESSPS(x, reg.K1, x) // compressing straight to memory is slow on AMD
			VMOVUPS(x, element(move[1], count, 0))
			advance(move[0], 4*lanes)
		}
		advance(keys, 4*lanes)
		KMOVW(reg.K1, found.As32())
		POPCNTL(found.As32(), found.As32())
		ADDQ(found, count)
	})
	Store(count, ReturnIndex(0))
	end()
}

func transposeAVX2() {
	begin("transposeAVX2", "(dst []float32, dstStride int, src []float32, srcStride int)")
	dst, dstStride, src, srcStride, v := base("dst"), inBytes("dstStride"), base("src"), inBytes("srcStride"), avx2.v
	for i := range rows {
		VMOVUPS(at(src, 0), v(i))
		ADDQ(srcStride, src)
	}
	for i := 0; i < rows; i += 2 {
		VUNPCKLPS(v(i+1), v(i), v(8+i))
		VUNPCKHPS(v(i+1), v(i), v(9+i))
	}
	for i := 0; i < rows; i += 2 {
		pair := 8 + i/4*4 + i%4/2
		VUNPCKLPD(v(pair+2), v(pair), v(i))
		VUNPCKHPD(v(pair+2), v(pair), v(i+1))
	}
	for _, halves := range []operand.U8{0x20, 0x31} {
		for i := range rows / 2 {
			VPERM2F128(halves, v(i+4), v(i), v(8))
			VMOVUPS(v(8), at(dst, 0))
			ADDQ(dstStride, dst)
		}
	}
	end()
}
