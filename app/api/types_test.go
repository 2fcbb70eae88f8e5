package api

import (
	"encoding"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/app/nearby"
)

// typeScript holds the declarations in the frontend's api/types.
type typeScript struct {
	t       *testing.T
	aliases map[string]string
	// interfaces has each one's members: "name" or "name?" for a field, and "Name(parameters)" for a method.
	interfaces map[string]map[string]string
}

var (
	tsComment   = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`)
	tsAlias     = regexp.MustCompile(`export type (\w+) = ([^;]+);`)
	tsInterface = regexp.MustCompile(`export interface (\w+)(?: extends (\w+))? \{([^}]*)\}`)
	tsMember    = regexp.MustCompile(`(\w+(?:\?|\([^)]*\))?): ([^;]+);`)
	tsParameter = regexp.MustCompile(`\w+: ([\w\[\]]+)`)
	tsWords     = regexp.MustCompile(`^(\| )?'[^']*'( \| '[^']*')*$`)
)

func readTypeScript(t *testing.T) typeScript {
	paths, err := filepath.Glob("../../frontend/src/api/types/*.ts")
	require.NoError(t, err)
	var source []byte
	for _, path := range paths {
		part, err := os.ReadFile(path)
		require.NoError(t, err)
		source = append(source, part...)
	}
	text := strings.Join(strings.Fields(tsComment.ReplaceAllString(string(source), "")), " ")
	ts := typeScript{t: t, aliases: map[string]string{}, interfaces: map[string]map[string]string{}}
	for _, match := range tsAlias.FindAllStringSubmatch(text, -1) {
		ts.aliases[match[1]] = match[2]
	}
	for _, match := range tsInterface.FindAllStringSubmatch(text, -1) {
		members := map[string]string{}
		maps.Copy(members, ts.interfaces[match[2]])
		for _, member := range tsMember.FindAllStringSubmatch(match[3], -1) {
			members[member[1]] = member[2]
		}
		ts.interfaces[match[1]] = members
	}
	return ts
}

func inside(text, prefix, suffix string) (string, bool) {
	rest, starts := strings.CutPrefix(text, prefix)
	rest, ends := strings.CutSuffix(rest, suffix)
	return rest, starts && ends
}

// resolve follows aliases, and takes off "| null".
func (ts typeScript) resolve(declared string) (plain string, nullable bool) {
	for {
		if element, ok := inside(declared, "List<", ">"); ok {
			return element + "[]", true
		} else if rest, ok := strings.CutSuffix(declared, " | null"); ok {
			declared, nullable = rest, true
		} else if alias, ok := ts.aliases[declared]; ok {
			declared = alias
		} else if tsWords.MatchString(declared) {
			return "string", nullable
		} else {
			return declared, nullable
		}
	}
}

// check compares a Go type's JSON with a declared type. A pointer needs "| null" unless it is never sent as nil.
func (ts typeScript) check(where string, goType reflect.Type, declared string, neverNil bool) {
	declared, nullable := ts.resolve(declared)
	if goType.Kind() == reflect.Pointer {
		assert.True(ts.t, nullable || neverNil, "%s can be null", where)
		goType = goType.Elem()
	}
	switch kind := goType.Kind(); {
	case kind == reflect.String || goType.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		assert.Equal(ts.t, "string", declared, where)
	case kind == reflect.Bool:
		assert.Equal(ts.t, "boolean", declared, where)
	case kind >= reflect.Int && kind <= reflect.Float64:
		assert.Equal(ts.t, "number", declared, where)
	case kind == reflect.Slice:
		if element, ok := inside(declared, "", "[]"); assert.True(ts.t, ok, "%s is a list", where) {
			ts.check(where+"[]", goType.Elem(), element, goType.Elem() != reflect.TypeFor[*string]())
		}
	case kind == reflect.Map:
		if value, ok := inside(declared, "Record<string, ", ">"); assert.True(ts.t, ok, "%s is a Record", where) {
			ts.check(where+"[]", goType.Elem(), value, false)
		}
	default:
		ts.checkFields(goType, declared)
	}
}

func (ts typeScript) checkFields(goType reflect.Type, name string) {
	unmatched := maps.Clone(ts.interfaces[name])
	for _, field := range reflect.VisibleFields(goType) {
		key, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.IsExported() || key == "-" || (field.Anonymous && key == "") {
			continue
		}
		omitted := strings.HasPrefix(option, "omit")
		if _, optional := unmatched[key+"?"]; optional || omitted {
			key += "?"
		}
		if declared, ok := unmatched[key]; assert.True(ts.t, ok, "%s lacks %q, for %s.%s", name, key, goType, field.Name) {
			ts.check(name+"."+key, field.Type, declared, omitted)
		}
		delete(unmatched, key)
	}
	assert.Empty(ts.t, unmatched, "%s has fields that %s lacks", name, goType)
}

func TestTypeScriptMatchesTheBackend(t *testing.T) {
	ts := readTypeScript(t)
	backend := reflect.TypeFor[*Backend]()
	var declaredNames, goNames []string
	for method := range backend.Methods() {
		goNames = append(goNames, method.Name)
	}
	for signature, promise := range ts.interfaces["Backend"] {
		name, _, _ := strings.Cut(signature, "(")
		declaredNames = append(declaredNames, name)
		method, found := backend.MethodByName(name)
		parameters := tsParameter.FindAllStringSubmatch(signature, -1)
		if !found || !assert.Len(t, parameters, method.Type.NumIn()-1, "parameters of %s", name) {
			continue
		}
		for i, parameter := range parameters {
			ts.check(name+"("+parameter[0]+")", method.Type.In(i+1), parameter[1], false)
		}
		result, _ := inside(promise, "Promise<", ">")
		if method.Type.NumOut() == 0 || method.Type.Out(0) == reflect.TypeFor[error]() {
			assert.Equal(t, "void", result, "result of %s", name)
		} else {
			ts.check("result of "+name, method.Type.Out(0), result, false)
		}
	}
	assert.ElementsMatch(t, goNames, declaredNames)
}

func TestTypeScriptMatchesTheEvents(t *testing.T) {
	ts := readTypeScript(t)
	declared := ts.interfaces["PushedEvents"]
	require.Equal(t, []string{"changed", "device", "menu", "nearby", "progress"}, slices.Sorted(maps.Keys(declared)))
	for name, data := range map[string]any{"changed": DatabaseChange{}, "progress": Progress{}, "nearby": nearby.State{}, "menu": ""} {
		ts.check(name, reflect.TypeOf(data), declared[name], false)
	}
}
