package main

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/monge-go/monge/internal/testkit"
)

var (
	// An example is an indented line that starts with $, and the indented lines after it, which it prints.
	example = regexp.MustCompile(`(?m)^    \$ (.*)\n((?:\n?    [^$\n].*\n)*)`)
	number  = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]?\d+)?`)
)

func TestExamplesInTheDocs(t *testing.T) {
	root := filepath.Join("..", "..")
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	ran := 0
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		// These need a trained network and a release.
		if name := filepath.Base(page); name == "train.md" || name == "install.md" {
			continue
		}
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		folder := t.TempDir()
		if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(filepath.Join(root, "examples"))); err != nil {
			t.Fatal(err)
		}
		for _, match := range example.FindAllStringSubmatch(string(text), -1) {
			command := strings.Replace(match[1], "go run ./cmd/monge", "monge", 1)
			shell := exec.CommandContext(t.Context(), "sh", "-c", command)
			shell.Dir = folder
			printed, err := shell.Output()
			if ran++; err != nil || !shows(lines(match[2]), lines(string(printed))) {
				t.Errorf("%s: %s (%v) prints\n%s\nand the page shows\n%s", page, match[1], err, printed, match[2])
			}
		}
	}
	if ran < 10 {
		t.Errorf("only %d examples were found", ran)
	}
}

func lines(text string) (kept []string) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			kept = append(kept, strings.Join(words, " "))
		}
	}
	return kept
}

// shows lets a line of "…" stand for any lines.
func shows(shown, printed []string) bool {
	switch {
	case len(shown) == 0:
		return len(printed) == 0
	case shown[0] == "…":
		return shows(shown[1:], printed) || len(printed) > 0 && shows(shown, printed[1:])
	}
	return len(printed) > 0 && alike(shown[0], printed[0]) && shows(shown[1:], printed[1:])
}

// alike allows for last digits, which differ between processors.
func alike(a, b string) bool {
	return number.ReplaceAllString(a, "#") == number.ReplaceAllString(b, "#") &&
		slices.EqualFunc(number.FindAllString(a, -1), number.FindAllString(b, -1), func(a, b string) bool {
			x, _ := strconv.ParseFloat(a, 64)
			y, _ := strconv.ParseFloat(b, 64)
			return testkit.Within(y, x, 1e-4*math.Abs(x))
		})
}
