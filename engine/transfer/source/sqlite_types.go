package source

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/transfer/cell"
	"github.com/doltswarm/doltswarm/engine/transfer/lex"
)

var typeSize = regexp.MustCompile(`\(.*\)`)

// meant returns the MySQL type that a SQLite column was meant to have, if its declaration says.
func (d declaration) meant() (cell.Type, bool) {
	name := strings.Replace(strings.ToUpper(d.typeName), ExactSuffix, "", 1)
	size := typeSize.FindString(name)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch {
	case has("BOOL"):
		name = "BOOLEAN"
	case name == "BIGNUM":
		name = "BIGINT UNSIGNED"
	case name == "BIGINT UNSIGNED", name == "DATE", name == "TIME", name == "JSON":
	case has("INT"):
		name = "BIGINT"
	case has("DATETIME", "TIMESTAMP"):
		name = "DATETIME" + size
	case has("CHAR") && size != "":
		name = "VARCHAR" + size
	case has("REAL", "FLOA", "DOUB"): //nolint:misspell // SQLite looks for just these letters
		name = "DOUBLE"
	case has("DEC", "NUM") && size != "":
		name = "DECIMAL" + size
	case has("BLOB", "BINARY"):
		name = "LONGBLOB"
	default:
		name = ""
	}
	t, err := cell.ParseType(name)
	return t, err == nil && (t.Family != cell.String || t.Size > 0 && t.Size <= 4000)
}

// textKind says how to take the text stored in such a column.
func (d declaration) textKind() cell.Kind {
	switch t, _ := d.meant(); {
	case t.Family == cell.Date, t.Family == cell.DateTime, t.Family == cell.Time, t.Family == cell.Boolean:
		return cell.Loose
	case t.Family != cell.JSON && strings.Contains(strings.ToUpper(d.typeName), ExactSuffix):
		return cell.Number
	}
	return cell.Text
}

// holds reports whether a value fits a type without turning into another kind of thing.
func holds(t cell.Type, c cell.Cell) bool {
	switch {
	case c.Kind == cell.Null:
		return true
	case c.Kind == cell.Bytes && t.Family != cell.Binary:
		return false
	case c.Kind == cell.Text && t.Family != cell.String && t.Family != cell.Binary && (t.Family != cell.JSON || c.Blank()):
		return false
	}
	_, err := cell.Convert(c, t, cell.Style{})
	_, unclear := errors.AsType[*cell.UnclearError](err)
	return err == nil || unclear
}

// chooseTypes gives each column its declared type if all its values fit, which
// SQLite does not promise, and otherwise one that holds them.
func (s *sqliteFile) chooseTypes(ctx context.Context, t *Table) error {
	fits, nulls := make([]bool, len(t.Columns)), make([]bool, len(t.Columns))
	for i, c := range t.Columns {
		c.Type, fits[i] = s.declared[c].meant()
	}
	for row, err := range t.cells(ctx, func(float64) {}) {
		if err != nil {
			return err
		}
		t.Rows++
		for i, c := range t.Columns {
			value := row.Cells[i]
			c.profile.Add(value, row.Line)
			nulls[i] = nulls[i] || value.Kind == cell.Null
			if fits[i] && !holds(c.Type, value) {
				fits[i] = false
				s.note("Column %s of %s is declared %s, but row %d holds %s. It gets a type that holds all its values.",
					c.Source, t.Source, s.declared[c].typeName, row.Line, cell.Quote(value.Text))
			}
		}
	}
	for i, c := range t.Columns {
		c.style = c.profile.Style(cell.Style{Order: string(s.opts.DateOrder)})
		if !fits[i] {
			c.Type = c.profile.Infer(c.style)
			if declared := strings.ToUpper(s.declared[c].typeName); c.profile.Filled == 0 && (declared == "NUMERIC" || declared == "DECIMAL") {
				c.Type = cell.MustType("DECIMAL(18,4)")
			} else if c.Type.Family == cell.String && !t.indexed(c) && (strings.HasSuffix(declared, "TEXT") || declared == "CLOB") {
				c.Type = cell.MustType("LONGTEXT") // as unbounded as it was
			}
		}
		c.Counter = c.Counter && c.Type.Family == cell.Integer && c.profile.Longest <= 15
	}
	if slices.ContainsFunc(t.Key, func(c *Column) bool { return nulls[c.index] }) {
		s.note("The primary key of %s has empty values, so it becomes a unique index and the table gains a key.", t.Source)
		t.Indexes, t.Key = append(t.Indexes, Index{Unique: true, Columns: t.Key}), nil
	}
	s.fitKeys(t)
	return nil
}

