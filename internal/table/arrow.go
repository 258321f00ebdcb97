package table

import (
	"encoding/base64"
	"encoding/binary"

	"github.com/parquet-go/parquet-go/format"
)

// arrowDurations gives the unit of each column of durations. Parquet has no such type, so
// Arrow stores integers, and its own schema beside them as a FlatBuffers message.
func arrowDurations(metadata []format.KeyValue) map[string]string {
	const (
		header, schemaFields             = 2, 1       // fields of Message and of Schema
		name, typeTag, details, children = 0, 2, 3, 5 // fields of Field
		durationTag                      = 18
	)
	units := map[string]string{}
	for _, entry := range metadata {
		if entry.Key != "ARROW:schema" {
			continue
		}
		_ = guarded("an Arrow schema", func() error { // without it the integers are still right
			message, err := base64.StdEncoding.DecodeString(entry.Value)
			b := flatBuffer(message[8:]) // after a marker and a size
			budget := len(b)             // offsets may form a cycle
			var visit func(list int, prefix string)
			visit = func(list int, prefix string) {
				for i := 0; list > 0 && i < b.number(list) && budget > 0; i++ {
					field := b.follow(list + 4 + 4*i)
					text := b.follow(b.field(field, name))
					path := prefix + string(b[text+4:text+4+b.number(text)])
					if budget -= 1 + len(path)/8; b[b.field(field, typeTag)] == durationTag {
						units[path] = "ms"
						if at := b.field(b.follow(b.field(field, details)), 0); at > 0 {
							units[path] = []string{"s", "ms", "us", "ns"}[b[at]]
						}
					}
					visit(b.follow(b.field(field, children)), path+".")
				}
			}
			visit(b.follow(b.field(b.follow(b.field(b.number(0), header)), schemaFields)), "")
			return err
		})
	}
	return units
}

// A flatBuffer is addressed by positions, of which 0 is an absent field. It panics past its end.
type flatBuffer []byte

func (b flatBuffer) number(at int) int { return int(int32(binary.LittleEndian.Uint32(b[at:]))) }

func (b flatBuffer) follow(at int) int {
	if at == 0 {
		return 0
	}
	return at + b.number(at)
}

func (b flatBuffer) field(table, index int) int {
	slots := b[table-b.number(table):]
	if at := 4 + 2*index; at < int(binary.LittleEndian.Uint16(slots)) && binary.LittleEndian.Uint16(slots[at:]) > 0 {
		return table + int(binary.LittleEndian.Uint16(slots[at:]))
	}
	return 0
}
