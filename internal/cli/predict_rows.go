package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/numeral"
	"github.com/monge-go/monge/internal/table"
)

// predictRows scores each value of a file by a model of one column.
func (a *app) predictRows(ctx context.Context, source modelSource, path string, f predictFlags) error {
	result, err := ask(ctx, source, f.questions)
	if err != nil {
		return err
	}
	column, err := readScored(ctx, path, f.input.Options, result)
	if err != nil {
		return err
	}
	if f.input.Column == "" && result.Column != "" && column.Name != "" &&
		!strings.EqualFold(column.Name, result.Column) {
		notify("warning", fmt.Sprintf("the model was fitted to %.40q, and the file has only %.40q, which is scored",
			result.Column, column.Name))
	}
	warn(column.Warnings)
	layout := rowsAsCSV
	if a.json {
		layout = rowsAsJSON
	}
	out, score := bufio.NewWriterSize(os.Stdout, 1<<16), result.Scorer()
	mixture := len(result.Model.Components()) > 1
	head, line := layout(result, mixture)
	_, _ = out.Write(head) // Flush reports any error
	var text []byte
	width := len(scoreNames(mixture))
	for i, x := range column.Values {
		s, ok := score(x)
		cells := [...]float64{x, s.LogPDF, s.Percentile, float64(s.Component + 1), s.Membership}
		for j := range cells {
			if !ok && j > 0 || j > 2 && math.IsInf(s.LogPDF, -1) {
				cells[j] = math.NaN()
			}
		}
		text = line(text[:0], cells[:width])
		if _, err := out.Write(text); err != nil || i%4096 == 0 && ctx.Err() != nil {
			break
		}
	}
	if err := out.Flush(); err != nil {
		return fmt.Errorf("cannot write to standard output: %w", withoutPath(err))
	}
	return ctx.Err()
}

// readScored reads the column that the model was fitted to, in its unit, unless another is named.
func readScored(ctx context.Context, path string, options table.Options, r *fit.Result) (table.Column, error) {
	options.KeepMissing, options.Event, options.Weights = true, table.None, table.None
	if options.Unit == "" && table.CheckUnit(r.Unit) == nil {
		options.Unit = r.Unit
	}
	var piped bytes.Buffer
	stdin := io.Reader(os.Stdin)
	if fitted := options; options.Column == "" && r.Column != "" {
		if path == "-" { // which may have to be read twice
			if _, err := piped.ReadFrom(stdin); err != nil {
				return table.Column{}, fmt.Errorf("cannot read standard input: %w", err)
			}
			stdin = bytes.NewReader(piped.Bytes())
		}
		fitted.Column = r.Column
		column, err := table.ReadColumn(ctx, path, stdin, fitted)
		if !errors.Is(err, table.ErrNoColumn) {
			return column, err
		}
		stdin = &piped
	}
	return table.ReadColumn(ctx, path, stdin, options)
}

func scoreNames(mixture bool) []string {
	names := []string{"value", "logpdf", "percentile", "component", "membership"}
	if mixture {
		return names
	}
	return names[:3]
}

// A rowWriter appends the line of a row's scores.
type rowWriter func(dst []byte, scores []float64) []byte

func rowsAsJSON(r *fit.Result, mixture bool) (head []byte, line rowWriter) {
	names, end := scoreNames(mixture), appendJSONString([]byte(`"model":`), r.Model.String())
	if answers, _ := r.AnswersJSON(); len(answers) > len("{}") { // they hold only finite numbers
		end = append(append(end, ','), answers[1:len(answers)-1]...)
	}
	return nil, func(dst []byte, scores []float64) []byte {
		dst = append(dst, '{')
		for j, x := range scores {
			dst = append(appendJSONNumber(append(append(append(dst, '"'), names[j]...), `":`...), x), ',')
		}
		return append(append(dst, end...), "}\n"...)
	}
}

func rowsAsCSV(r *fit.Result, mixture bool) (head []byte, line rowWriter) {
	names, same := append(scoreNames(mixture), "model"), []string{r.Model.String()}
	for _, reply := range replies(r.Quantiles, r.Answers) {
		cells := estimateCells(reply.value, reply.uncertainty)
		names, same = append(names, estimateColumns(reply.column)...), append(same, cells[:]...)
	}
	end := csvLines(same)
	return csvLines(names), func(dst []byte, scores []float64) []byte {
		for _, x := range scores {
			if !math.IsNaN(x) {
				dst = numeral.AppendExact(dst, x)
			}
			dst = append(dst, ',')
		}
		return append(dst, end...)
	}
}