// fitKeys gives indexed columns a type that can be indexed.
func (s *sqliteFile) fitKeys(t *Table) {
	const longestKey = 3000
	for _, c := range t.Columns {
		if !c.Type.Long() || !t.indexed(c) || c.profile.Longest > longestKey {
			continue
		}
		name := "VARCHAR"
		if c.Type.Family == cell.Binary {
			name = "VARBINARY"
		}
		c.Type = cell.MustType("%s(%d)", name, min(max(2*c.profile.Longest, 255), longestKey))
	}
	long := func(c *Column) bool { return c.Type.Long() }
	if slices.ContainsFunc(t.Key, long) {
		s.note("The primary key of %s is left out, since its values are too long for one. The table gains a key.", t.Source)
		t.Key = nil
	}
	t.Indexes = slices.DeleteFunc(t.Indexes, func(index Index) bool {
		at := slices.IndexFunc(index.Columns, long)
		if at >= 0 {
			s.note("The index on column %s of %s is left out, since its values are too long for one.", index.Columns[at].Source, t.Source)
		}
		return at >= 0
	})
}

// matchReferences gives each referring column the type of its parent, as MySQL requires.
func (s *sqliteFile) matchReferences() {
	changed := true
	for round := 0; changed && round <= len(s.Tables); round++ {
		changed = false
		for _, t := range s.Tables {
			for _, r := range t.References {
				for i, c := range r.Columns {
					if want := r.ParentColumns[i].Type; c.Type != want {
						c.Type, changed = want, true
					}
				}
			}
		}
	}
}

func (s *sqliteFile) settleDefaults(t *Table) {
	for _, c := range t.Columns {
		given := s.declared[c].fallback
		if !given.Valid || strings.EqualFold(given.String, "NULL") {
			continue
		}
		if c.Default = defaultValue(given.String, c.Type); c.Default == nil {
			s.note("The default of column %s of %s is left out: %s.", c.Source, t.Source, given.String)
		}
	}
}

var nowDefault = regexp.MustCompile(`^(?i)(current_(timestamp|date)|date(time)?\('now'(, *'localtime')?\))$`)

func defaultValue(expression string, t cell.Type) any {
	words := lex.Words(expression, lex.SQLite, -1)
	literal := cell.Cell{Text: expression, Kind: cell.Number}
	switch {
	case nowDefault.MatchString(expression):
		if t.Family == cell.Date || t.Family == cell.DateTime || t.Family == cell.String {
			return DefaultNow{}
		}
		return nil
	case len(words) == 1 && words[0].Is("true"):
		literal.Text = "1"
	case len(words) == 1 && words[0].Is("false"):
		literal.Text = "0"
	case len(words) == 1 && (words[0].Kind == lex.String || words[0].Kind == lex.Name):
		literal = cell.Cell{Text: words[0].Unquoted(), Kind: cell.Text}
	case strings.Trim(expression, "+-.0123456789eE") != "":
		return nil
	}
	value, err := cell.Convert(literal, t, cell.Style{Mark: "."})
	if err != nil {
		return nil
	}
	return value
}

// readChecks finds the CHECK constraints, of which SQLite keeps only the text.
func (s *sqliteFile) readChecks(t *Table, definition string) {
	for _, tokens := range lex.Checks(definition, lex.SQLite) {
		if check, ok := translateCheck(t, tokens); ok {
			t.Checks = append(t.Checks, check)
		} else {
			s.note("A check of %s is left out, since it may mean something else in MySQL: %s.", t.Source, lex.Join(tokens))
		}
	}
	if slices.ContainsFunc(lex.Words(definition, lex.SQLite, -1), func(word lex.Token) bool { return word.Is("NOCASE") }) {
		s.note("Text in %s is now compared exactly, where SQLite ignored case.", t.Source)
	}
}

var checkFunctions = map[string]string{"length": "CHAR_LENGTH", "abs": "ABS", "trim": "TRIM", "coalesce": "COALESCE", "ifnull": "IFNULL"}

// translateCheck accepts only what means the same in both dialects.
func translateCheck(t *Table, tokens []lex.Token) (check Check, ok bool) {
	part := ""
	for i, token := range tokens {
		function, called := checkFunctions[strings.ToLower(token.Text)], i+1 < len(tokens) && tokens[i+1].Is("(")
		switch c := t.column(token.Unquoted()); {
		case token.Kind == lex.Space:
			part += " "
		case token.Kind == lex.String:
			part += strings.ReplaceAll(token.Text, `\`, `\\`)
		case token.Is("=") && strings.HasSuffix(part, "="):
		case token.Portable():
			part += token.Text
		case function != "" && called:
			part += function
		case c != nil && !called:
			check.Parts, check.Columns, part = append(check.Parts, part), append(check.Columns, c), ""
		default:
			return check, false
		}
	}
	check.Parts = append(check.Parts, part)
	return check, true
}
