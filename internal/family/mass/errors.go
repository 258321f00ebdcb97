package mass

import (
	"errors"
	"fmt"
)

var errNoMass = errors.New("the log-density is finite at none of the points tried; " +
	"compute it in logarithms, so that it does not underflow, or give a landmark where the mass is")

func notANumber(x float64) error {
	return fmt.Errorf("the log-density is NaN at x = %.6g; return -Inf where the density is 0, "+
		"or narrow the support or the parameters' ranges", x)
}

func notIntegrable(x float64) error {
	return fmt.Errorf("the density is not integrable towards x = %.6g, so these parameters are outside the family; "+
		"check them, the log-density's sign and the support", x)
}

func tooLarge(p point) error {
	return fmt.Errorf("the log-density reaches %.3g at x = %.6g, "+
		"so the density is not integrable or is lost in rounding; "+
		"check the parameters, and measure x from near the mass", p.l, p.x)
}

func tooRough(x float64) error {
	return fmt.Errorf("the density is too rough to integrate near x = %.6g; it must be smooth in pieces, "+
		"with a formula that does not cancel", x)
}

func unresolved(x float64) error {
	return fmt.Errorf("the mass towards x = %.6g is not integrable, or is beyond what floating-point numbers resolve; "+
		"check the parameters, or shift or rescale x", x)
}
