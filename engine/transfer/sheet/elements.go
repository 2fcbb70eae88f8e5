package sheet

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// elements walks the XML of a sheet or of the shared strings. It takes raw tokens,
// since decoding each cell into a struct by reflection doubles the time.
type elements struct {
	decoder *xml.Decoder
	// open lists the elements that have started and not ended.
	open []string
	// text is where the characters that are met go, if anywhere.
	text          *[]byte
	value, inline []byte
}

func newElements(r io.Reader) *elements { return &elements{decoder: xml.NewDecoder(r)} }

// next returns the next element that starts, or the name of one that ends.
func (x *elements) next() (start xml.StartElement, ended string, err error) {
	for {
		token, err := x.decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			if x.open = append(x.open, token.Name.Local); len(x.open) > maxDepth {
				return start, "", errNotWorkbook
			}
			return token, "", nil
		case xml.EndElement:
			last := len(x.open) - 1
			if last < 0 || x.open[last] != token.Name.Local {
				return start, "", errNotWorkbook
			}
			x.open = x.open[:last]
			return start, token.Name.Local, nil
		case xml.CharData:
			if x.text != nil {
				*x.text = append(*x.text, token...)
			}
		}
		if errors.Is(err, io.EOF) && len(x.open) > 0 {
			return start, "", errNotWorkbook
		} else if err != nil {
			return start, "", err
		}
	}
}

// maxDepth is far deeper than any workbook's elements are nested.
const maxDepth = 1000

// storedCell is a cell as the sheet's XML has it.
type storedCell struct {
	Reference, Type string
	Style           uint
	// Saved is set if the file holds a Value, even an empty one.
	Saved, Formula bool
	Value, Inline  string
}

// cell reads the cell that has just started.
func (x *elements) cell(start xml.StartElement) (storedCell, error) {
	stored, err := x.content()
	for _, attribute := range start.Attr {
		switch attribute.Name.Local {
		case "r":
			stored.Reference = attribute.Value
		case "t":
			stored.Type = attribute.Value
		case "s":
			style, _ := strconv.ParseUint(strings.TrimSpace(attribute.Value), 10, 32) // the default style otherwise
			stored.Style = uint(style)
		}
	}
	return stored, err
}

// content reads to the end of the cell or shared string that has just started. Its text may
// come in runs of different fonts. The spellings that guide its pronunciation are left out.
func (x *elements) content() (stored storedCell, err error) {
	x.value, x.inline = x.value[:0], x.inline[:0]
	for depth := len(x.open); err == nil && len(x.open) >= depth; {
		var start xml.StartElement
		start, _, err = x.next()
		switch x.text = nil; start.Name.Local {
		case "f":
			stored.Formula = stored.Formula || len(x.open) == depth+1
		case "v":
			stored.Saved, x.text = true, &x.value
		case "t":
			if x.open[len(x.open)-2] != "rPh" {
				x.text = &x.inline
			}
		}
	}
	stored.Value, stored.Inline = string(x.value), unescape(string(x.inline))
	return stored, err
}

var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}
