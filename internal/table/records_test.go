package table

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/monge-go/monge/internal/testkit"
)

func event(column string) Options { return Options{Column: "t", Event: column} }
func inUnit(unit string) Options  { return Options{Unit: unit} }

func missingAre(codes ...string) Options { return Options{Dialect: Dialect{Missing: codes}} }

const oneCensored = "1 (2,+Inf]"

var records = []reading{
	{"0/1", "t,e\n1,1\n2,0\n", event("e"), oneCensored},
	{"1/2", "t,e\n1,2\n2,1.0\n", event("e"), oneCensored},
	{"F/S", "t,e\n1,F\n2,s\n", event("e"), oneCensored},
	{"T/F", "t,e\n1,T\n2,F\n", event("e"), oneCensored},
	{"dead/alive", "t,e\n1,Dead\n2,alive\n", Options{Event: "e"}, oneCensored},
	{"the other way", "t,e\n1,no\n2,yes\n", Options{Censored: "e"}, oneCensored},
	{"a named code", "t,e\n1,Worn\n2,sold\n", event("e=worn"), oneCensored},
	{"a named censoring code", "t,e\n1,3\n2,9\n", Options{Censored: "e=9"}, oneCensored},
	{"no event", "t,e\n1,1\n2,0\n3,NA\n", event("e"), oneCensored + " ! dropped 1 incomplete row (on line 4)"},
	{"unknown code", "t,e\n1,1\n2,0\n3,2\n", event("e"), `error: line 4: "2" in column "e" is not a known event code`},
	{"absent code", "t,e\n1,1\n", event("e=7"), `error: no row has "7" in column "e"`},
	{"status not named", "t,Vital_Status\n1,1\n2,0\n", column("t"), "error: or --event none"},
	{"status by its codes", "t,how\n1,dead\n2,alive\n", auto, `error: pass --event "how"`},
	{"status that is none", "t,cens\n1,1\n2,0\n", event(None), "1 2"},
	{"HTTP status", "t,status\n1,200\n2,503\n", column("t"), "1 2"},
	{"status as groups", "t,status\n1,1\n2,0\n", by("status"), "0: 2; 1: 1"},

	{"entry after exit", "t,in\n5,1\n2,3\n", Options{Entry: "in"}, `error: line 3: the entry 3 in column "in" is not`},
	{"censored on entry", "t,in,e\n5,,1\n2,2,0\n", Options{Entry: "in", Event: "e"},
		"5 ! dropped 1 row censored on entry, with no information (on line 3)"},
	{"named bounds", "from,to\n1,2\n3,\n", Options{Lower: "from", Upper: "to"}, "(1,2] (3,+Inf]"},
	{"one bound", "from,to\n1,2\n", Options{Lower: "from"}, "error: pass both --lower and --upper"},
	{"censored cells", "x\n1\n<0,5\n3\n> 100\n≤2\n", auto, "1 3 (-Inf,0.5] (-Inf,2] (100,+Inf]"},
	{"two columns", "g,a,b\nu,1,2\nv,3,\n", Options{Column: "a", MoreColumns: []string{"b"}, By: []string{"g"}},
		"u: 1; v: 3; u: 2; v: every row has a missing value, so there are no observations ! " +
			`dropped 1 missing value of column "b" (on line 3)`},

	{"one unit", "x\n247ms\n0s\n1.5 ms\n", auto, "0 1.5 247"},
	{"converted", "x\n247ms\n1.5s\n1m30s\nPT2S\n0 days 00:00:03\n9µs\n", inUnit("ms"),
		"0.009 247 1500 2000 3000 90000"},
	{"mixed units", "x\n247ms\n1.5s\n", auto,
		`error: line 3: "1.5s" in column "x" has s, but line 2 has ms; pass --unit`},
	{"bare beside units", "x\n247ms\n3\n", inUnit("s"), "error: has no unit"},
	{"not a duration", "x\n5kg\n", inUnit("s"), "error: cannot be converted"},
	{"a row of units", "x\n(s)\n1.5\n2\n", inUnit("ms"), "1500 2000"},
	{"money", "x\n\"$1,200.50\"\n-$3\n", auto, "-3 1200.5"},

	{"JSON lines", `{"a":{"b":1.5,"c":[{}]},"g":"\u00e9"}` + "\n\n" + `{"g":"é", "a": {"b": "2"}}` + "\n" + `{"g":"é"}`,
		columnBy("a.b", "g"), "é: 1.5 2 ! dropped 1 missing value (on line 4)"},
	{"JSON from Python", `{"x": NaN}` + "\n" + `{"x": 1}`, auto, "1 ! dropped 1 missing value (on line 1)"},
	{"JSON cut short", `{"x":1}` + "\n" + `{"x":`, auto, "error: line 2"},

	{"cumulative", "le,count\n+Inf,6\n0,1\n0.5,4\n", auto, "0 (0,0.5]×3 (0.5,+Inf]×2"},
	{"cumulative groups", "g,le,n\na,1,2\nb,1,1\na,Inf,3\nb,Inf,1\n", by("g"),
		"a: (0,1]×2 (1,+Inf]; b: (0,1] (1,+Inf]×0"},
	{"cumulative, falling", "le,count\n1,5\n2,4\nInf,5\n", auto, "error: line 3: the count falls"},
	{"cumulative, cut short", "le,count\n1,5\n2,6\n", auto, "error: add a row for +Inf"},
	{"cumulative, twice", "le,count\n1,5\n1,6\nInf,7\n", auto, "error: --by"},

	{"day or month", "d,x\n01/02/2024,1\n", Options{Time: "d"}, "error: --date-order"},
	{"no such day", "d,x\n2023-02-29,1\n", Options{Time: "d"},
		`error: line 2: "2023-02-29" in column "d" is not a date`},
}

