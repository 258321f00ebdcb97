package buckets

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A composite is a value of OpenMetrics 2, such as {count:3,sum:1.5,bucket:[0.5:1,+Inf:3]}.
// Each field has its numbers in order, so that a list of pairs alternates.
type composite map[string][]float64

func parseComposite(text string) (composite, error) {
	text, _, closed := strings.Cut(strings.TrimPrefix(text, "{"), "}")
	if !closed {
		return nil, errors.New("the value has no closing brace")
	}
	fields := composite{}
	for text != "" {
		var name, numbers string
		name, text, _ = strings.Cut(text, ":")
		if list, ok := strings.CutPrefix(text, "["); ok {
			if numbers, text, closed = strings.Cut(list, "]"); !closed {
				return nil, fmt.Errorf("%.40q has no closing bracket", name)
			}
			text = strings.TrimPrefix(text, ",")
		} else {
			numbers, text, _ = strings.Cut(text, ",")
		}
		if name == "gcount" || name == "gsum" { // of a gauge histogram
			name = name[1:]
		}
		fields[name] = []float64{}
		for number := range strings.FieldsFuncSeq(numbers, func(r rune) bool { return r == ',' || r == ':' }) {
			x, err := strconv.ParseFloat(number, 64)
			if err != nil {
				return nil, fmt.Errorf("%.40q in %.40q is not a number", number, name)
			}
			fields[name] = append(fields[name], x)
		}
	}
	for _, name := range []string{"bucket", "negative_spans", "positive_spans"} {
		if len(fields[name])%2 != 0 {
			return nil, fmt.Errorf("%s is not a list of pairs", name)
		}
	}
	return fields, nil
}

// addComposite takes a histogram of either form, and passes over a summary.
func (c *collection) addComposite(s sample) error {
	fields, err := parseComposite(s.value)
	if err != nil {
		return errNotText(err)
	}
	if len(fields["schema"]) == 0 && len(fields["bucket"]) == 0 {
		return nil
	}
	h := c.series(s.name, s.labels)
	if h == nil {
		return nil
	}
	h.classic = append(h.classic, pairs(fields["bucket"], func(le, n float64) bucket { return bucket{le, n} })...)
	if len(fields["schema"]) == 0 {
		return nil
	}
	return h.addNative(&native{
		count: fields.number("count"), sum: fields.number("sum"), schema: fields.number("schema"),
		zeroThreshold: fields.number("zero_threshold"), zeroCount: fields.number("zero_count"),
		negative: fields.side("negative"), positive: fields.side("positive"),
	})
}

// number is 0 for a field that is absent.
func (c composite) number(name string) float64 { return cmp.Or(c[name]...) }

func (c composite) side(sign string) side {
	spans := pairs(c[sign+"_spans"], func(offset, length float64) span { return span{offset, length} })
	return side{spans, c[sign+"_buckets"]}
}

func pairs[T any](numbers []float64, join func(a, b float64) T) (list []T) {
	for i := 1; i < len(numbers); i += 2 {
		list = append(list, join(numbers[i-1], numbers[i]))
	}
	return list
}
