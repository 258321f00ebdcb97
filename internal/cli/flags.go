package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A parsedFlag is a flag that hands its text to a function, so that a bad value
// is wrong usage and is found before any work starts.
type parsedFlag func(text string) error

func (f parsedFlag) Set(text string) error { return f(strings.TrimSpace(text)) }
func (parsedFlag) String() string          { return "" }
func (parsedFlag) Type() string            { return "value" }

// countFlag reads a whole number, which may be written as 1e6.
func countFlag(dst *int, least int) parsedFlag {
	return func(text string) error {
		x, err := strconv.ParseFloat(text, 64)
		switch {
		case err != nil || x != math.Trunc(x) || x < float64(least):
			return fmt.Errorf("use a whole number, %d or more", least)
		case x >= math.MaxInt:
			return fmt.Errorf("use a number below %.2g", float64(math.MaxInt))
		}
		*dst = int(x)
		return nil
	}
}

// numbersFlag reads a comma-separated list of numbers, and may be repeated.
func numbersFlag(dst *[]float64) parsedFlag {
	return listFlag(func(item string) error {
		x, err := strconv.ParseFloat(item, 64)
		if *dst = append(*dst, x); err != nil || math.IsNaN(x) {
			return fmt.Errorf("%.40q is not a number; put commas between the numbers of a list", item)
		}
		return nil
	})
}

// listFlag hands each item of a comma-separated list to add.
func listFlag(add func(item string) error) parsedFlag {
	return func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			if err := add(strings.TrimSpace(item)); err != nil {
				return err
			}
		}
		return nil
	}
}
