package table

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
	"github.com/xuri/excelize/v2"
	"gonum.org/v1/gonum/mat"
)

func columnBy(column, by string) Options { return Options{Column: column, By: []string{by}} }

const lastDropped = " ! dropped 1 missing value (on row 3)"

// testdata/write.py writes these files.
func TestFilesFromPython(t *testing.T) {
	cases := []reading{
		{"double", "types.parquet", column("f64"), "-2 1.5" + lastDropped},
		{"float", "types.parquet", column("f32"), "0.25 0.5" + lastDropped},
		{"signed", "types.parquet", column("i8"), "-1 2 3"},
		{"unsigned", "types.parquet", column("u32"), "1×2 4e+09"},
		{"decimal", "types.parquet", column("dec"), "-1.1 2.25" + lastDropped},
		{"wide decimal", "types.parquet", column("wide"), "-1.1 1.2345678901234567e+19" + lastDropped},
		{"field", "types.parquet", column("nested.x"), "1 2" + lastDropped},
		{"by text", "types.parquet", columnBy("i8", "text"),
			`: 3; a: 2; b: -1 ! column "text" is empty in some rows, which are grouped under ""`},
		{"by identifier", "types.parquet", columnBy("i8", "u64"), "9223372036854775808: 2 3; 9223372036854775809: -1"},
		{"by flag", "types.parquet", columnBy("i8", "flag"), "false: 2 3; true: -1"},
		{"by day", "types.parquet", columnBy("i8", "day"), "2024-01-01: 2 3; 2024-01-02: -1"},
		{"by time", "types.parquet", columnBy("i8", "at"), "2024-01-01 12:00:00.5: 2 3; 2024-01-02 12:00:00.5: -1"},
		{"Spark's types", "spark.parquet", by("at"),
			"2024-01-01 12:00:00.5: 2.25; 2024-01-02 12:00:00.5: -1.1" + lastDropped},
		{"index", "pandas.parquet", auto, "1.5 2.5 4"},
		{"categories", "pandas.parquet", by("kind"), "u: 1.5 4; v: 2.5"},
		{"null type", "open.parquet", auto, "(1,+Inf] (2,+Inf]"},
		{"folder", "parts", auto, "(0,1]×8 (1,+Inf]×4"},
		{"partitions", "parts", by("route"), "/a: (0,1]×3 (1,+Inf]×4; b: (0,1]×5"},
		{"partition as values", "parts", Options{Column: "route", Weights: None},
			`error: row 1 of route=%2Fa/0.parquet: "/a"`},
		{"text as values", "types.parquet", column("text"), `error: row 1: "b" in column "text" is not a number`},
		{"dates as values", "types.parquet", column("day"), `error: "2024-01-02" in column "day" is not a number`},
		{"lists", "types.parquet", column("tags.list.element"), "error: holds lists"},
		{"infinite", "types.parquet", column("inf"),
			`error: types.parquet: row 2: "+Inf" in column "inf" is not a finite number`},
		{"negative weight", "types.parquet", Options{Column: "f64", Weights: "i8"},
			`error: row 1: the count -1 in column "i8"`},

		{"report", "report.xlsx", auto, "1e-07 0.1234567890123 2.5 ! dropped 1 missing value (on row 7)"},
		{"report by site", "report.xlsx",
			Options{Dialect: Dialect{Sheet: "data"}, Column: "load (kN)", By: []string{"site"}},
			"a|b: 0.1234567890123; c: 1e-07 2.5 ! dropped 1 missing value (on row 7)"},
		{"sheet by position", "report.xlsx", sheet("3"), "1"},
		{"unknown sheet", "report.xlsx", sheet("x"),
			`error: no sheet "x"; pass --sheet with one of "Read me", "Data", "Lookup"`},

		{"list", "list.npy", auto, "-2 1.5 ! dropped 1 missing value (on row 2)"},
		{"big-endian", "big_endian.npy", auto, "-1 300"},
		{"one row", "one_row.npy", auto, "1 2 3"},
		{"C order", "rows.npy", Options{By: []string{"1"}, Weights: "3"}, "1: 10×2 30×4; 2: 20×3"},
		{"Fortran order", "columns.npy", Options{By: []string{"1"}, Weights: "3"}, "1: 10×2 30×4; 2: 20×3"},
		{"no column", "rows.npy", auto, "error: pass --column with one of 1, 2, 3"},
		{"cube", "cube.npy", auto, "error: 3 dimensions"},
		{"complex", "complex.npy", auto, `error: dtype is "<c16"`},
		{"objects", "objects.npy", auto, `error: dtype is "|O"`},
		{"structured", "structured.npy", auto, "error: structured array"},
	}
	for _, codec := range []string{"none", "snappy", "gzip", "zstd", "lz4", "brotli"} {
		cases = append(cases, reading{codec, "codecs.parquet", column(codec), "1 2×2"})
	}
	for _, c := range cases {
		c.check(t, spell(ReadGroups(t.Context(), filepath.Join("testdata", c.input), nil, c.opts)))
	}
}

