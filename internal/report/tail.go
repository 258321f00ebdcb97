package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/monge-go/monge/fit"
)

// An interval may stretch the axis by this share. One that is longer runs off its end.
const intervalReach = 0.5

// tailView reaches the largest value and every quantile. Positive values get a log
// axis if those would squeeze the bulk into a corner.
func (f figure) tailView() view {
	v := f.view
	low, high := f.sample.extent(v.scale)
	for _, q := range f.drawnQuantiles() {
		high = max(high, q.Value)
	}
	if !v.log && low > 0 && high > v.padded(qqReach+1).high && high > 10*low {
		v.log = true
		v.span = v.between(low, high)
	}
	if reach := v.union(span{v.low, v.coordinate(high)}); !math.IsInf(reach.padded(2).width(), 0) {
		v.span = reach
	}
	limits := v.padded(intervalReach)
	for _, q := range f.drawnQuantiles() {
		if q.Uncertainty != nil {
			v.high = max(v.high, limits.clamp(v.coordinate(q.Uncertainty.High)))
		}
	}
	v.span = v.padded(0.04)
	return v
}

// shownQuantiles are those of the distribution that the panels show.
func (c comparison) shownQuantiles() []fit.Quantile {
	other := func(q fit.Quantile) bool { return q.Recorded != c.truncated() }
	return slices.DeleteFunc(slices.Clone(c.result.Quantiles), other)
}

// drawnQuantiles are those of them that have a place on the axes.
func (c comparison) drawnQuantiles() []fit.Quantile {
	other := c.result.Threshold != nil || c.result.Model.CDF(c.rows.FirstEntry()) > 0.005 // than that of the panels
	unplaced := func(q fit.Quantile) bool { return other || q.Probability == 1 || math.IsInf(q.Value, 0) }
	return slices.DeleteFunc(c.shownQuantiles(), unplaced)
}

// tailPanel draws the share of values above each value on a log scale, and the quantiles with their intervals.
func (f figure) tailPanel(v view, xLabel string, room int) *plot.Plot {
	dots := f.dots(f.markPoints(v, func(m mark) float64 { return math.Log10(m.above) }))
	lowest := -1.0
	for _, point := range dots.XYs {
		lowest = min(lowest, point.Y)
	}
	var intervals []plot.Plotter
	estimates := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: componentColor, Radius: 3, Shape: draw.BoxGlyph{}}}
	for _, q := range f.drawnQuantiles() {
		at := plotter.XY{X: v.coordinate(q.Value), Y: math.Log10(1 - q.Probability)}
		if !v.contains(at.X) {
			continue
		}
		lowest, estimates.XYs = min(lowest, at.Y), append(estimates.XYs, at)
		if u := q.Uncertainty; u != nil {
			low, high := v.clamp(v.coordinate(u.Low)), v.clamp(v.coordinate(u.High))
			style := draw.LineStyle{Color: componentColor, Width: 1.2}
			intervals = append(intervals, segment(low, at.Y, high, at.Y, style))
		}
	}
	shares := view{scale{log: true}, span{1.08 * lowest, -0.03 * lowest}}
	height := func(u float64) float64 { return max(math.Log10(f.model.Survival(v.value(u))), 2*shares.low) }

	p := newPanel("", xLabel, "share above (log scale)")
	p.Add(&plotter.Line{XYs: curveOn(curveGrid(f.model, v), height), LineStyle: modelLine}, dots)
	p.Add(append(intervals, estimates)...)
	v.apply(&p.X, room)
	shares.apply(&p.Y, uprightAxis)
	return p
}
