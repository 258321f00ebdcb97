package table

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A lineError is a fault in one line of text, or one row of another format.
type lineError struct {
	place
	cause error
}

// A place is a line or row of a file.
type place struct {
	line  int
	isRow bool
	file  string // within a folder
}

func (p place) String() string {
	text := "line " + strconv.Itoa(p.line)
	if p.isRow {
		text = "row " + strconv.Itoa(p.line)
	}
	if p.file != "" {
		text += " of " + displayName(p.file)
	}
	return text
}

func (e lineError) Error() string { return fmt.Sprintf("%v: %v", e.place, e.cause) }
func (e lineError) Unwrap() error { return e.cause }

func lineErrorf(line int, format string, args ...any) error {
	return lineError{place{line: line}, fmt.Errorf(format, args...)}
}

// guarded runs another library's decoder, which may fail or panic on a damaged file.
func guarded(format string, decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errDamaged(format, cause)
		}
	}()
	err = decode()
	if _, explained := errors.AsType[refusal](err); err == nil || explained {
		return err
	}
	return errDamaged(format, err)
}

// A refusal is an error of a sound file, which guarded does not call damaged.
type refusal struct{ error }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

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
	text = text[:min(len(text), 8*maxRunes)]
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

func errSummary(row, why string) error {
	return fmt.Errorf("the row %s looks like a summary, not data%s", quote(row), why)
}

func errEncoding(text string) error {
	return fmt.Errorf("%s is not UTF-8; name the file's encoding, as in --encoding windows-1252", quote(text))
}

func errLongCell(line int) error {
	return lineErrorf(line, "a cell is longer than the limit of %d KiB; shorten it, or choose another column",
		maxCellBytes>>10)
}

func wrongMark(mark byte) string {
	return fmt.Sprintf("is not a number with the decimal mark %q; "+
		"use one mark throughout, or pass the right one with --decimal", string(mark))
}
