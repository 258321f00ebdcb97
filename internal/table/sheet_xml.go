package table

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"io"
)

// An xmlStream reads a workbook's part one element at a time, none of them past a limit.
type xmlStream struct {
	*xml.Decoder
	room  *io.LimitedReader
	limit int
}

func openXML(f *zip.File, limit int) (*xmlStream, error) {
	r, err := f.Open()
	room := &io.LimitedReader{R: r}
	return &xmlStream{xml.NewDecoder(bufio.NewReader(room)), room, limit}, err
}

func (x *xmlStream) token() (xml.Token, error) {
	token, err := x.RawToken()
	if err != nil && x.room.N <= 0 {
		err = refusef("a row or a text is longer than the limit of %d MiB; shorten it", x.limit>>20)
	}
	return token, err
}

// find passes everything before the next element of this name.
func (x *xmlStream) find(name string) (xml.StartElement, error) {
	for x.room.N = int64(x.limit); ; {
		token, err := x.token()
		if start, ok := token.(xml.StartElement); err != nil || ok && start.Name.Local == name {
			return start, err
		}
	}
}

// content returns the value or text, without phonetic guides, and the formula of the open element.
func (x *xmlStream) content(name string) (text, formula []byte, err error) {
	for within, isGuide := "", false; ; {
		token, err := x.token()
		if err == io.EOF {
			err = io.ErrUnexpectedEOF
		}
		switch t := token.(type) {
		case nil:
			return nil, nil, err
		case xml.StartElement:
			if within, isGuide = t.Name.Local, isGuide || t.Name.Local == "rPh"; within == "f" {
				formula = []byte(unsavedFormula)
			}
		case xml.EndElement:
			if within, isGuide = "", isGuide && t.Name.Local != "rPh"; t.Name.Local == name {
				return text, formula, nil
			}
		case xml.CharData:
			if within == "f" {
				formula = append(formula, t...)
			} else if (within == "v" || within == "t") && !isGuide {
				text = append(text, t...)
			}
		}
	}
}

func attribute(start xml.StartElement, name string) string {
	for _, a := range start.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
