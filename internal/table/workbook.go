package table

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const workbookFormat = "an Excel workbook without a password"

// A workbook is what all sheets share. They are read as streams, so that memory does not grow with the rows.
type workbook struct {
	archive  *zip.Reader
	limits   limits
	sheets   []sheetEntry
	texts    []byte
	textEnds []int32        // after a first 0
	formats  []numberFormat // by style
	from1904 bool
}

type sheetEntry struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
	path  string
}

// A numberFormat is what a number is shown as.
type numberFormat uint8

const (
	asNumber numberFormat = iota
	asDate
	asClock
)

// openArchive opens an .npz archive, or a sheet as the text it would be saved as, so that
// titles, headers and numbers stored as text mean the same in both.
func (o *opener) openArchive(ctx context.Context, file *io.SectionReader, namedNPZ bool) (*source, error) {
	book, name := &workbook{limits: o.limits}, workbookFormat
	if namedNPZ {
		name = "a NumPy archive"
	}
	err := guarded(name, func() (err error) { book.archive, err = zip.NewReader(file, file.Size()); return err })
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(book.archive.File, func(f *zip.File) bool { return path.Ext(f.Name) == ".npy" }):
		if o.Sheet != "" {
			return nil, errNoSheets
		}
		return o.openArrays(book.archive)
	}
	if err := guarded(workbookFormat, book.readShared); err != nil {
		return nil, err
	}
	sheet, err := book.choose(ctx, o.Sheet)
	if err != nil {
		return nil, err
	}
	text, err := book.openSheet(ctx, sheet, true)
	var src *source
	if err == nil {
		src, err = o.openDelimited(&blockReader{text: text, limits: o.limits, line: 1}, true)
	}
	if err != nil {
		return nil, inSheet(sheet.Name, (&source{hasRows: true}).locate(block{}, err))
	}
	src.sheet = sheet.Name
	return src, nil
}

func inSheet(name string, err error) error {
	if name == "" || err == nil {
		return err
	}
	return fmt.Errorf("sheet %s: %w", quote(name), err)
}

func (b *workbook) member(name string) *zip.File {
	for _, f := range b.archive.File {
		if strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), name) {
			return f
		}
	}
	return nil
}

// decode reads a part that is held whole, if the workbook has it.
func (b *workbook) decode(name string, into any) error {
	f, limit := b.member(name), b.limits.heldBytes/8
	if f == nil {
		return nil
	}
	if f.UncompressedSize64 > uint64(limit) {
		return refusef("%s unzips to more than the limit of %d MiB; save the sheet as CSV", quote(name), limit>>20)
	}
	r, err := f.Open()
	if err == nil {
		err = xml.NewDecoder(r).Decode(into)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, r) // the checksum is tested at the end
	}
	return err
}

func (b *workbook) readShared() error {
	room := uint64(b.limits.workbookBytes)
	for _, f := range b.archive.File {
		if f.UncompressedSize64 > room {
			return refusef("the workbook unzips to more than the limit of %d MiB; save the sheet as CSV",
				b.limits.workbookBytes>>20)
		}
		room -= f.UncompressedSize64
	}
	if b.member("xl/workbook.xml") == nil {
		return refusef("this is a zip archive, but neither an .xlsx workbook nor .npz; unzip it, or save it as CSV")
	}
	var parts struct {
		Settings struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []sheetEntry `xml:"sheets>sheet"`
		Links  []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		} `xml:"Relationship"`
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Styles []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	for _, name := range []string{"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"} {
		if err := b.decode(name, &parts); err != nil {
			return err
		}
	}
	codes := map[int]string{}
	for _, f := range parts.Formats {
		codes[f.ID] = f.Code
	}
	for _, style := range parts.Styles {
		b.formats = append(b.formats, formatOf(style.Format, codes[style.Format]))
	}
	targets := map[string]string{}
	for _, link := range parts.Links {
		if !strings.HasPrefix(link.Target, "/") {
			link.Target = "/xl/" + link.Target
		}
		targets[link.ID], targets[path.Base(link.Type)] = path.Clean(link.Target)[1:], path.Clean(link.Target)[1:]
	}
	for _, sheet := range parts.Sheets {
		sheet.path = targets[sheet.ID]
		b.sheets = append(b.sheets, sheet)
	}
	if b.from1904 = parts.Settings.From1904; len(b.sheets) == 0 {
		return errors.New("it has no sheets")
	}
	return b.readTexts(cmp.Or(targets["sharedStrings"], "xl/sharedStrings.xml"))
}

func (b *workbook) readTexts(name string) error {
	f := b.member(name)
	if f == nil {
		return nil
	}
	if f.UncompressedSize64 > uint64(b.limits.heldBytes) {
		return refusef("its text unzips to more than the limit of %d MiB; save the sheet as CSV",
			b.limits.heldBytes>>20)
	}
	b.texts = make([]byte, 0, f.UncompressedSize64) // growing would copy it many times
	x, err := openXML(f, b.limits.recordBytes)
	for b.textEnds = []int32{0}; err == nil; {
		var text []byte
		if text, err = x.sharedText(); err == nil {
			b.texts = append(b.texts, text...)
			b.textEnds = append(b.textEnds, int32(len(b.texts)))
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

// literalInFormat is what a number format shows as it is, or a colour or locale; [h] is neither.
var literalInFormat = regexp.MustCompile(`"[^"]*"|[\\_*].|\[(?:[^hms\]][^\]]*|[hms][^hms\]][^\]]*)\]|general|e[-+]`)

// formatOf knows the built-in formats by their numbers in ECMA-376, 18.8.30.
func formatOf(id int, code string) numberFormat {
	code = literalInFormat.ReplaceAllString(strings.ToLower(code), "")
	switch {
	case strings.ContainsAny(code, "#?"):
	case strings.ContainsAny(code, "yd"), strings.Contains(code, "mmm"),
		code == "" && (14 <= id && id <= 17 || id == 22 || 27 <= id && id <= 31 || id == 36 || 50 <= id && id <= 58):
		return asDate
	case strings.ContainsAny(code, "hs"), code == "" && (18 <= id && id <= 21 || 45 <= id && id <= 47):
		return asClock
	}
	return asNumber
}

func (b *workbook) choose(ctx context.Context, wanted string) (sheetEntry, error) {
	var names, numeric []string
	var found sheetEntry
	for _, sheet := range b.sheets {
		names = append(names, sheet.Name)
		if strings.EqualFold(strings.TrimSpace(sheet.Name), strings.TrimSpace(wanted)) ||
			wanted == "" && len(b.sheets) == 1 {
			return sheet, nil
		}
		if wanted != "" || strings.HasSuffix(strings.ToLower(sheet.State), "hidden") {
			continue
		}
		text, err := b.openSheet(ctx, sheet, false)
		if err != nil {
			return found, inSheet(sheet.Name, err)
		}
		if text.startsWithNumbers {
			found, numeric = sheet, append(numeric, sheet.Name)
		}
	}
	switch position, _ := strconv.Atoi(wanted); {
	case 1 <= position && position <= len(names):
		return b.sheets[position-1], nil
	case wanted != "":
		return found, fmt.Errorf("there is no sheet %s; pass --sheet with one of %s", quote(wanted), listQuoted(names))
	case len(numeric) == 0:
		return found, fmt.Errorf("no sheet starts with numbers; check the file, or pass --sheet with one of %s",
			listQuoted(names))
	case len(numeric) > 1:
		return found, fmt.Errorf("there are %d sheets with numbers; pass --sheet with one of %s",
			len(numeric), listQuoted(numeric))
	}
	return found, nil
}
