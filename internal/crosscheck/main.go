// Command crosscheck type-checks this module's packages for other systems. Building for
// those needs their C compilers and libraries; this needs none, so it links and runs nothing.
//
// Usage: crosscheck TAGS GOOS/GOARCH...
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// listed is a package as go list describes it.
type listed struct {
	ImportPath, Dir   string
	GoFiles, CgoFiles []string
	ImportMap         map[string]string
	Module            struct{ Main bool }
}

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

func main() {
	for _, target := range os.Args[2:] {
		if err := check(os.Args[1], target); err != nil {
			fmt.Fprintf(os.Stderr, "%s:\n%v\n", target, err)
			os.Exit(1)
		}
		fmt.Println("ok ", target)
	}
}

func check(tags, target string) error {
	system, architecture, _ := strings.Cut(target, "/")
	list := exec.Command("go", "list", "-deps", "-tags", tags, "-json=ImportPath,Dir,GoFiles,CgoFiles,ImportMap,Module", ".", "./app/cmd/ddolt")
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=1"), os.Stderr
	output, err := list.Output()
	if err != nil {
		return err
	}

	var faults []error
	positions, checked := token.NewFileSet(), map[string]*types.Package{"unsafe": types.Unsafe}
	// Each package is listed after those that it imports.
	for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); {
		var p listed
		if err := packages.Decode(&p); err != nil {
			return err
		}
		if checked[p.ImportPath] != nil {
			continue
		}
		files, err := parse(positions, p)
		if err != nil {
			return err
		}
		config := types.Config{
			FakeImportC: true, IgnoreFuncBodies: !p.Module.Main, Sizes: types.SizesFor("gc", architecture),
			Importer: importer(func(path string) (*types.Package, error) {
				if vendored, ok := p.ImportMap[path]; ok {
					path = vendored
				}
				return checked[path], nil
			}),
			Error: func(err error) {
				if p.Module.Main { // the others' use of C cannot be checked
					faults = append(faults, err)
				}
			},
		}
		checked[p.ImportPath], _ = config.Check(p.ImportPath, positions, files, nil) // Error has had them all
	}
	return errors.Join(faults...)
}

func parse(positions *token.FileSet, p listed) (files []*ast.File, err error) {
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}
