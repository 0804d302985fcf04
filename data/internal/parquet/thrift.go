package parquet

import (
	"bytes"
	"context"

	"github.com/apache/thrift/lib/go/thrift"
)

func compactProtocol(buffer *bytes.Buffer) *thrift.TCompactProtocol {
	// No length inside a message can be more than the message; zero keeps the default for writing.
	limits := &thrift.TConfiguration{MaxMessageSize: int32(buffer.Len())}
	return thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: buffer}, limits)
}

// footerReader hands over row groups one at a time. Arrow would keep them all,
// which takes over 100 MB for 300 homes.
type footerReader struct {
	thrift.TProtocol
	readGroup func() error
	depth     int
	field     int16
}

func (r *footerReader) ReadStructBegin(ctx context.Context) (string, error) {
	r.depth++
	return r.TProtocol.ReadStructBegin(ctx)
}

func (r *footerReader) ReadStructEnd(ctx context.Context) error {
	r.depth--
	return r.TProtocol.ReadStructEnd(ctx)
}

func (r *footerReader) ReadFieldBegin(ctx context.Context) (name string, kind thrift.TType, id int16, err error) {
	name, kind, r.field, err = r.TProtocol.ReadFieldBegin(ctx)
	return name, kind, r.field, err
}

func (r *footerReader) ReadListBegin(ctx context.Context) (thrift.TType, int, error) {
	kind, size, err := r.TProtocol.ReadListBegin(ctx)
	for ; err == nil && r.depth == 1 && r.field == rowGroupsField && size > 0; size-- {
		err = r.readGroup()
	}
	return kind, size, err
}

// newLike and newElement allocate Arrow's footer types, which are in an
// internal package and cannot be named.
func newLike[T any](*T) *T { return new(T) }

func newElement[T any]([]*T) *T { return new(T) }

// assign sets one of Arrow's internal enumerations from its public twin.
func assign[To, From ~int64](to *To, from From) { *to = To(from) }

// footerWriter puts row groups that are already serialised in the place of an empty list.
type footerWriter struct {
	thrift.TProtocol
	groups      int
	writeGroups func() error
	field       string
}

func (w *footerWriter) WriteFieldBegin(ctx context.Context, name string, kind thrift.TType, id int16) error {
	w.field = name
	return w.TProtocol.WriteFieldBegin(ctx, name, kind, id)
}

func (w *footerWriter) WriteListBegin(ctx context.Context, kind thrift.TType, size int) error {
	if w.field != "row_groups" {
		return w.TProtocol.WriteListBegin(ctx, kind, size)
	}
	if err := w.TProtocol.WriteListBegin(ctx, kind, w.groups); err != nil {
		return err
	}
	return w.writeGroups()
}
