package transcript

import (
	"encoding"
	"encoding/binary"
	"fmt"
	"reflect"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/fxamacker/cbor/v2"

	"acpfs/internal/base/diskcache"
)

// Values are stored as CBOR. Strings go as bytes, since logged text need not be UTF-8. A struct that is
// decoded for every log has a "toarray" field, which leaves out the names of its fields.
var (
	encoder = sync.OnceValue(func() cbor.EncMode {
		mode, _ := cbor.EncOptions{String: cbor.StringToByteString}.EncMode()
		return mode
	})
	decoder = sync.OnceValue(func() cbor.DecMode {
		const mostItems = 1 << 30
		mode, _ := cbor.DecOptions{
			ByteStringToString: cbor.ByteStringToStringAllowed, FieldNameMatching: cbor.FieldNameMatchingCaseSensitive,
			MaxArrayElements: mostItems, MaxMapPairs: mostItems,
		}.DecMode()
		return mode
	})
)

var checkedTypes sync.Map // of reflect.Type

// encode panics on a type that would not come back whole, which is a fault of the program.
func encode[V any](value V) []byte {
	if _, isChecked := checkedTypes.Load(reflect.TypeFor[V]()); !isChecked {
		mustBePlainData(reflect.TypeFor[V]())
		checkedTypes.Store(reflect.TypeFor[V](), true)
	}
	note, err := encoder().Marshal(value)
	if err != nil {
		panic(err)
	}
	return note
}

// SettingOf returns plain data as a decode.Format's Setting.
func SettingOf[V any](value V) string { return string(encode(value)) }

// mustBePlainData is needed because CBOR passes over an unexported field in silence.
func mustBePlainData(t reflect.Type) {
	if t.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) {
		return
	}
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.Interface, reflect.UnsafePointer:
		panic(fmt.Sprintf("a %v cannot be cached", t))
	case reflect.Map:
		mustBePlainData(t.Key())
		mustBePlainData(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array:
		mustBePlainData(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() && field.Name != "_" && !field.Anonymous {
				panic(fmt.Sprintf("%v.%s cannot be cached, as it is not exported", t, field.Name))
			}
			mustBePlainData(field.Type)
		}
	}
}

// noteBuffers hold a note while it is decoded. Benchmark: acpfs grep with a full cache, on real.
var noteBuffers = sync.Pool{New: func() any { return new([]byte) }}

// useNote lends use a value's note, and reports whether that was sound.
func useNote(found diskcache.Found, use func(note []byte) (isSound bool)) bool {
	buffer := noteBuffers.Get().(*[]byte)
	defer noteBuffers.Put(buffer)
	note, isSound := found.Note(buffer)
	return isSound && use(note)
}

func decodeNote(found diskcache.Found, value any) (isSound bool) {
	return useNote(found, func(note []byte) bool { return decoder().Unmarshal(note, value) == nil })
}

// nameOf returns a name for a type that no other has.
func nameOf[V any]() string {
	t := reflect.TypeFor[V]()
	return t.PkgPath() + " " + t.String()
}

// hasher makes one number of several texts and numbers.
type hasher struct{ xxhash.Digest }

func newHasher(texts ...string) (h hasher) {
	h.Reset()
	for _, text := range texts {
		h.add(int64(len(text)))
		_, _ = h.WriteString(text)
	}
	return h
}

func (h *hasher) add(numbers ...int64) {
	var bytes [8]byte
	for _, number := range numbers {
		binary.LittleEndian.PutUint64(bytes[:], uint64(number))
		_, _ = h.Write(bytes[:])
	}
}
