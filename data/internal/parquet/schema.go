package parquet

import (
	"encoding/json"
	"errors"
	"math"
	"time"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/etd-explorer/etd/data"
)

// leaf is a column as one file stores it.
type leaf struct {
	Field
	physical spec.Type
	length   int // bytes in a fixed-length value
	optional bool
	unsigned bool
	byteWide bool          // an 8-bit integer
	zoned    bool          // a Time in UTC, and not on an unnamed clock
	tick     time.Duration // the unit of a Time or Date
	dayTick  time.Duration // the unit of an Int that is a time of day, else 0
	divisor  float64       // 10^scale for a decimal, else 0
	uuid     bool
	// spelledFrom is the stored kind of a column that is read as Text because a value does not fit a cell.
	spelledFrom Kind
	unreadable  error
}

var timeUnits = map[schema.TimeUnitType]time.Duration{
	schema.TimeUnitMillis: time.Millisecond,
	schema.TimeUnitMicros: time.Microsecond,
	schema.TimeUnitNanos:  time.Nanosecond,
}

// readLeaves describes the columns that have values, in the order of their chunks.
// Arrow would refuse the whole schema for one type that is newer than it is.
func readLeaves(meta *metadata.FileMetaData) ([]leaf, error) {
	elements := meta.FileMetaData.Schema
	if len(elements) == 0 {
		return nil, damaged("it has no schema")
	}
	var leaves []leaf
	next := 1
	for range elements[0].GetNumChildren() {
		// The elements of a column are a tree, listed from the top down.
		top := next
		for left := 1; left > 0; left-- {
			if next == len(elements) || elements[next].GetNumChildren() < 0 {
				return nil, damaged("its schema cannot be read")
			}
			element := elements[next]
			left += int(element.GetNumChildren())
			if element.GetNumChildren() == 0 && element.IsSetType() {
				leaves = append(leaves, describeElement(meta, top, next))
			}
			next++
		}
	}
	return leaves, nil
}

// describeElement describes the leaf at an index of the schema, which belongs to the column at top.
func describeElement(meta *metadata.FileMetaData, top, at int) (l leaf) {
	element := meta.FileMetaData.Schema[at]
	repetition := spec.Repetition(element.GetRepetitionType())
	opaque := leaf{
		Field:      Field{Name: meta.FileMetaData.Schema[top].Name, Kind: List},
		physical:   spec.Type(element.GetType()),
		optional:   true,
		unreadable: errNested,
	}
	if at != top || repetition == spec.Repetitions.Repeated {
		return opaque
	}
	// The format asks readers to go by the physical type where they do not know the logical one.
	if element.IsSetLogicalType() && element.LogicalType.CountSetFieldsLogicalType() == 0 {
		element.LogicalType = nil
	}
	opaque.unreadable = errors.New("etd does not read its type")
	defer func() {
		// Arrow panics on a unit of time that it does not know.
		if recover() != nil {
			l = opaque
		}
	}()
	node, err := schema.PrimitiveNodeFromThrift(element)
	if err != nil {
		return opaque
	}
	return describeLeaf(node)
}

