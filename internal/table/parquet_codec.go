package table

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

const secondsInDay = 24 * 60 * 60

// A codec reads the values of one Parquet type, other than nulls.
type codec struct {
	number      func(*parquet.Value) float64 // nil for a type that is not a number
	appendLabel func([]byte, *parquet.Value) []byte
	null        bool // the type of a column with no values
}

func codecOf(column *parquet.Column) codec {
	t := column.Type()
	var logical format.LogicalTypeValue
	if l := t.LogicalType(); l != nil {
		logical = l.Value
	}
	switch l := logical.(type) {
	case *format.NullType:
		c := floatCodec(64, func(*parquet.Value) float64 { return math.NaN() })
		c.null = true
		return c
	case *format.DecimalType:
		return decimalCodec(t.Kind(), int(l.Scale))
	case *format.IntType:
		if !l.IsSigned && t.Kind() == parquet.Int32 {
			return floatCodec(64, func(v *parquet.Value) float64 { return float64(v.Uint32()) })
		} else if !l.IsSigned {
			return codec{
				number: func(v *parquet.Value) float64 { return float64(v.Uint64()) },
				appendLabel: func(dst []byte, v *parquet.Value) []byte {
					return strconv.AppendUint(dst, v.Uint64(), 10)
				},
			}
		}
	case *format.DateType:
		return timeCodec(time.DateOnly, func(v *parquet.Value) time.Time {
			return time.Unix(int64(v.Int32())*secondsInDay, 0)
		})
	case *format.TimeType:
		return timeCodec("15:04:05.999999999", sinceEpoch(l.Unit))
	case *format.TimestampType:
		return timeCodec(timestampLayout, sinceEpoch(l.Unit))
	case *format.UUIDType:
		return codec{appendLabel: func(dst []byte, v *parquet.Value) []byte {
			b := v.ByteArray()
			return fmt.Appendf(dst, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}}
	}
	return physicalCodec(t.Kind())
}

func physicalCodec(kind parquet.Kind) codec {
	switch kind {
	case parquet.Int32:
		return floatCodec(64, func(v *parquet.Value) float64 { return float64(v.Int32()) })
	case parquet.Int64:
		return codec{
			number:      func(v *parquet.Value) float64 { return float64(v.Int64()) },
			appendLabel: func(dst []byte, v *parquet.Value) []byte { return strconv.AppendInt(dst, v.Int64(), 10) },
		}
	case parquet.Float:
		return floatCodec(32, func(v *parquet.Value) float64 { return float64(v.Float()) })
	case parquet.Double:
		return floatCodec(64, (*parquet.Value).Double)
	case parquet.Boolean:
		return codec{appendLabel: func(dst []byte, v *parquet.Value) []byte {
			return strconv.AppendBool(dst, v.Boolean())
		}}
	case parquet.Int96: // Spark's timestamps: nanoseconds in the day, then the Julian day
		const epochJulianDay = 2440588
		return timeCodec(timestampLayout, func(v *parquet.Value) time.Time {
			words := v.Int96()
			return time.Unix((int64(words[2])-epochJulianDay)*secondsInDay, int64(words[1])<<32|int64(words[0]))
		})
	}
	return codec{appendLabel: func(dst []byte, v *parquet.Value) []byte { return append(dst, v.ByteArray()...) }}
}

func floatCodec(bitSize int, number func(*parquet.Value) float64) codec {
	return codec{number: number, appendLabel: func(dst []byte, v *parquet.Value) []byte {
		return appendNumber(dst, number(v), bitSize)
	}}
}

// decimalCodec reads integers in units of 10^-scale, to the float that their text would give.
func decimalCodec(kind parquet.Kind, scale int) codec {
	var unscaled, modulus big.Int
	var text []byte
	appendUnscaled := func(dst []byte, v *parquet.Value) []byte {
		switch kind {
		case parquet.Int32:
			return strconv.AppendInt(dst, int64(v.Int32()), 10)
		case parquet.Int64:
			return strconv.AppendInt(dst, v.Int64(), 10)
		}
		twosComplement := v.ByteArray()
		if unscaled.SetBytes(twosComplement); len(twosComplement) > 0 && twosComplement[0] >= 0x80 {
			unscaled.Sub(&unscaled, modulus.Lsh(modulus.SetInt64(1), uint(8*len(twosComplement))))
		}
		return unscaled.Append(dst, 10)
	}
	c := floatCodec(64, func(v *parquet.Value) float64 {
		text = strconv.AppendInt(append(appendUnscaled(text[:0], v), 'e'), int64(-scale), 10)
		x, _ := parsePrefix(text, '.')
		return x
	})
	if scale == 0 { // an identifier may have more digits than a float
		c.appendLabel = appendUnscaled
	}
	return c
}

const timestampLayout = "2006-01-02 15:04:05.999999999"

func timeCodec(layout string, instant func(*parquet.Value) time.Time) codec {
	return codec{appendLabel: func(dst []byte, v *parquet.Value) []byte {
		return instant(v).UTC().AppendFormat(dst, layout)
	}}
}

func sinceEpoch(unit format.TimeUnit) func(*parquet.Value) time.Time {
	tick := unit.Value.Duration()
	perSecond := int64(time.Second / tick)
	return func(v *parquet.Value) time.Time {
		return time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(tick))
	}
}
