package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// randomFile writes random numbers in a random dialect. If bad is set, some cells
// of the last half are text, and firstBad is the line of the first.
func randomFile(rng *rand.Rand, bad bool) (text string, want Column, firstBad int) {
	pick := func(options ...string) string { return options[rng.IntN(len(options))] }
	sep, mark, quoted := pick(",", ";", "\t", "|", "  ", ""), pick(".", ","), rng.IntN(3) == 0
	out := pick("", "\ufeff") + pick("", "# a comment\n", "A title, with words\n\n")
	writeRow := func(label, cell string) {
		if quoted || sep == "," && mark == "," {
			cell = `"` + cell + `"`
		}
		if sep != "" {
			cell = label + sep + cell
		}
		out += cell + "\n"
	}
	writeRow("label", "x")
	want.Name = "x"
	gaps, firstGap, rows := 0, 0, 60+rng.IntN(100)
	for i := range rows {
		line := 1 + strings.Count(out, "\n")
		v := rng.NormFloat64() * math.Pow10(rng.IntN(80)-40)
		cell := strings.Replace(strconv.FormatFloat(v, "eg"[rng.IntN(2)], -1, 64), ".", mark, 1)
		switch {
		case bad && i > rows/2 && i%9 == 0:
			if cell = "oops"; firstBad == 0 {
				firstBad = line
			}
		case i > 0 && i < rows-1 && rng.IntN(8) == 0:
			if cell, gaps = pick("NA", ""), gaps+1; gaps == 1 {
				firstGap = line
			}
		default:
			want.Values = append(want.Values, v)
		}
		writeRow(pick("u", `5"x`, `"v"`, "\"w"+sep+"\n\"\"z\"\"\n\""), cell)
	}
	if gaps == 1 {
		want.Warnings = []string{fmt.Sprintf("dropped 1 missing value (on line %d)", firstGap)}
	} else if gaps > 1 {
		want.Warnings = []string{fmt.Sprintf("dropped %d missing values (first on line %d)", gaps, firstGap)}
	}
	return strings.ReplaceAll(out, "\n", pick("\n", "\r\n", "\r")), want, firstBad
}

func TestRoundTripAcrossBlocks(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for seed := range uint64(600) {
		rng := rand.New(rand.NewPCG(seed, 0))
		if seed%200 == 0 {
			runtime.GOMAXPROCS(1 + int(seed/100))
		}
		text, want, firstBad := randomFile(rng, seed%4 == 0)
		lim := defaultLimits()
		lim.sampleBytes, lim.blockBytes = 400, 1+rng.IntN(200)
		got, err := readColumn(t.Context(), "-", strings.NewReader(text), auto, lim)
		if firstBad > 0 {
			wantError(t, err, fmt.Sprintf(`line %d: "oops"`, firstBad))
		} else if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
		if t.Failed() {
			t.Fatalf("seed %d: %q", seed, text)
		}
	}
}

func FuzzReadColumn(f *testing.F) {
	for _, c := range accepted {
		f.Add(c.text, c.opts.Column, uint8(0))
	}
	for _, c := range refused {
		f.Add(c.text, c.opts.Column, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text, name string, mark uint8) {
		lim := defaultLimits()
		lim.sampleBytes, lim.blockBytes = 64, 16
		opts := Options{Column: name, Dialect: Dialect{Decimal: []rune{0, '.', ','}[mark%3]}}
		got, err := readColumn(t.Context(), "-", strings.NewReader(text), opts, lim)
		if err != nil {
			if strings.ContainsFunc(err.Error(), func(r rune) bool { return r < ' ' }) {
				t.Errorf("control character in %q", err)
			}
		} else if len(got.Values) == 0 || slices.ContainsFunc(got.Values, func(v float64) bool {
			return math.IsNaN(v) || math.IsInf(v, 0)
		}) {
			t.Errorf("values = %v", got.Values)
		}
	})
}
