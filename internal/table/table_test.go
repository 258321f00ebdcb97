package table

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func readText(text string, opts Options) (Column, error) {
	return ReadColumn(context.Background(), "-", strings.NewReader(text), opts)
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want it to contain %q", err, part)
		}
	}
}

type floats = []float64

var (
	auto  = Options{}
	point = Options{Dialect: Dialect{Decimal: '.'}}
	comma = Options{Dialect: Dialect{Decimal: ','}}
)

func column(name string) Options { return Options{Column: name} }

var accepted = []struct {
	name, text string
	opts       Options
	header     string
	values     floats
	warning    string
}{
	{"plain", "x\n1.5\n-2\n", auto, "x", floats{1.5, -2}, ""},
	{"no header or final newline", "1.5\n2", auto, "", floats{1.5, 2}, ""},
	{"one value", "7", auto, "", floats{7}, ""},
	{"UTF-8 BOM", "\ufeffx\n1\n", column("x"), "x", floats{1}, ""},
	{"UTF-16LE", "\xff\xfex\x00\r\x00\n\x001\x00", auto, "x", floats{1}, ""},
	{"UTF-16BE", "\xfe\xff\x00x\x00\n\x001", auto, "x", floats{1}, ""},
	{"CRLF", "a,x\r\nu,1\r\nv,2\r\n", auto, "x", floats{1, 2}, ""},
	{"lone CR", "x\r1\r2\r", auto, "x", floats{1, 2}, ""},

	{"tabs", "a b\tx\nu, v\t1.5\n", auto, "x", floats{1.5}, ""},
	{"pipes", "a|x\n1|2\n3|4\n", column("x"), "x", floats{2, 4}, ""},
	{"aligned", "  a     x\n  1   2.5 \n 10  12.5\n", column("x"), "x", floats{2.5, 12.5}, ""},
	{"sep line", "sep=;\na;x\n1;2,5\n", column("x"), "x", floats{2.5}, ""},
	{"semicolons inside cells", "tags,x\n1;2;3,5\n4;5,6\n", auto, "x", floats{5, 6}, ""},
	{"numbers inside text", "note,x\nroom 12 b,1\nroom 13 c,2\n", auto, "x", floats{1, 2}, ""},
	{"timestamps", "2024-01-01 10:00,1.5\n2024-01-01 11:00,2\n", auto, "", floats{1.5, 2}, ""},
	{"trailing separators", "a,x,\nu,1,\nv,2,\n", auto, "x", floats{1, 2}, ""},
	{"trailing separators in rows only", "x\n1.5,\n2.5,\n", auto, "x", floats{1.5, 2.5}, ""},
	{"nameless notes", "x,\n1.5,\n2.5,check\n", auto, "x", floats{1.5, 2.5}, ""},
	{"padding", " a , x \n u ,\t1 \n v , 2\u00a0\n", column("x"), "x", floats{1, 2}, ""},
	{"spaces in the only name", "sea level\n1.5\n", auto, "sea level", floats{1.5}, ""},
	{"comma in the only name", "level, m\n1.5\n2.5\n", auto, "level, m", floats{1.5, 2.5}, ""},

	{"quoted", "\"a\",\"x, y\"\n\"u,\n\"\"v\"\"\n3,4\",\"1.5\"\nw,2\n", auto, "x, y", floats{1.5, 2}, ""},
	{"padded quotes", "a,x\n \"u,v\" , \"1\" \n", auto, "x", floats{1}, ""},
	{"inch marks", "a,b,x\n5\" pipe,\"u,v\",1\n6\" pipe,w,2\n", auto, "x", floats{1, 2}, ""},
	{"write.csv", "\"\",\"x\"\n\"1\",3.5\n\"2\",4\n", auto, "x", floats{3.5, 4}, ""},
	{"write.csv2", "\"\";\"x\"\n\"1\";3,5\n\"2\";4\n", auto, "x", floats{3.5, 4}, ""},
	{"write.table", "\"x\"\n\"1\" 3.5\n\"2\" 4\n", auto, "x", floats{3.5, 4}, ""},
	{"write.table with names", "\"x\" \"y\"\n\"Mazda RX4\" 21 6\n\"Fiat 128\" 32 4\n",
		column("y"), "y", floats{6, 4}, ""},
	{"write.table unquoted", "x\ty\n1\t5\t6\n2\t7\t8\n", column("x"), "x", floats{5, 7}, ""},
	{"pandas index", ",x\n0,1.5\n1,2.5\n", auto, "x", floats{1.5, 2.5}, ""},
	{"pandas series", ",0\n0,1.5\n1,2.5\n", auto, "0", floats{1.5, 2.5}, ""},
	{"pandas saved twice", ",Unnamed: 0,x\n0,0,1.5\n", auto, "x", floats{1.5}, ""},

	{"title", "Old Faithful\n\na,x\n1,2\n", column("x"), "x", floats{2}, ""},
	{"padded title", "Report 2024,,\n,,\na,b,x\nu,v,2\n", auto, "x", floats{2}, ""},
	{"title over one column", "Sea levels, 1923\n\nx\n1.5\n2\n", auto, "x", floats{1.5, 2}, ""},
	{"title touching one column", "Sea levels\nx\n1\n", auto, "x", floats{1},
		`took "x" on line 2 for the header; the values start below it`},
	{"name or bad value", "about 4.03\n1\n", auto, "about 4.03", floats{1},
		`took "about 4.03" on line 1 for the header; the values start below it`},
	{"title settled by the name", "Report\nx\n1\n", column("x"), "x", floats{1}, ""},
	{"title with a quote", "\"Big\" data, \"open\na,x\nu,1\n", auto, "x", floats{1}, ""},
	{"title and no header", "My own data\n1.5,2\n3,4\n", column("2"), "", floats{2, 4}, ""},
	{"title over spaces", "Results of run 12\na x\nu 1\nv 2\n", auto, "x", floats{1, 2}, ""},
	{"metadata", "Year,2024\n\na,x\nu,1\n", column("x"), "x", floats{1}, ""},
	{"comments", "# a,\"b\n# 12\nx\n1\n", auto, "x", floats{1}, ""},
	{"comments and no header", "# heights\n1\n2\n", auto, "", floats{1, 2}, ""},
	{"header in a comment", "# a x\n1 2\n3 4\n", column("x"), "x", floats{2, 4}, ""},
	{"column named #", "#,x\n1,2.5\n2,3\n", auto, "x", floats{2.5, 3}, ""},

	{"other case", "a,Wait\n1,2\n", column(" wAIT "), "Wait", floats{2}, ""},
	{"exact case first", "x,X\n1,2\n", column("X"), "X", floats{2}, ""},
	{"position", "a,b\n1,2\n", column("2"), "b", floats{2}, ""},
	{"name before position", "a,1\n5,6\n", column("1"), "1", floats{6}, ""},
	{"years as names", "land,2020,2021\nu,1,2\n", column("2021"), "2021", floats{2}, ""},
	{"position that is also a value", "1,2\n3,4\n", column("2"), "", floats{2, 4}, ""},
	{"total as a category", "kind,x\ntotal,1\npartial,2\ntotal,3\n", auto, "x", floats{1, 2, 3}, ""},

	{"one line", "1, 2.5, 3\n", auto, "", floats{1, 2.5, 3}, ""},
	{"one line of spaces", "1 2 3", auto, "", floats{1, 2, 3}, ""},
	{"one line of decimal commas", "1,5 2,5 3", auto, "", floats{1.5, 2.5, 3}, ""},

	{"spellings", "x\n1E3\n+5\n.5\n5.\n−2\n1e−2\n1e-999\n", auto, "x", floats{1000, 5, .5, 5, -2, .01, 0}, ""},
	{"three decimals", "x\n1.234\n5.678\n", auto, "x", floats{1.234, 5.678}, ""},
	{"decimal commas", "a;x\n1;3,333\n2;1,5\n", column("x"), "x", floats{3.333, 1.5}, ""},
	{"list of decimal commas", "x\n1,5\n2,25\n", auto, "x", floats{1.5, 2.25}, ""},
	{"bare list with a leading zero", "4,03\n3,83\n", auto, "", floats{4.03, 3.83}, ""},
	{"bare list settled by --decimal", "1,5\n2,5\n", comma, "", floats{1.5, 2.5}, ""},
	{"bare list settled by --column", "1,5\n2,5\n", column("1"), "", floats{1, 2}, ""},
	{"bare list of thousands", "1,234\n2,500\n", point, "", floats{1234, 2500}, ""},
	{"quoted decimal commas", "a,x\nu,\"1,5\"\n", auto, "x", floats{1.5}, ""},
	{"thousands", "a,x\nu,\"1,234\"\nv,\"1,234,567.5\"\n", auto, "x", floats{1234, 1234567.5}, ""},
	{"thousands with points", "a;x\nu;1.234\nv;1.234,5\n", auto, "x", floats{1234, 1234.5}, ""},
	{"thousands with spaces", "x\n1 234,5\n2\u202f000\n3'000\n", auto, "x", floats{1234.5, 2000, 3000}, ""},
	{"mark from another column", "a;x\n1,5;1,234\n", column("x"), "x", floats{1.234}, ""},
	{"addresses are no evidence", "ip\tx\n192.168.100.200\t1.234\n", column("x"), "x", floats{1.234}, ""},

	{"missing", "a,x\nu,1\nv,\nw,na\nw,NaN\nw,n/a\nw,#N/A\nw,NULL\nw\nz,2\n", auto, "x", floats{1, 2},
		"dropped 7 missing values (first on line 3)"},
	{"missing first", "#N/A\nNA\n1\n", auto, "", floats{1}, "dropped 2 missing values (first on line 1)"},
	{"empty rows", "a,x\n\nu,1\n,,,\n\nv,2\n,\n", auto, "x", floats{1, 2}, ""},
	{"empty lines in a list", "\nx\n\n1\n\n \n2\n\n\n", auto, "x", floats{1, 2},
		"dropped 2 missing values (first on line 5)"},
	{"quoted empty cell", "x\n1\n\"\"\n", auto, "x", floats{1}, "dropped 1 missing value (on line 3)"},
}

