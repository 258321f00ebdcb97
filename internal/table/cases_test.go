package table

import (
	"encoding/json"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/monge-go/monge/internal/testkit"
)

const casesFolder = "../../testdata/cases/files/"

// TestCases reads files as other programs write them. Those that may be refused and are, are listed with the cause.
func TestCases(t *testing.T) {
	refusals := map[string]string{}
	for cause, files := range map[string]string{
		"looks like a summary": "total_then_count.csv summary_block.csv total_unlabelled.csv total_phrase.csv " +
			"total_german.csv total_first.csv pandas_margins.csv subtotals.xlsx wc_total.txt two_tables.xlsx",
		"pass --header": "pandas_zero_header.csv pandas_zero_header.xlsx",
		"pass --column": "id_and_percent.csv id_and_dollars.csv id_and_ms.csv id_and_float16.parquet null_first " +
			"id_and_strings.parquet id_and_sparse.csv id_and_timedelta.csv formulas_unsaved.xlsx",
		"pass --unit":    "duration_units",
		"pass --missing": "sentinel_9999.csv sentinel_99_99.csv sentinel_netcdf.csv",
	} {
		for file := range strings.FieldsSeq(files) {
			refusals[file] = cause
		}
	}
	var cases []struct {
		File     string
		Args     []string
		N, Mean  float64
		Groups   map[string]float64
		OrRefuse bool `json:"or_refuse"`
	}
	if text, err := os.ReadFile(casesFolder + "expected.json"); err != nil || json.Unmarshal(text, &cases) != nil {
		t.Fatal("cannot read the answers:", err)
	}
	for _, c := range cases {
		t.Run(c.File, func(t *testing.T) {
			flags := map[string]string{}
			for i := 0; i < len(c.Args); i += 2 {
				flags[c.Args[i]] = c.Args[i+1]
			}
			groups, _, err := ReadGroups(t.Context(), casesFolder+c.File, nil, Options{
				Dialect: Dialect{Encoding: flags["--encoding"]},
				Column:  flags["--column"], Weights: flags["--weights"], By: strings.Fields(flags["--by"]),
			})
			if cause := refusals[c.File]; cause != "" && c.OrRefuse {
				wantError(t, err, cause)
				return
			} else if err != nil {
				t.Fatal(err)
			}
			sizes, sum := map[string]float64{}, 0.0
			for _, g := range groups {
				values, weights := g.Data.Points()
				for i, v := range values {
					sizes[strings.Join(g.Key, "")] += weights[i]
					sum += weights[i] * v
				}
			}
			if c.Groups == nil {
				c.Groups = map[string]float64{"": c.N}
				testkit.Near(t, "mean", sum/c.N, c.Mean, 1e-10)
			}
			if !maps.Equal(sizes, c.Groups) {
				t.Errorf("the sizes are %v, want %v", sizes, c.Groups)
			}
		})
	}
}