const (
	sites      = "site,x\nAa,11.5\nBb,12.25\nCc,14\nDd,10.75\nEe,13\nFf,16.5\n"
	siteValues = "10.75 11.5 12.25 13 14 16.5"
)

var untidy = []reading{
	{"a sum in any language", sites + "Yhteensä,78\n", auto, "error: line 8: the row"},
	{"a sum that is data", sites + "Gg,78\n", Options{AllRows: true}, siteValues + " 78"},
	{"subtotals", "g,x\na,1.5\na,2\na,4\nA,7.5\nb,3\nb,5\nb,1\nB,9\nZ,16.5\n", auto, "error: line 5"},
	{"statistics in any language", sites + "\nKeskiarvo,13\n", auto, "error: line 9: the row"},
	{"a mean by its digits", sites + "Gg,15.25\nKeskiarvo,13.321429\n", auto, "error: line 9: the row"},
	{"a count by its name", sites + "Count,6\n", auto, "error: line 8: the row"},
	{"identifiers beside unread values", "n,x\n71,1.5k\n12,2.5k\n53,3.1k\n34,1.2k\n95,7.5k\n", auto,
		"error: identifier"},
	{"doses as labels", "dose,x\n" + strings.Repeat("5mg,1\n10mg,2\n", 4), auto, "1×4 2×4"},
	{"NumPy's print", "[1.5 2.5\n 3.]\n", auto, "1.5 2.5 3"},
	{"a short sum is chance", "x\n1\n2\n3\n6\n", auto, "1 2 3 6"},
	{"a code", sites + "Gg,-999\n", auto, "error: pass --missing=-999"},
	{"a named code", sites + "Gg,-999.0\n", missingAre("-999"), siteValues + " ! dropped 1 missing value (on line 8)"},
	{"a code that is real", sites + "Gg,9999\n", missingAre(None), siteValues + " 9999"},
	{"nines among their like", "x\n99\n80\n120\n90\n85\n70\n", auto, "70 80 85 90 99 120"},
	{"thousands", "x\n654\n2.206\n", auto, "error: --decimal"},
	{"three decimals beside a whole number", "x\n2\n2.206\n", auto, "2 2.206"},
	{"0 or a header", "0\n5\n3\n4\n6\n9\n", auto, "error: --header"},
	{"0 as data", "0\n5\n3\n4\n6\n9\n", Options{Dialect: Dialect{Header: "no"}}, "0 3 4 5 6 9"},
	{"0 as a header", "0\n5\n3\n4\n6\n9\n", Options{Dialect: Dialect{Header: "yes"}}, "3 4 5 6 9"},
	{"0 among zeros", "0\n5\n0\n4\n6\n9\n", auto, "0×2 4 5 6 9"},
	{"units", "a,b\nmin,kg\n1,2\n", column("b"), "2"},
	{"headings over names", "Details,Values\nvalue,count\n1,2\n3,1\n", auto, "1×2 3"},
	{"dashes for units", "value,count\n-,-\n1,2\n3,1\n", auto, "1×2 3"},
	{"a fence", "```csv\na,x\nu,1\n```\n", auto, "1"},
	{"aligned", "a     b     c\nu           1\nv     2     3\nw     4     5\n", column("c"), "1 3 5"},
	{"long key", "g,x\n" + strings.Repeat("k", maxCellBytes+1) + ",1\n", by("g"), "error: line 2: a cell is longer"},
}