func TestAccepted(t *testing.T) {
	for _, c := range accepted {
		t.Run(c.name, func(t *testing.T) {
			got, err := ReadColumn(t.Context(), "-", iotest.OneByteReader(strings.NewReader(c.text)), c.opts)
			if err != nil || got.Name != c.header || !slices.Equal(got.Values, c.values) ||
				strings.Join(got.Warnings, "|") != c.warning {
				t.Errorf("got %+v, %v; want %q, %v, %q", got, err, c.header, c.values, c.warning)
			}
		})
	}
}

var refused = []struct {
	name, text string
	opts       Options
	message    string
}{
	{"empty", "", auto, "standard input: there is no data"},
	{"only blanks and comments", "\n \n# x\n", auto, "there is no data"},
	{"header only", "a,b\n", auto, `no values below the header "a,b"`},
	{"header and empty lines", "x\n\n\n", auto, "no values below the header"},
	{"all missing", "x\nNA\nNA\n", auto, "no numbers (2 missing values)"},
	{"gzip", "\x1f\x8b\x08\x00", auto, "cut short"},
	{"xlsx", "PK\x03\x04\x14\x00", auto, "save it as a file"},
	{"binary", "1\n\x00\x01", auto, "binary data"},
	{"bad option", "1", Options{Dialect: Dialect{Decimal: 'x'}}, "--decimal must be"},

	{"text", "x\n1\nabc\n2\n", auto, `standard input: line 3: "abc" in column "x" is not a number; correct it`},
	{"text under a number", "1\nabc\n2\n3\n4\n", auto, `line 2: "abc" is not`},
	{"text under the header", "x\nabc\n2\n3\n", auto, `line 2: "abc"`},
	{"text in the first row", "id,x\nu,oops\nv,2\n", auto, `line 2: "oops"`},
	{"text under an index", ",x\n0,oops\n1,2\n", auto, `line 2: "oops"`},
	{"text in a first row with no header", "1.5,oops\n2.5,3\n", column("2"), `line 1: "oops" in column 2`},
	{"text row under numbers", "1,2\nfoo,bar\n3,4\n5,6\n", column("1"), `line 2: "foo"`},
	{"text in a sparse table", "u,1,\nv,oops,\nw,2,3\n", column("2"), `line 2: "oops"`},
	{"garbled first value", "3.6x\n2\n3\n", auto, `line 1: "3.6x"`},
	{"spreadsheet error first", "#DIV/0!\n2\n", auto, `line 1: "#DIV/0!"`},
	{"text in a decimal comma list", "x\n1,5\n2,5x\n3,5\n", auto, `line 3: "2,5x"`},
	{"text in one line", "1,2,abc,4", auto, `line 1: "abc"`},
	{"text column", "a,x\nu,1\n", column("a"), `line 2: "u"`},
	{"bad cell hides no column", "a,b\n1,oops\n2,3\n", auto, `2 numeric columns; pass --column with one of "a", "b"`},
	{"Inf", "Inf\n1\n", auto, `line 1: "Inf" is not a finite`},
	{"overflow", "x\n1\n1e999\n", auto, `line 3: "1e999" in column "x" is not a finite`},
	{"hex", "x\n0x1p2\n1\n", auto, `line 2: "0x1p2"`},
	{"underscore", "x\n1\n1_000\n", auto, `line 3: "1_000"`},
	{"control characters", "x\n1\n\x1b[2J\n", auto, `"\x1b[2J"`},
	{"long cell", "x\n1\n" + strings.Repeat("é", 999), auto, `"` + strings.Repeat("é", 40) + `…" in`},
	{"total in the column", "x\n1\nTotal\n", auto, `line 3: "Total"`},
	{"total beside the column", "a,x\nu,1\nv,2\nTotal,3\n\nSource: me\n", auto,
		`line 4: the row "Total,3" looks like a summary`},
	{"comment in the data", "a,x\n1,2\n#3.5,4\n5,6\n", column("x"), `line 3: the comment`},
	{"extra cell", "a,x\nu,1\nv,2,5\nw,3\n", auto, `line 3: the row "v,2,5" has 3 cells, but the table has 2 columns`},
	{"extra cell in every row", "a,x\n1,2,5\n2,3,5\n", column("x"), "line 2: the row"},
	{"extra cell before a trailing separator", "a,x,\nu,1,\nv,2,5,\n", column("x"), "line 3: the row"},
	{"units after spaces", "x\n5 ms\n2 s\n", auto, "line 2"},
	{"line after a quoted newline", "a,x\n\"u\nv\",1\nw,oops\n", auto, `line 4: "oops"`},
	{"open quote", "a,x\nu,1\n\"v,2\nw,3\n", auto, "line 3: the quote in"},
	{"text after a quote", "a,x\nu,1\n\"v,2\n\"w\",3\n", auto, "line 3: text follows the closing quote"},

	{"unknown column", "a,b\n1,2\n", column("c"), `no column "c"; pass --column with one of "a", "b"`},
	{"cell as a column", "a,b\nu,2\n", column("u"), `no column "u"`},
	{"name without a header", "1.5,2\n", column("c"), "no header; pass --column with a position: 1, 2"},
	{"position too large", "a,b\n1,2\n", column("3"), `no column "3"`},
	{"duplicate names", "x,x\n1,2\n", column("x"), `columns 1 and 2 are both named "x"`},
	{"no numeric column", "a,b\nu,v\n,\nw,z\nu,z\n", auto,
		`no column starts with numbers; check the file, or pass --column with one of "a", "b"`},

	{"thousands or decimals", "x\n12\n1,234\n5,678\n", auto,
		`line 3: "1,234" is ambiguous; pass --decimal . to read it as 1234, or --decimal , to read it as 1.234`},
	{"points among semicolons", "a;x\nu;1.234\n", auto, `line 2: "1.234" is ambiguous`},
	{"columns or decimals", "1,5\n2,5\n", auto, `line 1: "1,5" could be one number or several`},
	{"mixed marks", "x\n1.5\n2,5\n3.5\n", auto,
		`line 3: "2,5" in column "x" is not a number with the decimal mark "."`},
	{"wrong mark", "x\n1.5\n", comma, `line 2: "1.5"`},
}

