package table

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

const bucketSuffix = "_bucket"

// readPrometheus reads a classic histogram from a scrape.
func (s *stream) readPrometheus(ctx context.Context, path string, stdin io.Reader) error {
	if s.Column != "" || s.Weights != "" {
		return errors.New("a Prometheus histogram has no columns; " +
			"name it with --metric, and leave out --column and --weights")
	}
	src, err := openSource(path, stdin)
	if err != nil {
		return err
	}
	defer src.close()
	text, err := s.bucketLines(ctx, src.text)
	if err != nil {
		return err
	}
	histograms, err := parseHistograms(text)
	if err != nil {
		return err
	}
	name, err := chooseHistogram(histograms, s.Metric)
	if err != nil {
		return err
	}
	all, err := gatherSeries(name, histograms[name])
	if err != nil {
		return err
	}
	return s.addSeries(name, all)
}

// bucketLines empties every line that is not a bucket's. With no TYPE lines, whole
// scrapes and what grep leaves of them parse alike.
func (s *stream) bucketLines(ctx context.Context, text io.Reader) ([]byte, error) {
	var kept []byte
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, s.limits.recordBytes)
	for lines.Scan() && ctx.Err() == nil {
		if line := trim(lines.Bytes()); bytes.Contains(line, []byte(bucketSuffix)) && line[0] != '#' {
			kept = append(kept, line...)
		}
		if kept = append(kept, '\n'); len(kept) > s.limits.bucketBytes {
			return nil, fmt.Errorf("the buckets take more than the limit of %d MiB; "+
				"keep only the metric's lines, with grep", s.limits.bucketBytes>>20)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, lineErrorf(1+countLines(kept), "the line is longer than the limit of %d MiB; "+
			"check that this is Prometheus text", s.limits.recordBytes>>20)
	}
	return kept, errors.Join(withoutPath(lines.Err()), ctx.Err())
}

// parseHistograms returns the bucket samples of each histogram, by its name without the suffix.
func parseHistograms(text []byte) (map[string][]*dto.Metric, error) {
	var families map[string]*dto.MetricFamily
	var refused error
	err := guarded("Prometheus text", func() error {
		parser := expfmt.NewTextParser(model.UTF8Validation)
		families, refused = parser.TextToMetricFamilies(bytes.NewReader(text))
		return nil
	})
	if e, ok := errors.AsType[expfmt.ParseError](refused); ok {
		return nil, lineErrorf(e.Line, "this is not Prometheus text (%.120q); pass what a /metrics page gives", e.Msg)
	}
	histograms := map[string][]*dto.Metric{}
	for family, samples := range families {
		name, ok := strings.CutSuffix(family, bucketSuffix)
		if ok && slices.ContainsFunc(samples.GetMetric()[0].GetLabel(), isBound) {
			histograms[name] = samples.GetMetric()
		}
	}
	return histograms, errors.Join(err, refused)
}

func isBound(label *dto.LabelPair) bool { return label.GetName() == model.BucketLabel }

func chooseHistogram(histograms map[string][]*dto.Metric, metric string) (string, error) {
	for _, name := range []string{metric, strings.TrimSuffix(metric, bucketSuffix)} {
		if histograms[name] != nil {
			return name, nil
		}
	}
	names := slices.Sorted(maps.Keys(histograms))
	switch {
	case len(names) == 0:
		return "", errors.New(`there are no Prometheus histograms, which have lines like name_bucket{le="0.5"} 12; ` +
			`check that this is the right file`)
	case metric != "":
		return "", fmt.Errorf("there is no histogram %s; pass --metric with one of %s",
			quoteMetric(metric), listMetrics(names))
	case len(names) > 1:
		return "", fmt.Errorf("there are %d histograms; pass --metric with one of %s", len(names), listMetrics(names))
	}
	return names[0], nil
}

// quoteMetric cuts less than quote, because metrics have long names that differ at the end.
func quoteMetric(name string) string { return fmt.Sprintf("%.200q", name) }

func listMetrics(names []string) string {
	return listed(len(names), func(i int) string { return quoteMetric(names[i]) })
}
