package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"io"
	"slices"
	"unicode/utf8"
)

// An xmlStream reads a workbook's part one element at a time, none of them past a limit.
type xmlStream struct {
	*xml.Decoder
	ahead *bufio.Reader // from which the decoder takes single bytes, and never one past a tag
	room  *io.LimitedReader
	limit int
}

func openXML(f *zip.File, limit int) (*xmlStream, error) {
	r, err := f.Open()
	room := &io.LimitedReader{R: r}
	ahead := bufio.NewReaderSize(room, min(limit, 64<<10))
	return &xmlStream{xml.NewDecoder(ahead), ahead, room, limit}, err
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

// sharedText returns the next shared string, which is valid until the next read. Nearly all have
// no markup or escapes, and are cut from the buffer at a tenth of the decoder's cost.
func (x *xmlStream) sharedText() ([]byte, error) {
	const end = "</t></si>"
	buffered, _ := x.ahead.Peek(x.ahead.Buffered()) // this reads nothing
	for _, start := range []string{"<si><t>", `<si><t xml:space="preserve">`} {
		if rest, ok := bytes.CutPrefix(bytes.TrimLeft(buffered, " \t\r\n"), []byte(start)); ok {
			size := slices.IndexFunc(rest, func(c byte) bool { return c == '<' || c == '&' || c < ' ' })
			if size >= 0 && bytes.HasPrefix(rest[size:], []byte(end)) && utf8.Valid(rest[:size]) {
				_, err := x.ahead.Discard(len(buffered) - len(rest) + size + len(end))
				return rest[:size], err
			}
		}
	}
	if _, err := x.find("si"); err != nil {
		return nil, err
	}
	text, _, err := x.content("si")
	return text, err
}

func attribute(start xml.StartElement, name string) string {
	for _, a := range start.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
