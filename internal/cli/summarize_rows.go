package cli

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/internal/numeral"
	"github.com/monge-go/monge/internal/table"
)

func summaryHeader(by []string) []byte {
	own, names := []string{"lower", "upper", "count"}, slices.Clone(by)
	for i, name := range names {
		if names[i] = strings.TrimSpace(name); slices.Contains(own, strings.ToLower(names[i])) {
			names[i] = "group_" + names[i]
		}
	}
	return csvLines(append(escaped(names), own...))
}

func escaped(texts []string) (cells []string) {
	for _, text := range texts {
		cells = append(cells, table.Escape(text))
	}
	return cells
}

func appendSummaryCSV(text []byte, _, key []string, rows []empirical.Interval) []byte {
	keyCells := bytes.TrimSuffix(csvLines(append(escaped(key), "")), []byte("\n"))
	for _, row := range rows {
		text = append(numeral.AppendExact(append(text, keyCells...), row.Lower), ',')
		text = append(numeral.AppendExact(text, row.Upper), ',')
		text = append(numeral.AppendExact(text, row.Weight), '\n')
	}
	return text
}

func appendSummaryJSON(text []byte, by, key []string, rows []empirical.Interval) []byte {
	if text = append(text, '{'); len(by) > 0 {
		text = append(appendGroupJSON(append(text, `"group":`...), by, key), ',')
	}
	text = append(text, `"buckets":[`...)
	for _, row := range rows {
		text = appendJSONNumber(append(text, `{"lower":`...), row.Lower)
		text = appendJSONNumber(append(text, `,"upper":`...), row.Upper)
		text = append(appendJSONNumber(append(text, `,"count":`...), row.Weight), "},"...)
	}
	return append(text[:len(text)-1], "]}\n"...)
}

// appendGroupJSON writes a string for one column, and for several an object in their order.
func appendGroupJSON(text []byte, by, key []string) []byte {
	if len(key) == 1 {
		return appendJSONString(text, key[0])
	}
	text = append(text, '{')
	for i, value := range key {
		text = append(appendJSONString(append(appendJSONString(text, by[i]), ':'), value), ',')
	}
	return append(text[:len(text)-1], '}')
}

func appendJSONString(text []byte, value string) []byte {
	encoded, _ := json.Marshal(value) // any string can be
	return append(text, encoded...)
}
