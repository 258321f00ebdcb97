package report

import (
	"bytes"
	_ "embed"
	"html/template"

	"github.com/monge-go/monge/empirical"
	"github.com/monge-go/monge/fit"
)

// maxName is the most runes of a name that a page shows.
const maxName = 120

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// About says where the data came from. Any of it may be empty, and all of it is shown as plain text.
type About struct{ Source, Variable, Group string }

// A page is what the template shows.
type page struct {
	About
	Title    string
	Style    template.CSS
	Overview *overview
	Sections []section
}

// Page returns a fit as one HTML file that needs nothing else. The data are as for [Fit].
// The same arguments give the same bytes.
func Page(data *empirical.Data, result *fit.Result, about About) ([]byte, error) {
	c, err := compare(data, result)
	if err != nil {
		return nil, err
	}
	return page{About: about, Sections: []section{newSection(c, about.Variable)}}.render()
}

func (p page) render() ([]byte, error) {
	p.About = About{shortName(p.Source, maxName), shortName(p.Variable, maxName), shortName(p.Group, maxName)}
	if p.Title, p.Style = "Distribution of "+p.Variable, template.CSS(pageStyle); p.Variable == "" {
		p.Title = "Fitted distribution"
	}
	layout, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = layout.Execute(&file, p)
	return file.Bytes(), err
}
