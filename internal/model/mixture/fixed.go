package mixture

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/observed"
)

// Fixed holds some parameters of one family's mixtures at given values. The zero value holds none.
type Fixed struct {
	family      *family.Family
	size        int // of the mixtures to which constraints on single components apply
	constraints []constraint
}

type constraint struct {
	component int // by ascending median
	param     int
	value     float64
}

const everyComponent = -1

// ParseFixed reads names such as "sigma", "sigma2" and "weight1". Size is the number of components,
// and less than 1 if that is still to be chosen.
func ParseFixed(values map[string]float64, f *family.Family, size int, truncated bool) (Fixed, error) {
	fixed, weights, weight := Fixed{family: f, size: size}, 0, 0.0
	for _, name := range slices.Sorted(maps.Keys(values)) {
		c, err := fixed.parse(name, values[name])
		if err != nil {
			return Fixed{}, err
		}
		overlaps := func(other constraint) bool {
			return other.param == c.param && (other.holds(c.component) || c.holds(other.component))
		}
		if slices.ContainsFunc(fixed.constraints, overlaps) {
			return Fixed{}, fmt.Errorf("%.40q is fixed twice; give it one value", name)
		}
		if fixed.constraints = append(fixed.constraints, c); c.param == Weight {
			weights, weight = weights+1, weight+c.value
		}
	}
	switch {
	case weights == 0:
	case truncated:
		return Fixed{}, errors.New("weights cannot be fixed in a truncated fit; leave them free")
	case weights != size-1 || !(weight < 1):
		return Fixed{}, fmt.Errorf("fix no weights, or %d of the %d with a sum below 1; the last takes the rest",
			size-1, size)
	}
	return fixed, nil
}

func (f Fixed) parse(name string, value float64) (constraint, error) {
	find := func(name string) int {
		return slices.IndexFunc(f.family.Params, func(p family.Param) bool { return strings.EqualFold(p.Name, name) })
	}
	c := constraint{everyComponent, find(name), value}
	if c.param < 0 {
		stem := strings.TrimRight(name, "0123456789")
		place, err := strconv.Atoi(name[len(stem):])
		switch c.param = find(stem); {
		case err != nil || c.param < 0 && !strings.EqualFold(stem, "weight"):
			return c, fmt.Errorf("%s has no parameter %.40q; it has %s, and in a mixture also %s2, weight1 and so on",
				f.family.Name, name, strings.Join(f.family.ParamNames(), ", "), f.family.Params[0].Name)
		case place < 1 || place > f.size:
			return c, fmt.Errorf("%.40q belongs to component %d; ask for a number of components that has one",
				name, place)
		case f.size > 1:
			c.component = place - 1
		case c.param == Weight:
			return c, errors.New("a single component has no weight to fix")
		}
	}
	if link := linkOf(f.family, c.param); !link.Holds(value) {
		return c, fmt.Errorf("%s must lie in %v, and cannot be fixed at %g", name, link, value)
	}
	return c, nil
}

// linkOf is the range of a parameter, or of a weight.
func linkOf(f *family.Family, param int) family.Support {
	if param == Weight {
		return family.Unit
	}
	return f.Params[param].Link()
}

func (c constraint) holds(component int) bool {
	return c.component == everyComponent || c.component == component
}

func (f Fixed) none() bool { return len(f.constraints) == 0 }

// byPlace reports whether there are constraints on single components.
func (f Fixed) byPlace() bool {
	return slices.ContainsFunc(f.constraints, func(c constraint) bool { return c.component != everyComponent })
}

// in returns the values in working units.
func (f Fixed) in(units observed.Units) Fixed {
	f.constraints = slices.Clone(f.constraints)
	for i, c := range f.constraints {
		if c.param != Weight {
			params := f.family.Transformed(slices.Repeat([]float64{c.value}, len(f.family.Params)), -units.Shift, 1)
			f.constraints[i].value = f.family.Transformed(params, 0, 1/units.Scale)[c.param]
		}
	}
	return f
}

// At returns the value of a parameter, or of [Weight], if it is fixed in a mixture of that size.
func (f Fixed) At(size, component, param int) (value float64, fixed bool) {
	rest := 1.0
	for _, c := range f.constraints {
		if c.param == param && c.holds(component) && (size == f.size || c.component == everyComponent) {
			return c.value, true
		}
		if c.param == Weight && param == Weight && size == f.size {
			rest -= c.value
		}
	}
	return rest, rest < 1
}

// count is the number of parameters that are fixed in a mixture of that size.
func (f Fixed) count(size int) (count int) {
	for _, c := range f.constraints {
		if c.component == everyComponent {
			count += size
		} else if size == f.size {
			count++
		}
	}
	return count
}

// apply returns m with the fixed values, or nil if that is no mixture. If there are any, its components
// ascend by median.
func (f Fixed) apply(m family.Mixture) family.Mixture {
	if f.none() {
		return m
	}
	m = m.ByMedian()
	for k, c := range m {
		params := slices.Clone(c.Params)
		for j, old := range c.Params {
			value, fixed := f.At(len(m), k, j)
			if !fixed {
				continue
			}
			if params[j] = value; c.Family.Concentrated {
				if _, both := f.At(len(m), k, 1-j); !both { // the mean stays
					params[1-j] *= value / old
				}
			}
		}
		if weight, fixed := f.At(len(m), k, Weight); fixed {
			c.Weight = weight
		}
		if c.Family.Check(params) != nil {
			return nil
		}
		m[k] = c.Family.Component(c.Weight, params)
	}
	return m
}

// inPlace reports whether the constrained components are still where their names say.
func (f Fixed) inPlace(m family.Mixture) bool {
	if len(m) != f.size || !f.byPlace() {
		return true
	}
	m = m.ByMedian()
	return !slices.ContainsFunc(f.constraints, func(c constraint) bool {
		if c.component == everyComponent {
			return false
		}
		value := m[c.component].Weight
		if c.param != Weight {
			value = m[c.component].Params[c.param]
		}
		return math.Abs(value-c.value) > 1e-9*math.Abs(c.value)
	})
}
