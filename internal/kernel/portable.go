package kernel

func portable() Set {
	return Set{
		Name: "portable", Multiply: multiply, Update: update, Pool: pool, Gate: gate,
		Select: selectMatches, Transpose: transpose, Add: add,
		blocks: []block{{1, Lanes, accumulate}},
	}
}

func multiply(c []float32, stride int, a []float32, rows, terms []int32, b, _ []float32) {
	for i, row := range rows[:Rows] {
		for j := 0; j < Columns; j += 8 {
			var s0, s1, s2, s3, s4, s5, s6, s7 float32 // scalars stay in registers
			for k, term := range terms {
				x, y := a[row+term], (*[8]float32)(b[k*Columns+j:])
				s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
				s4, s5, s6, s7 = s4+x*y[4], s5+x*y[5], s6+x*y[6], s7+x*y[7]
			}
			*(*[8]float32)(c[i*stride+j:]) = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}

func update(weights, momentum []float32, rule *Rule, a []float32, rows, terms []int32, b []float32) {
	var gradient [Rows * Columns]float32
	multiply(gradient[:], Columns, a, rows, terms, b, nil)
	for i, g := range gradient {
		Apply(rule, &weights[i], &momentum[i], g)
	}
}

func pool(out []float32, cells, winners []int32, panel []float32, tags []int32, window int, bias []float32) {
	for i, cell := range cells {
		for j := range Columns {
			best := i * window
			for row := best + 1; row < (i+1)*window; row++ {
				if panel[row*Columns+j] > panel[best*Columns+j] {
					best = row
				}
			}
			out[int(cell)+j] = max(0, panel[best*Columns+j]+bias[j])
			winners[i*Columns+j] = tags[best]
		}
	}
}

func gate(panel, sum, gradient, out []float32, cells []int32) {
	for i, cell := range cells {
		for j := range Columns {
			g := gradient[int(cell)+j]
			if out[int(cell)+j] <= 0 {
				g = 0
			}
			panel[i*Columns+j] = g
			sum[j] += g
		}
	}
}

func selectMatches(
	keptValues []float32, keptTags []int32, values []float32, tags, keys []int32, want int32, n int,
) int {
	count := 0
	for i, value := range values[:n] {
		keptValues[count], keptTags[count] = value, tags[i]
		count += bit(keys[i] == want) & bit(value != 0) // a branch here is unpredictable
	}
	return count
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

func transpose(dst []float32, dstStride int, src []float32, srcStride int) {
	for i := range Rows {
		for j, x := range src[i*srcStride:][:Rows] {
			dst[j*dstStride+i] = x
		}
	}
}

func add(dst, src []float32) {
	for i := range dst {
		dst[i] += src[i]
	}
}

func accumulate(dst []float32, _ int, src []float32, _ int, values []float32, offsets []int32, step int) {
	sum := (*[Lanes]float32)(dst)
	for e := 0; e < len(values); e += step {
		value := values[e]
		for j, x := range (*[Lanes]float32)(src[offsets[e]:]) {
			sum[j] += value * x
		}
	}
}
