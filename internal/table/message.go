package table

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A lineError is a fault in one line of text, or one row of another format.
type lineError struct {
	line  int
	cause error
}

func (e lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.cause) }
func (e lineError) Unwrap() error { return e.cause }

func lineErrorf(line int, format string, args ...any) error {
	return lineError{line, fmt.Errorf(format, args...)}
}

// inRows rewords a lineError for a format that has rows.
func inRows(err error) error {
	if e, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("row %d: %w", e.line, e.cause)
	}
	return err
}

// guarded runs another library's decoder, which may fail or panic on a damaged file.
func guarded(format string, decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errDamaged(format, cause)
		}
	}()
	if err := decode(); err != nil {
		return errDamaged(format, err)
	}
	return nil
}

func errDamaged(format string, cause any) error {
	return fmt.Errorf("this is not %s, or it is cut short or damaged (%.120q); copy or save it again",
		format, fmt.Sprint(cause))
}

// listed joins the items of a message, and leaves out those past the twentieth.
func listed(count int, item func(i int) string) string {
	items := make([]string, min(count, 20))
	for i := range items {
		items[i] = item(i)
	}
	if count > len(items) {
		return fmt.Sprintf("%s and %d more", strings.Join(items, ", "), count-len(items))
	}
	return strings.Join(items, ", ")
}

func listQuoted(names []string) string {
	return listed(len(names), func(i int) string { return quote(names[i]) })
}

// quote makes a user's text safe and short enough for a message.
func quote[T string | []byte](text T) string {
	const maxRunes = 40
	runes := 0
	for i := range string(text) {
		if runes++; runes > maxRunes {
			return strconv.Quote(string(text[:i]) + "…")
		}
	}
	return strconv.Quote(string(text))
}

func displayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	if path == "" || strings.ContainsFunc(path, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(path)
	}
	return path
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func errComment(r *splitter) error {
	return lineErrorf(r.line, "the comment %s is among the data; delete it or move it above the header", quote(r.raw))
}

func errSummary(r *splitter) error {
	return lineErrorf(r.line, "the row %s looks like a summary, not data; delete it", quote(r.raw))
}

func wrongMark(mark byte) string {
	return fmt.Sprintf("is not a number with the decimal mark %q; "+
		"use one mark throughout, or pass the right one with --decimal", string(mark))
}
