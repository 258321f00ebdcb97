package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var plainNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

func checkAgainstStrconv(t *testing.T, text string) {
	t.Helper()
	want, _ := strconv.ParseFloat(text, 64)
	for _, mark := range ".," {
		got, ok := parseNumber([]byte(strings.Replace(text, ".", string(mark), 1)), byte(mark))
		if !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s with mark %c = %v, %v; want %v", text, mark, got, ok, want)
		}
	}
}

func TestNumbersMatchStrconv(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		checkAgainstStrconv(t, fmt.Sprintf("%de%d", rng.Uint64()>>rng.IntN(64), rng.IntN(61)-30))
		x := rng.NormFloat64() * math.Pow10(rng.IntN(24)-12)
		checkAgainstStrconv(t, strconv.FormatFloat(x, "feg"[rng.IntN(3)], rng.IntN(22)-1, 64))
		// Halfway between two floats, and just either side of it.
		half := 1<<53 | rng.Uint64()>>11 | 1
		checkAgainstStrconv(t, fmt.Sprintf("%de-2", half*25+rng.Uint64N(3)-1))
		checkAgainstStrconv(t, fmt.Sprint(half<<9+rng.Uint64N(3)-1))
	}
}

func TestGrouping(t *testing.T) {
	for text, want := range map[string]float64{
		"1,234": 1234, "−12,345,678.5": -12345678.5, "1’000": 1000, "1\u00a0000.25": 1000.25,
	} {
		if got, ok := parseNumber([]byte(text), '.'); !ok || got != want {
			t.Errorf("%q = %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{
		"", ".", "-", "e5", "1e", "1e+", "--1", "1-2",
		"0,123", ",123", "1,23", "1,2345", "1234,567", "1,234 567", "1.234,567", "1,234e5", "1,", "- 100",
	} {
		if got, ok := parseNumber([]byte(text), '.'); ok {
			t.Errorf("%q = %v, want no number", text, got)
		}
	}
}

func FuzzParseNumber(f *testing.F) {
	for _, seed := range []string{
		"-0", "0.000", "1.5e-7", "9007199254740993", "18446744073709551616", "4.9e-324", "1e99999999999999999999",
		"0x1p2", "1_0", "1 234,5", "−.5",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if plainNumber.MatchString(text) {
			checkAgainstStrconv(t, text)
		} else if _, n := parsePrefix([]byte(text), '.'); n > 0 && !plainNumber.MatchString(text[:n]) {
			t.Errorf("took %q for a number", text[:n])
		}
		if v, ok := parseNumber([]byte(text), 0); ok {
			for _, mark := range []byte(".,") {
				if w, ok := parseNumber([]byte(text), mark); !ok || w != v {
					t.Errorf("%q is %v with no mark but %v, %v with %c", text, v, w, ok, mark)
				}
			}
		}
	})
}
