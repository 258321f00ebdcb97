package table

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A partition is a folder named like region=eu: a column with one value in all files below it.
type partition struct{ name, value string }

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

// A folderWalk lists a table's files by name, through links.
type folderWalk struct {
	root  string
	names []string
	seen  map[string]string // the name under which each real path was met
}

// openFolder opens the part files of a table as Spark, Hive and Arrow write them.
func (o *opener) openFolder(ctx context.Context, folder string) (*source, error) {
	w := folderWalk{root: folder, seen: map[string]string{}}
	if err := w.visit(ctx, "."); err != nil {
		return nil, err
	}
	if len(w.names) == 0 {
		return nil, errors.New("this is a directory with no Parquet files; name a data file in it")
	}
	return o.openParquet(ctx, folder, w.names)
}

func (w *folderWalk) visit(ctx context.Context, name string) error {
	target, err := filepath.EvalSymlinks(filepath.Join(w.root, name))
	var info os.FileInfo
	if err == nil {
		target, _ = filepath.Abs(target) // without a working directory, no relative path opens
		info, err = os.Stat(target)
	}
	if err != nil {
		return inFile(name, errOpen(err))
	}
	if first, again := w.seen[target]; again {
		return fmt.Errorf("%s and %s are linked, so their rows would count twice; delete the link",
			displayName(first), displayName(name))
	}
	if w.seen[target] = name; !info.IsDir() {
		return w.addFile(name, info)
	}
	entries, err := os.ReadDir(target)
	if err != nil {
		return inFile(name, errOpen(err))
	}
	for _, entry := range entries {
		switch base := entry.Name(); {
		case base == "_delta_log" || base == ".hoodie":
			return errors.New("this is a Delta table or a Hudi table, whose files may hold deleted rows; " +
				"write it as plain Parquet first")
		case base[0] == '.' || base[0] == '_' && !strings.Contains(base, "="): // its writer's notes
		default:
			if err := errors.Join(ctx.Err(), w.visit(ctx, path.Join(name, base))); err != nil {
				return err
			}
		}
	}
	return nil
}

// addFile passes over what cannot hold rows. Any other file must be Parquet, or the table would be read in part.
func (w *folderWalk) addFile(name string, info os.FileInfo) error {
	base := strings.ToLower(path.Base(name))
	switch {
	case !info.Mode().IsRegular():
		return inFile(name, errors.New("this is a pipe or a device; move it out of the folder"))
	case strings.Contains(base, ".parq") && path.Ext(base) != ".crc":
	case info.Size() == 0, equalsAny([]byte(path.Ext(base)), ".md", ".crc", ".yaml", ".yml"),
		hasWord(base, "readme", "license", "licence", "manifest", "schema"):
		return nil
	}
	w.names = append(w.names, name)
	return nil
}
