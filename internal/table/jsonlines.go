package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/monge-go/monge/internal/buckets"
)

var (
	jsonStart  = regexp.MustCompile(`^\s*(\[\s*)?\{\s*["}]`)
	modelStart = regexp.MustCompile(
		`^\s*\{\s*("group":[^\n]*)?"format":\s*\d[\s\S]*"(components|variables|terms|layers)":`)
)

func isJSON(head []byte) bool { return jsonStart.Match(head[:min(len(head), 1<<10)]) }

func isModel(head []byte) bool { return isJSON(head) && modelStart.Match(head) }

// IsRecords reports whether a file that begins so is JSON that holds data, and not a model.
func IsRecords(head []byte) bool {
	first := bytes.TrimSpace(firstLine(bytes.TrimSpace(head)))
	return isJSON(head) && !isModel(head) &&
		(buckets.Detect("", head) || json.Valid(first) && len(first) < len(bytes.TrimSpace(head)))
}

// openJSONLines opens an object on each line. The columns are the fields of the first
// lines and any that the options name, with nested ones spelled a.b.
func (o *opener) openJSONLines(blocks *blockReader) (*source, error) {
	head, complete, err := blocks.head()
	if err != nil {
		return nil, err
	}
	src, index := &source{bytes: blocks.size}, map[string]int{}
	var samples []map[int]cell // by row, as a log has many fields and few on each line
	add := func(name []byte) int {
		i, known := index[string(name)]
		if !known {
			i, index[string(name)] = len(src.names), len(src.names)
			src.addColumn(string(name), undeclared)
		}
		return i
	}
	lines := bytes.SplitN(head, []byte("\n"), maxSampleRows+1)
	for n, line := range lines[:min(len(lines), maxSampleRows)] {
		if len(trim(line)) == 0 {
			continue
		}
		row := map[int]cell{}
		err := eachField(line, func(name []byte, c cell, isList bool) {
			if i := add(name); isList {
				src.types[i] = listColumn
			} else {
				row[i] = cell{bytes.Clone(c.text), c.value, c.bits}
			}
		})
		if samples = append(samples, row); err != nil {
			return nil, lineError{place{line: n + 1}, err}
		}
	}
	if src.complete = complete && len(lines) <= maxSampleRows; !src.complete && o.Column != "" {
		for _, name := range append([]string{o.Column}, o.MoreColumns...) {
			if _, err := src.find(name, ""); err != nil {
				add([]byte(name))
			}
		}
	}
	src.width, src.sample = len(src.names), func(column int) (cells []cell) {
		for _, row := range samples {
			cells = append(cells, row[column])
		}
		return cells
	}
	src.start = func(columns []int) (func(block) (block, error), error) {
		src.fields = func(line []byte, row []cell) error {
			for _, i := range columns {
				row[i] = cell{}
			}
			return eachField(line, func(name []byte, c cell, _ bool) {
				if j := slices.IndexFunc(columns, func(i int) bool { return bytes.Equal(src.names[i], name) }); j >= 0 {
					row[columns[j]] = c
				}
			})
		}
		return blocks.next, nil
	}
	src.mark = '.'
	return src, nil
}

// eachField hands on the fields of an object that are not objects themselves. A name is valid during its call.
func eachField(line []byte, use func(name []byte, c cell, isList bool)) error {
	if line = trim(line); line[0] != '{' || !json.Valid(line) && !json.Valid(withoutNaN(line)) {
		return fmt.Errorf("%s is not a whole JSON object; put one on each line, as jq -c '.[]' does for a list",
			quote(line))
	}
	name, starts := make([]byte, 0, 64), make([]int, 1, 8) // where the last name of each open object starts
	for rest := line[1:]; len(starts) > 0; {
		if rest = bytes.TrimLeft(rest, " \t,"); rest[0] == '}' {
			rest, starts = rest[1:], starts[:len(starts)-1]
			continue
		}
		size := valueSize(rest)
		name = append(name[:starts[len(starts)-1]], unquoteJSON(rest[:size])...)
		if len(name) > maxCellBytes {
			return fmt.Errorf("a field's name is longer than the limit of %d KiB; shorten it", maxCellBytes>>10)
		}
		if rest = bytes.TrimLeft(rest[size:], " \t:"); rest[0] == '{' {
			name = append(name, '.')
			rest, starts = rest[1:], append(starts, len(name))
			continue
		}
		size = valueSize(rest)
		c := cell{text: rest[:size]}
		if v, n := parsePrefix(c.text, '.'); n > 0 {
			c.value, c.bits = v, 64
		} else if rest[0] == '"' {
			c.text = unquoteJSON(c.text)
		} else if rest[0] == 'n' {
			c = cell{}
		}
		use(name, c, rest[0] == '[')
		rest = rest[size:]
	}
	return nil
}

var nanValue = regexp.MustCompile(`(:\s*)(?:NaN|-?Infinity)\b`)

// withoutNaN makes valid JSON of what Python writes for a float that is not finite.
func withoutNaN(line []byte) []byte { return nanValue.ReplaceAll(line, []byte("${1}null")) }

// valueSize is the length of the value that starts valid JSON.
func valueSize(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			if depth == 0 {
				return i + 1
			}
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth <= 0 {
				return i + 1 + depth
			}
		case ',', ' ', '\t':
			if depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

func unquoteJSON(quoted []byte) []byte {
	var text string
	if bytes.IndexByte(quoted, '\\') < 0 || json.Unmarshal(quoted, &text) != nil {
		return quoted[1 : len(quoted)-1]
	}
	return []byte(text)
}
