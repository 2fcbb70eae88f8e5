package desktop

import (
	"crypto/rand"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

var fileTypes = []runtime.FileFilter{
	{DisplayName: "Excel workbook", Pattern: "*.xlsx;*.xlsm"},
	{DisplayName: "CSV", Pattern: "*.csv"},
	{DisplayName: "Tab-separated text", Pattern: "*.tsv;*.tab"},
	{DisplayName: "SQLite database", Pattern: "*.sqlite;*.sqlite3;*.db"},
	{DisplayName: "MySQL script", Pattern: "*.sql"},
}

func (w *window) Ready() {
	slog.Info("the window is ready", "after", time.Since(w.began).Round(time.Millisecond))
}

func (w *window) ChooseFile() (string, error) {
	var patterns []string
	for _, kind := range fileTypes {
		patterns = append(patterns, kind.Pattern, strings.ToUpper(kind.Pattern))
	}
	return runtime.OpenFileDialog(w.runtime, runtime.OpenDialogOptions{
		Title:   "Open a file",
		Filters: []runtime.FileFilter{{DisplayName: "Spreadsheets and databases", Pattern: strings.Join(patterns, ";")}},
	})
}

func (w *window) ChooseSaveFile(suggestedName string) (string, error) {
	dialog := runtime.SaveDialogOptions{Title: "Export", DefaultFilename: filepath.Base(suggestedName), CanCreateDirectories: true}
	for _, kind := range fileTypes {
		if first, _, _ := strings.Cut(kind.Pattern, ";"); first == "*"+filepath.Ext(suggestedName) {
			dialog.Filters = append(dialog.Filters, kind)
		}
	}
	return runtime.SaveFileDialog(w.runtime, dialog)
}

func (w *window) ChooseFolder(title string) (string, error) {
	return runtime.OpenDirectoryDialog(w.runtime, runtime.OpenDialogOptions{Title: title, CanCreateDirectories: true})
}

func (w *window) CopyText(text string) error { return runtime.ClipboardSetText(w.runtime, text) }

func (w *window) PasteText() (string, error) { return runtime.ClipboardGetText(w.runtime) }

func (w *window) Emit(name string, data any) {
	if w.life.Err() == nil { // the databases outlive the window while they close
		runtime.EventsEmit(w.runtime, name, data)
	}
}

var notifications sync.Once

// Notify only logs a failure: the window shows the same news.
func (w *window) Notify(title, body string) {
	go func() {
		notifications.Do(func() {
			if runtime.InitializeNotifications(w.runtime) == nil {
				_, _ = runtime.RequestNotificationAuthorization(w.runtime) // a refusal shows below
			}
		})
		if err := runtime.SendNotification(w.runtime, runtime.NotificationOptions{ID: rand.Text(), Title: title, Body: body}); err != nil {
			slog.Warn("cannot show a notification", "error", err)
		}
	}()
}

func (w *window) message(kind runtime.DialogType, title, text string) {
	if _, err := runtime.MessageDialog(w.runtime, runtime.MessageDialogOptions{Type: kind, Title: title, Message: text}); err != nil {
		slog.Warn("cannot show a dialog", "error", err)
	}
}
