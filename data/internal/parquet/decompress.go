package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
})

// decompress fills dst exactly, whatever length src claims for itself.
func decompress(codec compress.Compression, dst, src []byte) error {
	var n int
	var err error
	switch codec {
	case compress.Codecs.Snappy:
		if n, err = s2.DecodedLen(src); err == nil && n == len(dst) {
			_, err = s2.Decode(dst, src)
		}
	case compress.Codecs.Zstd:
		n, err = uncompressZstd(dst, src)
	case lz4Raw:
		n, err = lz4.UncompressBlock(src, dst)
	case compress.Codecs.Lz4:
		// Writers disagree on what this codec is, which is why the format replaced it.
		if n, err = uncompressHadoopLZ4(dst, src); err != nil || n != len(dst) {
			n, err = lz4.UncompressBlock(src, dst)
		}
	default:
		stream, unknown := compress.GetCodec(codec)
		if unknown != nil {
			return unknown
		}
		n, err = readStream(stream, dst, src)
	}
	if err != nil || n != len(dst) {
		return damaged("a page cannot be decompressed")
	}
	return nil
}

func uncompressZstd(dst, src []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	return len(out), err
}

// uncompressHadoopLZ4 reads frames. Each has its uncompressed size, and then blocks that start with their own size.
func uncompressHadoopLZ4(dst, src []byte) (int, error) {
	const sizeBytes = 4
	done := 0
	frameEnd := 0
	for len(src) >= sizeBytes {
		size := int(binary.BigEndian.Uint32(src))
		src = src[sizeBytes:]
		if done == frameEnd {
			frameEnd += size
			continue
		}
		if size > len(src) || frameEnd > len(dst) {
			return 0, ErrDamaged
		}
		n, err := lz4.UncompressBlock(src[:size], dst[done:frameEnd])
		if err != nil {
			return 0, err
		}
		done += n
		src = src[size:]
	}
	return done, nil
}

func readStream(codec compress.Codec, dst, src []byte) (n int, err error) {
	defer func() {
		// Arrow's gzip codec panics on a bad header.
		if recover() != nil {
			err = ErrDamaged
		}
	}()
	stream := codec.NewReader(bytes.NewReader(src))
	n, err = io.ReadFull(stream, dst)
	// The stream's own checksum is tested on reaching its end.
	_, tail := io.CopyN(io.Discard, stream, 1)
	if !errors.Is(tail, io.EOF) {
		return n, ErrDamaged
	}
	return n, errors.Join(err, stream.Close())
}
