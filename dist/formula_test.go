package dist_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/monge-go/monge/dist"
)

// spellings maps formulas to how they print.
var spellings = map[string]string{
	"gamma(2,3)":                           "gamma(shape=2,rate=3)",
	"gamma(rate=3,shape=2)":                "gamma(shape=2,rate=3)",
	" Gamma ( 2 ,\n\tRATE = +3. ) ":        "gamma(shape=2,rate=3)",
	"1*exponential(1/4)":                   "exponential(rate=0.25)",
	"0.99999*exponential(08)":              "exponential(rate=8)",
	"student_t(−1E+3,.5,1e6)":              "student_t(mu=-1000,scale=0.5,nu=1e+06)",
	"0.7*normal(5,1)+0.3*gpd(1e-305,-0.5)": "0.7*normal(mu=5,sigma=1)+0.3*gpd(scale=1e-305,xi=-0.5)",
	"1/3*exponential(1)+2/3*exponential(2)": "0.3333333333333333*exponential(rate=1)+" +
		"0.6666666666666666*exponential(rate=2)",
}

// refusals maps bad formulas to a part of their error.
var refusals = map[string]string{
	"":                                "expected a family but found the end",
	"(0,1)":                           `expected a family but found "(" at character 1`,
	"gauss(0,1)":                      `unknown family "gauss"; the families are normal, `,
	"normal":                          "expected ( but found the end",
	"normal(0,1":                      "expected , or )",
	"normal(0,1))":                    `found ")" at character 12`,
	"normal(0,\n1))":                  `found ")" at character 13`,
	"normal(0;1)":                     `found ";"`,
	"normal(0,1,)":                    "expected a finite number",
	"normal(0,\x00\xff)":              "expected a finite number",
	"normal(0,1e999)":                 "expected a finite number",
	"normal(0,1e)":                    "expected a finite number",
	"normal(-inf,1)":                  `expected a finite number but found "inf"`,
	"normal(NaN,1)":                   `expected a finite number but found "NaN"`,
	"normal(mu:0,1)":                  `expected = after "mu"`,
	"normal(0/0,1)":                   "mu must be a finite number",
	"normal()":                        "normal(mu,sigma) needs a value for mu",
	"normal(0,sd=1)":                  `normal(mu,sigma) has no parameter "sd"`,
	"normal(0,mu=1)":                  "given mu twice",
	"normal(0,5,1)":                   "write decimals with a point",
	"normal(0,-1)":                    "sigma must be above 0, not -1",
	"normal(0,1e-320)":                "between 1e-305 and 1e305",
	"normal(0,1)+":                    "expected a family but found the end",
	"0.5 normal(0,1)":                 "expected *",
	"normal(0,1)+normal(1,1)":         "the weights add up to 2",
	"1/0*normal(0,1)":                 "the weights add up to +Inf",
	"2*normal(0,1)-1*normal(1,1)":     "expected + or the end",
	"2*normal(0,1)+-1*normal(1,1)":    "component 2: the weight must be above 0",
	"0.5*normal(0,1)+0.5*gamma(0,1)":  "component 2: gamma: shape must be above 0",
	strings.Repeat("x", 5000) + "(1)": "unknown family",
	strings.Repeat("gpd(1,0)+", 1000) + "gpd(1,0)": "1 to 1000 components",
}

func TestParse(t *testing.T) {
	for formula, want := range spellings {
		if got := parse(t, formula).String(); got != want {
			t.Errorf("%q reads as %s, want %s", formula, got, want)
		}
	}
}

func TestParseExplainsRefusals(t *testing.T) {
	for formula, want := range refusals {
		if _, err := dist.Parse(formula); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want an error with %q", formula, err, want)
		}
	}
}

// Any text gives a short error, or a model that survives both printing and saving bit for bit.
func FuzzParse(f *testing.F) {
	for _, table := range []map[string]string{spellings, refusals} {
		for formula := range table {
			f.Add(formula)
		}
	}
	for name, cases := range members {
		f.Add(name + "(" + cases[len(cases)-1] + ")")
	}
	f.Add("0.33333*normal(-0,1)+0.33333*beta(1,2)+0.33333*gev(1,2,3)")
	f.Fuzz(func(t *testing.T, formula string) {
		m, err := dist.Parse(formula)
		if err != nil {
			if message := err.Error(); len(message) > 600 || strings.Contains(message, "\n") {
				t.Fatalf("the error is not one short line: %s", message)
			}
			return
		}
		saved, err := json.Marshal(m)
		if err != nil {
			t.Fatal(err)
		}
		for _, back := range []dist.Model{parse(t, m.String()), load(t, saved)} {
			if !reflect.DeepEqual(back.Components(), m.Components()) {
				t.Fatalf("%v comes back as %v", m, back)
			}
		}
	})
}
