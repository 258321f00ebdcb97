package main

import (
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/monge-go/monge/internal/testkit"
)

// field follows a dotted path through JSON.
func field(value any, path string) any {
	for name := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(name); err == nil {
			items, _ := value.([]any)
			if i >= len(items) {
				return "missing"
			}
			value = items[i]
		} else {
			fields, _ := value.(map[string]any)
			value = fields[name]
		}
	}
	return value
}

// The cases are modelled on faults that were reported of other fitting tools.
func TestReportedCases(t *testing.T) {
	var cases []struct {
		File, Kind string
		Args       []string
		Expect     map[string]*[2]float64 // nil for null
	}
	text, err := os.ReadFile(testkit.Path("cases", "reported.json"))
	if err == nil {
		err = json.Unmarshal(text, &cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.File, func(t *testing.T) {
			t.Parallel()
			result := fitJSON(t, append(c.Args, "cases/"+c.File)...)
			for path, want := range c.Expect {
				got := field(result, path)
				if x, isNumber := got.(float64); want == nil && got != nil ||
					want != nil && !(isNumber && want[0] <= x && x <= want[1]) {
					t.Errorf("%s is %v, want %v. %s", path, got, want, c.Kind)
				}
			}
		})
	}
}
