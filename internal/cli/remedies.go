package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/monge-go/monge/fit"
	"github.com/monge-go/monge/internal/table"
)

// withFlag names the flag of the option that the first line of a message calls for. The library knows no flags.
func withFlag(message, option string) string {
	if option == "" {
		return message
	}
	first, rest, more := strings.Cut(message, "\n")
	if first += " (--" + strings.ReplaceAll(option, " ", " or --") + ")"; more {
		return first + "\n" + rest
	}
	return first
}

// nameFlags adds the flags to the remedies of a fit, or of its refusal.
func nameFlags(result *fit.Result, err error) error {
	if refusal, ok := errors.AsType[*fit.Refusal](err); ok {
		return errors.New(withFlag(refusal.Message, refusal.Option))
	}
	if err == nil {
		for i, d := range result.Diagnostics {
			result.Warnings[i] = withFlag(d.Message, d.Option)
			result.Diagnostics[i].Message = result.Warnings[i]
		}
	}
	return err
}

// noteInput puts the reader's warnings before the fit's.
func noteInput(result *fit.Result, warnings []string) {
	for i, warning := range warnings {
		result.Warnings = slices.Insert(result.Warnings, i, warning)
		result.Diagnostics = slices.Insert(result.Diagnostics, i, fit.Diagnostic{Code: "input", Message: warning})
	}
}

// noteSource records what was read.
func noteSource(result *fit.Result, read table.Group) {
	result.Column, result.Unit, result.Records.Dropped = read.Column, read.Unit, read.Dropped
	result.Dated = read.Dated
}
