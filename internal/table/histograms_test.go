package table

import (
	"slices"
	"strings"
	"testing"
)

const scrape = `# HELP wait_seconds Time in the queue, as wait_seconds_bucket.
# TYPE wait_seconds histogram
wait_seconds_bucket{le="1.5"} 2
wait_seconds_bucket{le="+Inf"} 5
wait_seconds_sum 9
wait_seconds_count 5
# TYPE token_bucket gauge
token_bucket 3
# TYPE http histogram
http_bucket{route="/b",code="200",le="1"} 1 1700000000000
http_bucket{code="200",le="+Inf",route="/b"} 1 1700000000000
http_bucket{route="/a",code="500",le="1"} 2
http_bucket{route="/a",code="500",le="+Inf"} 6
http_bucket{route="/a",le="+Inf"} 1e+01
http_bucket{route="/a",le="1.0"} 7.5
`

func metric(name string, by ...string) Options { return Options{Metric: name, By: by} }

// bucketLines writes the lines of a histogram m from pairs of le and count.
func bucketLines(pairs ...string) (text string) {
	for pair := range slices.Chunk(pairs, 2) {
		text += `m_bucket{job="x",le="` + pair[0] + `"} ` + pair[1] + "\n"
	}
	return text
}

var scrapes = []reading{
	{"one series", scrape, metric("wait_seconds"), twoBuckets},
	{"with the suffix", scrape, metric("wait_seconds_bucket"), twoBuckets},
	{"Windows", "\ufeff" + strings.ReplaceAll(scrape, "\n", " \r\n"), metric("wait_seconds"), twoBuckets},
	{"after grep", strings.TrimSpace(bucketLines("1.5", "2", "+Inf", "5")), metric("m"), twoBuckets},
	{"a group a label set", scrape, metric("http"),
		"200//b: (0,1] (1,+Inf]×0; 500//a: (0,1]×2 (1,+Inf]×4; //a: (0,1]×7.5 (1,+Inf]×2.5"},
	{"other labels summed", scrape, metric("http", "route"), "/a: (0,1]×9.5 (1,+Inf]×6.5; /b: (0,1] (1,+Inf]×0"},
	{"one series by its label", bucketLines("1.5", "2", "+Inf", "5"), metric("m", "job"), "x: " + twoBuckets},
	{"zeros", bucketLines("0", "1", "2", "1", "+Inf", "3"), metric("m"), "0 (2,+Inf]×2"},

	{"no --metric", scrape, auto, "error: there are 2 histograms; pass --metric"},
	{"no --metric after grep", bucketLines("1", "2", "+Inf", "5"), auto, "(0,1]×2 (1,+Inf]×3"},
	{"unknown metric", scrape, metric("token"),
		`error: no histogram "token"; pass --metric with one of "http", "wait_seconds"`},
	{"not a scrape", "x\n1\n", metric("m"), "error: there are no Prometheus histograms"},
	{"unknown label", scrape, metric("http", "le"),
		`error: no label "le" to group by; pass --by with some of "code", "route"`},
	{"no labels", scrape, metric("wait_seconds", "a"), "error: leave out --by"},
	{"column", scrape, Options{Metric: "http", Column: "1"}, "error: leave out --column"},
	{"falling", bucketLines("1", "5", "2", "4", "+Inf", "5"), metric("m"),
		`error: m{job="x"}: the count falls from 5 at le="1" to 4 at le="2"`},
	{"negative", bucketLines("1", "-5", "+Inf", "5"), metric("m"), `error: m{job="x"}: the count at le="1" is -5`},
	{"NaN", bucketLines("1", "NaN", "+Inf", "5"), metric("m"), `error: the count at le="1" is NaN`},
	{"bad bound", bucketLines("NaN", "1", "+Inf", "5"), metric("m"), `error: le="NaN" is not`},
	{"cut short", bucketLines("1", "5", "2", "6"), metric("m"), `error: the buckets end at le="2"`},
	{"two scrapes", scrape + scrape, metric("wait_seconds"), `error: le="1.5" appears twice`},
	{"native", bucketLines("+Inf", "5"), metric("m"), "error: only one bucket"},
	{"all zero", bucketLines("1", "0", "+Inf", "0"), metric("m"), "error: no observations"},
	{"syntax", scrape + `http_bucket{le="1} 2`, metric("http"), "error: line 16: this is not Prometheus text"},
}

func TestPrometheus(t *testing.T) {
	checkTexts(t, scrapes)
	for _, c := range []reading{
		{"the only histogram", bucketLines("1.5", "2", "+Inf", "5"), auto, twoBuckets},
		{"several histograms", scrape, auto, "error: there are 2 histograms; pass --metric"},
	} {
		c.check(t, spell(ReadGroups(t.Context(), writeFile(t, "a.prom", []byte(c.input)), nil, c.opts)))
	}
	_, contents, err := ReadGroups(t.Context(), "-", strings.NewReader(scrape), metric("http_bucket"))
	if err != nil || contents.Columns[0].Name != "http" || !slices.Equal(contents.By, []string{"code", "route"}) {
		t.Errorf("got %+v, %v", contents, err)
	}
}
