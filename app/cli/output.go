package cli

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// print writes a line of the result.
func (in *invocation) print(format string, args ...any) error {
	_, err := fmt.Fprintln(in.Out, harmless(fmt.Sprintf(format, args...), "\n"))
	return err
}

// note writes a line that is not part of the result.
func (in *invocation) note(format string, args ...any) {
	_, _ = fmt.Fprintln(in.Err, harmless(fmt.Sprintf(format, args...), "\n\t")) // there is nowhere else to say so
}

func (in *invocation) printJSON(value any) error {
	encoder := json.NewEncoder(in.Out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// harmless spells out control characters but those in keep, so that another member's text cannot drive a terminal.
func harmless(text, keep string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && !strings.ContainsRune(keep, r) {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func when(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Local().Format(time.DateTime)
}
