package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A term of 12 variables has more terms within it than any model may have.
const maxTermVariables = 11

// splitOutsideQuotes cuts a list at the separators that are not in double quotes.
func splitOutsideQuotes(list string, separator byte) (items []string) {
	start, quoted := 0, false
	for i := range len(list) {
		if quoted = quoted != (list[i] == '"'); list[i] == separator && !quoted {
			items, start = append(items, list[start:i]), i+1
		}
	}
	return append(items, list[start:])
}

// splitNames reads a list of names, each of which may be in double quotes.
func splitNames(list string, separator byte) ([]string, error) {
	names := splitOutsideQuotes(list, separator)
	for i, name := range names {
		if name = strings.TrimSpace(name); len(name) > 1 && name[0] == '"' && name[len(name)-1] == '"' {
			name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		}
		if names[i] = name; name == "" {
			return nil, errors.New("a name is empty; put a name on each side of every separator")
		}
	}
	return names, nil
}

// appendTerms adds the terms of a list like "a:b,b:c:d" and those within them, as
// a log-linear model is named by its largest terms.
func appendTerms(terms [][]string, list string) ([][]string, error) {
	for _, item := range splitOutsideQuotes(list, ',') {
		names, err := splitNames(item, ':')
		if err != nil {
			return nil, err
		}
		if len(names) > maxTermVariables {
			return nil, fmt.Errorf("a term has %d variables, and the limit is %d; use smaller terms",
				len(names), maxTermVariables)
		}
		slices.Sort(names)
		subsets := [][]string{nil}
		for _, name := range names {
			for _, subset := range subsets {
				subsets = append(subsets, append(slices.Clip(subset), name))
			}
		}
		terms = append(terms, subsets[1:]...)
	}
	slices.SortFunc(terms, slices.Compare)
	return slices.CompactFunc(terms, slices.Equal), nil
}
