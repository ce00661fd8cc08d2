package catalog

import (
	"reflect"
	"testing"

	"acpfs/internal/store"
)

// An ability that merge forgets would silently stop working for any session that has a copy.
func TestAMergedSessionHasEveryAbility(t *testing.T) {
	session := reflect.ValueOf(&merge([]*store.Session{{ID: "s"}}).session).Elem()
	for _, field := range reflect.VisibleFields(session.Type()) {
		isUsedBefore := field.Name == "Absorb" // settleForms calls it on one of the copies
		if session.FieldByIndex(field.Index).IsZero() && !isUsedBefore {
			t.Errorf("merge leaves out %s", field.Name)
		}
	}
}
