package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

const (
	lowerName = "lower"
	upperName = "upper"
	countName = "count"
)

// roles says what each column that is read holds. A role that no column has is -1.
type roles struct {
	*schema
	lower, upper int // exact values have only lower
	weights      int
	by           []int
	metric       string // set when the columns stand for a Prometheus histogram
}

// assign gives the stream its roles among these columns.
func (s *stream) assign(columns *schema) (err error) {
	r := &roles{schema: columns, lower: -1, upper: -1, weights: -1}
	for _, column := range s.By {
		i, err := r.claim(column, "--by")
		if err != nil {
			return err
		}
		r.by = append(r.by, i)
	}
	if s.Weights != "" {
		if r.weights, err = r.claim(s.Weights, "--weights"); err != nil {
			return err
		}
	}
	switch {
	case s.Column != "":
		r.lower, err = r.claim(s.Column, "--column")
	case r.has(lowerName) && r.has(upperName):
		err = r.claimIntervals()
	default:
		r.lower, err = r.onlyNumericColumn()
	}
	if counts := r.unusedCounts(); r.upper >= 0 && counts >= 0 {
		s.warnings = append(s.warnings, fmt.Sprintf(
			"each interval counts once; if column %[1]s holds counts, pass --weights %[1]s", r.describe(counts)))
	}
	s.roles = r
	return err
}

// areBare reports whether one column of exact values is all that is read.
func (r *roles) areBare() bool { return r.upper < 0 && r.weights < 0 && len(r.by) == 0 }

func (r *roles) isFree(i int) bool { return !r.holdsNumbers(i) && !slices.Contains(r.by, i) }

func (r *roles) holdsNumbers(i int) bool { return i == r.lower || i == r.upper || i == r.weights }

func (r *roles) has(name string) bool {
	return slices.ContainsFunc(matchName(r.names, name), r.isFree)
}

// claim finds the column that was given to a flag.
func (r *roles) claim(column, flag string) (int, error) {
	i, err := r.find(column, flag)
	if err == nil && !r.isFree(i) {
		err = fmt.Errorf("column %s is given twice; pass %s with another column", r.describe(i), flag)
	}
	return i, err
}

func (r *roles) claimIntervals() error {
	for i, role := range []*int{&r.lower, &r.upper, &r.weights} {
		name := []string{lowerName, upperName, countName}[i]
		if *role >= 0 || !r.has(name) {
			continue
		}
		matches := matchName(r.names, name)
		if len(matches) > 1 {
			return fmt.Errorf("columns %d and %d are both named %q; rename one", matches[0]+1, matches[1]+1, name)
		}
		*role = matches[0]
	}
	return nil
}

func (r *roles) onlyNumericColumn() (int, error) {
	isCandidate := func(i int) bool { return r.isFree(i) && !r.isIndex(i) }
	numeric := r.columnsWhere(func(i int) bool { return r.numeric[i] && isCandidate(i) })
	named := r.columnsWhere(func(i int) bool { return i < r.width && isCandidate(i) })
	switch {
	case len(numeric) == 1:
		return numeric[0], nil
	case len(numeric) > 1:
		remedy := "pass --column with one of " + r.list(numeric)
		if counts := r.unusedCounts(); counts >= 0 {
			remedy += fmt.Sprintf("; if %[1]s says how often each value was seen, pass --weights %[1]s",
				r.describe(counts))
		}
		return 0, fmt.Errorf("there are %d numeric columns; %s", len(numeric), remedy)
	case len(named) == 1: // reading it names the line at fault
		return named[0], nil
	case len(named) == 0:
		return 0, errors.New("no column is left for the values; check the file, --weights and --by")
	}
	return 0, fmt.Errorf("no column starts with numbers; check the file, or pass --column with one of %s",
		r.list(named))
}

// unusedCounts returns a column whose name suggests weights that nobody asked for, or -1.
func (r *roles) unusedCounts() int {
	for i, name := range r.names {
		if r.weights < 0 && r.numeric[i] && r.isFree(i) &&
			equalsAny(bytes.TrimSpace(name), countName, "counts", "n", "freq", "frequency", "weight", "weights") {
			return i
		}
	}
	return -1
}

func (r *roles) describe(column int) string { return r.list([]int{column}) }

func (r *roles) errNoRows(dropped int) error {
	if dropped == 0 {
		return errEmpty
	}
	if r.upper < 0 && r.weights < 0 {
		return fmt.Errorf("column %s has no numbers (%s); check the file or --column",
			r.describe(r.lower), plural(dropped, "missing value"))
	}
	return fmt.Errorf("no row is complete (%s with missing values); check columns %s",
		plural(dropped, "row"), r.list(r.columnsWhere(r.holdsNumbers)))
}
