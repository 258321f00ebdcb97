package buckets

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/monge-go/monge/empirical"
)

const bucketSuffix = "_bucket"

// A collection keeps the series of the wanted histogram, and only the names of the others.
type collection struct {
	limits
	metric string
	names  map[string]bool
	units  map[string]string
	all    []*histogram // in the file's order
	known  map[string]*histogram
	key    []byte
	spent  int
}

// A histogram is a series being read. It may come in both forms.
type histogram struct {
	name    string
	labels  []Label
	classic []bucket
	sparse  []empirical.Interval // ascending, perhaps with gaps; nil if there is no such form
}

func newCollection(metric string, lim limits) *collection {
	return &collection{
		limits: lim, metric: metric,
		names: map[string]bool{}, units: map[string]string{}, known: map[string]*histogram{},
	}
}

// spend counts bytes of histograms against the limit.
func (c *collection) spend(bytes int) error {
	if c.spent += bytes; c.spent > c.bucketBytes {
		return fmt.Errorf("the buckets take more than the limit of %d MiB; "+
			"keep only the metric's lines, with grep, or query that metric alone", c.bucketBytes>>20)
	}
	return nil
}

// series returns the histogram of a name and labels, or nil if it is not wanted. It may change labels.
func (c *collection) series(name string, labels []Label) *histogram {
	if !c.names[name] {
		c.names[strings.Clone(name)] = true
	}
	if c.metric == "" && len(c.names) > 1 || c.metric != "" && c.metric != name && c.metric != name+bucketSuffix {
		return nil
	}
	// In Prometheus an empty label is an absent one.
	labels = slices.DeleteFunc(labels, func(l Label) bool {
		return l.Name == "le" || l.Name == "__name__" || l.Value == ""
	})
	slices.SortFunc(labels, func(a, b Label) int { return strings.Compare(a.Name, b.Name) })
	c.key = append(c.key[:0], name...)
	for _, l := range labels { // 0xff is in no valid label
		c.key = append(append(append(append(c.key, 0xff), l.Name...), 0xff), l.Value...)
	}
	h := c.known[string(c.key)]
	if h == nil {
		h = &histogram{name: name, labels: slices.Clone(labels)}
		c.known[string(c.key)], c.all = h, append(c.all, h)
	}
	return h
}

// addBucket takes a sample of a classic histogram, and passes over one that has no le label.
func (c *collection) addBucket(name string, labels []Label, cumulative float64) error {
	at := slices.IndexFunc(labels, func(l Label) bool { return l.Name == "le" })
	if at < 0 {
		return nil
	}
	bound := labels[at].Value
	h := c.series(strings.TrimSuffix(name, bucketSuffix), labels)
	if h == nil {
		return nil
	}
	le, err := strconv.ParseFloat(bound, 64)
	if err != nil || !(le > math.Inf(-1)) {
		return fmt.Errorf("%v: le=%.40q is not a bucket's upper bound; correct it", h, bound)
	}
	h.classic = append(h.classic, bucket{le, cumulative})
	return nil
}

func (c *collection) result() (string, []Series, error) {
	name, err := c.choose()
	if err != nil {
		return "", nil, err
	}
	all := slices.DeleteFunc(c.all, func(h *histogram) bool { return h.name != name })
	if !slices.ContainsFunc(all, func(h *histogram) bool { return h.sparse != nil || len(h.classic) > 1 }) {
		return "", nil, fmt.Errorf("%v has only one bucket, as a native histogram does in this text; "+
			"scrape it as protobuf or OpenMetrics 2, or query it from Prometheus", all[0])
	}
	series, observed, edges := make([]Series, len(all)), false, sharedEdges(all)
	for i, h := range all {
		series[i] = Series{Labels: h.labels, Unit: c.units[name]}
		if h.sparse != nil { // the finer form
			series[i].Rows = fillGaps(h.sparse, edges)
		} else if series[i].Rows, err = classicRows(h.classic); err != nil {
			return "", nil, fmt.Errorf("%v: %w", h, err)
		}
		observed = observed || total(series[i].Rows) > 0
	}
	if !observed {
		return "", nil, fmt.Errorf("%s has no observations, since every count is 0; read it after some traffic",
			quoteName(name))
	}
	return name, series, nil
}

func (c *collection) choose() (string, error) {
	for _, name := range []string{c.metric, strings.TrimSuffix(c.metric, bucketSuffix)} {
		if c.metric != "" && c.names[name] {
			return name, nil
		}
	}
	names := slices.Sorted(maps.Keys(c.names))
	switch {
	case len(names) == 0:
		return "", errors.New(`there are no Prometheus histograms, which have lines like name_bucket{le="0.5"} 12; ` +
			`check that this is the right file`)
	case c.metric != "":
		return "", fmt.Errorf("there is no histogram %s; pass --metric with one of %s",
			quoteName(c.metric), listed(names, quoteName))
	case len(names) > 1:
		return "", fmt.Errorf("there are %d histograms; pass --metric with one of %s",
			len(names), listed(names, quoteName))
	}
	return names[0], nil
}

func (h *histogram) String() string {
	return printable(h.name) + "{" +
		listed(h.labels, func(l Label) string { return printable(l.Name) + "=" + quoteName(l.Value) }) + "}"
}

// quoteName cuts little, because metrics have long names that differ at the end.
func quoteName(name string) string { return fmt.Sprintf("%.200q", name) }

func printable(name string) string { return cmp.Or(strings.Trim(quoteName(name), `"`), `""`) }

// listed joins the items of a message, and leaves out those past the twentieth.
func listed[T any](items []T, spell func(T) string) string {
	var words []string
	for _, item := range items[:min(len(items), 20)] {
		words = append(words, spell(item))
	}
	if len(items) > len(words) {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), len(items)-len(words))
	}
	return strings.Join(words, ", ")
}
