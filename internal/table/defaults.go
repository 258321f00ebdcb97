package table

import (
	"bytes"
	"fmt"
	"slices"
)

// applyDefaults uses or asks about the columns that no flag named, but that would change the answer.
func (r *roles) applyDefaults(o Options) error {
	if o.KeepMissing {
		return nil
	}
	if r.value >= 0 && o.Event == "" && o.Censored == "" {
		for i := range r.types {
			if r.isFree(i) && r.mayBeStatus(i) && looksLikeStatus(r.name(i), distinctCodes(r.filled(i)), r.complete) {
				return fmt.Errorf("column %[1]s looks like a status, without which censored rows count as failures; "+
					"pass --event %[1]s if it marks the failures, --censored %[1]s if it marks the others, "+
					"or --event none", r.describe(i))
			}
		}
	}
	if o.Weights == None && r.cumulative {
		return fmt.Errorf("the buckets in %s need counts; pass --weights with their column", r.describe(r.upper))
	}
	if o.Weights != "" {
		return nil
	}
	if r.upper >= 0 {
		return r.weighIntervals()
	}
	return r.weighValues()
}

// mayBeStatus saves reading the codes of stored numbers, and of all columns of a wide table.
func (r *roles) mayBeStatus(i int) bool {
	return r.types[i] != numberColumn && i < maxCompared || hasStatusName(r.name(i))
}

// startsLate reports whether a column is empty in the sample, and may be filled below it.
func (r *roles) startsLate(i int) bool { return r.typeOf(i) == emptyColumn && !r.complete }

// countsColumn returns the free column that is named like counts and may be numeric, or -1.
func (r *roles) countsColumn() int {
	for _, name := range []string{countName, "counts", "freq", "frequency", "n", "proportion"} {
		if i, _ := r.named(name); i >= 0 && (r.isNumeric(i) || r.startsLate(i)) { // two of one name are none
			return i
		}
	}
	return -1
}

func (r *roles) holdsCounts(i int) bool {
	return !slices.ContainsFunc(r.filled(i), func(c cell) bool {
		v := c.plain()
		return (v < 0 || !isWhole(v)) && !thousands.Match(c.text)
	})
}

func (r *roles) errWeights(columns []int, beside string) error {
	if len(columns) > 1 {
		return fmt.Errorf("columns %s may say how often each %s was seen; pass --weights with one of them, "+
			"or --weights none", r.list(columns), beside)
	}
	return fmt.Errorf("column %[1]s may say how often each %[2]s was seen; pass --weights %[1]s, or --weights none",
		r.list(columns), beside)
}

func (r *roles) weighIntervals() error {
	counts, err := r.named(countName, "counts", "freq", "frequency")
	others := slices.DeleteFunc(r.numericCandidates(), r.isNamedAsIdentifier)
	switch {
	case err != nil:
		return err
	case counts >= 0:
		r.weights = r.take(counts)
	case r.cumulative && len(others) == 1:
		r.weights = r.take(others[0])
	case r.cumulative:
		return fmt.Errorf("the buckets in %s need counts; pass --weights with their column, or --column to read values",
			r.describe(r.upper))
	case len(others) > 0:
		return r.errWeights(others, "interval")
	}
	return nil
}

// weighValues takes a frequency table for one, and asks about counts beside anything else.
func (r *roles) weighValues() error {
	counts := r.countsColumn()
	if counts < 0 {
		return nil
	}
	name, whole := bytes.TrimSpace(r.names[counts]), r.holdsCounts(counts)
	isOther := func(i int) bool {
		return i != counts && !hasWord(r.name(i), "percent", "pct", "proportion", "share", "cumulative", "cum")
	}
	alone, distinct := !slices.ContainsFunc(r.numericCandidates(), isOther), r.rowsDiffer(r.taken)
	switch {
	case equalsAny(name, "n", "proportion") && (!alone || !distinct), equalsAny(name, "freq", "frequency") && !whole &&
		!alone:
		return nil // a measurement of its own
	case !distinct || !whole || !alone || equalsAny(name, "n", "proportion") || r.startsLate(counts):
		return r.errWeights([]int{counts}, "value")
	}
	r.weights = r.take(counts)
	return nil
}

// rowsDiffer reports whether no two rows of the sample are alike in these columns.
func (s *schema) rowsDiffer(columns []int) bool {
	var keys []string
	for _, column := range columns {
		for i, c := range s.sample(column) {
			if i == len(keys) {
				keys = append(keys, "")
			}
			keys[i] += "\x00" + string(c.label())
		}
	}
	slices.Sort(keys)
	count := len(keys)
	return len(slices.Compact(keys)) == count
}

// valuesBesideCounts finds the values of a frequency table, which pandas writes as the index, or gives -1.
func (r *roles) valuesBesideCounts(o Options, numeric []int) (int, error) {
	counts := r.countsColumn()
	if o.Weights != "" || o.KeepMissing {
		counts = -1
	}
	others := slices.DeleteFunc(slices.Clone(numeric), func(i int) bool { return i == counts })
	switch {
	case counts >= 0 && len(others) == 1 && !r.isNamedAsIdentifier(others[0]) &&
		!hasWord(r.name(others[0]), "year", "month", "week", "day", "date", "hour", "time", "timestamp"):
		return others[0], nil
	case len(others) > 0 || max(counts, r.weights) < 0 || !r.isIndex(0) || !r.isFree(0) || !r.isNumeric(0):
		return -1, nil
	case counts < 0 || !r.countsUp(0):
		return 0, nil
	case len(r.sample(0)) > 100: // too many for a frequency table without a gap
		return -1, nil
	}
	return -1, fmt.Errorf("column 1 could be row numbers, or values that were each seen %[1]s times; "+
		"pass --column %[1]s to fit the counts themselves, or --weights %[1]s", r.describe(counts))
}
