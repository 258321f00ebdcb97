package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An eventCoding tells the rows that failed from those that were censored.
type eventCoding struct {
	flag   string          // --event or --censored
	value  string          // the code that the flag named, if any
	failed map[string]bool // by code, without one
}

// codeOf is the same for all spellings of a code: 1 and 1.0, or Dead and dead.
func codeOf(c cell) string {
	if len(c.text) == 1 && c.text[0]-'0' <= 9 {
		return string(c.text)
	}
	if v := c.plain(); !math.IsNaN(v) {
		return strconv.FormatFloat(v+0, 'g', -1, 64)
	}
	return strings.ToLower(string(bytes.TrimSpace(c.text)))
}

func distinctCodes(sample []cell) (codes []string) {
	for _, c := range sample {
		codes = append(codes, codeOf(c))
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// newEventCoding settles from the codes of the sample whether 1 stands beside 0 or 2, and F beside S or T.
func newEventCoding(flag, value string, codes []string) eventCoding {
	e := eventCoding{flag: flag, failed: map[string]bool{}}
	if value != "" {
		e.value = codeOf(cell{text: []byte(value)})
		return e
	}
	set := func(failed bool, codes string) {
		for code := range strings.FieldsSeq(codes) {
			e.failed[code] = failed
		}
	}
	has, yes := func(code string) bool { return slices.Contains(codes, code) }, flag == "--event"
	set(true, "dead died death deceased failed failure fail event uncensored")
	set(false, "alive living survived censored suspended suspension running")
	set(yes, "yes y true")
	set(!yes, "no n false")
	if has("2") && !has("0") {
		set(yes, "2")
		set(!yes, "1")
	} else {
		set(yes, "1")
		set(!yes, "0")
	}
	if has("t") {
		set(yes, "t")
		set(!yes, "f")
	} else if has("s") || has("c") || yes {
		set(true, "f")
		set(false, "s c")
	}
	return e
}

// read also reports whether the cell has the code that the flag named.
func (e *eventCoding) read(c cell) (failed, named, ok bool) {
	code := codeOf(c)
	if e.value != "" {
		return (code == e.value) == (e.flag == "--event"), code == e.value, true
	}
	failed, ok = e.failed[code]
	return failed, false, ok
}

func (e *eventCoding) errUnknown(column string) error {
	which := "a failure"
	if e.flag != "--event" {
		which = "a censored row"
	}
	return fmt.Errorf("is not a known event code (0/1, 1/2, F/S, yes/no, true/false, dead/alive), or not of the pair "+
		"that the first rows suggest; correct it, or name the code of %s, as in %s %s",
		which, e.flag, quote(column+"=VALUE"))
}

// looksLikeStatus goes by a column's name and codes, or by codes that can mean nothing else.
// A file may be sorted by status, so unless the sample is complete, one code or none is enough.
func looksLikeStatus(name string, codes []string, complete bool) bool {
	if len(codes) > 4 || len(codes) < 2 && complete {
		return false
	}
	has := func(some ...string) bool {
		return slices.ContainsFunc(codes, func(code string) bool { return slices.Contains(some, code) })
	}
	alive, dead := has("alive", "living"), has("dead", "died", "deceased")
	failed, suspended := has("failed", "failure"), has("suspended", "suspension")
	if has("censored") || alive && dead || failed && suspended ||
		len(codes) == 1 && (alive || dead || failed || suspended || has("uncensored")) {
		return true
	}
	known := newEventCoding("--event", "", codes).failed
	isOther := func(code string) bool { _, ok := known[code]; return !ok && code != "2" && code != "3" }
	return !slices.ContainsFunc(codes, isOther) && hasStatusName(name)
}

func hasStatusName(name string) bool {
	return hasWord(name, "status", "fustat", "state", "event", "censored", "cens", "censor", "censoring", "cnsr",
		"dead", "died", "death", "alive", "failed", "failure", "fail", "suspended", "observed", "delta", "relapse",
		"recurrence", "churn", "churned")
}