func TestRecords(t *testing.T) { checkTexts(t, slices.Concat(records, untidy)) }

func TestGroupSaysWhatWasRead(t *testing.T) {
	opts := Options{Column: "took", By: []string{"g"}}
	groups, _, err := ReadGroups(t.Context(), "-", strings.NewReader("g,Took,count\na,5ms,2\nb,,1\nb,7ms,3\n"), opts)
	if err != nil {
		t.Fatal(err)
	}
	for i, g := range groups {
		if got := fmt.Sprintln(g.Column, g.Unit, g.Weights, g.Dropped); got != fmt.Sprintln("Took ms count", i) {
			t.Errorf("group %d: got %s", i, got)
		}
	}
}

func TestKeepMissing(t *testing.T) {
	for text, want := range map[string]string{
		"x\n\n1s\n\nNA\n2s\n\n":                        "[NaN 1000 NaN NaN 2000]",
		"x,status,count\n1,0,2\n,1,3\n,,\n3,1,4\n,,\n": "[1 NaN NaN 3]",
	} {
		got, err := readText(text, Options{Column: "x", Unit: "ms", KeepMissing: true})
		if err != nil || fmt.Sprint(got.Values) != want || got.Unit != "ms" {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

// scanned spells one column of all batches.
func scanned(t *testing.T, text string, opts Options, column func(*Batch) []float64) string {
	t.Helper()
	var got []float64
	_, err := Scan(t.Context(), "-", strings.NewReader(text), opts, func(b *Batch) error {
		got = append(got, column(b)...)
		return nil
	})
	if err != nil {
		t.Errorf("%q: %v", text, err)
	}
	return fmt.Sprint(got)
}

func TestEntries(t *testing.T) {
	got := scanned(t, "in,t\n1,5\n,4\n", Options{Entry: "in"}, func(b *Batch) []float64 { return b.Entry })
	if got != "[1 -Inf]" {
		t.Errorf("got %s", got)
	}
}

func TestDates(t *testing.T) {
	times := func(b *Batch) []float64 { return b.Time }
	for want, spellings := range map[string]string{
		"[19795]": "2024-03-13|2024/3/13|13/03/2024|3/13/24|13.03.2024|13 Mar 2024|March 13th, 2024|" +
			"13-Mar-24|13MAR2024|Wed, 13 Mar 2024 00:00:00 GMT|20240313|45364|1710288000|1710288000000",
		"[19795.75]": "2024-03-13T18:00:00+09:00|2024-03-13 18:00|3/13/2024 6:00 PM|Wed Mar 13 18:00:00 2024|45364.75",
		"[19723]":    "2024|2024-01|Jan 2024|01/01/2024|202401",
	} {
		for spelling := range strings.SplitSeq(spellings, "|") {
			if got := scanned(t, "d;x\n"+spelling+";1\n", Options{Time: "d"}, times); got != want {
				t.Errorf("%s is %s, want %s", spelling, got, want)
			}
		}
	}
	wanted := Options{WantTime: true}
	for _, c := range []reading{
		{"not wanted", "d,x\n2024-03-13,1\n", auto, "[]"},
		{"the only dates", "d,x\n2024-03-13,1\n", wanted, "[19795]"},
		{"two columns of dates", "d,e,x\n2024-03-13,2024-03-14,1\n", wanted, "[]"},
		{"years", "Year,x\n2024,1\n", wanted, "[19723]"},
		{"three columns", "year,month,day,x\n2024,3,13,1\n", wanted, "[19795]"},
		{"order from a later row", "d,x\n01/03/2024,1\n13/03/2024,1\n", wanted, "[19783 19795]"},
		{"order as named", "d,x\n03/01/2024,1\n", Options{Time: "d", DateOrder: "mdy"}, "[19783]"},
	} {
		c.check(t, scanned(t, c.input, c.opts, times))
	}
}

// Ordinary samples are seldom taken for tables with totals or codes, however small or heavy-tailed.
func TestCleanSamplesAreRead(t *testing.T) {
	rng, refused := rand.New(rand.NewPCG(1, 1)), 0
	const samples = 1500
	for i := range samples {
		text := "site,x\n"
		for row := range 6 + rng.IntN(60) {
			z := rng.NormFloat64()
			v := []float64{z, 20 + 3*z, math.Exp(2 * z), 3 * rng.ExpFloat64(), 100 * z}[i%5]
			text += fmt.Sprintf("%c%c,%.*f\n", 'a'+row%26, 'k'+row/26, i%3, v)
		}
		if _, err := readText(text, auto); err != nil {
			refused++
			t.Log(err)
		}
	}
	if refused > samples/500 {
		t.Errorf("refused %d of %d", refused, samples)
	}
}

func FuzzQuantity(f *testing.F) {
	for _, seed := range []string{"1h2m3.5s", "247ms", "<-$5", "PT1.5S", "-1 days +23:59:59", "7 %"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q := splitQuantity([]byte(text))
		v, ok := q.value('.')
		seconds, _ := convert(v, q.unit, "s")
		want, err := time.ParseDuration(text)
		if ok && err == nil && !testkit.Within(seconds, want.Seconds(), 2e-9*(1+math.Abs(seconds))) {
			t.Errorf("%q is %v s, want %v", text, seconds, want.Seconds())
		}
	})
}

func FuzzDate(f *testing.F) {
	f.Add("Wed, 13 Mar 2024 6:00 PM", int32(19795))
	f.Fuzz(func(t *testing.T, text string, day int32) {
		c := newCalendar([]cell{{text: []byte(text)}}, "")
		if days, err := c.days(cell{text: []byte(text)}); err == nil && days-days != 0 {
			t.Errorf("%q is day %v", text, days)
		}
		day, c.order = day%100_000, "dmy"
		for _, layout := range []string{time.DateOnly, time.RFC1123, "2/1/2006", "January 2, 2006"} {
			written := time.Unix(int64(day)*secondsInDay, 0).UTC().Format(layout)
			if days, err := c.days(cell{text: []byte(written)}); err != nil || int32(days) != day {
				t.Errorf("%q is day %v, %v; want %d", written, days, err, day)
			}
		}
	})
}

// FuzzJSONFields compares the outer numbers of a line with those of encoding/json.
func FuzzJSONFields(f *testing.F) {
	f.Add(`{"a": 1e3, "b": {"c": "\"", "d": [1, {"e": "]"}]}, "f": null, "g": {}}`)
	f.Fuzz(func(t *testing.T, line string) {
		if line = strings.ReplaceAll(strings.ReplaceAll(line, "\n", ""), "\r", ""); len(trim([]byte(line))) == 0 {
			return
		}
		got := map[string][]float64{}
		err := eachField([]byte(line), func(name []byte, c cell, _ bool) {
			got[string([]rune(string(name)))] = append(got[string([]rune(string(name)))], c.value)
		})
		var want map[string]any
		_ = json.Unmarshal([]byte(line), &want) // it stays empty unless the line is an object
		for name, v := range want {
			if x, ok := v.(float64); ok && (err != nil || !slices.Contains(got[name], x)) {
				t.Errorf("%q is %v, %v; want %v", name, got[name], err, x)
			}
		}
	})
}
