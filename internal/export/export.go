// Package export writes a model as source code for other tools, in their conventions.
// Only a model's numbers reach the code. docs/export.md is the reference.
package export

import (
	"bytes"
	"embed"
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/template"

	"github.com/monge-go/monge/dist"
)

// A Target is a tool for which code is written.
type Target string

// The targets. Each has a template of its name.
const (
	SciPy Target = "scipy"
	R     Target = "r"
	Go    Target = "go"
)

//go:embed templates
var templates embed.FS

// A term is a component as the templates see it.
type term struct {
	Weight string
	// Name and Arguments make the component in the target's language.
	Name, Arguments string
}

// Check says whether there is such a target.
func (t Target) Check() error {
	_, err := t.translator()
	return err
}

func (t Target) translator() (func(dist.Component) (call, error), error) {
	switch t {
	case SciPy:
		return scipyCall, nil
	case R:
		return rCall, nil
	case Go:
		return formulaCall, nil
	}
	return nil, fmt.Errorf("there is no export to %.40q; use scipy, r or go", string(t))
}

// Code is a source file that defines the model for the target.
func Code(model dist.Model, target Target) ([]byte, error) {
	translate, err := target.translator()
	if err != nil {
		return nil, err
	}
	var source struct {
		Terms  []term
		Uses   map[string]bool
		Counts bool
	}
	source.Uses = map[string]bool{}
	for _, c := range model.Components() {
		if !c.Family.BuiltIn() {
			return nil, fmt.Errorf("%.40q is defined by Go code, which cannot be exported; "+
				"fit a built-in family", c.Family)
		}
		call, err := translate(c)
		if err != nil {
			return nil, err
		}
		source.Terms = append(source.Terms, term{literal(c.Weight), call.name, call.arguments})
		source.Uses[call.name], source.Counts = true, c.Family.Discrete()
	}
	layout, err := template.ParseFS(templates, "templates/"+string(target)+".tmpl")
	if err != nil {
		return nil, err
	}
	var code bytes.Buffer
	err = layout.Execute(&code, source)
	return code.Bytes(), err
}

// A call is a distribution's name in some language, and its arguments.
type call struct{ name, arguments string }

// callFrom looks a component's family up in a table whose arguments hold placeholders such as {mu}.
func callFrom(table map[string]call, family dist.Family, params []float64) (call, error) {
	c, ok := table[family.String()]
	if !ok {
		return c, fmt.Errorf("%s has no counterpart in this tool; export to go instead", family)
	}
	for i, name := range family.ParamNames() {
		x := params[i]
		if name == "xi" && math.Abs(x) < negligibleXi {
			x = 0
		}
		c.arguments = strings.NewReplacer("{"+name+"}", literal(x), "{-"+name+"}", literal(0-x)).Replace(c.arguments)
	}
	return c, nil
}

// negligibleXi is far below any effect on a tail. With a smaller xi, the product in log1p(xi·z)/xi may underflow.
const negligibleXi = 1e-100

// literal has the fewest digits that read back as x, and is never one of Python's integers.
func literal(x float64) string {
	text := strconv.FormatFloat(x, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}
