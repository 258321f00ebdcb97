package family

import (
	"math"
	"slices"

	"github.com/monge-go/monge/internal/quad"
	"github.com/monge-go/monge/internal/special"
)

// A Grid is a list of ascending points at which CDFs are wanted. For families with
// costly tails it also has quadrature nodes in the gaps, so that the CDF can be
// carried from one point to the next by integrating the density.
type Grid struct {
	X     []float64
	nodes Points
}

// Set points g at the ascending xs, for mixtures of the same families as m.
func (g *Grid) Set(xs []float64, m Mixture) {
	g.X = xs
	costly := false
	for _, c := range m {
		costly = costly || c.Family.CostlyTails
	}
	nodes := g.nodes.X[:0]
	if costly {
		nodes = slices.Grow(nodes, len(quad.Gauss3.Nodes)*len(xs))
	}
	for i := 1; costly && i < len(xs); i++ {
		for _, u := range quad.Gauss3.Nodes {
			nodes = append(nodes, xs[i-1]+u*(xs[i]-xs[i-1]))
		}
	}
	g.nodes.Set(nodes, m.Support())
}

// Tails holds each component's CDF and its gradient on a grid.
// Its buffers are reused from one grid to the next.
type Tails struct {
	// Parts has a row of tails for each component.
	Parts [][]Tail
	// Grad has a row for each parameter: the derivative of its own component's CDF.
	Grad [][]float64

	gradLog []float64
	logPDF  []float64
	score   [][]float64
}

// Fill evaluates m on the grid.
func (t *Tails) Fill(m Mixture, g *Grid) {
	t.Parts = resize(t.Parts, len(m))
	t.Grad = resizeRows(t.Grad, m.ParamCount(), len(g.X))
	grad := t.Grad
	for k, c := range m {
		t.Parts[k] = resize(t.Parts[k], len(g.X))
		t.gradLog = resize(t.gradLog, len(c.Params))
		if c.Family.CostlyTails && len(g.X) > 1 {
			t.sweep(c, g, t.Parts[k], grad[:len(c.Params)])
		} else {
			for i, x := range g.X {
				t.direct(c, x, i, t.Parts[k], grad)
			}
		}
		grad = grad[len(c.Params):]
	}
}

func (t *Tails) direct(c Component, x float64, i int, tails []Tail, grad [][]float64) {
	tails[i] = c.Tail(x, t.gradLog)
	factor := tails[i].cdfFactor()
	for j, g := range t.gradLog {
		if grad[j][i] = factor * g; factor == 0 {
			grad[j][i] = 0
		}
	}
}

// sweep works from both ends towards the median, so that it only ever adds mass.
func (t *Tails) sweep(c Component, g *Grid, tails []Tail, grad [][]float64) {
	t.logPDF = resize(t.logPDF, len(g.nodes.X))
	t.score = resizeRows(t.score, len(grad), len(g.nodes.X))
	c.LogPDFs(t.logPDF, t.score, g.nodes)
	last, turn := len(g.X)-1, 0
	for ; turn <= last; turn++ {
		if turn == 0 || !t.carry(c, g, turn-1, turn, tails, grad) {
			t.direct(c, g.X[turn], turn, tails, grad)
		}
		if tails[turn].Side(false) > 0.5 {
			break
		}
	}
	for i := last; i > turn; i-- {
		if i == last || !t.carry(c, g, i+1, i, tails, grad) {
			t.direct(c, g.X[i], i, tails, grad)
		}
	}
}

// carry extends a tail to the neighbouring point, if the density between them is
// so nearly flat that three nodes integrate it to about nine digits.
func (t *Tails) carry(c Component, g *Grid, from, to int, tails []Tail, grad [][]float64) bool {
	gap, upper := min(from, to), to < from
	left, right := g.X[gap], g.X[gap+1]
	lowEnd, highEnd := c.Family.Support.Ends()
	l, width := t.logPDF[3*gap:3*gap+3], right-left
	smooth := math.Abs(l[2]-l[0]) < 0.4 && math.Abs(l[0]-2*l[1]+l[2]) < 0.004 && l[1] < 700 &&
		width < 0.2*min(left-lowEnd, highEnd-right)
	if !smooth || tails[from].Upper != upper || tails[from].P < underflow {
		return false
	}
	w := quad.Gauss3.Weights
	a, b, d := width*w[0]*special.Exp(l[0]), width*w[1]*special.Exp(l[1]), width*w[2]*special.Exp(l[2])
	tails[to] = Tail{P: tails[from].P + a + b + d, Upper: upper}
	for j, row := range grad {
		s := t.score[j][3*gap : 3*gap+3]
		row[to] = row[from] + mirrored(a*s[0]+b*s[1]+d*s[2], upper)
	}
	return true
}

// Between is the probability between two tails of one distribution, lower point first.
func Between(lower, upper Tail) float64 {
	if lower.Upper {
		return lower.P - upper.Side(true)
	}
	return upper.Side(false) - lower.P
}
