package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/monge-go/monge/interact"
)

// chainModel couples each variable to the next, ever more strongly.
func chainModel(t *testing.T, variables int, strength float64) (model interact.Model) {
	t.Helper()
	names, terms := []string{`"<b>&$x$"`}, []string{}
	for i := 1; i < variables; i++ {
		names = append(names, fmt.Sprintf(`"x%d"`, i))
		term := fmt.Sprintf(`{"variables":[%s,%s],"theta":%g}`, names[i-1], names[i], strength*float64(i))
		terms = append(terms, term)
	}
	saved := fmt.Sprintf(`{"format":1,"coding":"spin","variables":[%s],"terms":[%s]}`,
		strings.Join(names, ","), strings.Join(terms, ","))
	if err := json.Unmarshal([]byte(saved), &model); err != nil {
		t.Fatal(err)
	}
	return model
}

func TestCouplingsFigure(t *testing.T) {
	for _, c := range []struct {
		variables    int
		strength     float64
		shows, omits string
	}{
		{1, 0, "main effects", "pairwise"},
		{3, 0, ">0<", "NaN"},
		{3, -0.25, ">-0.50<", "largest"},
		{200, 1, ">x198:x199<", ">x1:x2<"},
	} {
		figure, err := Couplings(chainModel(t, c.variables, c.strength), "title", SVG)
		if err == nil {
			err = xml.Unmarshal(figure, new(struct{}))
		}
		if err != nil || !bytes.Contains(figure, []byte("&lt;b&gt;&amp;$x$")) {
			t.Errorf("%v: a name is not plain text (%v)", c, err)
		}
		if !bytes.Contains(figure, []byte(c.shows)) || bytes.Contains(figure, []byte(c.omits)) {
			t.Errorf("%v: the figure has the wrong text", c)
		}
	}
}

func TestHeatMapIsSymmetricAndLeavesAbsentPairsGrey(t *testing.T) {
	model := chainModel(t, 3, -1)
	h := newHeatMap(model.Variables(), model.Terms()[3:])
	if h.color(1, 2) != signedColor(-1) || h.color(1, 0) != signedColor(-0.5) ||
		h.color(0, 2) != absentColor || h.color(1, 1) != absentColor {
		t.Errorf("got %v", h)
	}
}

// Strength shows as darkness, and the sign as blue against yellow, so neither needs red and green told apart.
func TestSignedColorsNeedNoRedGreenVision(t *testing.T) {
	for _, sign := range []float64{-1, 1} {
		lighter := math.Inf(1)
		for size := 0.1; size < 1; size += 0.1 {
			c := signedColor(sign * size)
			luma := 0.299*float64(c.R) + 0.587*float64(c.G) + 0.114*float64(c.B)
			if yellow := (float64(c.R)+float64(c.G))/2 - float64(c.B); luma >= lighter || yellow*sign <= 0 {
				t.Errorf("%g is %v", sign*size, c)
			}
			lighter = luma
		}
	}
}
