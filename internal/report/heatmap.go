package report

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/monge-go/monge/interact"
)

const (
	negligibleTheta = 1e-9
	maxNameRunes    = 24
	maxNamedRows    = 50 // of more variables, every second or third … is named
	maxNumberedRows = 10 // up to which a cell shows its value
	pixelsPerPoint  = 3  // a pixel or more for each of 1,000 variables
)

// absentColor marks a pair that is not in the model.
var absentColor = color.RGBA{0xd4, 0xd4, 0xd4, 0xff}

// signedColor runs from blue at −1 through white to orange at +1. The two hues
// stay apart in every common kind of colour blindness.
func signedColor(x float64) color.RGBA {
	stops := [3]color.RGBA{{0xff, 0xff, 0xff, 0xff}, {0xf0, 0x9a, 0x4a, 0xff}, {0x94, 0x34, 0x04, 0xff}}
	if x < 0 {
		stops[1], stops[2] = color.RGBA{0x6b, 0xae, 0xd6, 0xff}, color.RGBA{0x08, 0x45, 0x94, 0xff}
	}
	from, to, t := stops[0], stops[1], 2*min(math.Abs(x), 1)
	if t > 1 {
		from, to, t = stops[1], stops[2], t-1
	}
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + t*(float64(b)-float64(a)))) }
	return color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 0xff}
}

// A heatMap is the symmetric matrix of pairwise terms, with its first row on top.
type heatMap struct {
	names   []string
	theta   []float64 // by rows; NaN where the model has no term
	largest float64   // the |θ| at the ends of the colour scale
}

func newHeatMap(variables []interact.Variable, pairs []interact.Term) heatMap {
	n, index := len(variables), map[string]int{}
	h := heatMap{theta: slices.Repeat([]float64{math.NaN()}, n*n)}
	for i, v := range variables {
		h.names, index[v.Name] = append(h.names, shortName(v.Name, maxNameRunes)), i
	}
	for _, t := range pairs {
		i, j := index[t.Variables[0]], index[t.Variables[1]]
		h.theta[i*n+j], h.theta[j*n+i], h.largest = t.Theta, t.Theta, max(h.largest, math.Abs(t.Theta))
	}
	if h.largest < negligibleTheta {
		h.largest = 1
	}
	return h
}

// draw puts the map on the canvas, with its key on the right.
func (h heatMap) draw(c draw.Canvas) {
	n := len(h.names)
	p := newPanel("pairwise couplings", "", "")
	p.Add(h)
	stride := (n + maxNamedRows - 1) / maxNamedRows
	var across, down []plot.Tick
	for i := 0; i < n; i += stride {
		across = append(across, plot.Tick{Value: float64(i) + 0.5, Label: h.names[i] + " "})
		down = append(down, plot.Tick{Value: float64(n-i) - 0.5, Label: h.names[i]})
	}
	for axis, ticks := range map[*plot.Axis][]plot.Tick{&p.X: across, &p.Y: down} {
		axis.Min, axis.Max = 0, float64(n)
		axis.Tick.Marker, axis.Tick.Length, axis.Width = plot.ConstantTicks(ticks), 2, 0
		axis.Tick.Label.Font.Size = min(10, max(6.5, 260/vg.Length(len(ticks))))
	}
	p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
	panel := draw.Crop(c, 0, -keyWidth, 0, 0)
	p.Draw(panel)
	cells := p.DataCanvas(panel)
	c.Rectangle = vg.Rectangle{
		Min: vg.Point{X: cells.Max.X + 10, Y: cells.Min.Y},
		Max: vg.Point{X: cells.Max.X + 22, Y: cells.Max.Y},
	}
	h.drawKey(c, p)
}

func (h heatMap) color(i, j int) color.RGBA {
	if theta := h.theta[i*len(h.names)+j]; !math.IsNaN(theta) {
		return signedColor(theta / h.largest)
	}
	return absentColor
}

// Plot draws the cells as one image, which keeps the file small for any number of variables.
func (h heatMap) Plot(c draw.Canvas, p *plot.Plot) {
	n := len(h.names)
	paintImage(c, func(x, y float64) color.RGBA { return h.color(int(y*float64(n)), int(x*float64(n))) })
	if n > maxNumberedRows {
		return
	}
	x, y := p.Transforms(&c)
	style := p.Y.Tick.Label
	style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
	decimals := max(2, min(6, 1-int(math.Floor(math.Log10(h.largest)))))
	for k, theta := range h.theta {
		if style.Color = color.Black; math.Abs(theta) > 0.75*h.largest {
			style.Color = color.White
		}
		at := vg.Point{X: x(float64(k%n) + 0.5), Y: y(float64(n-k/n) - 0.5)}
		if theta == 0 {
			c.FillText(style, at, "0")
		} else if !math.IsNaN(theta) {
			c.FillText(style, at, fmt.Sprintf("%.*f", decimals, theta))
		}
	}
}

// drawKey fills the canvas with the colour scale, and labels it in the style of p.
func (h heatMap) drawKey(c draw.Canvas, p *plot.Plot) {
	paintImage(c, func(_, y float64) color.RGBA { return signedColor(1 - 2*y) })
	style := p.Legend.TextStyle
	style.XAlign, style.YAlign = draw.XLeft, draw.YCenter
	for _, tick := range evenTicks(span{-h.largest, h.largest}, uprightAxis) {
		y := c.Y(0.5 + tick.Value/(2*h.largest))
		c.StrokeLine2(p.Y.Tick.LineStyle, c.Max.X, y, c.Max.X+3, y)
		c.FillText(style, vg.Point{X: c.Max.X + 5, Y: y}, tick.Label)
	}
}

// paintImage fills the canvas with a framed image, in which x and y run from 0 to 1 from
// the top left. It has the canvas's proportions, because SVG does not stretch an image.
func paintImage(c draw.Canvas, pixel func(x, y float64) color.RGBA) {
	width, height := max(1, int(pixelsPerPoint*c.Size().X+0.5)), max(1, int(pixelsPerPoint*c.Size().Y+0.5))
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			img.SetRGBA(x, y, pixel((float64(x)+0.5)/float64(width), (float64(y)+0.5)/float64(height)))
		}
	}
	c.DrawImage(c.Rectangle, img)
	c.SetLineStyle(draw.LineStyle{Color: componentColor, Width: 0.5})
	c.Stroke(c.Path())
}

// DrawImage turns the image over, because vgpdf draws it upside down.
func (c pdfCanvas) DrawImage(rect vg.Rectangle, img image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: rect.Min.Y + rect.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(rect, img)
}