func writeWorkbook(t *testing.T, sheets ...[][]any) string {
	t.Helper()
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "book.xlsx")
	var errs []error
	for i, rows := range sheets {
		name := "Sheet" + string(rune('1'+i))
		_, err := book.NewSheet(name)
		errs = append(errs, err)
		for j, row := range rows {
			cell, err := excelize.CoordinatesToCellName(1, j+1)
			errs = append(errs, err, book.SetSheetRow(name, cell, &row))
		}
	}
	if err := errors.Join(append(errs, book.SaveAs(path))...); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWorkbooks(t *testing.T) {
	type rows = [][]any
	for _, c := range []reading{
		{"one column", writeWorkbook(t, rows{{"x"}, {1.5}, {}, {2}}), auto,
			"1.5 2 ! dropped 1 missing value (on row 3)"},
		{"no header", writeWorkbook(t, rows{{1.234}, {2}}), auto, "1.234 2"},
		{"one row", writeWorkbook(t, rows{{1, 2, 3}}), auto, "1 2 3"},
		{"open ends", writeWorkbook(t, rows{{"lower", "upper"}, {1}, {2}, {nil, 3}}), auto,
			"(-Inf,3] (1,+Inf] (2,+Inf]"},
		{"decimal commas in text", writeWorkbook(t, rows{{"x"}, {1.234}, {"2,5"}}), auto, "1.234 2.5"},
		{"--decimal leaves numbers alone", writeWorkbook(t, rows{{"x"}, {1.234}, {"2,500"}}), comma, "1.234 2.5"},
		{"ambiguous text", writeWorkbook(t, rows{{"x"}, {1.5}, {"2,500"}}), auto,
			`error: sheet "Sheet1": row 3: "2,500" is ambiguous`},
		{"error cell", writeWorkbook(t, rows{{"a", "x"}, {"u\nv", 1}, {}, {"w", "#DIV/0!"}}), auto,
			`error: sheet "Sheet1": row 4: "#DIV/0!" in column "x"`},
		{"total", writeWorkbook(t, rows{{"a", "x"}, {"u", 1}, {"Total", 1}}), auto, "error: row 3: the row"},
		{"past the first rows", writeWorkbook(t, append(rows{{"a", "x"}}, slices.Repeat(rows{{"u", 1}}, 1500)...)),
			auto, "1×1500"},
		{"two sheets", writeWorkbook(t, rows{{1}}, rows{{2}}), auto,
			`error: 2 sheets with numbers; pass --sheet with one of "Sheet1", "Sheet2"`},
		{"empty", writeWorkbook(t, rows{}), auto, "error: there is no data"},
	} {
		c.check(t, spell(ReadGroups(t.Context(), c.input, nil, c.opts)))
	}
	lim := defaultLimits()
	lim.workbookBytes = 1000
	_, _, err := readGroups(t.Context(), writeWorkbook(t, rows{{1}}), nil, auto, lim)
	wantError(t, err, "unzips to more than the limit")
}

