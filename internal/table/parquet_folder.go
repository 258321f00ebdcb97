package table

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A partition is a folder named like region=eu: a column with one value in all files below it.
type partition struct{ name, value string }

func (partition) number() (float64, error) { return math.NaN(), nil }

func (p partition) appendLabel(dst []byte) ([]byte, error) { return append(dst, p.value...), nil }

// readParquetFolder reads the part files of a table as Spark and Arrow write them.
func (s *stream) readParquetFolder(ctx context.Context, folder string) error {
	names, err := partFiles(ctx, folder)
	if err != nil {
		return err
	}
	each := func(use func(*parquetFile) error) error {
		for _, name := range names {
			s.place = func(row int) string { return fmt.Sprintf("row %d of %s", row, displayName(name)) }
			if err := withParquet(filepath.Join(folder, name), partitionsOf(name), use); err != nil {
				return fmt.Errorf("%s: %w", displayName(name), err)
			}
		}
		return nil
	}
	err = each(func(f *parquetFile) error {
		s.expected = estimate{s.expected.rows + f.rows, true}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return each(s.readParquetRows)
}

// partFiles lists a table's files by name. Names that start with _ or . are its writer's notes.
func partFiles(ctx context.Context, folder string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil:
			return errOpen(err)
		case name == ".":
		case base == "_delta_log":
			return errors.New("this is a Delta table, whose files may hold deleted rows; " +
				"write it as plain Parquet first")
		case entry.IsDir() && (base[0] == '_' || base[0] == '.' || !strings.Contains(base, "=")):
			return fs.SkipDir
		case !entry.IsDir() && base[0] != '_' && base[0] != '.' && isParquetName(base):
			names = append(names, name)
		}
		return ctx.Err()
	})
	if err == nil && len(names) == 0 {
		err = errors.New("this is a directory with no Parquet files; name a data file in it")
	}
	return names, err
}

func partitionsOf(name string) (partitions []partition) {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		column, value, found := strings.Cut(folder, "=")
		if value == "__HIVE_DEFAULT_PARTITION__" {
			value = ""
		}
		if unescaped, err := url.PathUnescape(value); err == nil {
			value = unescaped
		}
		if found {
			partitions = append(partitions, partition{column, value})
		}
	}
	return partitions
}
