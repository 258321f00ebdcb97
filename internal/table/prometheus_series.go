package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	dto "github.com/prometheus/client_model/go"
)

// A series is the histogram of one label set.
type series struct {
	metric  string
	labels  []*dto.LabelPair // by name, without le
	buckets []bucket
}

// A bucket counts all observations up to le.
type bucket struct{ le, cumulative float64 }

func (h *series) String() string {
	return h.metric + "{" + listed(len(h.labels), func(i int) string {
		return h.labels[i].GetName() + "=" + quoteMetric(h.labels[i].GetValue())
	}) + "}"
}

// label is "" for a name that the series lacks, as in Prometheus.
func (h *series) label(name string) string {
	for _, l := range h.labels {
		if l.GetName() == name {
			return l.GetValue()
		}
	}
	return ""
}

// gatherSeries groups the samples of a histogram by their labels.
func gatherSeries(metric string, samples []*dto.Metric) (all []*series, err error) {
	known := map[string]*series{}
	var key []byte
	for _, sample := range samples {
		h := &series{metric: metric, labels: sample.GetLabel()}
		bound := h.label("le")
		h.labels = slices.DeleteFunc(h.labels, func(l *dto.LabelPair) bool { return isBound(l) || l.GetValue() == "" })
		slices.SortFunc(h.labels, func(a, b *dto.LabelPair) int { return strings.Compare(a.GetName(), b.GetName()) })
		key = key[:0]
		for _, l := range h.labels { // 0xff is in no valid label
			key = append(append(append(append(key, l.GetName()...), 0xff), l.GetValue()...), 0xff)
		}
		if first := known[string(key)]; first != nil {
			h = first
		} else {
			known[string(key)], all = h, append(all, h)
		}
		le, err := strconv.ParseFloat(bound, 64)
		if err != nil || !(le > math.Inf(-1)) {
			return nil, fmt.Errorf("%v: le=%s is not a bucket's upper bound; correct it", h, quote(bound))
		}
		h.buckets = append(h.buckets, bucket{le, sample.GetUntyped().GetValue()})
	}
	return all, nil
}

// addSeries hands on each series' buckets as intervals. Those that share a group add up.
func (s *stream) addSeries(metric string, all []*series) error {
	by, err := groupingLabels(all, s.By)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(all, func(h *series) bool { return len(h.buckets) > 1 }) {
		return fmt.Errorf("%v has only one bucket, as a native histogram does in text; expose it with classic buckets",
			all[0])
	}
	names := [][]byte{[]byte(lowerName), []byte(upperName), []byte(countName)}
	s.roles = &roles{schema: &schema{names: names}, upper: 1, weights: 2, metric: metric}
	for _, name := range by {
		s.roles.by, s.roles.names = append(s.roles.by, len(s.roles.names)), append(s.roles.names, []byte(name))
	}
	var p part
	for _, h := range all {
		p.reset()
		for _, name := range by {
			p.keys.addCell([]byte(h.label(name)))
		}
		p.keys.endKey()
		if err := h.addBuckets(&p, s.roles); err != nil {
			return fmt.Errorf("%v: %w", h, err)
		}
		if err := s.add(&p); err != nil {
			return err
		}
	}
	return nil
}

// groupingLabels checks the wanted labels. With none, several series are grouped by all their labels.
func groupingLabels(all []*series, wanted []string) ([]string, error) {
	var names []string
	for _, h := range all {
		for _, l := range h.labels {
			names = append(names, l.GetName())
		}
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(wanted) == 0 && len(all) > 1 {
		return names, nil
	}
	for i, name := range wanted {
		switch {
		case len(names) == 0:
			return nil, fmt.Errorf("%s has no labels to group by; leave out --by", quoteMetric(all[0].metric))
		case !slices.Contains(names, name):
			return nil, fmt.Errorf("%s has no label %s to group by; pass --by with some of %s",
				quoteMetric(all[0].metric), quote(name), listQuoted(names))
		case slices.Contains(wanted[:i], name):
			return nil, fmt.Errorf("--by has label %s twice; name it once", quote(name))
		}
	}
	return wanted, nil
}

func (h *series) addBuckets(p *part, r *roles) error {
	slices.SortStableFunc(h.buckets, func(a, b bucket) int { return cmp.Compare(a.le, b.le) })
	if last := h.buckets[len(h.buckets)-1]; !math.IsInf(last.le, 1) {
		return fmt.Errorf(`the buckets end at le="%g"; include the line with le="+Inf", which counts the rest`, last.le)
	}
	below := bucket{le: math.Inf(-1)}
	if h.buckets[0].le > 0 { // the convention of histogram_quantile
		below.le = 0
	}
	for _, b := range h.buckets {
		if differsByRounding(b.cumulative, below.cumulative) {
			b.cumulative = below.cumulative
		}
		switch {
		case !isWeight(b.cumulative):
			return fmt.Errorf(`the count at le="%g" is %g; `+
				`counts must be finite and not negative, so correct it or scrape again`, b.le, b.cumulative)
		case b.le == below.le:
			return fmt.Errorf(`le="%g" appears twice; keep one scrape, or give each a label of its own`, b.le)
		case b.cumulative < below.cumulative:
			return fmt.Errorf(`the count falls from %.15g at le="%g" to %.15g at le="%g"; `+
				`a bucket includes those below it, so correct it or scrape again`,
				below.cumulative, below.le, b.cumulative, b.le)
		}
		if err := p.add(r, entry{below.le, b.le, b.cumulative - below.cumulative}, 0); err != nil {
			return err
		}
		below = b
	}
	return nil
}

// differsByRounding reports whether two cumulative counts are one sum of rates, added up in different orders.
// Whole counts are exact for as long as a float holds them.
func differsByRounding(a, b float64) bool {
	exact := a == math.Trunc(a) && b == math.Trunc(b) && max(a, b) <= 1<<53
	return !exact && math.Abs(a-b) <= 1e-11*min(a, b)
}
