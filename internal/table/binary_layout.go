package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const maxVariables = 1000

// binaryLayout is the layout of a yes/no table, and the columns to read.
type binaryLayout struct {
	*layout
	variables     []int
	variableNames []string
	weights       int // -1 when each row is one observation
}

func detectBinaryLayout(blocks *blockReader, opts BinaryOptions) (*binaryLayout, error) {
	head, complete, err := blocks.head()
	if err != nil {
		return nil, err
	}
	s := splitLabels(head, complete)
	s.markLevels(opts)
	lay, err := s.layout(head, complete, "")
	if err != nil {
		return nil, err
	}
	data := slices.DeleteFunc(s.rows, func(r row) bool { return r.start < lay.dataStart })
	l := &binaryLayout{layout: lay, weights: -1}
	if lay.names == nil && len(data[0].cells) > 1 && couldBeNames(data[0]) {
		lay.warnings = append(lay.warnings, fmt.Sprintf(
			"took %s on line %d for data; if it is the header, pass --columns with its names",
			quote(data[0].raw), data[0].line))
	}
	counts := l.columnsWhere(func(i int) bool { return strings.EqualFold(strings.TrimSpace(l.name(i)), countName) })
	for i, name := range l.names {
		l.names[i] = unmarkedName(bytes.TrimSpace(name))
	}
	if err := l.chooseColumns(opts, counts, data); err != nil {
		return nil, err
	}
	return l, l.nameVariables()
}

// couldBeNames recognises a row of labels that all differ.
func couldBeNames(r row) bool {
	isLabel := func(cell []byte) bool { return keyOf(cell).rank == labelLevel }
	return allDiffer(r.cells) && slices.ContainsFunc(r.cells, isLabel) &&
		!slices.ContainsFunc(r.cells, func(cell []byte) bool { return kindOf(cell) != word })
}

// chooseColumns sets the variables and the weights. counts lists the columns named count.
func (l *binaryLayout) chooseColumns(opts BinaryOptions, counts []int, data []row) (err error) {
	for _, column := range opts.Columns {
		i, err := l.find(column, "--columns")
		if err != nil {
			return err
		}
		if slices.Contains(l.variables, i) {
			return fmt.Errorf("--columns has column %s twice; name it once", l.list([]int{i}))
		}
		l.variables = append(l.variables, i)
	}
	switch {
	case opts.Weights != "":
		if l.weights, err = l.find(opts.Weights, "--weights"); err != nil {
			return err
		}
	case len(counts) > 1:
		return fmt.Errorf("columns %d and %d are both named %q; rename one", counts[0]+1, counts[1]+1, countName)
	case len(counts) == 1:
		l.weights = counts[0]
	}
	if slices.Contains(l.variables, l.weights) {
		return fmt.Errorf("column %s holds the counts, so it is not a variable; take it out of --columns",
			l.list([]int{l.weights}))
	}
	if opts.Columns == nil {
		return l.chooseAll(data)
	}
	return nil
}

// chooseAll takes every column but the counts, an index, and margins with no name or values.
func (l *binaryLayout) chooseAll(data []row) error {
	for i := 0; i < l.width && len(l.variables) <= maxVariables; i++ {
		if i == l.weights {
			continue
		}
		if l.name(i) == "" || l.isIndex(i) {
			filled, distinct := countLevels(data, i)
			if filled == 0 || l.isIndex(i) && distinct >= min(filled, 3) {
				continue
			}
			if l.names != nil {
				return fmt.Errorf("column %d has values but no name, and is not an index; "+
					"name it in the header, or choose the variables with --columns", i+1)
			}
		}
		l.variables = append(l.variables, i)
	}
	return nil
}

func countLevels(data []row, column int) (filled, distinct int) {
	seen := map[levelKey]bool{}
	for _, r := range data {
		if column < len(r.cells) && !isMissing(r.cells[column]) {
			filled, seen[keyOf(r.cells[column])] = filled+1, true
		}
	}
	return filled, len(seen)
}

func (l *binaryLayout) nameVariables() error {
	switch {
	case len(l.variables) == 0:
		return errors.New("there is no column of yes/no values; check that this is the right file")
	case len(l.variables) > maxVariables:
		return fmt.Errorf("there are more than the limit of %d variables; "+
			"choose some with --columns, and check that a row is an observation", maxVariables)
	}
	for _, i := range l.variables {
		name := l.name(i)
		if name == "" {
			name = "V" + strconv.Itoa(i+1)
		}
		if twin := slices.Index(l.variableNames, name); twin >= 0 {
			return fmt.Errorf("columns %d and %d are both named %s; rename one", l.variables[twin]+1, i+1, quote(name))
		}
		l.variableNames = append(l.variableNames, name)
	}
	return nil
}

// describe spells variable j for a message.
func (l *binaryLayout) describe(j int) string { return l.list(l.variables[j : j+1]) }
