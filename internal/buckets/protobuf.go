package buckets

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// isProtobuf recognises the start of a delimited MetricFamily: its size, its name, and then its help or its type.
// The tags of those two are control characters, which text does not have.
func isProtobuf(head []byte) bool {
	const nameTag, helpTag, typeTag = 0x0a, 0x12, 0x18
	size, n := binary.Uvarint(head)
	if n <= 0 || n == len(head) || head[n] != nameTag {
		return false
	}
	head = head[n+1:]
	length, n := binary.Uvarint(head)
	if n <= 0 || length == 0 || length >= min(size, uint64(len(head)-n)) {
		return false
	}
	name, tag := string(head[n:][:length]), head[n:][length]
	return (tag == helpTag || tag == typeTag) && model.UTF8Validation.IsValidMetricName(name) && printable(name) == name
}

// readProtobuf reads the delimited protobuf exposition.
func (c *collection) readProtobuf(in *bufio.Reader) error {
	// The decoder reads from in itself, since that is buffered already.
	decoder := expfmt.NewDecoder(in, expfmt.NewFormat(expfmt.TypeProtoDelim).WithEscapingScheme(model.NoEscaping))
	for number := 1; ; number++ {
		head, err := in.Peek(binary.MaxVarintLen64)
		if err != nil && err != io.EOF {
			return err
		}
		if len(head) == 0 {
			return nil
		}
		size, _ := binary.Uvarint(head)
		if size > uint64(c.recordBytes) { // the decoder would allocate any size
			return fmt.Errorf("metric %d declares more than the limit of %d MiB; scrape it as text, or query it",
				number, c.recordBytes>>20)
		}
		var family dto.MetricFamily
		if err := decoder.Decode(&family); err != nil {
			return fmt.Errorf("the protobuf is cut short or damaged at metric %d (%.120q); scrape it again",
				number, err)
		}
		if kind := family.GetType(); kind != dto.MetricType_HISTOGRAM && kind != dto.MetricType_GAUGE_HISTOGRAM {
			continue
		}
		if err := c.spend(int(size)); err != nil {
			return err
		}
		c.units[family.GetName()] = family.GetUnit()
		for _, metric := range family.GetMetric() {
			if err := c.addMetric(family.GetName(), metric); err != nil {
				return err
			}
		}
	}
}

func (c *collection) addMetric(name string, metric *dto.Metric) error {
	var labels []Label
	for _, l := range metric.GetLabel() {
		labels = append(labels, Label{l.GetName(), l.GetValue()})
	}
	h, m := c.series(name, labels), metric.GetHistogram()
	if h == nil {
		return nil
	}
	count := cmp.Or(m.GetSampleCountFloat(), float64(m.GetSampleCount()))
	n := &native{
		count: count, sum: m.GetSampleSum(), schema: float64(m.GetSchema()), zeroThreshold: m.GetZeroThreshold(),
		zeroCount: cmp.Or(m.GetZeroCountFloat(), float64(m.GetZeroCount())),
		negative:  decodeSide(m.GetNegativeSpan(), m.GetNegativeDelta(), m.GetNegativeCount()),
		positive:  decodeSide(m.GetPositiveSpan(), m.GetPositiveDelta(), m.GetPositiveCount()),
	}
	if len(n.negative.spans)+len(n.positive.spans) > 0 || n.zeroThreshold != 0 || n.zeroCount != 0 {
		return h.addNative(n)
	}
	last := math.Inf(-1)
	for _, b := range m.GetBucket() {
		last = b.GetUpperBound()
		cumulative := cmp.Or(b.GetCumulativeCountFloat(), float64(b.GetCumulativeCount()))
		h.classic = append(h.classic, bucket{last, cumulative})
	}
	if !math.IsInf(last, 1) { // this bucket is optional here
		h.classic = append(h.classic, bucket{math.Inf(1), count})
	}
	return nil
}

// decodeSide takes whole counts as the differences between neighbours, and others as they are.
func decodeSide(spans []*dto.BucketSpan, deltas []int64, counts []float64) side {
	s := side{counts: counts}
	for _, sp := range spans {
		s.spans = append(s.spans, span{float64(sp.GetOffset()), float64(sp.GetLength())})
	}
	var count int64
	for _, delta := range deltas {
		count += delta
		s.counts = append(s.counts, float64(count))
	}
	return s
}