// Files of many pages, row groups and batches keep their columns in step.
func TestLongTypedFiles(t *testing.T) {
	type record struct {
		Group int32
		Value float64
	}
	const count = 40_000
	records, matrix := make([]record, count), mat.NewDense(count, 3, nil)
	for i := range records {
		records[i] = record{int32(i % 7), float64(i)}
		matrix.SetRow(i, []float64{float64(i % 7), float64(i), -1})
	}
	var asParquet, asArray bytes.Buffer
	err := parquet.Write(&asParquet, records, parquet.PageBufferSize(5000), parquet.MaxRowsPerRowGroup(15_000))
	if err = errors.Join(err, npy.Write(&asArray, matrix)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{
		writeFile(t, "a.parquet", asParquet.Bytes()), writeFile(t, "a.npy", asArray.Bytes()),
	} {
		var got []record
		_, err := Scan(t.Context(), path, nil, columnBy("2", "1"), func(b *Batch) error {
			for i, v := range b.Lower {
				got = append(got, record{int32(b.Groups[i]), v})
			}
			return nil
		})
		if err != nil || !slices.Equal(got, records) {
			t.Errorf("%s: got %d rows, %v", path, len(got), err)
		}
		lim := defaultLimits()
		lim.values = count - 1
		_, _, err = readGroups(t.Context(), path, nil, column("2"), lim)
		wantError(t, err, "monge summarize")
	}
}

func readTestdata(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestDamagedFiles(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, opts := range map[string]Options{
		"pandas.parquet": by("kind"), "report.xlsx": auto, "rows.npy": column("2"),
	} {
		whole := readTestdata(t, name)
		read := func(content []byte) string {
			return spell(ReadGroups(t.Context(), writeFile(t, name, content), nil, opts))
		}
		for _, size := range []int{0, 9, len(whole) / 2, len(whole) - 1} {
			reading{name: name, want: "error: cut short or damaged"}.check(t, read(whole[:size]))
		}
		// No change panics. Only a workbook has checksums, which let none through.
		for want, tries := read(whole), 0; tries < 60; tries++ {
			changed := bytes.Clone(whole)
			changed[rng.IntN(len(changed))] ^= 1 << rng.IntN(8)
			if got := read(changed); name == "report.xlsx" && got != want && !strings.HasPrefix(got, "error: ") {
				t.Errorf("a damaged workbook gave %s", got)
			}
		}
	}
	for _, shape := range []string{"(9999999999999,)", "(4294967296, 4294967296)", "(-3, 3)"} {
		padded := []byte("(3, 3), }" + strings.Repeat(" ", len(shape)-6))
		huge := bytes.Replace(readTestdata(t, "rows.npy"), padded, []byte(shape+", }"), 1)
		_, _, err := ReadGroups(t.Context(), writeFile(t, "a.npy", huge), nil, auto)
		wantError(t, err, "cannot hold the shape")
	}
}

func TestDamagedLZ4Page(t *testing.T) {
	type record struct {
		X float64 `parquet:"x,optional,plain"`
	}
	for _, version := range []int{1, 2} {
		var file bytes.Buffer
		err := parquet.Write(&file, slices.Repeat([]record{{1.5}}, 99),
			parquet.Compression(&parquet.Lz4Raw), parquet.DataPageVersion(version))
		if err != nil {
			t.Fatal(err)
		}
		path := writeFile(t, "a.parquet", file.Bytes())
		reading{name: "whole", want: "1.5×99"}.check(t, spell(ReadGroups(t.Context(), path, nil, auto)))
	}
	content := readTestdata(t, "codecs.parquet") // its pages have no checksums
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	end := file.Metadata().RowGroups[0].Columns[4].MetaData.DataPageOffset // of the dictionary
	copy(content[end-14:], bytes.Repeat([]byte{0xff}, 14))
	_, _, err = ReadGroups(t.Context(), writeFile(t, "a.parquet", content), nil, column("lz4"))
	wantError(t, err, "damaged", "lz4")
}

func TestFolders(t *testing.T) {
	content := readTestdata(t, "open.parquet")
	for _, c := range []reading{
		{"notes", "README.md", auto, "(1,+Inf] (2,+Inf]"},
		{"another format", "b.csv", auto, "error: b.csv: this is not a Parquet file"},
		{"Delta", "_delta_log", auto, "error: Delta table"},
	} {
		folder := filepath.Dir(writeFile(t, "a.parquet", content))
		if err := os.WriteFile(filepath.Join(folder, c.input), []byte("lower,upper\n1,2\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		c.check(t, spell(ReadGroups(t.Context(), folder, nil, auto)))
	}
}

func TestLinkedPartitions(t *testing.T) {
	content := readTestdata(t, "open.parquet")
	folder, other := filepath.Dir(writeFile(t, "a.parquet", content)), filepath.Dir(writeFile(t, "000000_0", content))
	if err := os.Symlink(other, filepath.Join(folder, "day=2")); err != nil {
		t.Skip("links cannot be made here:", err)
	}
	reading{name: "link", want: "(1,+Inf]×2 (2,+Inf]×2"}.check(t, spell(ReadGroups(t.Context(), folder, nil, auto)))
	if err := os.Symlink(folder, filepath.Join(other, "up")); err != nil {
		t.Fatal(err)
	}
	_, _, err := ReadGroups(t.Context(), folder, nil, auto)
	wantError(t, err, "day=2/up", "count twice")
}

func TestHadoopLZ4(t *testing.T) {
	plain, block := bytes.Repeat([]byte("page"), 50), make([]byte, 300)
	n, err := lz4.CompressBlock(plain, block, nil)
	framed := append([]byte{0, 0, 0, 200, 0, 0, 0, byte(n)}, block[:n]...)
	for copies, src := range [][]byte{block[:n], slices.Concat(framed, framed)} {
		got := make([]byte, 200*(copies+1))
		if err := errors.Join(err, decompress(format.Lz4, got, src)); err != nil ||
			!bytes.Equal(got[200*copies:], plain) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestDeclaredSizes(t *testing.T) {
	small := defaultLimits()
	small.heldBytes, small.recordBytes = 1<<16, 1<<16
	var page bytes.Buffer
	if err := parquet.Write(&page, make([]struct{ X float64 }, 20_000),
		parquet.Compression(&parquet.Zstd)); err != nil {
		t.Fatal(err)
	}
	long := strings.Repeat("a", 30_000)
	for path, want := range map[string]string{
		writeFile(t, "a.parquet", page.Bytes()):                                "a page is larger than the limit",
		writeWorkbook(t, [][]any{{1, long + "1"}, {2, long + "2"}, {3, long}}): "unzips to more than the limit",
		writeWorkbook(t, [][]any{{1, long, long, long}}):                       "row 1 is longer than the limit",
	} {
		_, _, err := readGroups(t.Context(), path, nil, auto, small)
		wantError(t, err, want)
	}
}

// Plain strings bypass the XML decoder, and must read as they do through it, wherever the buffer ends.
func TestSharedStrings(t *testing.T) {
	const items = `<si><t>µs</t></si> <si><t xml:space="preserve"> a </t></si><si><t>a&amp;b</t></si>` +
		`<si><t></t></si><si><t/></si><si><r><t>c</t></r><r><t>d</t></r></si><si><t>e</t><rPh><t>f</t></rPh></si>` +
		"<!-- <si><t>g</t></si> --><si><t>h\r\ni</t></si><si><t><![CDATA[<j>]]></t></si>"
	const repeats = 1000
	want := slices.Repeat([]string{"µs", " a ", "a&b", "", "", "cd", "e", "h\ni", "<j>"}, repeats)
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	err := w.AddFS(fstest.MapFS{"s": {Data: []byte("<sst>" + strings.Repeat(items, repeats) + "</sst>")}})
	err = errors.Join(err, w.Close())
	archive, openErr := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err = errors.Join(err, openErr); err != nil {
		t.Fatal(err)
	}
	book := workbook{archive: archive, limits: defaultLimits()}
	if err := book.readTexts("s"); err != nil || len(book.textEnds) != len(want)+1 {
		t.Fatalf("got %d strings, %v", len(book.textEnds)-1, err)
	}
	for i, text := range want {
		if got := string(book.texts[book.textEnds[i]:book.textEnds[i+1]]); got != text {
			t.Fatalf("string %d is %q, want %q", i, got, text)
		}
	}
}

// A page of doubles with no nulls is read apart from others, within one column.
func TestPagesWithAndWithoutNulls(t *testing.T) {
	type record struct{ X *float64 }
	records := make([]record, 30_000)
	var want []float64
	for i := range records {
		if v := math.Sqrt(float64(i)); i%4000 != 7 {
			records[i].X, want = &v, append(want, v)
		}
	}
	for _, codec := range []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Zstd} {
		var file bytes.Buffer
		if err := parquet.Write(&file, records, parquet.PageBufferSize(5000), parquet.MaxRowsPerRowGroup(11_000),
			parquet.Compression(codec)); err != nil {
			t.Fatal(err)
		}
		got, err := ReadColumn(t.Context(), writeFile(t, "a.parquet", file.Bytes()), nil, auto)
		if err != nil || !slices.Equal(got.Values, want) {
			t.Errorf("%v: got %d values, %v", codec, len(got.Values), err)
		}
	}
}

func TestSheetDatesAndDurations(t *testing.T) {
	noon := time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
	path := writeWorkbook(t, [][]any{{"at", "took", "ok"}, {noon, 90 * time.Second, true}, {noon, time.Hour, false}})
	reading{name: "sheet", want: "2024-03-01 12:00:00: 90 (3600,+Inf]"}.check(t,
		spell(ReadGroups(t.Context(), path, nil, Options{Column: "took", Event: "ok", By: []string{"at"}})))
}

// FuzzContainers covers the parsers of Parquet's pages, NumPy, and archives, which go by a file's first bytes.
func FuzzContainers(f *testing.F) {
	for _, name := range []string{
		"testdata/types.parquet", "testdata/codecs.parquet", "testdata/pandas.parquet", "testdata/columns.npy",
		casesFolder + "appended.npy", casesFolder + "two_arrays.npz", casesFolder + "merged_keys.xlsx",
	} {
		content, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(content, "1")
	}
	f.Fuzz(func(t *testing.T, content []byte, name string) {
		checkScan(t, writeFile(t, "a", content), "", column(name))
	})
}

// FuzzSheet changes a sheet inside its archive, whose checksum stops most changes from outside.
func FuzzSheet(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" t="inlineStr"><is><t>x</t></is></c></row><row><c r="B3" s="1"><v>1.5</v></c>` +
		`<c t="s"><v>0</v></c><c><f>1+1</f></c></row><mergeCell ref="B2:B3"/>`)
	f.Fuzz(func(t *testing.T, sheet string) {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		err := archive.AddFS(fstest.MapFS{
			"xl/workbook.xml":            {Data: []byte(`<w><sheets><sheet name="a" id="1"/></sheets></w>`)},
			"xl/_rels/workbook.xml.rels": {Data: []byte(`<r><Relationship Id="1" Target="a.xml"/></r>`)},
			"xl/styles.xml":              {Data: []byte(`<s><cellXfs><xf/><xf numFmtId="14"/></cellXfs></s>`)},
			"xl/a.xml":                   {Data: []byte(sheet)},
		})
		if err = errors.Join(err, archive.Close()); err != nil {
			t.Fatal(err)
		}
		checkScan(t, writeFile(t, "a.xlsx", file.Bytes()), "", auto)
	})
}

func FuzzArrowSchema(f *testing.F) {
	message, err := base64.StdEncoding.DecodeString(
		"/////3AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAA" +
			"AAEAAAAUAAAAEAAUAAgABgAHAAwAAAAQABAAAAAAAAESEAAAABwAAAAEAAAAAAAAAAcAAABlbGFwc2VkAAQABAAEAAAA")
	units := func(message []byte) map[string]string {
		return arrowDurations([]format.KeyValue{{Key: "ARROW:schema",
			Value: base64.StdEncoding.EncodeToString(message)}})
	}
	if got := units(message); err != nil || got["elapsed"] != "ms" {
		f.Fatalf("got %v, %v", got, err)
	}
	f.Add(message)
	f.Fuzz(func(t *testing.T, message []byte) {
		for _, unit := range units(message) {
			if err := CheckUnit(unit); err != nil {
				t.Error(err)
			}
		}
	})
}
