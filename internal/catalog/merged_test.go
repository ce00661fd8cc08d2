package catalog

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

// An interface that merged lacks would silently stop working for any session that has a copy.
func TestAMergedSessionHasEveryOptionalInterface(t *testing.T) {
	paths, _ := filepath.Glob("../store/*.go")
	checked := 0
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, isType := node.(*ast.TypeSpec)
			if !isType || spec.Name.Name == "Store" {
				continue
			}
			declared, isInterface := spec.Type.(*ast.InterfaceType)
			if !isInterface {
				continue
			}
			checked++
			merger := reflect.TypeFor[*merged]()
			if slices.Contains([]string{"Agent", "Dated"}, spec.Name.Name) {
				merger = reflect.TypeFor[*mergedAgent]()
			}
			for _, method := range declared.Methods.List {
				for _, name := range method.Names {
					if _, has := merger.MethodByName(name.Name); !has {
						t.Errorf("%v lacks store.%s.%s", merger, spec.Name, name)
					}
				}
			}
		}
	}
	if checked == 0 {
		t.Fatal("found no interfaces")
	}
}
