package table

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/parquet-go/parquet-go"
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
		{"partition as values", "parts", column("route"), "error: only --by can use it"},
		{"text as values", "types.parquet", column("text"), `error: column "text" holds STRING, not numbers`},
		{"dates as values", "types.parquet", column("day"), `error: column "day" holds DATE, not numbers`},
		{"lists", "types.parquet", column("tags.list.element"), "error: holds lists"},
		{"infinite", "types.parquet", column("inf"),
			`error: types.parquet: row 2: +Inf in column "inf" is not a finite number`},
		{"negative weight", "types.parquet", Options{Column: "f64", Weights: "i8"},
			`error: row 1: the count -1 in column "i8"`},

		{"report", "report.xlsx", auto, "1e-07 0.1234567890123 2.5 ! dropped 1 missing value (on row 7)"},
		{"report by site", "report.xlsx", Options{Dialect: Dialect{Sheet: "data"}, Column: "load (kN)", By: []string{"site"}},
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

func workbook(t *testing.T, sheets ...[][]any) string {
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
		{"one column", workbook(t, rows{{"x"}, {1.5}, {}, {2}}), auto, "1.5 2 ! dropped 1 missing value (on row 3)"},
		{"no header", workbook(t, rows{{1.234}, {2}}), auto, "1.234 2"},
		{"one row", workbook(t, rows{{1, 2, 3}}), auto, "1 2 3"},
		{"open ends", workbook(t, rows{{"lower", "upper"}, {1}, {2}, {nil, 3}}), auto, "(-Inf,3] (1,+Inf] (2,+Inf]"},
		{"decimal commas in text", workbook(t, rows{{"x"}, {1.234}, {"2,5"}}), auto, "1.234 2.5"},
		{"--decimal leaves numbers alone", workbook(t, rows{{"x"}, {1.234}, {"2,500"}}), comma, "1.234 2.5"},
		{"ambiguous text", workbook(t, rows{{"x"}, {1.5}, {"2,500"}}), auto,
			`error: sheet "Sheet1": row 3: "2,500" is ambiguous`},
		{"error cell", workbook(t, rows{{"a", "x"}, {"u\nv", 1}, {}, {"w", "#DIV/0!"}}), auto,
			`error: sheet "Sheet1": row 4: "#DIV/0!" in column "x"`},
		{"total", workbook(t, rows{{"a", "x"}, {"u", 1}, {"Total", 1}}), auto, "error: row 3: the row"},
		{"past the first rows", workbook(t, append(rows{{"a", "x"}}, slices.Repeat(rows{{"u", 1}}, 1500)...)),
			auto, "1×1500"},
		{"two sheets", workbook(t, rows{{1}}, rows{{2}}), auto,
			`error: 2 sheets with numbers; pass --sheet with one of "Sheet1", "Sheet2"`},
		{"empty", workbook(t, rows{}), auto, "error: there is no data"},
	} {
		c.check(t, spell(ReadGroups(t.Context(), c.input, nil, c.opts)))
	}
	lim := defaultLimits()
	lim.workbookBytes = 1000
	_, _, err := readGroups(t.Context(), workbook(t, rows{{1}}), nil, auto, lim)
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

func TestFolderRefusals(t *testing.T) {
	for want, second := range map[string]string{
		"b.parquet: its columns differ": "b.parquet", "Delta table": "_delta_log",
	} {
		folder := filepath.Dir(writeFile(t, "a.parquet", readTestdata(t, "open.parquet")))
		if err := os.WriteFile(filepath.Join(folder, second), readTestdata(t, "pandas.parquet"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, _, err := ReadGroups(t.Context(), folder, nil, auto)
		wantError(t, err, want)
	}
}
