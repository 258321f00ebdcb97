package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"
)

// A stream takes the parts of a file in order, whatever its format, and hands them on as batches.
type stream struct {
	Options
	limits  limits
	consume func(*Batch) error

	roles    *roles
	place    func(line int) string // such as "line 7"
	expected estimate
	warnings []string

	rows     int
	groups   keyIndex
	gaps     gaps
	firstGap string // its place
}

func placeIn(unit string) func(line int) string {
	return func(line int) string { return unit + " " + strconv.Itoa(line) }
}

func (s *stream) add(p *part) error {
	s.groups.resolve(&p.keys, p.Groups)
	if s.groups.len() > s.limits.groups {
		return fmt.Errorf("there are more than the limit of %d groups; "+
			"pass --by with columns that have fewer distinct values", s.limits.groups)
	}
	if s.gaps.join(p.gaps); s.gaps.count > 0 && s.firstGap == "" {
		s.firstGap = s.place(s.gaps.firstLine)
	}
	if p.Len() == 0 {
		return nil
	}
	s.rows, p.expected = s.rows+p.Len(), s.expected
	return s.consume(&p.Batch)
}

func (s *stream) contents() (Contents, error) {
	r := s.roles
	if s.rows == 0 {
		return Contents{}, r.errNoRows(s.gaps.count)
	}
	c := Contents{IsMetric: r.metric != "", Keys: s.groups.keys(len(r.by)), Warnings: s.warnings}
	if r.upper < 0 {
		c.Name = r.name(r.lower)
	}
	c.Name = cmp.Or(r.metric, c.Name)
	if s.gaps.count > 0 {
		c.Warnings = append(c.Warnings, s.gapWarning())
	}
	for j, column := range r.by {
		c.By = append(c.By, cmp.Or(r.name(column), strconv.Itoa(column+1)))
		if i := slices.IndexFunc(c.Keys, func(key []string) bool { return !utf8.ValidString(key[j]) }); i >= 0 {
			c.Warnings = append(c.Warnings,
				quote(c.Keys[i][j])+" is not UTF-8, so some letters will be lost; save the file in UTF-8")
		}
		if r.metric == "" && slices.ContainsFunc(c.Keys, func(key []string) bool { return key[j] == "" }) {
			c.Warnings = append(c.Warnings,
				fmt.Sprintf(`column %s is empty in some rows, which are grouped under ""`, r.describe(column)))
		}
	}
	return c, nil
}

func (s *stream) gapWarning() string {
	noun, first := "missing value", "first on"
	if s.roles.upper >= 0 || s.roles.weights >= 0 {
		noun = "incomplete row"
	}
	if s.gaps.count == 1 {
		first = "on"
	}
	return fmt.Sprintf("dropped %s (%s %s)", plural(s.gaps.count, noun), first, s.firstGap)
}
