package buckets

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A sample is a line of an exposition: name{label="text",…} value, or {"name",label="text",…} value.
type sample struct {
	name   string
	labels []Label
	value  string // the rest of the line
}

// parseSample appends the line's labels to labels.
func parseSample(line string, labels []Label) (sample, error) {
	const maxLabels = 1000
	if !utf8.ValidString(line) {
		return sample{}, errors.New("the line is not UTF-8")
	}
	in := cursor(line)
	s := sample{name: in.word(), labels: labels}
	for open := in.skip('{'); open && !in.skip('}'); {
		name, quoted := in.quoted()
		if !quoted {
			name = in.word()
		}
		switch {
		case name != "" && in.skip('='):
			value, ok := in.quoted()
			switch {
			case !ok:
				return s, fmt.Errorf("the value of label %.40q lacks a quotation mark", name)
			case slices.ContainsFunc(s.labels, func(l Label) bool { return l.Name == name }):
				return s, fmt.Errorf("label %.40q appears twice", name)
			case len(s.labels) == maxLabels:
				return s, fmt.Errorf("there are more than the limit of %d labels", maxLabels)
			}
			s.labels = append(s.labels, Label{name, value})
		case quoted && s.name == "":
			s.name = name
		default:
			return s, fmt.Errorf("expected a label at %.40q", name+string(in))
		}
		if !in.skip(',') && !strings.HasPrefix(string(in), "}") {
			return s, fmt.Errorf("expected a comma or a closing brace at %.40q", in)
		}
	}
	s.value = strings.TrimSpace(string(in))
	return s, nil
}

// A cursor is what is left of a line.
type cursor string

func (in *cursor) skipBlanks() {
	for len(*in) > 0 && ((*in)[0] == ' ' || (*in)[0] == '\t') {
		*in = (*in)[1:]
	}
}

// skip passes over a mark if it comes next. The brace that opens a composite value is no mark.
func (in *cursor) skip(mark byte) bool {
	in.skipBlanks()
	rest := string(*in)
	if rest == "" || rest[0] != mark || strings.HasPrefix(rest, "{count:") || strings.HasPrefix(rest, "{gcount:") {
		return false
	}
	*in = (*in)[1:]
	return true
}

// word reads a name that needs no quotation marks.
func (in *cursor) word() string {
	rest := string(*in)
	end := strings.IndexFunc(rest, func(r rune) bool {
		return r != '_' && r != ':' && (r < '0' || r > '9') && (r|' ' < 'a' || r|' ' > 'z')
	})
	if end < 0 {
		end = len(rest)
	}
	*in = cursor(rest[end:])
	return rest[:end]
}

func (in *cursor) quoted() (text string, ok bool) {
	if !in.skip('"') {
		return "", false
	}
	rest := string(*in)
	for end := 0; end < len(rest); end++ {
		switch rest[end] {
		case '\\':
			end++
		case '"':
			*in = cursor(rest[end+1:])
			if text = rest[:end]; strings.Contains(text, `\`) {
				text = unescape.Replace(text)
			}
			return text, true
		}
	}
	return "", false
}

var unescape = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n")
