package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// logicalType also knows the annotations of older writers.
func logicalType(e *format.SchemaElement) format.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	milli, micro := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	return map[deprecated.ConvertedType]format.LogicalTypeValue{
		deprecated.Decimal: &format.DecimalType{Scale: e.Scale.V}, deprecated.Date: &format.DateType{},
		deprecated.Uint32: &format.IntType{}, deprecated.Uint64: &format.IntType{},
		deprecated.TimeMillis: &format.TimeType{Unit: milli}, deprecated.TimeMicros: &format.TimeType{Unit: micro},
		deprecated.TimestampMillis: &format.TimestampType{Unit: milli},
		deprecated.TimestampMicros: &format.TimestampType{Unit: micro},
	}[e.ConvertedType.V]
}

// cellsOf says what a column holds, and reads its values other than nulls. unit is set for a duration.
func cellsOf(e *format.SchemaElement, kind parquet.Kind, unit string) (columnType, func(*parquet.Value) cell) {
	switch l := logicalType(e).(type) {
	case *format.NullType:
		return emptyColumn, func(*parquet.Value) cell { return cell{} }
	case *format.DecimalType:
		return numberColumn, func(v *parquet.Value) cell { return decimalCell(v, int(l.Scale)) }
	case *format.Float16Type:
		return numberColumn, func(v *parquet.Value) cell {
			return stored(halfFloat(binary.LittleEndian.Uint16(v.Bytes())))
		}
	case *format.IntType:
		if !l.IsSigned && kind == parquet.Int32 {
			return numberColumn, func(v *parquet.Value) cell { return stored(float64(v.Uint32())) }
		} else if !l.IsSigned {
			return numberColumn, func(v *parquet.Value) cell { return wholeCell(v.Uint64()) }
		}
	case *format.DateType:
		return dateColumn, func(v *parquet.Value) cell {
			return timeCell(time.Unix(int64(v.Int32())*secondsInDay, 0), time.DateOnly)
		}
	case *format.TimeType:
		return textColumn, sinceEpoch(l.Unit, "15:04:05.999999999")
	case *format.TimestampType:
		return dateColumn, sinceEpoch(l.Unit, timestampLayout)
	case *format.UUIDType:
		return textColumn, func(v *parquet.Value) cell {
			b := v.ByteArray()
			return cell{text: fmt.Appendf(nil, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])}
		}
	}
	if unit != "" && kind == parquet.Int64 {
		return numberColumn, func(v *parquet.Value) cell { return durationCell(v.Int64(), unit) }
	}
	return physicalCells(kind)
}

func physicalCells(kind parquet.Kind) (columnType, func(*parquet.Value) cell) {
	switch kind {
	case parquet.Int32:
		return numberColumn, func(v *parquet.Value) cell { return stored(float64(v.Int32())) }
	case parquet.Int64:
		return numberColumn, func(v *parquet.Value) cell { return wholeCell(v.Int64()) }
	case parquet.Float:
		return numberColumn, func(v *parquet.Value) cell { return cell{value: float64(v.Float()), bits: 32} }
	case parquet.Double:
		return numberColumn, func(v *parquet.Value) cell { return stored(v.Double()) }
	case parquet.Boolean:
		return textColumn, func(v *parquet.Value) cell { return truthCell(v.Boolean()) }
	case parquet.Int96: // Spark's timestamps: nanoseconds in the day, then the Julian day
		return dateColumn, func(v *parquet.Value) cell {
			const epochJulianDay = 2440588
			words := v.Int96()
			day, nanoseconds := int64(words[2])-epochJulianDay, int64(words[1])<<32|int64(words[0])
			return timeCell(time.Unix(day*secondsInDay, nanoseconds), timestampLayout)
		}
	}
	return undeclared, func(v *parquet.Value) cell { // one byte past the limit shows that it is too long
		return cell{text: bytes.Clone(v.ByteArray()[:min(len(v.ByteArray()), maxCellBytes+1)])}
	}
}

// decimalCell reads an integer in units of 10^-scale, to the float that its text would give.
func decimalCell(v *parquet.Value, scale int) cell {
	var digits []byte
	switch v.Kind() {
	case parquet.Int32:
		digits = strconv.AppendInt(nil, int64(v.Int32()), 10)
	case parquet.Int64:
		digits = strconv.AppendInt(nil, v.Int64(), 10)
	default:
		twosComplement := v.ByteArray()[:min(len(v.ByteArray()), 1<<10)]
		unscaled := new(big.Int).SetBytes(twosComplement)
		if len(twosComplement) > 0 && twosComplement[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(twosComplement))))
		}
		digits = unscaled.Append(nil, 10)
	}
	x, _ := parsePrefix(strconv.AppendInt(append(digits, 'e'), int64(-scale), 10), '.')
	if scale == 0 { // an identifier may have more digits than a float
		return cell{digits, x, 64}
	}
	return stored(x)
}

func sinceEpoch(unit format.TimeUnit, layout string) func(*parquet.Value) cell {
	return func(v *parquet.Value) cell {
		tick := unit.Value.Duration()
		perSecond := int64(time.Second / tick)
		return timeCell(time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(tick)), layout)
	}
}
