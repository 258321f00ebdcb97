package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// The row that tells what a file is may come long after the sample, and in another block.
func TestLateEvidence(t *testing.T) {
	rng, values, rows := rand.New(rand.NewPCG(1, 1)), make([]float64, 5000), make([]string, 5000)
	for i := range values {
		values[i] = math.Round(100*math.Exp(3+rng.NormFloat64()/2)) / 100
		rows[i] = fmt.Sprintf("item%d,%v\n", i, values[i])
	}
	run := func(from, to int) string { return strings.Join(rows[from:to], "") }
	total := func(label string, from, to int) string {
		sum := 0.0
		for _, v := range values[from:to] {
			sum += v
		}
		return fmt.Sprintf("%s,%.2f\n", label, sum)
	}
	changing := func(name, early, late string) string {
		lines := []string{name + ",x\n"}
		for i, v := range values {
			lines = append(lines, fmt.Sprintf("%s,%v\n", []string{early, late}[i/2500], v))
		}
		return strings.Join(lines, "")
	}
	const top, summary = "k,x\n", "looks like a summary"
	x, timed := column("x"), Options{Column: "x", Time: "d"}
	for _, c := range []reading{
		{"total", top + run(0, 5000) + total("z", 0, 5000), x, "line 5002: the row"},
		{"maximum", top + run(0, 5000) + "a,190.5\nb,20\nMax,190.5\n", x, "line 5004: the row"},
		{"closing", top + run(0, 3000) + total("", 0, 3000) + run(3000, 5000), x, "line 3002: the row"},
		{"few runs", top + run(0, 400) + total("", 0, 400) + run(400, 5000), x, "line 402: the row"},
		{"opening", top + total("", 0, 3000) + run(0, 3000) + total("", 3000, 5000) + run(3000, 5000), x, "line 2: "},
		{"labelled", top + run(0, 3000) + total("Subtotal", 2980, 3000) + run(3000, 5000), x, summary},
		{"category", top + run(0, 3000) + "total,700\ntotal,800\n" + run(3000, 5000), x, ""},
		{"outlier", top + run(0, 3000) + "a,70000\n" + run(3000, 5000), x, ""},
		{"code", top + run(0, 3000) + "a,-9999\n" + run(3000, 5000), x, "line 3002: -9999 looks like a code"},
		{"failed first", changing("how", "failed", "censored"), x, "looks like a status"},
		{"dead first", changing("how", "dead", "alive"), x, "looks like a status"},
		{"1 first", changing("status", "1", "0"), x, "looks like a status"},
		{"no status at first", changing("status", "", "0"), x, "looks like a status"},
		{"1 before 0", changing("e", "1", "0"), Options{Event: "e"}, ""},
		{"1 before 2", changing("e", "1", "2"), Options{Event: "e"}, "that the first rows suggest"},
		{"no counts at first", changing("count", "", "3"), x, "pass --weights"},
		{"date order", changing("d", "01/02/2024", "13/02/2024"), timed, "pass --date-order"},
	} {
		for _, blockBytes := range []int{1 << 10, 1 << 20} {
			t.Run(fmt.Sprint(c.name, "/", blockBytes), func(t *testing.T) {
				lim := defaultLimits()
				lim.sampleBytes, lim.blockBytes = 16*blockBytes, blockBytes
				if _, _, err := readGroups(t.Context(), "-", strings.NewReader(c.input), c.opts, lim); c.want != "" {
					wantError(t, err, c.want)
				} else if err != nil {
					t.Error(err)
				}
			})
		}
	}
}

// Heavy tails and sparse counts jump as subtotals do.
func TestLongCleanSamplesAreRead(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for i := range 200 {
		text := []byte("x\n")
		for range 1500 {
			u := rng.Float64()
			v := []float64{1 / u, 1 / (u * u), 0.01 / u, math.Tan(math.Pi * u)}[i%4]
			text = fmt.Appendf(text, "%.*f\n", i%3, v)
		}
		if _, err := readText(string(text), missingAre(None)); err != nil {
			t.Errorf("sample %d: %v", i, err)
		}
	}
}

func TestAnItemNamedCountThatVariesLate(t *testing.T) {
	ones := "a,b,count\n" + strings.Repeat("0,1,1\n1,0,1\n", 5000)
	if _, err := readBinaryText(ones, BinaryOptions{}, 1<<12); err != nil {
		t.Error(err)
	}
	_, err := readBinaryText(ones+"1,1,0\n", BinaryOptions{}, 1<<12)
	wantError(t, err, "may be a yes/no item")
}
