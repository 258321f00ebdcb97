package model

// A Target is a number that depends on the member, such as a parameter or a quantile. It is the one way to an interval.
type Target[P any] struct {
	Of func(member P) float64
	// Near, if set, returns a cheaper function that has the same slopes at a member, given the value there.
	Near func(member P, value float64) func(P) float64
	// Axis is a scale without units on which the error is nearest to symmetric. Nil is the target's own.
	Axis Axis
}

// An Axis maps a range of values onto the whole line.
type Axis interface {
	ToAxis(x float64) float64
	FromAxis(y float64) (x, slope float64)
}
