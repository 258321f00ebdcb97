package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/monge-go/monge/internal/numeral"
)

func printResult(text []byte) error {
	if _, err := os.Stdout.Write(text); err != nil {
		return fmt.Errorf("cannot write to standard output: %w", withoutPath(err))
	}
	return nil
}

// jsonLine is v as one line of JSON.
func jsonLine(v any) ([]byte, error) {
	text, err := json.Marshal(v)
	return append(text, '\n'), err
}

// jsonNumber is null in JSON when it is not finite.
type jsonNumber float64

func (x jsonNumber) MarshalJSON() ([]byte, error) { return appendJSONNumber(nil, float64(x)), nil }

func appendJSONNumber(dst []byte, x float64) []byte {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return append(dst, "null"...)
	}
	return numeral.AppendExact(dst, x)
}

// formatTable aligns rows of cells.
func formatTable(rows [][]string) string {
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // a buffer takes everything
	}
	_ = table.Flush()
	var trimmed strings.Builder
	for line := range strings.Lines(text.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

// alignRight pads the cells of these columns on the left, and returns rows.
func alignRight(rows [][]string, columns ...int) [][]string {
	for _, j := range columns {
		width := 0
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row[j]))
		}
		for _, row := range rows {
			row[j] = fmt.Sprintf("%*s", width, row[j])
		}
	}
	return rows
}
