package cli

import (
	"errors"
	"io/fs"
	"strconv"

	"github.com/monge-go/monge/internal/report"
)

// displayName is a FILE argument as messages name it.
func displayName(path string) string {
	switch {
	case path == "-":
		return "standard input"
	case path == "" || path != report.Printable(path):
		return strconv.Quote(path)
	}
	return path
}

// withoutPath drops the path from a system error, for a message that names the file itself.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// outputFlag reads the name of a file to write.
func outputFlag(dst *string) parsedFlag {
	return func(path string) error {
		if path == "" || path == "-" {
			return errors.New("name a file; --json prints the result to standard output")
		}
		*dst = path
		return nil
	}
}

// plotFlag reads the name of a figure to write.
func plotFlag(dst *string) parsedFlag {
	return func(path string) error {
		*dst = path
		_, err := report.FormatOf(path)
		return err
	}
}
