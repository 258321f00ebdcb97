package buckets

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

var (
	typeLine   = regexp.MustCompile(`(?m)^# (HELP \S|TYPE \S+ [a-z]+\s*$)`)
	unitLine   = regexp.MustCompile(`^# UNIT "?([^\s"]+)"? (\w+)$`)
	errNoValue = errors.New("expected a number as the value, and then at most timestamps and exemplars")
)

// isExposition recognises Prometheus text and OpenMetrics: the first line that is no comment is a sample, and
// it is declared or belongs to a histogram.
func isExposition(head []byte) bool {
	at := 0
	for line := range bytes.Lines(head) {
		if at, line = at+len(line), bytes.TrimSpace(line); len(line) == 0 || line[0] == '#' {
			continue
		}
		s, err := parseSample(string(line), nil)
		if err != nil || len(s.labels) == 0 && (s.name == "" || '0' <= line[0] && line[0] <= '9') {
			return false
		}
		_, err = plainValue(s.value)
		return strings.HasPrefix(s.value, "{count:") || strings.HasPrefix(s.value, "{gcount:") ||
			strings.HasPrefix(s.value, "=> ") && len(s.labels) > 0 ||
			err == nil && (len(s.labels) > 0 || typeLine.Match(head[:at]))
	}
	return false
}

// readExposition reads Prometheus text, or OpenMetrics 1 or 2. It looks only at the lines of histograms and needs
// no TYPE lines, so that whole scrapes and what grep leaves of them parse alike. The parsers of expfmt do not
// serve: one refuses exemplars, and the others take time quadratic in a line's length.
func (c *collection) readExposition(ctx context.Context, r io.Reader) error {
	text, err := c.histogramLines(r)
	if err != nil {
		return err
	}
	var labels []Label
	return c.eachLine(cancellable{ctx, text}, "Prometheus text", func(line []byte) error {
		if len(line) == 0 || line[0] == '#' {
			if match := unitLine.FindSubmatch(line); match != nil {
				c.units[string(match[1])] = string(match[2])
			}
			return nil
		}
		s, err := parseSample(string(line), labels[:0])
		if err != nil {
			return errNotText(err)
		}
		labels = s.labels
		return c.addSample(s)
	})
}

// histogramLines empties the lines that do not matter. It parses nothing, so that too many are refused quickly.
func (c *collection) histogramLines(r io.Reader) (io.Reader, error) {
	var blocks []io.Reader
	block := new(bytes.Buffer)
	err := c.eachLine(r, "Prometheus text", func(line []byte) error {
		has := func(text string) bool { return bytes.Contains(line, []byte(text)) }
		matters := (has(bucketSuffix) || has("count:") || has("} => ")) && line[0] != '#'
		if !matters && !bytes.HasPrefix(line, []byte("# UNIT ")) {
			line = nil
		}
		if block.Len()+len(line) >= block.Cap() { // one growing buffer would take twice the memory
			block = bytes.NewBuffer(make([]byte, 0, max(headBytes, len(line)+1)))
			blocks = append(blocks, block)
		}
		block.Write(line)
		block.WriteByte('\n')
		return c.spend(len(line) + 1)
	})
	return io.MultiReader(blocks...), err
}

func (c *collection) addSample(s sample) error {
	switch {
	case strings.HasPrefix(s.value, "=> "):
		return errors.New("this is what promtool prints for reading; run it again with -o json")
	case strings.HasPrefix(s.value, "{"):
		return c.addComposite(s)
	case !strings.HasSuffix(s.name, bucketSuffix):
		return nil
	}
	cumulative, err := plainValue(s.value)
	if err != nil {
		return errNotText(err)
	}
	return c.addBucket(s.name, s.labels, cumulative)
}

func errNotText(cause error) error {
	return fmt.Errorf("this is not Prometheus text (%w); pass what a /metrics page gives", cause)
}

// plainValue reads a number, and passes over the timestamps and exemplars after it.
func plainValue(text string) (value float64, err error) {
	text, _, _ = strings.Cut(text, " # ")
	fields := 0
	for field := range strings.FieldsSeq(text) {
		if fields++; fields == 1 {
			value, err = strconv.ParseFloat(field, 64)
		} else {
			_, err = strconv.ParseFloat(strings.TrimPrefix(field, "st@"), 64)
		}
		if err != nil {
			break
		}
	}
	if err != nil || fields == 0 || fields > 3 {
		return 0, errNoValue
	}
	return value, nil
}