func TestRefused(t *testing.T) {
	for _, c := range refused {
		t.Run(c.name, func(t *testing.T) {
			_, err := readText(c.text, c.opts)
			wantError(t, err, c.message)
		})
	}
}

func TestFiles(t *testing.T) {
	dir := t.TempDir()
	read := func(name string, content []byte) (Column, error) {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return ReadColumn(t.Context(), path, nil, auto)
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write([]byte("x\n1\n2\n"))
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	if got, err := read("a.csv.GZ", zipped.Bytes()); err != nil || !slices.Equal(got.Values, floats{1, 2}) {
		t.Errorf("gzip: got %v, %v", got, err)
	}
	_, err = read("cut.gz", zipped.Bytes()[:zipped.Len()-5])
	wantError(t, err, "cut.gz: ", "cut short")
	_, err = ReadColumn(t.Context(), t.TempDir(), nil, auto)
	wantError(t, err, "is a directory")
	if _, err = ReadColumn(t.Context(), filepath.Join(dir, "none"), nil, auto); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("absent file: got %v", err)
	}
}

func TestReadErrorIsNotEndOfFile(t *testing.T) {
	failing := io.MultiReader(strings.NewReader(strings.Repeat("1\n", 300_000)), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := ReadColumn(t.Context(), "-", failing, auto); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestCancelWhileBlocked(t *testing.T) {
	r, w := io.Pipe()
	defer func() { _ = w.Close() }()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := ReadColumn(ctx, "-", r, auto); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestLimits(t *testing.T) {
	lim := limits{sampleBytes: 64, blockBytes: 64, recordBytes: 1 << 20, values: 1000}
	rows, long := strings.Repeat("1\n", 100), strings.Repeat("2 ", 1<<20)
	for text, message := range map[string]string{
		long:                        "line 1: the row is longer than the limit of 1 MiB",
		"x\n" + long:                "line 2: the row is longer",
		rows + long:                 "line 101: the row is longer",
		rows + `"` + rows + long:    "line 101: the row is longer",
		strings.Repeat("1\n", 1001): "limit of 1000 values",
	} {
		_, err := readColumn(t.Context(), "-", strings.NewReader(text), auto, lim)
		wantError(t, err, message)
	}
	_, err := readText("a,x\nu,1\nv,2\n"+strings.Repeat(",", maxCells)+"3\n", auto)
	wantError(t, err, "line 4", "limit of 2000000 cells")
}

func TestWideFile(t *testing.T) {
	text := strings.Repeat("c,", 9999) + "x\n" + strings.Repeat(strings.Repeat("1.25,", 9999)+"7\n", 40)
	if got, err := readText(text, column("x")); err != nil || !slices.Equal(got.Values, slices.Repeat(floats{7}, 40)) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err := readText(text, auto)
	wantError(t, err, "10000 numeric columns", "and 9980 more")
}

// Separators are tried on the start of a very wide row, but the whole row is read.
func TestWideFileWithOtherSeparators(t *testing.T) {
	for _, last := range []string{"u", "\"u\n\"\"v\""} {
		row := strings.Repeat("a,b|c d;1,5;", skimmedCells) + last
		text := strings.Repeat("c;", 2*skimmedCells) + "note;x\n" + row + ";7\n" + row + ";8\n"
		if got, err := readText(text, column("x")); err != nil || !slices.Equal(got.Values, floats{7, 8}) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestDecimalMarkFirstSeenLate(t *testing.T) {
	whole := strings.Repeat("u;1\n", 200_000)
	got, err := readText("a;x\n"+whole+"u;2,5\n"+whole+"u;1,234\n", auto)
	if err != nil || got.Values[200_000] != 2.5 || got.Values[400_001] != 1.234 {
		t.Errorf("got %d values, %v", len(got.Values), err)
	}
}
