package parquet

import (
	"context"

	"github.com/apache/thrift/lib/go/thrift"
)

// thriftField is a field of one of the structs in parquet.thrift. One of another type than is expected is skipped.
type thriftField struct {
	id   int16
	kind thrift.TType
}

// fieldSet has a bit for the id of each field.
type fieldSet uint16

func (s *fieldSet) add(field thriftField) { *s |= 1 << field.id }

// structReader walks the fields of Thrift structs. After an error it reads nothing more.
type structReader struct {
	in  *thrift.TCompactProtocol
	err error
}

// first starts on a struct, and returns its first field.
func (r *structReader) first() thriftField {
	_, err := r.in.ReadStructBegin(context.Background())
	r.note(err)
	return r.next()
}

// next returns a field of the kind STOP at the end of a struct, and after an error.
func (r *structReader) next() thriftField {
	_, kind, id, err := r.in.ReadFieldBegin(context.Background())
	r.note(err)
	if kind == thrift.STOP || r.err != nil {
		r.note(r.in.ReadStructEnd(context.Background()))
		return thriftField{kind: thrift.STOP}
	}
	return thriftField{id: id, kind: kind}
}

// number reads an integer of either width, which the compact protocol stores alike.
func (r *structReader) number() int64 {
	v, err := r.in.ReadI64(context.Background())
	r.note(err)
	return v
}

func (r *structReader) int32() int32 {
	v, err := r.in.ReadI32(context.Background())
	r.note(err)
	return v
}

func (r *structReader) boolean() bool {
	v, err := r.in.ReadBool(context.Background())
	r.note(err)
	return v
}

func (r *structReader) bytes() []byte {
	b, err := r.in.ReadBinary(context.Background())
	r.note(err)
	return b
}

func (r *structReader) listSize() int {
	_, size, err := r.in.ReadListBegin(context.Background())
	r.note(err)
	return size
}

func (r *structReader) skip(field thriftField) { r.note(r.in.Skip(context.Background(), field.kind)) }

// require refuses a struct that lacks one of some fields which the format requires.
func (r *structReader) require(seen fieldSet, fields ...thriftField) {
	for _, field := range fields {
		if seen&(1<<field.id) == 0 {
			r.note(ErrDamaged)
		}
	}
}

func (r *structReader) note(err error) {
	if r.err == nil {
		r.err = err
	}
}
