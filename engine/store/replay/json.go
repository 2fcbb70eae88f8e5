package replay

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// document parses a JSON cell, keeping every digit of its numbers.
func (j *job) document(c *column, cell []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(must(types.MarshallJson(j.ctx, j.decode(c.codec, cell).(sql.JSONWrapper)))))
	decoder.UseNumber()
	var document any
	accept(decoder.Decode(&document))
	return document
}

// mergeDocuments merges JSON objects key by key. Where both sides changed one
// key, it takes after's value if overrule allows, given whether the two are equal.
func (j *job) mergeDocuments(c *column, current, before, after []byte, overrule func(equal bool) bool) ([]byte, bool) {
	merged, ok := mergeJSON(j.document(c, current), j.document(c, before), j.document(c, after), overrule)
	if !ok {
		return nil, false
	}
	text, err := types.MarshallJsonValue(merged)
	accept(err)
	return j.encode(c.codec, types.NewLazyJSONDocument(text)), true
}

// absent stands for a key that an object lacks, which is not the same as null.
type absent struct{}

func mergeJSON(current, before, after any, overrule func(equal bool) bool) (any, bool) {
	if reflect.DeepEqual(before, after) {
		return current, true
	}
	if reflect.DeepEqual(before, current) {
		return after, true
	}
	currentKeys, ok1 := current.(map[string]any)
	beforeKeys, ok2 := before.(map[string]any)
	afterKeys, ok3 := after.(map[string]any)
	if !ok1 || !ok2 || !ok3 {
		return after, overrule(reflect.DeepEqual(current, after))
	}
	at := func(object map[string]any, key string) any {
		if value, ok := object[key]; ok {
			return value
		}
		return absent{}
	}
	merged := maps.Clone(currentKeys)
	for _, side := range []map[string]any{beforeKeys, afterKeys} {
		for key := range side {
			value, ok := mergeJSON(at(currentKeys, key), at(beforeKeys, key), at(afterKeys, key), overrule)
			if !ok {
				return nil, false
			}
			merged[key] = value
			if _, removed := value.(absent); removed {
				delete(merged, key)
			}
		}
	}
	return merged, true
}