func describeLeaf(column *schema.PrimitiveNode) leaf {
	l := leaf{
		Field:    Field{Name: column.Name(), Kind: Int},
		physical: column.PhysicalType(),
		length:   column.TypeLength(),
		optional: column.RepetitionType() == spec.Repetitions.Optional,
	}
	switch l.physical {
	case spec.Types.Boolean:
		l.Kind = Bool
	case spec.Types.Float, spec.Types.Double:
		l.Kind = Float
	case spec.Types.Int96:
		l.Kind = Time
	case spec.Types.ByteArray, spec.Types.FixedLenByteArray:
		l.Kind = Binary
	}
	switch logical := column.LogicalType().(type) {
	case schema.NullLogicalType:
		l.Kind = Empty
	case schema.StringLogicalType, schema.EnumLogicalType, schema.JSONLogicalType:
		l.Kind = Text
	case schema.UUIDLogicalType:
		l.Kind = Text
		l.uuid = true
	case schema.DateLogicalType:
		l.Kind = Date
		l.tick = data.Day
	case *schema.TimestampLogicalType:
		l.Kind = Time
		l.tick = timeUnits[logical.TimeUnit()]
		l.zoned = logical.IsAdjustedToUTC()
	case *schema.TimeLogicalType:
		l.dayTick = timeUnits[logical.TimeUnit()]
	case *schema.DecimalLogicalType:
		l.Kind = Float
		l.divisor = math.Pow10(int(logical.Scale()))
	case schema.Float16LogicalType:
		l.Kind = Float
	case *schema.IntLogicalType:
		l.unsigned = !logical.IsSigned()
		l.byteWide = logical.BitWidth() == 8
	}
	return l
}

// storedAs reports whether the leaf has exactly the type that we write for a kind.
func (l *leaf) storedAs(kind Kind) bool {
	return l.Kind == kind && l.optional && l.physical == written[kind].physical &&
		!l.unsigned && l.divisor == 0 && l.tick <= 1
}

var naiveNanoseconds = schema.NewTimestampLogicalType(false, schema.TimeUnitNanos)

// written gives the Parquet type of each kind, and the types that make pandas
// read it with nulls intact.
var written = map[Kind]struct {
	physical      spec.Type
	logical       schema.LogicalType
	pandas, dtype string
}{
	Empty:  {spec.Types.Int32, schema.NullLogicalType{}, "empty", "object"},
	Bool:   {spec.Types.Boolean, schema.NoLogicalType{}, "bool", "boolean"},
	Int:    {spec.Types.Int64, schema.NoLogicalType{}, "int64", "Int64"},
	Float:  {spec.Types.Double, schema.NoLogicalType{}, "float64", "Float64"},
	Time:   {spec.Types.Int64, naiveNanoseconds, "datetime", "datetime64[ns]"},
	Date:   {spec.Types.Int32, schema.DateLogicalType{}, "date", "object"},
	Text:   {spec.Types.ByteArray, schema.StringLogicalType{}, "unicode", "string"},
	Binary: {spec.Types.ByteArray, schema.NoLogicalType{}, "bytes", "object"},
	List:   {spec.Types.Int64, schema.NoLogicalType{}, "list[int64]", "object"},
}

func buildSchema(fields []Field) (*schema.Schema, error) {
	nodes := make(schema.FieldList, len(fields))
	for i, f := range fields {
		var err error
		if nodes[i], err = buildNode(f); err != nil {
			return nil, err
		}
	}
	root, err := schema.NewGroupNode("schema", spec.Repetitions.Required, nodes, -1)
	if err != nil {
		return nil, err
	}
	return schema.NewSchema(root), nil
}

func buildNode(f Field) (schema.Node, error) {
	t := written[f.Kind]
	if f.Kind == List {
		element := schema.NewInt64Node("element", spec.Repetitions.Required, -1)
		return schema.ListOfWithName(f.Name, element, spec.Repetitions.Required, -1)
	}
	return schema.NewPrimitiveNodeLogical(f.Name, spec.Repetitions.Optional, t.logical, t.physical, -1, -1)
}

// pandasMetadata is the footer entry without which pandas turns integer
// columns that hold nulls into floats, and boolean ones into objects.
func pandasMetadata(fields []Field) (string, error) {
	columns := make([]map[string]any, len(fields))
	for i, f := range fields {
		t := written[f.Kind]
		columns[i] = map[string]any{
			"name": f.Name, "field_name": f.Name, "pandas_type": t.pandas, "numpy_type": t.dtype, "metadata": nil,
		}
	}
	text, err := json.Marshal(map[string]any{"index_columns": []any{}, "column_indexes": []any{}, "columns": columns})
	return string(text), err
}
