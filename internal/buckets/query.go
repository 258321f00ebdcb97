package buckets

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/prometheus/common/model"

	"github.com/monge-go/monge/empirical"
)

// An answer is what /api/v1/query or /api/v1/query_range returns.
type answer struct {
	Status, Error string
	Data          struct {
		ResultType string
		Result     json.RawMessage
	}
}

// A querySeries has one point in a vector, and a list of them in a matrix.
type querySeries struct {
	Metric     map[string]string
	Value      *model.SamplePair
	Values     []model.SamplePair
	Histogram  *nativePoint
	Histograms []nativePoint
}

// A nativePoint is [time, histogram].
type nativePoint struct {
	time model.Time
	model.SampleHistogram
}

func (p *nativePoint) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(text, &[]any{&p.time, &p.SampleHistogram})
}

var queryStart = regexp.MustCompile(`^\s*(` +
	`\{[^{]*"data"\s*:\s*\{\s*("resultType"\s*:\s*"(vector|matrix|scalar|string)"|` +
	`"result"\s*:\s*` + seriesStart + `)|` +
	`\{\s*"status"\s*:\s*"error"\s*,\s*"errorType"\s*:|` + seriesStart + `)`)

const seriesStart = `\[\s*\{\s*"(metric|histogram)"\s*:\s*(\{|\[\s*[\d.]+\s*,\s*\{)`

// isQuery recognises an answer, or the bare list of series that promtool prints. JSON lines are neither.
func isQuery(head []byte) bool {
	first, rest, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	return queryStart.Match(head) && (len(rest) == 0 || !json.Valid(first))
}

func (c *collection) readQuery(r io.Reader) error {
	var blocks [][]byte // joined only once they are known to be within the limit
	for ended := false; !ended; {
		block, err := io.ReadAll(io.LimitReader(r, headBytes))
		if err != nil {
			return err
		}
		if c.spend(len(block)) != nil {
			return fmt.Errorf("the answer is larger than the limit of %d MiB; query fewer series, with sum by (le, …)",
				c.bucketBytes>>20)
		}
		blocks, ended = append(blocks, block), len(block) < headBytes
	}
	all, err := parseAnswer(bytes.Join(blocks, nil))
	if err != nil {
		return err
	}
	for _, s := range all {
		if err := c.addQuerySeries(s); err != nil {
			return err
		}
	}
	if len(c.names) == 0 {
		return errors.New("the answer has no histogram; " +
			"query a native histogram, or the series named _bucket and keep their le label, as sum by (le) does")
	}
	return nil
}

func parseAnswer(text []byte) (all []querySeries, err error) {
	var a answer
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		err = json.Unmarshal(text, &all)
	} else if err = json.Unmarshal(text, &a); err == nil {
		if a.Status == "error" {
			return nil, fmt.Errorf("the query failed (%.200q); correct it and ask Prometheus again", a.Error)
		}
		if a.Data.ResultType == "vector" || a.Data.ResultType == "matrix" {
			err = json.Unmarshal(a.Data.Result, &all)
		}
	}
	if err == nil {
		return all, nil
	}
	where := ""
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		where = fmt.Sprintf("line %d: ", 1+bytes.Count(text[:min(int(e.Offset), len(text))], []byte("\n")))
	}
	return nil, fmt.Errorf("%sthe answer is cut short or damaged (%.120q); save it again", where, err)
}

func (c *collection) addQuerySeries(s querySeries) error {
	if s.Value != nil {
		s.Values = append(s.Values, *s.Value)
	}
	if s.Histogram != nil {
		s.Histograms = append(s.Histograms, *s.Histogram)
	}
	if _, ok := s.Metric["le"]; !ok {
		s.Values = nil
	}
	// Functions and sums drop the name.
	name := cmp.Or(s.Metric["__name__"], c.metric, "histogram")
	var labels []Label
	for label, value := range s.Metric {
		labels = append(labels, Label{label, value})
	}
	switch times := len(s.Values) + len(s.Histograms); {
	case times > 1:
		// Counters want their difference, rates their sum over windows that may overlap, and the answer
		// does not say which it holds.
		return fmt.Errorf("the answer has %d times for a series, and so no single histogram; ask /api/v1/query "+
			"for the whole period at once, as in sum by (le) (increase(name_bucket[1h]))", times)
	case len(s.Values) == 1:
		return c.addBucket(name, labels, float64(s.Values[0].Value))
	case len(s.Histograms) == 1:
		if h := c.series(name, labels); h != nil {
			return h.addListed(s.Histograms[0].SampleHistogram)
		}
	}
	return nil
}

// addListed takes a native histogram whose buckets come with their ends. Which end is closed matters only in that
// it marks the zero bucket: a continuous model gives an end no mass.
func (h *histogram) addListed(n model.SampleHistogram) error {
	const closedBoth = 3
	var rows []empirical.Interval
	negative := false
	for _, b := range n.Buckets {
		if b == nil || b.Boundaries < 0 || b.Boundaries > closedBoth {
			return fmt.Errorf("%v: a bucket's boundary rule is not one of 0 to 3; save the answer again", h)
		}
		row := Interval(float64(b.Lower), float64(b.Upper), float64(b.Count))
		if b.Boundaries == closedBoth && b.Lower == -b.Upper && isCount(row.Upper) {
			row = zeroBucket(row.Upper, row.Weight, negative)
		}
		rows, negative = append(rows, row), negative || row.Lower < 0 && row.Weight > 0
	}
	return h.addSparse(rows, float64(n.Count), float64(n.Sum))
}
