package cli

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/monge-go/monge/interact"
	"github.com/monge-go/monge/internal/table"
)

const sampleBufferBytes = 64 << 10

// A rowLayout is the text around streamed rows of yes/no variables.
type rowLayout struct {
	head, separator, tail string
	cells                 [][2]string // each variable's levels, with what follows them in a row
}

func newRowLayout(variables []interact.Variable, asJSON bool) rowLayout {
	name, label, rowStart, rowEnd := table.NameCell, table.LabelCell, "", "\n"
	if asJSON {
		name, label, rowStart, rowEnd = jsonString, jsonString, "[", "]"
	}
	names, cells := make([]string, len(variables)), make([][2]string, len(variables))
	for j, v := range variables {
		end := ","
		if j == len(variables)-1 {
			end = rowEnd
		}
		names[j] = name(v.Name)
		cells[j] = [2]string{rowStart + label(v.Levels[0]) + end, rowStart + label(v.Levels[1]) + end}
		rowStart = ""
	}
	if asJSON {
		return rowLayout{`{"variables":[` + strings.Join(names, ",") + `],"sample":[`, ",", "]}\n", cells}
	}
	return rowLayout{head: strings.Join(names, ",") + "\n", cells: cells}
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // every string has a JSON form
	return string(quoted)
}

// sampleRows is monge sample for an interaction model.
func (a *app) sampleRows(ctx context.Context, source modelSource, count int) error {
	model, err := source.interaction()
	if err != nil {
		return err
	}
	if !model.SamplesExactly() {
		notify("warning", "with this many variables the draws come from a Gibbs sampler: "+
			"they are approximate, and strong couplings make them depend on each other")
	}
	layout := newRowLayout(model.Variables(), a.json)
	text, separator := []byte(layout.head), ""
	err = model.Sample(ctx, count, a.seed, func(row []bool) (err error) {
		text, separator = append(text, separator...), layout.separator
		for j, isOne := range row {
			level := 0
			if isOne {
				level = 1
			}
			text = append(text, layout.cells[j][level]...)
		}
		if len(text) >= sampleBufferBytes {
			err, text = printResult(text), text[:0]
		}
		return err
	})
	if err != nil {
		return err
	}
	return printResult(append(text, layout.tail...))
}
