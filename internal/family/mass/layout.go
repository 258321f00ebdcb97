package mass

import (
	"math"
	"slices"
)

// A layout covers the support with pieces, on each of which the log-density is highest
// at an end, and with power laws where the numbers run out.
type layout struct {
	Density
	pieces []piece
	laws   []powerLaw
	peaks  []anchor
}

func newLayout(d Density) (*layout, error) {
	s := survey{Density: d}
	s.run()
	if err := s.check(); err != nil {
		return nil, err
	}
	l := &layout{Density: d, peaks: slices.Clone(s.peaks)}
	anchors := s.peaks
	if finite(d.Low) {
		anchors = slices.Insert(anchors, 0, anchor{point: point{x: d.Low}, singular: true})
	}
	if finite(d.High) {
		anchors = append(anchors, anchor{point: point{x: d.High}, singular: true})
	}
	if len(anchors) == 0 {
		if first, last := s.samples[0], s.samples[len(s.samples)-1]; first.height() > last.height() {
			return nil, notIntegrable(d.Low)
		}
		return nil, notIntegrable(d.High)
	}
	for i, a := range anchors[1:] {
		middle := d.at(anchors[i].x/2 + a.x/2)
		l.branch(anchors[i], middle)
		l.branch(a, middle)
	}
	if !finite(d.High) {
		l.unbounded(anchors[len(anchors)-1], s.samples, d.High)
	}
	if slices.Reverse(s.samples); !finite(d.Low) {
		l.unbounded(anchors[0], s.samples, d.Low)
	}
	for _, law := range l.laws {
		if !(law.decay > leastDecay) {
			return nil, notIntegrable(law.limit())
		}
	}
	return l, nil
}

// unbounded covers the way from the outermost anchor to an infinite end, given samples in that order.
func (l *layout) unbounded(a anchor, samples []point, end float64) {
	last := len(samples) - 1
	for last > 0 && !(samples[last].l > math.Inf(-1)) {
		last--
	}
	far := samples[last]
	// So far out, a formula ends by overflow and not because the density does.
	reach := math.Copysign(1, end) * (far.x - a.x)
	if last == len(samples)-1 || reach > 1e30*max(a.width[0], a.width[1], 1) {
		l.laws = append(l.laws, newPowerLaw(l.Density, a.x, far, true))
	} else {
		far = samples[last+1]
	}
	if (far.x > a.x) == (end > 0) {
		l.branch(a, far)
	}
}

// branch covers the way from an anchor to a point.
func (l *layout) branch(a anchor, to point) {
	direction, length := math.Copysign(1, to.x-a.x), math.Abs(to.x-a.x)
	from, cuts := a.point, slices.Clone(l.Marks)
	if a.singular {
		if from = l.closest(a.x, direction, length); finite(from.l) && from.x != a.x {
			l.laws = append(l.laws, newPowerLaw(l.Density, a.x, from, false))
		}
	} else {
		cuts = append(cuts, a.x-a.width[0], a.x+a.width[1])
	}
	if from.x > to.x {
		from, to = to, from
	}
	slices.Sort(cuts)
	for _, x := range cuts {
		if x-from.x > sliver(x) && to.x-x > sliver(x) {
			cut := l.at(x)
			l.pieces, from = append(l.pieces, piece{a.x, from, cut}), cut
		}
	}
	l.pieces = append(l.pieces, piece{a.x, from, to})
}

// closest is the point nearest to a singular anchor at which the density can be trusted.
func (l *layout) closest(x, direction, length float64) point {
	nearest := min(max(1024*spacing(x), 0x1p-900), length/32)
	// Beside 0, a formula may overflow before the numbers run out.
	for d := nearest; d < 1e-30*min(length, 1); d *= 0x1p100 {
		if p := l.at(x + direction*d); finite(p.l) {
			return p
		}
	}
	return l.at(x + direction*nearest)
}

// spacing is the gap between the numbers at x.
func spacing(x float64) float64 { return math.Nextafter(math.Abs(x), math.Inf(1)) - math.Abs(x) }

// sliver is the width at x below which a panel's nodes would run together.
func sliver(x float64) float64 { return max(256*spacing(x), 1e-300) }
