package fit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/monge-go/monge/dist"
	"github.com/monge-go/monge/internal/family"
	"github.com/monge-go/monge/internal/model"
	"github.com/monge-go/monge/internal/model/mixture"
	"github.com/monge-go/monge/internal/numeral"
)

// An entrant is a model that was asked for.
type entrant struct {
	spec mixture.Spec
	// model is nil if the data rule it out, and refusal says why it has no fit.
	model   *mixture.Model
	refusal *model.Refusal
}

// A Refusal is an error that says why the data have no fit. Its first line ends with a remedy.
type Refusal struct {
	Message string
	// Option names those that the remedy calls for, if any, with spaces between, as in a [Diagnostic].
	Option string
}

func (r *Refusal) Error() string { return r.Message }

// specs lists each model to try once, in the order given.
func (o Options) specs() (specs []mixture.Spec, err error) {
	add := func(families []*family.Family, least, most int) {
		families = composition(families)
		same := func(s mixture.Spec) bool { return slices.Equal(s.Composition, families) && s.Least == least }
		if !slices.ContainsFunc(specs, same) {
			specs = append(specs, mixture.Spec{Composition: families, Least: least, Most: most})
		}
	}
	least, most := o.Components, o.Components
	if o.Components == Auto {
		least, most = 1, maxAutoComponents
	}
	families := open(o.Families)
	if !o.named() {
		families = family.Continuous()
	}
	for i := range families {
		add(families[i:i+1], least, most)
	}
	for _, families := range o.Mixtures {
		add(open(families), len(families), len(families))
	}
	for i := range specs {
		s := &specs[i]
		s.Loss, s.Named, s.Ranked = o.Loss.value(), o.named(), len(specs) > 1 || s.Least < s.Most
		s.Run = o.searchRun()
	}
	return specs, o.fix(specs)
}

func (o Options) fix(specs []mixture.Spec) (err error) {
	if len(o.Fixed) == 0 {
		return nil
	}
	s := &specs[0]
	if len(specs) > 1 || len(s.Composition) > 1 {
		return errors.New("a fixed parameter belongs to one family; name that family, and no other")
	}
	size := s.Least
	if s.Least < s.Most {
		size = Auto
	}
	s.Fixed, err = mixture.ParseFixed(o.Fixed, s.Composition[0], size, o.Truncate != nil)
	return err
}

// composition lists a family once if all the components are of it.
func composition(families []*family.Family) mixture.Composition {
	if !slices.ContainsFunc(families, func(f *family.Family) bool { return f != families[0] }) {
		return families[:1]
	}
	return families
}

func open(families []dist.Family) []*family.Family {
	opened := make([]*family.Family, len(families))
	for i, f := range families {
		opened[i] = family.SealedFamily(f).Open()
	}
	return opened
}

// admit binds each model that can hold the data to them, and notes why the others cannot.
func (j *job) admit() error {
	if err := j.checkData(); err != nil {
		return err
	}
	specs, err := j.specs()
	cache := mixture.Cache{Rows: j.rows}
	for _, spec := range specs {
		e := entrant{spec: spec, refusal: spec.Admit(j.rows)}
		if e.refusal == nil {
			e.model = cache.New(spec)
		}
		j.entrants = append(j.entrants, e)
	}
	return err
}

// checkData refuses what no family could fit.
func (j *job) checkData() error {
	rows := j.rows
	if err := j.Loss.value().Check(rows); err != nil {
		return err
	}
	if len(rows.Intervals) > 0 {
		if only := rows.Classes()[0]; rows.Distinct() == 1 && only.Lower < only.Upper && len(j.Fixed) == 0 &&
			!(j.counts() && only.Upper-only.Lower <= 1) {
			return &Refusal{Message: fmt.Sprintf("every observation could lie between %s and %s, so any model within "+
				"that range fits perfectly and none is best; use finer buckets, or data with some uncensored values",
				numeral.Exact(only.Lower), numeral.Exact(only.Upper))}
		}
		return nil
	}
	switch values := rows.Values; {
	case j.named():
	case len(values) == 1:
		r := mixture.Constant(values[0])
		return &Refusal{Message: r.Cause + "; " + r.Remedy}
	case len(values) == 2:
		return &Refusal{Message: fmt.Sprintf("the data have only 2 distinct values, %s and %s, and a continuous "+
			"distribution needs at least 3; use more data, or values recorded with more digits",
			numeral.Exact(values[0]), numeral.Exact(values[1]))}
	}
	return nil
}

// noFit gives each cause once, on a line of its own, and the first one's remedy.
func (j *job) noFit() error {
	var lines []string
	names := map[string][]string{}
	for _, e := range j.entrants {
		cause := e.refusal.Cause
		if names[cause] == nil {
			lines = append(lines, cause)
		}
		names[cause] = append(names[cause], e.spec.Name())
	}
	for i, cause := range lines {
		subject := names[cause][0]
		if len(names[cause]) > 1 {
			subject = "each of " + strings.Join(names[cause], ", ")
		}
		lines[i] = subject + " " + cause
	}
	first := j.entrants[0].refusal
	lines[0] += "; " + first.Remedy
	return &Refusal{strings.Join(lines, "\n"), string(first.Option)}
}

func (j *job) skipped() (skipped []Skip) {
	for _, e := range j.entrants {
		if e.refusal == nil {
			continue
		}
		skip := Skip{Family: dist.Family(e.spec.Composition[0].Seal()), Reason: e.refusal.Cause}
		for _, f := range e.spec.Composition[1:] {
			skip.With = append(skip.With, dist.Family(f.Seal()))
		}
		skipped = append(skipped, skip)
	}
	return skipped
}
